// Package batch rebuilds the write-only values of Batch compute environments.
package batch

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/batch"

	"github.com/ccpatch/ccpatch/hydrators"
)

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, batch.NewFromConfig)
	return hydrators.New(hydrators.Read{
		Type:    "AWS::Batch::ComputeEnvironment",
		Paths:   []string{"/UpdatePolicy"},
		Actions: []string{"batch:DescribeComputeEnvironments"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().DescribeComputeEnvironments(ctx, &batch.DescribeComputeEnvironmentsInput{
				ComputeEnvironments: []string{aws.ToString(r.ID("ComputeEnvironmentArn"))},
			})
			if err != nil {
				return nil, err
			}
			return hydrators.Only(out.ComputeEnvironments, "compute environment")
		},
	})
}
