// Package kinesisanalyticsv2 rebuilds the write-only values of Managed Service for Apache Flink applications.
package kinesisanalyticsv2

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/kinesisanalyticsv2"

	"github.com/ccpatch/ccpatch/hydrators"
)

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, kinesisanalyticsv2.NewFromConfig)
	return hydrators.New(hydrators.Read{
		Type:    "AWS::KinesisAnalyticsV2::Application",
		Paths:   []string{"/ApplicationConfiguration/EnvironmentProperties"},
		Actions: []string{"kinesisanalytics:DescribeApplication"},
		Renames: map[string]string{
			"ApplicationConfigurationDescription": "ApplicationConfiguration",
			"EnvironmentPropertyDescriptions":     "EnvironmentProperties",
			"PropertyGroupDescriptions":           "PropertyGroups",
		},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().DescribeApplication(ctx, &kinesisanalyticsv2.DescribeApplicationInput{ApplicationName: r.ID("ApplicationName")})
			if err != nil {
				return nil, err
			}
			return hydrators.Present(out.ApplicationDetail, "application")
		},
	})
}
