package sandbox

import (
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

type tagSet map[string]string

func isSystemTag(key string) bool { return strings.HasPrefix(key, "aws:") }

func tagsOf(tags []types.Tag) tagSet {
	set := tagSet{}
	for _, tag := range tags {
		set[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
	}
	return set
}

func specifiedTags(specifications []types.TagSpecification) tagSet {
	set := tagSet{}
	for _, specification := range specifications {
		maps.Copy(set, tagsOf(specification.Tags))
	}
	return set
}

func (s tagSet) has(key, value string) bool {
	held, ok := s[key]
	return ok && held == value
}

func (s tagSet) list() (tags []types.Tag) {
	for _, key := range slices.Sorted(maps.Keys(s)) {
		tags = append(tags, types.Tag{Key: &key, Value: aws.String(s[key])})
	}
	return tags
}

// filterValues serves the tag filters that EC2 and Auto Scaling share.
func (s tagSet) filterValues(name string) ([]string, bool) {
	key, isTag := strings.CutPrefix(name, "tag:")
	switch value, held := s[key]; {
	case isTag && held:
		return []string{value}, true
	case name == "tag-key":
		return slices.Collect(maps.Keys(s)), true
	case name == "tag-value":
		return slices.Collect(maps.Values(s)), true
	}
	return nil, isTag
}

func checkTagKeys(tags []types.Tag) error {
	for _, tag := range tags {
		switch key := aws.ToString(tag.Key); {
		case key == "":
			return refuse("InvalidParameterValue", "Tag key cannot be null or empty.")
		case isSystemTag(key):
			return refuse("InvalidParameterValue", "Tag keys starting with 'aws:' are reserved for internal use")
		}
	}
	return nil
}

func checkTagSpecification(resource types.ResourceType, tags []types.Tag) error {
	if resource == "" || len(tags) == 0 {
		return refuse("InvalidTagSpecification.Malformed", "The tags cannot be null or empty.")
	}
	return checkTagKeys(tags)
}

func checkOwnTags(specifications []types.TagSpecification) error {
	for _, specification := range specifications {
		if err := checkTagSpecification(specification.ResourceType, specification.Tags); err != nil {
			return err
		}
		if specification.ResourceType != types.ResourceTypeLaunchTemplate {
			return refuse("InvalidParameterValue", "'%s' is not a valid taggable resource type for this operation.", specification.ResourceType)
		}
	}
	return nil
}

// editTags changes the tags of all the templates, or of none.
func (c *compute) editTags(ids []string, tags []types.Tag, edit func(tagSet)) error {
	if len(ids) == 0 {
		return refuse("MissingParameter", "The request must contain the parameter resourceIdSet")
	}
	if err := checkTagKeys(tags); err != nil {
		return err
	}
	templates, err := c.namedTemplates(ids, nil)
	if err != nil {
		return err
	}
	for _, t := range templates {
		if err := t.write(); err != nil {
			return err
		}
	}
	for _, t := range templates {
		edited := tagSet{}
		maps.Copy(edited, t.tags)
		edit(edited)
		t.tags = edited
	}
	return nil
}

func (c *compute) createTags(_ *request, in *ec2.CreateTagsInput) (*ec2.CreateTagsOutput, error) {
	if len(in.Tags) == 0 {
		return nil, refuse("MissingParameter", "The request must contain the parameter tagSet")
	}
	return nil, c.editTags(in.Resources, in.Tags, func(tags tagSet) { maps.Copy(tags, tagsOf(in.Tags)) })
}

// deleteTags deletes every user tag when none is named, and a tag given with a value only if it matches.
func (c *compute) deleteTags(_ *request, in *ec2.DeleteTagsInput) (*ec2.DeleteTagsOutput, error) {
	return nil, c.editTags(in.Resources, in.Tags, func(tags tagSet) {
		if len(in.Tags) == 0 {
			maps.DeleteFunc(tags, func(key, _ string) bool { return !isSystemTag(key) })
		}
		for _, tag := range in.Tags {
			if tag.Value == nil || tags.has(*tag.Key, *tag.Value) {
				delete(tags, *tag.Key)
			}
		}
	})
}

func (c *compute) describeTags(r *request, in *ec2.DescribeTagsInput) (*ec2.DescribeTagsOutput, error) {
	var all []types.TagDescription
	for _, t := range c.templates.rows {
		for _, tag := range t.tags.list() {
			all = append(all, types.TagDescription{Key: tag.Key, Value: tag.Value, ResourceId: &t.id, ResourceType: types.ResourceTypeLaunchTemplate})
		}
	}
	found, err := applyFilters(r, all, in.Filters, func(tag types.TagDescription, name string) ([]string, bool) {
		value, known := map[string]string{"key": *tag.Key, "value": *tag.Value, "resource-id": *tag.ResourceId, "resource-type": string(tag.ResourceType)}[name]
		if known {
			return []string{value}, true
		}
		return tagSet{*tag.Key: *tag.Value}.filterValues(name)
	})
	if err != nil {
		return nil, err
	}
	found, token, err := page(r, found, in.NextToken, in.MaxResults, pageSize{1000, 1000})
	return &ec2.DescribeTagsOutput{Tags: found, NextToken: token}, err
}
