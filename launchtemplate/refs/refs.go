// Package refs finds the EKS node groups and Batch compute environments that use a launch template.
// It stands apart from package launchtemplate so that only the programs that want it link those two clients.
package refs

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/batch"
	batchtypes "github.com/aws/aws-sdk-go-v2/service/batch/types"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"golang.org/x/sync/errgroup"

	"github.com/ccpatch/ccpatch/hydrators"
	"github.com/ccpatch/ccpatch/launchtemplate"
)

const (
	// pageSize is the most that EKS and Batch return in one page.
	pageSize = 100
	// eksConcurrency stays below the rate at which EKS throttles its describes.
	eksConcurrency = 8
)

// Searches returns the value for launchtemplate.Client.Searches.
func Searches(cfg aws.Config) map[launchtemplate.Kind]launchtemplate.Search {
	return map[launchtemplate.Kind]launchtemplate.Search{
		launchtemplate.KindNodeGroup: func(ctx context.Context) ([]launchtemplate.Mention, error) {
			mentions, err := nodeGroups(ctx, eks.NewFromConfig(cfg))
			return mentions, hydrators.NameDenied(err, "eks:ListClusters", "eks:ListNodegroups", "eks:DescribeNodegroup")
		},
		launchtemplate.KindComputeEnvironment: func(ctx context.Context) ([]launchtemplate.Mention, error) {
			mentions, err := computeEnvironments(ctx, batch.NewFromConfig(cfg))
			return mentions, hydrators.NameDenied(err, "batch:DescribeComputeEnvironments")
		},
	}
}

func mention(holder, place string, id, name, version *string) launchtemplate.Mention {
	return launchtemplate.Mention{Holder: holder, Place: place, TemplateID: aws.ToString(id), TemplateName: aws.ToString(name), Version: aws.ToString(version)}
}

// listed returns a page. The SDK gives an empty list for an empty page, and nil for a reply that lacks the list.
func listed[T any](items []T, next *string) ([]T, *string, error) {
	if items == nil && next == nil {
		return nil, nil, launchtemplate.ErrEmptyReply
	}
	return items, next, nil
}

func nodeGroups(ctx context.Context, client *eks.Client) (mentions []launchtemplate.Mention, err error) {
	clusters, err := hydrators.Pages(func(token *string) ([]string, *string, error) {
		page, err := client.ListClusters(ctx, &eks.ListClustersInput{MaxResults: aws.Int32(pageSize), NextToken: token})
		if err != nil {
			return nil, nil, err
		}
		return listed(page.Clusters, page.NextToken)
	})
	var mu sync.Mutex
	var describing errgroup.Group
	describing.SetLimit(eksConcurrency)
	for _, cluster := range clusters {
		names, listErr := nodeGroupNames(ctx, client, cluster)
		if err == nil {
			err = listErr
		}
		for _, name := range names {
			describing.Go(func() error {
				output, err := client.DescribeNodegroup(ctx, &eks.DescribeNodegroupInput{ClusterName: &cluster, NodegroupName: &name})
				switch {
				case err != nil:
					return unlessGone(err)
				case output.Nodegroup == nil:
					return launchtemplate.ErrEmptyReply
				}
				if held := output.Nodegroup.LaunchTemplate; held != nil {
					mu.Lock()
					defer mu.Unlock()
					mentions = append(mentions, mention(cluster+"/"+name, "/LaunchTemplate", held.Id, held.Name, held.Version))
				}
				return nil
			})
		}
	}
	err = errors.Join(err, describing.Wait())
	return mentions, err
}

func nodeGroupNames(ctx context.Context, client *eks.Client, cluster string) ([]string, error) {
	return hydrators.Pages(func(token *string) ([]string, *string, error) {
		page, err := client.ListNodegroups(ctx, &eks.ListNodegroupsInput{ClusterName: &cluster, MaxResults: aws.Int32(pageSize), NextToken: token})
		if err != nil {
			return nil, nil, unlessGone(err)
		}
		return listed(page.Nodegroups, page.NextToken)
	})
}

// unlessGone drops the error for something that was deleted after it was listed.
func unlessGone(err error) error {
	if errors.As(err, new(*ekstypes.ResourceNotFoundException)) {
		return nil
	}
	return err
}

func computeEnvironments(ctx context.Context, client *batch.Client) (mentions []launchtemplate.Mention, err error) {
	environments, err := hydrators.Pages(func(token *string) ([]batchtypes.ComputeEnvironmentDetail, *string, error) {
		page, err := client.DescribeComputeEnvironments(ctx, &batch.DescribeComputeEnvironmentsInput{MaxResults: aws.Int32(pageSize), NextToken: token})
		if err != nil {
			return nil, nil, err
		}
		return listed(page.ComputeEnvironments, page.NextToken)
	})
	for i := range environments {
		name, resources := aws.ToString(environments[i].ComputeEnvironmentName), environments[i].ComputeResources
		if resources == nil || resources.LaunchTemplate == nil {
			continue
		}
		const place = "/ComputeResources/LaunchTemplate"
		held := resources.LaunchTemplate
		mentions = append(mentions, mention(name, place, held.LaunchTemplateId, held.LaunchTemplateName, held.Version))
		for j, override := range held.Overrides {
			mentions = append(mentions, mention(name, fmt.Sprintf("%s/Overrides/%d", place, j), override.LaunchTemplateId, override.LaunchTemplateName, override.Version))
		}
	}
	return mentions, err
}
