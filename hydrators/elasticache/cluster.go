package elasticache

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/elasticache"
	"github.com/aws/aws-sdk-go-v2/service/elasticache/types"

	"github.com/ccpatch/ccpatch/hydrators"
)

func describeCluster(ctx context.Context, client *elasticache.Client, id *string) (*types.CacheCluster, error) {
	out, err := client.DescribeCacheClusters(ctx, &elasticache.DescribeCacheClustersInput{CacheClusterId: id})
	if err != nil {
		return nil, err
	}
	return hydrators.Only(out.CacheClusters, "cluster")
}

func cacheSecurityGroupNames(cluster *types.CacheCluster) []*string {
	var names []*string
	for _, group := range cluster.CacheSecurityGroups {
		if aws.ToString(group.Status) != "removing" {
			names = append(names, group.CacheSecurityGroupName)
		}
	}
	return names
}
