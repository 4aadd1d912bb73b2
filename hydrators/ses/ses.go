// Package ses rebuilds the write-only values of SES email identities.
package ses

import (
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sesv2"
	"github.com/aws/aws-sdk-go-v2/service/sesv2/types"

	"github.com/ccpatch/ccpatch/hydrators"
)

const privateKeyPath = "/DkimSigningAttributes/DomainSigningPrivateKey"

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, sesv2.NewFromConfig)
	return hydrators.New(hydrators.Read{
		Type:    "AWS::SES::EmailIdentity",
		Paths:   []string{"/DkimSigningAttributes/DomainSigningSelector", privateKeyPath},
		Hidden:  []string{privateKeyPath},
		Actions: []string{"ses:GetEmailIdentity"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().GetEmailIdentity(ctx, &sesv2.GetEmailIdentityInput{EmailIdentity: r.ID("EmailIdentity")})
			if err != nil {
				return nil, err
			}
			dkim, err := hydrators.Present(out.DkimAttributes, "DKIM attributes")
			if err != nil {
				return nil, err
			}
			return hydrators.Object{"DkimSigningAttributes": ownKey(dkim)}, nil
		},
	})
}

// ownKey returns what can be told of a key that the user brought, or nil if SES made the keys.
func ownKey(dkim *types.DkimAttributes) any {
	switch origin := dkim.SigningAttributesOrigin; {
	case strings.HasPrefix(string(origin), string(types.DkimSigningAttributesOriginAwsSes)):
		// A region follows if the keys are copied from an identity there.
		return nil
	case origin == types.DkimSigningAttributesOriginExternal && len(dkim.Tokens) == 1:
		return hydrators.Object{"DomainSigningSelector": dkim.Tokens[0], "DomainSigningPrivateKey": hydrators.Unknown{}}
	}
	return hydrators.Unknown{}
}
