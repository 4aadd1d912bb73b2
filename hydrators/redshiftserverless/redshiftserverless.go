// Package redshiftserverless rebuilds the write-only values of Redshift Serverless workgroups.
package redshiftserverless

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/redshiftserverless"

	"github.com/ccpatch/ccpatch/hydrators"
)

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, redshiftserverless.NewFromConfig)
	return hydrators.New(hydrators.Read{
		Type:    "AWS::RedshiftServerless::Workgroup",
		Paths:   []string{"/ConfigParameters", "/SecurityGroupIds", "/SubnetIds"},
		Actions: []string{"redshift-serverless:GetWorkgroup"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().GetWorkgroup(ctx, &redshiftserverless.GetWorkgroupInput{WorkgroupName: r.ID("WorkgroupName")})
			if err != nil {
				return nil, err
			}
			return hydrators.Present(out.Workgroup, "workgroup")
		},
	})
}
