// Package ssm rebuilds the write-only values of Systems Manager parameters.
package ssm

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"github.com/ccpatch/ccpatch/hydrators"
)

// pageSize is the most that DescribeParameters takes. A filtered page may be empty, so fewer pages is better.
const pageSize = 50

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, ssm.NewFromConfig)
	return hydrators.New(hydrators.Read{
		Type:    "AWS::SSM::Parameter",
		Paths:   []string{"/AllowedPattern", "/Description", "/Policies", "/Tier"},
		Actions: []string{"ssm:DescribeParameters"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			parameter, err := describe(ctx, client(), aws.ToString(r.ID("Name")))
			if err != nil {
				return nil, err
			}
			return hydrators.Object{
				"AllowedPattern": parameter.AllowedPattern, "Description": parameter.Description,
				"Policies": joinPolicies(parameter.Policies), "Tier": parameter.Tier,
			}, nil
		},
	})
}

// describe reads a parameter's metadata, which never holds its value.
func describe(ctx context.Context, client *ssm.Client, name string) (*types.ParameterMetadata, error) {
	filter := types.ParameterStringFilter{Key: aws.String("Name"), Option: aws.String("Equals"), Values: []string{name}}
	parameters, err := hydrators.Pages(func(token *string) ([]types.ParameterMetadata, *string, error) {
		out, err := client.DescribeParameters(ctx, &ssm.DescribeParametersInput{
			ParameterFilters: []types.ParameterStringFilter{filter}, MaxResults: aws.Int32(pageSize), NextToken: token,
		})
		if err != nil {
			return nil, nil, err
		}
		if len(out.Parameters) > 0 {
			// A name has one parameter, so the pages after it are empty.
			return out.Parameters, nil, nil
		}
		return nil, out.NextToken, nil
	})
	if err != nil {
		return nil, err
	}
	return hydrators.Only(parameters, "parameter")
}

// joinPolicies returns the policies as PutParameter takes them, in one JSON array, or nil for none.
func joinPolicies(policies []types.ParameterInlinePolicy) any {
	if len(policies) == 0 {
		return nil
	}
	texts := make([]string, len(policies))
	for i, policy := range policies {
		texts[i] = aws.ToString(policy.PolicyText)
	}
	joined := "[" + strings.Join(texts, ",") + "]"
	return hydrators.UnknownIf(slices.Contains(texts, "") || !json.Valid([]byte(joined)), joined)
}
