package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/ccpatch/ccpatch"
)

// located returns a request with the resource's account and region, unless it has its own.
func (c *Client) located(ctx context.Context, state *State, request ccpatch.Request) ccpatch.Request {
	account, region := c.place(ctx, state)
	request.Account, request.Region = cmp.Or(request.Account, account), cmp.Or(request.Region, region)
	return request
}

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

// Account asks STS for the account of the client's credentials.
func (c *Client) Account(ctx context.Context) (string, error) {
	identity, err := c.STS.GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
	switch {
	case err != nil:
		return "", fmt.Errorf("finding the account of the credentials (sts:GetCallerIdentity): %w", err)
	case aws.ToString(identity.Account) == "":
		return "", errors.New("the answer to sts:GetCallerIdentity names no account")
	}
	return *identity.Account, nil
}
