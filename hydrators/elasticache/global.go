package elasticache

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/elasticache"
	"github.com/aws/aws-sdk-go-v2/service/elasticache/types"

	"github.com/ccpatch/ccpatch/hydrators"
)

func describeGlobalGroup(ctx context.Context, client *elasticache.Client, r *hydrators.Resource) (hydrators.Object, error) {
	out, err := client.DescribeGlobalReplicationGroups(ctx, &elasticache.DescribeGlobalReplicationGroupsInput{
		GlobalReplicationGroupId: r.ID("GlobalReplicationGroupId"), ShowMemberInfo: aws.Bool(true),
	})
	if err != nil {
		return nil, err
	}
	group, err := hydrators.Only(out.GlobalReplicationGroups, "global replication group")
	if err != nil {
		return nil, err
	}
	shards := len(group.GlobalNodeGroups)
	return hydrators.Object{
		"AutomaticFailoverEnabled": automaticFailover(group.Members),
		"CacheNodeType":            group.CacheNodeType,
		"EngineVersion":            hydrators.UnknownIf(group.EngineVersion == nil, requestedVersion(aws.ToString(group.EngineVersion))),
		"GlobalNodeGroupCount":     hydrators.UnknownIf(shards == 0, shards),
	}, nil
}

// automaticFailover returns the setting that the members share, or are moving to. If they differ it is unknown.
func automaticFailover(members []types.GlobalReplicationGroupMember) any {
	var on, off int
	for _, member := range members {
		switch member.AutomaticFailover {
		case types.AutomaticFailoverStatusEnabled, types.AutomaticFailoverStatusEnabling:
			on++
		case types.AutomaticFailoverStatusDisabled, types.AutomaticFailoverStatusDisabling:
			off++
		}
	}
	return hydrators.UnknownIf(len(members) == 0 || max(on, off) < len(members), on > 0)
}
