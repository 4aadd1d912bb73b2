// Package cloudformation rebuilds the write-only values of activated CloudFormation extensions.
package cloudformation

import (
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/ccpatch/ccpatch/hydrators"
)

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, cloudformation.NewFromConfig)
	return hydrators.New(hydrators.Read{
		Type:    "AWS::CloudFormation::TypeActivation",
		Paths:   []string{"/AutoUpdate", "/ExecutionRoleArn", "/MajorVersion", "/Type"},
		Actions: []string{"cloudformation:DescribeType"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().DescribeType(ctx, &cloudformation.DescribeTypeInput{Arn: r.ID("Arn")})
			if err != nil {
				return nil, err
			}
			if _, err := hydrators.Present(out.Arn, "extension"); err != nil {
				return nil, err
			}
			major, _, _ := strings.Cut(aws.ToString(out.PublicVersionNumber), ".")
			// The call promises the role only for private extensions, so its silence shows nothing. A module runs no code, and has none.
			roleUnknown := out.ExecutionRoleArn == nil && out.Type != types.RegistryTypeModule
			return hydrators.Object{
				"AutoUpdate":       hydrators.UnknownIf(out.AutoUpdate == nil, out.AutoUpdate),
				"ExecutionRoleArn": hydrators.UnknownIf(roleUnknown, out.ExecutionRoleArn),
				"MajorVersion":     hydrators.UnknownIf(major == "", major),
				"Type":             out.Type,
			}, nil
		},
	})
}
