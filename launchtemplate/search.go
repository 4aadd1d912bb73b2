package launchtemplate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	scalingtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/batch"
	awsec2 "github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"golang.org/x/sync/errgroup"

	"github.com/ccpatch/ccpatch/hydrators"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
)

const (
	// pageSize is the most that Auto Scaling, EKS and Batch return in one page.
	pageSize = 100
	// eksConcurrency stays below the rate at which EKS throttles its describes.
	eksConcurrency = 8
)

func specOf(id, name, version *string) spec {
	return spec{aws.ToString(id), aws.ToString(name), aws.ToString(version)}
}

// describeGroups returns the named groups, or all.
func (c *Client) describeGroups(ctx context.Context, names ...string) ([]scalingtypes.AutoScalingGroup, error) {
	return hydrators.Pages(func(token *string) ([]scalingtypes.AutoScalingGroup, *string, error) {
		page, err := c.scaling().DescribeAutoScalingGroups(ctx, &autoscaling.DescribeAutoScalingGroupsInput{
			AutoScalingGroupNames: names, MaxRecords: aws.Int32(pageSize), IncludeInstances: aws.Bool(false), NextToken: token,
		})
		if err != nil {
			return nil, nil, hydrators.NameDenied(err, "autoscaling:DescribeAutoScalingGroups")
		}
		return page.AutoScalingGroups, page.NextToken, nil
	})
}

// groupRefs reads every group, since Auto Scaling has no filter by template.
func (c *Client) groupRefs(ctx context.Context, template ec2.Template) (references []Reference, err error) {
	groups, err := c.describeGroups(ctx)
	for i := range groups {
		for _, held := range groupSpecs(&groups[i]) {
			if s := specOf(held.spec.LaunchTemplateId, held.spec.LaunchTemplateName, held.spec.Version); s.names(template) {
				references = appendIfNames(references, template, groupHolder(&groups[i]), held.place, s)
			}
		}
	}
	return references, err
}

type heldSpec struct {
	place string
	spec  *scalingtypes.LaunchTemplateSpecification
}

// groupSpecs returns a group's references, at all three places.
func groupSpecs(group *scalingtypes.AutoScalingGroup) []heldSpec {
	specs := []heldSpec{{"/LaunchTemplate", group.LaunchTemplate}}
	if policy := group.MixedInstancesPolicy; policy != nil && policy.LaunchTemplate != nil {
		const mixed = "/MixedInstancesPolicy/LaunchTemplate"
		specs = append(specs, heldSpec{mixed + "/LaunchTemplateSpecification", policy.LaunchTemplate.LaunchTemplateSpecification})
		for i, override := range policy.LaunchTemplate.Overrides {
			specs = append(specs, heldSpec{fmt.Sprintf("%s/Overrides/%d/LaunchTemplateSpecification", mixed, i), override.LaunchTemplateSpecification})
		}
	}
	return slices.DeleteFunc(specs, func(held heldSpec) bool { return held.spec == nil })
}

func groupHolder(group *scalingtypes.AutoScalingGroup) Reference {
	holder := Reference{Kind: KindGroup, Name: aws.ToString(group.AutoScalingGroupName)}
	tags := map[string]string{}
	for _, tag := range group.Tags {
		if tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value); aws.ToBool(tag.PropagateAtLaunch) {
			holder.launchTags = append(holder.launchTags, aws.ToString(tag.Key))
		}
	}
	if nodeGroup := tags["eks:nodegroup-name"]; nodeGroup != "" {
		holder.Owner = &Owner{KindNodeGroup, tags["eks:cluster-name"] + "/" + nodeGroup}
	} else if tags["AWSBatchServiceTag"] != "" || strings.HasPrefix(holder.Name, "AWSBatch-") {
		holder.Owner = &Owner{Kind: KindComputeEnvironment}
	} else if group.Operator != nil && aws.ToString(group.Operator.Principal) != "" {
		holder.Owner = &Owner{KindService, *group.Operator.Principal}
	}
	return holder
}

func (c *Client) nodeGroupRefs(ctx context.Context, template ec2.Template) (references []Reference, err error) {
	client := eks.NewFromConfig(c.config)
	clusters, err := hydrators.Pages(func(token *string) ([]string, *string, error) {
		page, err := client.ListClusters(ctx, &eks.ListClustersInput{MaxResults: aws.Int32(pageSize), NextToken: token})
		if err != nil {
			return nil, nil, err
		}
		return page.Clusters, page.NextToken, nil
	})
	var mu sync.Mutex
	var describing errgroup.Group
	describing.SetLimit(eksConcurrency)
	for _, cluster := range clusters {
		names, listErr := hydrators.Pages(func(token *string) ([]string, *string, error) {
			page, err := client.ListNodegroups(ctx, &eks.ListNodegroupsInput{ClusterName: &cluster, MaxResults: aws.Int32(pageSize), NextToken: token})
			if err != nil {
				return nil, nil, unlessGone(err)
			}
			return page.Nodegroups, page.NextToken, nil
		})
		if err == nil {
			err = listErr
		}
		for _, name := range names {
			describing.Go(func() error {
				output, err := client.DescribeNodegroup(ctx, &eks.DescribeNodegroupInput{ClusterName: &cluster, NodegroupName: &name})
				if err != nil || output.Nodegroup == nil || output.Nodegroup.LaunchTemplate == nil {
					return unlessGone(err)
				}
				held := output.Nodegroup.LaunchTemplate
				mu.Lock()
				defer mu.Unlock()
				holder := Reference{Kind: KindNodeGroup, Name: cluster + "/" + name}
				references = appendIfNames(references, template, holder, "/LaunchTemplate", specOf(held.Id, held.Name, held.Version))
				return nil
			})
		}
	}
	err = errors.Join(err, describing.Wait())
	return references, hydrators.NameDenied(err, "eks:ListClusters", "eks:ListNodegroups", "eks:DescribeNodegroup")
}

// unlessGone drops the error for something that was deleted after it was listed.
func unlessGone(err error) error {
	if gone := (*ekstypes.ResourceNotFoundException)(nil); errors.As(err, &gone) {
		return nil
	}
	return err
}

// appendFleetConfig appends the reference in the i-th configuration of a fleet that can still launch.
func appendFleetConfig(references []Reference, template ec2.Template, holder Reference, state string, i int, held *ec2types.FleetLaunchTemplateSpecification) []Reference {
	if held == nil || strings.HasPrefix(state, "deleted") || strings.HasPrefix(state, "cancelled") || state == "failed" {
		return references
	}
	place := fmt.Sprintf("/LaunchTemplateConfigs/%d/LaunchTemplateSpecification", i)
	return appendIfNames(references, template, holder, place, specOf(held.LaunchTemplateId, held.LaunchTemplateName, held.Version))
}

func (c *Client) fleetRefs(ctx context.Context, template ec2.Template) ([]Reference, error) {
	return hydrators.Pages(func(token *string) (references []Reference, next *string, err error) {
		page, err := c.ec2().DescribeFleets(ctx, &awsec2.DescribeFleetsInput{NextToken: token})
		if err != nil {
			return nil, nil, hydrators.NameDenied(err, "ec2:DescribeFleets")
		}
		for _, fleet := range page.Fleets {
			holder := Reference{Kind: KindFleet, Name: aws.ToString(fleet.FleetId)}
			for i, config := range fleet.LaunchTemplateConfigs {
				references = appendFleetConfig(references, template, holder, string(fleet.FleetState), i, config.LaunchTemplateSpecification)
			}
		}
		return references, page.NextToken, nil
	})
}

func (c *Client) spotFleetRefs(ctx context.Context, template ec2.Template) ([]Reference, error) {
	return hydrators.Pages(func(token *string) (references []Reference, next *string, err error) {
		page, err := c.ec2().DescribeSpotFleetRequests(ctx, &awsec2.DescribeSpotFleetRequestsInput{NextToken: token})
		if err != nil {
			return nil, nil, hydrators.NameDenied(err, "ec2:DescribeSpotFleetRequests")
		}
		for _, fleet := range page.SpotFleetRequestConfigs {
			holder := Reference{Kind: KindSpotFleet, Name: aws.ToString(fleet.SpotFleetRequestId)}
			for i := 0; fleet.SpotFleetRequestConfig != nil && i < len(fleet.SpotFleetRequestConfig.LaunchTemplateConfigs); i++ {
				held := fleet.SpotFleetRequestConfig.LaunchTemplateConfigs[i].LaunchTemplateSpecification
				references = appendFleetConfig(references, template, holder, string(fleet.SpotFleetRequestState), i, held)
			}
		}
		return references, page.NextToken, nil
	})
}

func (c *Client) computeEnvironmentRefs(ctx context.Context, template ec2.Template) ([]Reference, error) {
	client := batch.NewFromConfig(c.config)
	return hydrators.Pages(func(token *string) (references []Reference, next *string, err error) {
		page, err := client.DescribeComputeEnvironments(ctx, &batch.DescribeComputeEnvironmentsInput{MaxResults: aws.Int32(pageSize), NextToken: token})
		if err != nil {
			return nil, nil, hydrators.NameDenied(err, "batch:DescribeComputeEnvironments")
		}
		for _, environment := range page.ComputeEnvironments {
			if environment.ComputeResources == nil || environment.ComputeResources.LaunchTemplate == nil {
				continue
			}
			const place = "/ComputeResources/LaunchTemplate"
			held := environment.ComputeResources.LaunchTemplate
			holder := Reference{Kind: KindComputeEnvironment, Name: aws.ToString(environment.ComputeEnvironmentName)}
			references = appendIfNames(references, template, holder, place, specOf(held.LaunchTemplateId, held.LaunchTemplateName, held.Version))
			for i, override := range held.Overrides {
				s := specOf(override.LaunchTemplateId, override.LaunchTemplateName, override.Version)
				references = appendIfNames(references, template, holder, fmt.Sprintf("%s/Overrides/%d", place, i), s)
			}
		}
		return references, page.NextToken, nil
	})
}
