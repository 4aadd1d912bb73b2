package live

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
)

// place returns the account and the region of a resource that has been read, as far as they are
// known without a call. Credentials say their account if they came from STS or IAM Identity Center.
func (c *Client) place(ctx context.Context, state *State) (account, region string) {
	if state.Offline || c.CloudControl == nil {
		return "", ""
	}
	options := c.CloudControl.Options()
	if role, err := arn.Parse(state.RoleArn); err == nil {
		return role.AccountID, options.Region
	}
	if options.Credentials != nil {
		// The read has just used them, so they are in the SDK's cache.
		credentials, _ := options.Credentials.Retrieve(ctx)
		account = credentials.AccountID
	}
	return account, options.Region
}
