// Package apprunner rebuilds the write-only values of App Runner services.
package apprunner

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/apprunner"
	"github.com/aws/aws-sdk-go-v2/service/apprunner/types"

	"github.com/ccpatch/ccpatch/hydrators"
)

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, apprunner.NewFromConfig)
	return hydrators.New(hydrators.Read{
		Type:    "AWS::AppRunner::Service",
		Paths:   []string{"/AutoScalingConfigurationArn"},
		Actions: []string{"apprunner:DescribeService"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().DescribeService(ctx, &apprunner.DescribeServiceInput{ServiceArn: r.ID("ServiceArn")})
			if err != nil {
				return nil, err
			}
			return hydrators.Present(cmp.Or(out.Service, &types.Service{}).AutoScalingConfigurationSummary, "auto scaling configuration")
		},
	})
}
