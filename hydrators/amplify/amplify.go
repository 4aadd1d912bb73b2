// Package amplify rebuilds the write-only values of Amplify apps and branches.
package amplify

import (
	"context"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/amplify"
	"github.com/aws/aws-sdk-go-v2/service/amplify/types"

	"github.com/ccpatch/ccpatch/hydrators"
)

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, amplify.NewFromConfig)
	return hydrators.New(hydrators.Read{
		Type:    "AWS::Amplify::App",
		Paths:   []string{"/AutoBranchCreationConfig", "/BasicAuthConfig"},
		Hidden:  []string{"/BasicAuthConfig"},
		Actions: []string{"amplify:GetApp"},
		// BasicAuthConfig stands for these.
		Drop: []string{"BasicAuthCredentials", "EnableBasicAuth"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().GetApp(ctx, &amplify.GetAppInput{AppId: r.ID("AppId")})
			if err != nil {
				return nil, err
			}
			app, err := hydrators.Present(out.App, "app")
			if err != nil {
				return nil, err
			}
			return hydrators.Object{"AutoBranchCreationConfig": autoBranchCreationOf(app), "BasicAuthConfig": basicAuth(app.EnableBasicAuth)}, nil
		},
	}, hydrators.Read{
		Type:    "AWS::Amplify::Branch",
		Paths:   []string{"/BasicAuthConfig"},
		Hidden:  []string{"/BasicAuthConfig"},
		Actions: []string{"amplify:GetBranch"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().GetBranch(ctx, &amplify.GetBranchInput{AppId: r.ID("AppId"), BranchName: r.ID("BranchName")})
			if err != nil {
				return nil, err
			}
			branch, err := hydrators.Present(out.Branch, "branch")
			if err != nil {
				return nil, err
			}
			return hydrators.Object{"BasicAuthConfig": basicAuth(branch.EnableBasicAuth)}, nil
		},
	})
}

// basicAuth is unset while no password is asked for. The credentials are never read.
func basicAuth(enabled *bool) any { return hydrators.UnknownIf(aws.ToBool(enabled), nil) }

// autoBranchCreation is the SDK's struct, with the members that the API keeps elsewhere or in another shape.
type autoBranchCreation struct {
	types.AutoBranchCreationConfig
	AutoBranchCreationPatterns []string
	BasicAuthConfig            any
	EnableAutoBranchCreation   *bool
	EnvironmentVariables       []hydrators.Object
}

func autoBranchCreationOf(app *types.App) *autoBranchCreation {
	creation := &autoBranchCreation{AutoBranchCreationPatterns: app.AutoBranchCreationPatterns, EnableAutoBranchCreation: app.EnableAutoBranchCreation}
	config := app.AutoBranchCreationConfig
	if config == nil {
		if !aws.ToBool(app.EnableAutoBranchCreation) && len(app.AutoBranchCreationPatterns) == 0 {
			return nil
		}
		return creation
	}
	creation.AutoBranchCreationConfig, creation.BasicAuthConfig = *config, basicAuth(config.EnableBasicAuth)
	// This is no stage that the schema or the API accepts.
	if config.Stage == "NONE" {
		creation.Stage = ""
	}
	for _, name := range slices.Sorted(maps.Keys(config.EnvironmentVariables)) {
		creation.EnvironmentVariables = append(creation.EnvironmentVariables, hydrators.Object{"Name": name, "Value": config.EnvironmentVariables[name]})
	}
	return creation
}
