package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/ssocreds"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sso"
	"github.com/aws/aws-sdk-go-v2/service/ssooidc"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/ccpatch/ccpatch/internal/render"
)

var mfaCode = regexp.MustCompile(`^[0-9]{6}$`)

// setUpRole has a profile's role assumed at the command's endpoint, with a code from the terminal if it has an mfa_serial.
func (a *app) setUpRole(role *stscreds.AssumeRoleOptions) {
	role.Client = roleClient{role.Client, a}
	if role.SerialNumber != nil {
		a.needsMFA.Store(true)
	}
	role.TokenProvider = func() (string, error) {
		if !render.IsTerminal(a.files.Stdin) {
			return "", errors.New("the role needs an MFA code, and standard input is not a terminal to ask on; run the command in a terminal, " +
				"or put the role's credentials in the environment, as aws configure export-credentials prints them")
		}
		fmt.Fprintf(a.stderr, "MFA code for %s: ", aws.ToString(role.SerialNumber))
		line, _ := bufio.NewReader(a.files.Stdin).ReadString('\n') // A failed read gives no code.
		code := strings.Join(strings.Fields(line), "")
		if !mfaCode.MatchString(code) {
			return "", errors.New("the role needs an MFA code of six digits, and none was typed")
		}
		return code, nil
	}
}

// signIn assumes a role that needs an MFA code before any other call, which would bury a failure in its own error or ask again.
func (a *app) signIn(ctx context.Context, cfg aws.Config) error {
	if !a.needsMFA.Load() {
		return nil
	}
	if _, err := cfg.Credentials.Retrieve(ctx); err != nil {
		return fmt.Errorf("the profile's role cannot be assumed: %w", err)
	}
	return nil
}

// roleClient sends AssumeRole to the endpoint that is set for all services. The SDK builds its own client before it has read that setting.
type roleClient struct {
	sdk stscreds.AssumeRoleAPIClient
	app *app
}

func (c roleClient) AssumeRole(ctx context.Context, input *sts.AssumeRoleInput, options ...func(*sts.Options)) (*sts.AssumeRoleOutput, error) {
	cfg, err := c.app.awsConfig(ctx)
	if err != nil {
		return nil, err
	}
	return c.sdk.AssumeRole(ctx, input, append(options, func(o *sts.Options) {
		// A profile may leave the region to the provider that uses it.
		o.Region = cmp.Or(o.Region, "aws-global")
		if o.BaseEndpoint == nil && cfg.BaseEndpoint != nil {
			o.BaseEndpoint = cfg.BaseEndpoint
			o.EndpointOptions.UseFIPSEndpoint, o.EndpointOptions.UseDualStackEndpoint = aws.FIPSEndpointStateDisabled, aws.DualStackEndpointStateDisabled
		}
	})...)
}

// signInAt sends the calls of SSO and web identity profiles to the endpoint that is set for all services, as roleClient does AssumeRole.
func signInAt(endpoint string) func(*config.LoadOptions) error {
	return func(load *config.LoadOptions) error {
		if endpoint == "" {
			return nil
		}
		load.WebIdentityRoleCredentialOptions = func(role *stscreds.WebIdentityRoleOptions) {
			if client, isSDK := role.Client.(*sts.Client); isSDK {
				role.Client = sts.New(client.Options(), func(o *sts.Options) { o.BaseEndpoint = cmp.Or(o.BaseEndpoint, &endpoint) })
			}
		}
		load.SSOProviderOptions = func(role *ssocreds.Options) {
			if client, isSDK := role.Client.(*sso.Client); isSDK {
				role.Client = sso.New(client.Options(), func(o *sso.Options) { o.BaseEndpoint = cmp.Or(o.BaseEndpoint, &endpoint) })
			}
		}
		load.SSOTokenProviderOptions = func(token *ssocreds.SSOTokenProviderOptions) {
			if client, isSDK := token.Client.(*ssooidc.Client); isSDK {
				token.Client = ssooidc.New(client.Options(), func(o *ssooidc.Options) { o.BaseEndpoint = cmp.Or(o.BaseEndpoint, &endpoint) })
			}
		}
		return nil
	}
}
