// Package cognito rebuilds the write-only values of Cognito user pools and their domains.
package cognito

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/ccpatch/ccpatch/hydrators"
)

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, cognitoidentityprovider.NewFromConfig)
	return hydrators.New(hydrators.Read{
		Type:    "AWS::Cognito::UserPool",
		Paths:   []string{"/EnabledMfas"},
		Actions: []string{"cognito-idp:GetUserPoolMfaConfig"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().GetUserPoolMfaConfig(ctx, &cognitoidentityprovider.GetUserPoolMfaConfigInput{UserPoolId: r.ID("UserPoolId")})
			if err != nil {
				return nil, err
			}
			return hydrators.Object{"EnabledMfas": enabledFactors(out)}, nil
		},
	}, hydrators.Read{
		Type:    "AWS::Cognito::UserPoolDomain",
		Paths:   []string{"/ManagedLoginVersion"},
		Actions: []string{"cognito-idp:DescribeUserPoolDomain"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().DescribeUserPoolDomain(ctx, &cognitoidentityprovider.DescribeUserPoolDomainInput{Domain: r.ID("Domain")})
			if err != nil {
				return nil, err
			}
			// A domain that does not exist gets an empty description, and no error.
			if out.DomainDescription == nil || out.DomainDescription.Domain == nil {
				return nil, fmt.Errorf("domain: %w", hydrators.ErrNotFound)
			}
			return out.DomainDescription, nil
		},
	})
}

func enabledFactors(mfa *cognitoidentityprovider.GetUserPoolMfaConfigOutput) []string {
	// A pool keeps its SMS settings for other messages while MFA is off.
	if mfa.MfaConfiguration == types.UserPoolMfaTypeOff {
		return nil
	}
	var factors []string
	if mfa.SmsMfaConfiguration != nil && mfa.SmsMfaConfiguration.SmsConfiguration != nil {
		factors = append(factors, "SMS_MFA")
	}
	if mfa.SoftwareTokenMfaConfiguration != nil && mfa.SoftwareTokenMfaConfiguration.Enabled {
		factors = append(factors, "SOFTWARE_TOKEN_MFA")
	}
	if mfa.EmailMfaConfiguration != nil {
		factors = append(factors, "EMAIL_OTP")
	}
	return factors
}
