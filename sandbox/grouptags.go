package sandbox

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

const groupResourceType = "auto-scaling-group"

func groupTags(g *types.AutoScalingGroup) tagSet {
	set := tagSet{}
	for _, tag := range g.Tags {
		set[*tag.Key] = *tag.Value
	}
	return set
}

func setGroupTag(g *types.AutoScalingGroup, tag types.Tag) {
	deleteGroupTag(g, tag)
	g.Tags = append(g.Tags, types.TagDescription{
		Key: aws.String(aws.ToString(tag.Key)), Value: aws.String(aws.ToString(tag.Value)), PropagateAtLaunch: aws.Bool(aws.ToBool(tag.PropagateAtLaunch)),
		ResourceId: g.AutoScalingGroupName, ResourceType: aws.String(groupResourceType),
	})
	slices.SortFunc(g.Tags, func(a, b types.TagDescription) int { return cmp.Compare(*a.Key, *b.Key) })
}

func deleteGroupTag(g *types.AutoScalingGroup, tag types.Tag) {
	g.Tags = slices.DeleteFunc(g.Tags, func(held types.TagDescription) bool { return *held.Key == aws.ToString(tag.Key) })
}

// editGroupTags applies edit for all the tags, or for none.
func (c *compute) editGroupTags(tags []types.Tag, edit func(*types.AutoScalingGroup, types.Tag)) error {
	for _, tag := range tags {
		if _, err := c.findGroup(tag.ResourceId); err != nil {
			return err
		}
		if isSystemTag(aws.ToString(tag.Key)) {
			return invalidGroup("Tag keys starting with 'aws:' are reserved for internal use")
		}
	}
	for _, tag := range tags {
		edit(c.groups.get(*tag.ResourceId), tag)
	}
	return nil
}

func (c *compute) setGroupTags(_ *request, in *autoscaling.CreateOrUpdateTagsInput) (*autoscaling.CreateOrUpdateTagsOutput, error) {
	return nil, c.editGroupTags(in.Tags, setGroupTag)
}

func (c *compute) deleteGroupTags(_ *request, in *autoscaling.DeleteTagsInput) (*autoscaling.DeleteTagsOutput, error) {
	return nil, c.editGroupTags(in.Tags, deleteGroupTag)
}

func (c *compute) describeGroupTags(r *request, in *autoscaling.DescribeTagsInput) (*autoscaling.DescribeTagsOutput, error) {
	var all []types.TagDescription
	for _, g := range c.groups.rows {
		all = append(all, g.Tags...)
	}
	found, err := applyFilters(r, all, in.Filters, func(tag types.TagDescription, name string) ([]string, bool) {
		value, known := map[string]string{
			groupResourceType: *tag.ResourceId, "key": *tag.Key, "value": *tag.Value, "propagate-at-launch": strconv.FormatBool(*tag.PropagateAtLaunch),
		}[name]
		return []string{value}, known
	})
	if err != nil {
		return nil, err
	}
	found, token, err := page(r, found, in.NextToken, in.MaxRecords, pageSize{50, 100})
	return &autoscaling.DescribeTagsOutput{Tags: found, NextToken: token}, err
}
