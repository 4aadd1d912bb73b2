package elasticache

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/elasticache"
	"github.com/aws/aws-sdk-go-v2/service/elasticache/types"

	"github.com/ccpatch/ccpatch/hydrators"
)

// memberPaths returns the settings of a group that only its member clusters show.
func memberPaths() []string {
	return []string{
		"/CacheParameterGroupName", "/CacheSecurityGroupNames", "/EngineVersion",
		"/NotificationTopicArn", "/PreferredMaintenanceWindow", "/SecurityGroupIds",
	}
}

func describeGroup(ctx context.Context, client *elasticache.Client, r *hydrators.Resource) (hydrators.Object, error) {
	out, err := client.DescribeReplicationGroups(ctx, &elasticache.DescribeReplicationGroupsInput{ReplicationGroupId: r.ID("ReplicationGroupId")})
	if err != nil {
		return nil, err
	}
	group, err := hydrators.Only(out.ReplicationGroups, "replication group")
	if err != nil {
		return nil, err
	}
	pending := cmp.Or(group.PendingModifiedValues, &types.ReplicationGroupPendingModifiedValues{})
	model := hydrators.Object{"AuthToken": hydrators.UnknownIf(aws.ToBool(group.AuthTokenEnabled) || pending.AuthTokenStatus != "", nil)}
	// Without cluster mode there is one shard, which is the default.
	if shards := len(group.NodeGroups); aws.ToBool(group.ClusterEnabled) || shards > 1 {
		model["NumNodeGroups"] = hydrators.UnknownIf(pending.Resharding != nil || shards == 0, shards)
	}
	if !r.Wants(memberPaths()...) || len(group.MemberClusters) == 0 {
		for _, path := range memberPaths() {
			model[path[1:]] = hydrators.Unknown{}
		}
		return model, nil
	}
	member, err := describeCluster(ctx, client, &group.MemberClusters[0])
	if err != nil {
		return nil, err
	}
	addMemberSettings(model, member)
	return model, nil
}

func addMemberSettings(model hydrators.Object, member *types.CacheCluster) {
	var ids []*string
	for _, group := range member.SecurityGroups {
		if aws.ToString(group.Status) != "removing" {
			ids = append(ids, group.SecurityGroupId)
		}
	}
	model["SecurityGroupIds"], model["CacheSecurityGroupNames"] = ids, cacheSecurityGroupNames(member)
	model["PreferredMaintenanceWindow"] = member.PreferredMaintenanceWindow
	if member.CacheParameterGroup != nil {
		model["CacheParameterGroupName"] = member.CacheParameterGroup.CacheParameterGroupName
	}
	// Sending a topic that was switched off would switch it on.
	if topic := member.NotificationConfiguration; topic != nil && aws.ToString(topic.TopicStatus) != "inactive" {
		model["NotificationTopicArn"] = topic.TopicArn
	}
	// Sending the running version would cancel an upgrade that is waiting.
	pending := cmp.Or(member.PendingModifiedValues, &types.PendingModifiedValues{})
	if version := cmp.Or(pending.EngineVersion, member.EngineVersion); version != nil {
		model["EngineVersion"] = requestedVersion(*version)
	}
}

// requestedVersion returns a version as requests spell it: from 6 on, without the patch level.
func requestedVersion(version string) string {
	const firstWithoutPatch = 6
	parts := strings.Split(version, ".")
	if major, err := strconv.Atoi(parts[0]); err == nil && major >= firstWithoutPatch && len(parts) > 2 {
		return parts[0] + "." + parts[1]
	}
	return version
}
