package launchtemplate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	scalingtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	awsec2 "github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ccpatch/ccpatch/hydrators"
)

// pageSize is the most that Auto Scaling and Cloud Control return in one page.
const pageSize = 100

// ErrEmptyReply means that a service answered without the list that it was asked for. That is no proof that the list is empty.
var ErrEmptyReply = errors.New("the reply does not hold the list that was asked for")

// Search returns every mention of any launch template in one service.
type Search func(ctx context.Context) ([]Mention, error)

// Mention is a reference as a service holds it: by the template's id, by its name or by both.
type Mention struct {
	// Holder is the name of what holds the reference, and Place is a JSON Pointer into that.
	Holder, Place                     string
	TemplateID, TemplateName, Version string

	group *groupFacts
}

// groupFacts is what a rollout needs to know of an Auto Scaling group, beside its references.
type groupFacts struct {
	owner *Owner
	// running holds what the group's instances were launched from, if it was read with them. A warm pool's are never among them.
	running     []spec
	hasWarmPool bool
	// launchTags are the tag keys that the group puts on its instances.
	launchTags []string
	// overrides are those of the mixed instances policy.
	overrides []scalingtypes.LaunchTemplateOverrides
}

func mentionOf(holder, place string, id, name, version *string) Mention {
	return Mention{Holder: holder, Place: place, TemplateID: aws.ToString(id), TemplateName: aws.ToString(name), Version: aws.ToString(version)}
}

// groupPages calls visit with each page of the named groups, or of all.
func (c *Client) groupPages(ctx context.Context, withInstances bool, names []string, visit func([]scalingtypes.AutoScalingGroup)) error {
	_, err := hydrators.Pages(func(token *string) ([]struct{}, *string, error) {
		page, err := c.scaling().DescribeAutoScalingGroups(ctx, &autoscaling.DescribeAutoScalingGroupsInput{
			AutoScalingGroupNames: names, MaxRecords: aws.Int32(pageSize), IncludeInstances: &withInstances, NextToken: token,
		})
		switch {
		case err != nil:
			return nil, nil, hydrators.NameDenied(err, "autoscaling:DescribeAutoScalingGroups")
		case page.AutoScalingGroups == nil && page.NextToken == nil:
			return nil, nil, fmt.Errorf("autoscaling:DescribeAutoScalingGroups: %w", ErrEmptyReply)
		}
		visit(page.AutoScalingGroups)
		return nil, page.NextToken, nil
	})
	return err
}

// describeGroups returns those of the named groups that exist.
func (c *Client) describeGroups(ctx context.Context, withInstances bool, names ...string) (groups []scalingtypes.AutoScalingGroup, err error) {
	for some := range slices.Chunk(names, pageSize) {
		if err := c.groupPages(ctx, withInstances, some, func(page []scalingtypes.AutoScalingGroup) { groups = append(groups, page...) }); err != nil {
			return nil, err
		}
	}
	return groups, nil
}

func (c *Client) groupMentions(ctx context.Context) ([]Mention, error) {
	return c.listGroups(ctx, false)
}

func (c *Client) listGroups(ctx context.Context, withInstances bool) (mentions []Mention, err error) {
	err = c.groupPages(ctx, withInstances, nil, func(page []scalingtypes.AutoScalingGroup) { mentions = append(mentions, mentionsIn(page)...) })
	return mentions, err
}

func mentionsIn(groups []scalingtypes.AutoScalingGroup) (mentions []Mention) {
	for i := range groups {
		facts := factsOf(&groups[i])
		for _, held := range groupSpecs(&groups[i]) {
			mention := mentionOf(aws.ToString(groups[i].AutoScalingGroupName), held.place, held.spec.LaunchTemplateId, held.spec.LaunchTemplateName, held.spec.Version)
			mention.group = facts
			mentions = append(mentions, mention)
		}
	}
	return mentions
}

const mixedPlace = "/MixedInstancesPolicy/LaunchTemplate/LaunchTemplateSpecification"

func overridePlace(i int) string {
	return fmt.Sprintf("/MixedInstancesPolicy/LaunchTemplate/Overrides/%d/LaunchTemplateSpecification", i)
}

// overridesAt returns the instance types of the overrides that use the reference at a place: those
// with an ImageId of their own, and those that launch the version's. Among those, one that goes by requirements has the empty type.
func (f *groupFacts) overridesAt(place string) (withOwnImage, others []string) {
	for i, override := range f.overrides {
		usesPlace := place == mixedPlace && override.LaunchTemplateSpecification == nil || place == overridePlace(i)
		switch {
		case !usesPlace:
		case aws.ToString(override.ImageId) != "":
			withOwnImage = append(withOwnImage, cmp.Or(aws.ToString(override.InstanceType), fmt.Sprint("override ", i)))
		default:
			others = append(others, aws.ToString(override.InstanceType))
		}
	}
	return withOwnImage, others
}

type heldSpec struct {
	place string
	spec  *scalingtypes.LaunchTemplateSpecification
}

// groupSpecs returns a group's references, at all three places.
func groupSpecs(group *scalingtypes.AutoScalingGroup) []heldSpec {
	specs := []heldSpec{{"/LaunchTemplate", group.LaunchTemplate}}
	if policy := group.MixedInstancesPolicy; policy != nil && policy.LaunchTemplate != nil {
		specs = append(specs, heldSpec{mixedPlace, policy.LaunchTemplate.LaunchTemplateSpecification})
		for i, override := range policy.LaunchTemplate.Overrides {
			specs = append(specs, heldSpec{overridePlace(i), override.LaunchTemplateSpecification})
		}
	}
	return slices.DeleteFunc(specs, func(held heldSpec) bool { return held.spec == nil })
}

func factsOf(group *scalingtypes.AutoScalingGroup) *groupFacts {
	facts, tags := &groupFacts{hasWarmPool: group.WarmPoolConfiguration != nil}, map[string]string{}
	if policy := group.MixedInstancesPolicy; policy != nil && policy.LaunchTemplate != nil {
		facts.overrides = policy.LaunchTemplate.Overrides
	}
	for _, tag := range group.Tags {
		tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
		if aws.ToBool(tag.PropagateAtLaunch) {
			facts.launchTags = append(facts.launchTags, aws.ToString(tag.Key))
		}
	}
	facts.owner = ownerOf(GroupType, aws.ToString(group.AutoScalingGroupName), tags)
	if facts.owner == nil && group.Operator != nil && aws.ToString(group.Operator.Principal) != "" {
		facts.owner = &Owner{KindService, *group.Operator.Principal}
	}
	for i := range group.Instances {
		if launched := specOf(&group.Instances[i]); !slices.Contains(facts.running, launched) {
			facts.running = append(facts.running, launched)
		}
	}
	return facts
}

// appendFleetConfig appends the reference in the i-th configuration of a fleet that can still launch.
func appendFleetConfig(mentions []Mention, fleet *string, state string, i int, held *ec2types.FleetLaunchTemplateSpecification) []Mention {
	if held == nil || strings.HasPrefix(state, "deleted") || strings.HasPrefix(state, "cancelled") || state == "failed" {
		return mentions
	}
	place := fmt.Sprintf("/LaunchTemplateConfigs/%d/LaunchTemplateSpecification", i)
	return append(mentions, mentionOf(aws.ToString(fleet), place, held.LaunchTemplateId, held.LaunchTemplateName, held.Version))
}

func (c *Client) fleetMentions(ctx context.Context) ([]Mention, error) {
	return hydrators.Pages(func(token *string) (mentions []Mention, next *string, err error) {
		page, err := c.ec2().DescribeFleets(ctx, &awsec2.DescribeFleetsInput{NextToken: token})
		switch {
		case err != nil:
			return nil, nil, hydrators.NameDenied(err, "ec2:DescribeFleets")
		case page.Fleets == nil && page.NextToken == nil:
			return nil, nil, ErrEmptyReply
		}
		for _, fleet := range page.Fleets {
			for i, config := range fleet.LaunchTemplateConfigs {
				mentions = appendFleetConfig(mentions, fleet.FleetId, string(fleet.FleetState), i, config.LaunchTemplateSpecification)
			}
		}
		return mentions, page.NextToken, nil
	})
}

func (c *Client) spotFleetMentions(ctx context.Context) ([]Mention, error) {
	return hydrators.Pages(func(token *string) (mentions []Mention, next *string, err error) {
		page, err := c.ec2().DescribeSpotFleetRequests(ctx, &awsec2.DescribeSpotFleetRequestsInput{NextToken: token})
		switch {
		case err != nil:
			return nil, nil, hydrators.NameDenied(err, "ec2:DescribeSpotFleetRequests")
		case page.SpotFleetRequestConfigs == nil && page.NextToken == nil:
			return nil, nil, ErrEmptyReply
		}
		for _, fleet := range page.SpotFleetRequestConfigs {
			if fleet.SpotFleetRequestConfig == nil {
				continue
			}
			for i, config := range fleet.SpotFleetRequestConfig.LaunchTemplateConfigs {
				mentions = appendFleetConfig(mentions, fleet.SpotFleetRequestId, string(fleet.SpotFleetRequestState), i, config.LaunchTemplateSpecification)
			}
		}
		return mentions, page.NextToken, nil
	})
}
