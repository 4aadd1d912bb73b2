// Package lambdamicrovms rebuilds the write-only values of Lambda MicroVM images.
package lambdamicrovms

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/lambdamicrovms"
	"github.com/aws/aws-sdk-go-v2/service/lambdamicrovms/types"

	"github.com/ccpatch/ccpatch/hydrators"
)

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, lambdamicrovms.NewFromConfig)
	return hydrators.New(hydrators.Read{
		Type: "AWS::Lambda::MicrovmImage",
		Paths: []string{
			"/AdditionalOsCapabilities", "/BaseImageArn", "/BaseImageVersion", "/BuildRoleArn", "/CodeArtifact", "/CpuConfigurations",
			"/Description", "/EgressNetworkConnectors", "/EnvironmentVariables", "/Hooks", "/Logging", "/Resources",
		},
		Actions: []string{"lambda:GetMicrovmImageVersion"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			// Sending the active version's settings would undo those of one that is being built.
			active := r.Text("/LatestActiveImageVersion")
			if active == nil || aws.ToString(r.Text("/State")) == string(types.MicrovmImageStateUpdating) {
				return hydrators.Unknown{}, nil
			}
			out, err := client().GetMicrovmImageVersion(ctx, &lambdamicrovms.GetMicrovmImageVersionInput{ImageIdentifier: r.ID("ImageArn"), ImageVersion: active})
			if err != nil {
				return nil, err
			}
			if _, err := hydrators.Present(out.BaseImageArn, "image version"); err != nil {
				return nil, err
			}
			return imageModel(out), nil
		},
	})
}

// imageModel gives a setting that the version lacks its empty value, since the schema requires them all.
func imageModel(version *lambdamicrovms.GetMicrovmImageVersionOutput) hydrators.Object {
	var logging any = version.Logging
	switch version.Logging.(type) {
	case nil:
		logging = hydrators.Object{}
	case *types.LoggingMemberDisabled:
		logging = hydrators.Object{"Disabled": true}
	}
	variables := []hydrators.Object{}
	for _, key := range slices.Sorted(maps.Keys(version.EnvironmentVariables)) {
		variables = append(variables, hydrators.Object{"Key": key, "Value": version.EnvironmentVariables[key]})
	}
	return hydrators.Object{
		"AdditionalOsCapabilities": orEmpty(version.AdditionalOsCapabilities),
		"BaseImageArn":             version.BaseImageArn,
		"BaseImageVersion":         version.BaseImageVersion,
		"BuildRoleArn":             version.BuildRoleArn,
		"CodeArtifact":             version.CodeArtifact,
		"CpuConfigurations":        orEmpty(version.CpuConfigurations),
		"Description":              aws.ToString(version.Description),
		"EgressNetworkConnectors":  orEmpty(version.EgressNetworkConnectors),
		"EnvironmentVariables":     variables,
		"Hooks":                    cmp.Or(version.Hooks, &types.Hooks{}),
		"Logging":                  logging,
		"Resources":                orEmpty(version.Resources),
	}
}

func orEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
