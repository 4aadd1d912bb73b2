// Package elasticache rebuilds the write-only values of ElastiCache clusters, replication groups, global datastores and users.
package elasticache

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/elasticache"
	"github.com/aws/aws-sdk-go-v2/service/elasticache/types"

	"github.com/ccpatch/ccpatch/hydrators"
)

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, elasticache.NewFromConfig)
	return hydrators.New(hydrators.Read{
		Type:    "AWS::ElastiCache::ReplicationGroup",
		Paths:   append([]string{"/AuthToken", "/NumNodeGroups"}, memberPaths()...),
		Hidden:  []string{"/AuthToken"},
		Actions: []string{"elasticache:DescribeReplicationGroups", "elasticache:DescribeCacheClusters"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			return describeGroup(ctx, client(), r)
		},
	}, hydrators.Read{
		Type:    "AWS::ElastiCache::User",
		Paths:   []string{"/AccessString", "/AuthenticationMode", "/NoPasswordRequired", "/Passwords"},
		Hidden:  []string{"/Passwords"},
		Actions: []string{"elasticache:DescribeUsers"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().DescribeUsers(ctx, &elasticache.DescribeUsersInput{UserId: r.ID("UserId")})
			if err != nil {
				return nil, err
			}
			user, err := hydrators.Only(out.Users, "user")
			if err != nil {
				return nil, err
			}
			return userModel(user), nil
		},
	}, hydrators.Read{
		Type:    "AWS::ElastiCache::CacheCluster",
		Paths:   []string{"/CacheSecurityGroupNames"},
		Actions: []string{"elasticache:DescribeCacheClusters"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			cluster, err := describeCluster(ctx, client(), r.ID("ClusterName"))
			if err != nil {
				return nil, err
			}
			return hydrators.Object{"CacheSecurityGroupNames": cacheSecurityGroupNames(cluster)}, nil
		},
	}, hydrators.Read{
		Type:    "AWS::ElastiCache::GlobalReplicationGroup",
		Paths:   []string{"/AutomaticFailoverEnabled", "/CacheNodeType", "/EngineVersion", "/GlobalNodeGroupCount"},
		Actions: []string{"elasticache:DescribeGlobalReplicationGroups"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			return describeGlobalGroup(ctx, client(), r)
		},
	})
}

func userModel(user *types.User) hydrators.Object {
	model := hydrators.Object{"AccessString": user.AccessString}
	switch kind := cmp.Or(user.Authentication, &types.Authentication{}).Type; kind {
	case types.AuthenticationTypeNoPassword, "no-password-required":
		model["AuthenticationMode"], model["NoPasswordRequired"] = hydrators.Object{"Type": "no-password-required"}, true
	case types.AuthenticationTypeIam:
		model["AuthenticationMode"] = hydrators.Object{"Type": kind}
	default:
		// The passwords may have been given in either place.
		model["AuthenticationMode"], model["Passwords"] = hydrators.Unknown{}, hydrators.Unknown{}
		model["NoPasswordRequired"] = hydrators.UnknownIf(kind != types.AuthenticationTypePassword, nil)
	}
	return model
}
