// Package keyspaces rebuilds the write-only values of Amazon Keyspaces' keyspaces and tables.
package keyspaces

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/keyspaces"
	"github.com/aws/aws-sdk-go-v2/service/keyspaces/schemas"
	"github.com/aws/smithy-go/transport/http/protocol/awsjson"

	"github.com/ccpatch/ccpatch/hydrators"
)

const tableType = "AWS::Cassandra::Table"

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, newClient)
	return hydrators.New(hydrators.Read{
		Type:    "AWS::Cassandra::Keyspace",
		Paths:   []string{"/ReplicationSpecification/RegionList"},
		Actions: []string{"cassandra:Select"},
		Renames: map[string]string{"ReplicationRegions": "RegionList"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().GetKeyspace(ctx, &keyspaces.GetKeyspaceInput{KeyspaceName: r.ID("KeyspaceName")})
			return hydrators.Object{"ReplicationSpecification": out}, err
		},
	}, hydrators.Read{
		Type:  tableType,
		Paths: []string{"/ReplicaSpecifications"},
		// The service lists every region, and does not say which have settings of their own and which follow the table's.
		Hidden:  []string{"/ReplicaSpecifications"},
		Actions: []string{"cassandra:Select"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().GetTable(ctx, &keyspaces.GetTableInput{KeyspaceName: r.ID("KeyspaceName"), TableName: r.ID("TableName")})
			if err != nil {
				return nil, err
			}
			return hydrators.Object{"ReplicaSpecifications": hydrators.UnknownIf(len(out.ReplicaSpecifications) > 0, nil)}, nil
		},
	}, hydrators.Read{
		Type:  tableType,
		Paths: []string{"/AutoScalingSpecifications"},
		// The call has no action of its own. It needs both DescribeScalableTargets and DescribeScalingPolicies.
		Actions: []string{"application-autoscaling:DescribeScal*"},
		Renames: map[string]string{"AutoScalingSpecification": "AutoScalingSpecifications"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			// Only provisioned capacity is scaled.
			if aws.ToString(r.Text("/BillingMode/Mode")) == "ON_DEMAND" {
				return hydrators.Object{}, nil
			}
			out, err := client().GetTableAutoScalingSettings(ctx, &keyspaces.GetTableAutoScalingSettingsInput{KeyspaceName: r.ID("KeyspaceName"), TableName: r.ID("TableName")})
			if err != nil {
				return nil, err
			}
			onlyByRegion := out.AutoScalingSpecification == nil && len(out.ReplicaSpecifications) > 0
			return hydrators.UnknownIf(onlyByRegion, out), nil
		},
	})
}

// newClient speaks the service's JSON protocol. The SDK prefers CBOR, whose replies are not checked for newer settings.
func newClient(cfg aws.Config, options ...func(*keyspaces.Options)) *keyspaces.Client {
	return keyspaces.NewFromConfig(cfg, append(options, func(o *keyspaces.Options) { o.Protocol = awsjson.New10(schemas.KeyspacesService) })...)
}
