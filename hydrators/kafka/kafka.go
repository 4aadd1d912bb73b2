// Package kafka rebuilds the write-only values of MSK configurations.
package kafka

import (
	"context"
	"errors"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/kafka"

	"github.com/ccpatch/ccpatch/hydrators"
)

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, kafka.NewFromConfig)
	return hydrators.New(hydrators.Read{
		Type:    "AWS::MSK::Configuration",
		Paths:   []string{"/ServerProperties"},
		Actions: []string{"kafka:DescribeConfigurationRevision"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			revision, err := strconv.ParseInt(aws.ToString(r.Text("/LatestRevision/Revision")), 10, 64)
			if err != nil {
				return nil, errors.New("GetResource did not return LatestRevision.Revision, which says which revision to read")
			}
			out, err := client().DescribeConfigurationRevision(ctx, &kafka.DescribeConfigurationRevisionInput{Arn: r.ID("Arn"), Revision: &revision})
			if err != nil {
				return nil, err
			}
			return hydrators.Object{"ServerProperties": hydrators.Text(out.ServerProperties)}, nil
		},
	})
}
