// Package dms rebuilds the write-only values of Database Migration Service endpoints.
package dms

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/databasemigrationservice"
	"github.com/aws/aws-sdk-go-v2/service/databasemigrationservice/types"

	"github.com/ccpatch/ccpatch/hydrators"
)

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, databasemigrationservice.NewFromConfig)
	return hydrators.New(hydrators.Read{
		Type: "AWS::DMS::Endpoint",
		Paths: []string{
			"/ExtraConnectionAttributes", "/DocDbSettings/SecretsManagerSecretId", "/OracleSettings/SecurityDbEncryptionName",
			"/RedshiftSettings/ServerSideEncryptionKmsKeyId", "/RedshiftSettings/TruncateColumns", "/S3Settings/ServerSideEncryptionKmsKeyId",
		},
		Actions: []string{"dms:DescribeEndpoints"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			filter := types.Filter{Name: aws.String("endpoint-arn"), Values: []string{aws.ToString(r.ID("EndpointArn"))}}
			endpoints, err := hydrators.Pages(func(marker *string) ([]types.Endpoint, *string, error) {
				out, err := client().DescribeEndpoints(ctx, &databasemigrationservice.DescribeEndpointsInput{Filters: []types.Filter{filter}, Marker: marker})
				if err != nil {
					return nil, nil, err
				}
				return out.Endpoints, out.Marker, nil
			})
			if err != nil {
				return nil, err
			}
			return hydrators.Only(endpoints, "endpoint")
		},
	})
}
