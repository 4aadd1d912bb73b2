package sandbox

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

func invalidGroup(format string, args ...any) error {
	return refuse("ValidationError", format, args...)
}

// references returns a group's launch template references by their place.
func references(direct *types.LaunchTemplateSpecification, mixed *types.MixedInstancesPolicy) map[string]*types.LaunchTemplateSpecification {
	refs := map[string]*types.LaunchTemplateSpecification{"direct": direct}
	if mixed != nil && mixed.LaunchTemplate != nil {
		refs["mixed"] = mixed.LaunchTemplate.LaunchTemplateSpecification
		for i, override := range mixed.LaunchTemplate.Overrides {
			refs["override "+strconv.Itoa(i)] = override.LaunchTemplateSpecification
		}
	}
	maps.DeleteFunc(refs, func(_ string, ref *types.LaunchTemplateSpecification) bool { return ref == nil })
	return refs
}

// completeReferences checks each reference, and gives it the id, name and version that reads show.
func (c *compute) completeReferences(direct *types.LaunchTemplateSpecification, mixed *types.MixedInstancesPolicy) error {
	refs := references(direct, mixed)
	for _, place := range slices.Sorted(maps.Keys(refs)) {
		ref := refs[place]
		if (ref.LaunchTemplateId == nil) == (ref.LaunchTemplateName == nil) {
			if place == "direct" || place == "mixed" {
				return invalidGroup("Valid requests must contain either launchTemplateId or LaunchTemplateName")
			}
			return invalidGroup("A launch template specification in the overrides isn't valid. Either a LaunchTemplateId or a LaunchTemplateName must be specified.")
		}
		ref.Version = cmp.Or(ref.Version, aws.String(defaultAlias))
		t, err := c.findTemplate(ref.LaunchTemplateId, ref.LaunchTemplateName, "use")
		if err == nil {
			_, err = t.version(*ref.Version)
		}
		if err != nil {
			return invalidGroup("You must use a valid fully-formed launch template. %s", asAPIError(err).message)
		}
		ref.LaunchTemplateId, ref.LaunchTemplateName = aws.String(t.id), aws.String(t.name)
	}
	return nil
}

func launchSources(g *types.AutoScalingGroup) int {
	count := 0
	for _, set := range []bool{g.LaunchTemplate != nil, g.MixedInstancesPolicy != nil, g.LaunchConfigurationName != nil} {
		if set {
			count++
		}
	}
	return count
}

func checkGroup(g *types.AutoScalingGroup) error {
	switch {
	case launchSources(g) != 1:
		return invalidGroup("Valid requests must contain either LaunchTemplate, LaunchConfigurationName, InstanceId or MixedInstancesPolicy parameter.")
	case g.MixedInstancesPolicy != nil && references(nil, g.MixedInstancesPolicy)["mixed"] == nil:
		return invalidGroup("A mixed instances policy must specify a launch template.")
	case g.MinSize == nil || g.MaxSize == nil:
		return invalidGroup("MinSize and MaxSize are required.")
	case *g.MinSize > *g.MaxSize:
		return invalidGroup("Max bound, %d, must be greater than or equal to min bound, %d", *g.MaxSize, *g.MinSize)
	case *g.DesiredCapacity < *g.MinSize || *g.DesiredCapacity > *g.MaxSize:
		return invalidGroup("Desired capacity:%d must be between the specified min size:%d and max size:%d", *g.DesiredCapacity, *g.MinSize, *g.MaxSize)
	}
	return nil
}

func (c *compute) findGroup(name *string) (*types.AutoScalingGroup, error) {
	g := c.groups.get(aws.ToString(name))
	if g == nil {
		return nil, invalidGroup("AutoScalingGroup name not found - AutoScalingGroup '%s' not found", aws.ToString(name))
	}
	return g, nil
}

func (c *compute) createGroup(_ *request, in *autoscaling.CreateAutoScalingGroupInput) (*autoscaling.CreateAutoScalingGroupOutput, error) {
	name := aws.ToString(in.AutoScalingGroupName)
	if name == "" {
		return nil, invalidGroup("AutoScalingGroupName is required.")
	}
	if c.groups.get(name) != nil {
		return nil, refuse("AlreadyExists", "AutoScalingGroup by this name already exists - A group with the name %s already exists", name)
	}
	g := convert[types.AutoScalingGroup](in)
	g.DesiredCapacity = cmp.Or(g.DesiredCapacity, g.MinSize)
	if err := cmp.Or(checkGroup(&g), c.completeReferences(g.LaunchTemplate, g.MixedInstancesPolicy)); err != nil {
		return nil, err
	}
	g.AutoScalingGroupARN = aws.String(arn("autoscaling", c.region, "autoScalingGroup:"+c.nextID()+":autoScalingGroupName/"+name))
	g.CreatedTime = aws.Time(time.Now())
	g.DefaultCooldown = cmp.Or(g.DefaultCooldown, aws.Int32(300))
	g.HealthCheckType = cmp.Or(g.HealthCheckType, aws.String("EC2"))
	g.HealthCheckGracePeriod = cmp.Or(g.HealthCheckGracePeriod, aws.Int32(0))
	g.NewInstancesProtectedFromScaleIn = cmp.Or(g.NewInstancesProtectedFromScaleIn, aws.Bool(false))
	if len(g.TerminationPolicies) == 0 {
		g.TerminationPolicies = []string{"Default"}
	}
	g.Tags = nil
	for _, tag := range in.Tags {
		setGroupTag(&g, tag)
	}
	c.groups.add(name, &g)
	c.scale(&g)
	return nil, nil
}

// updateGroup leaves unsent settings alone. A launch source that is sent replaces the one in use.
func (c *compute) updateGroup(_ *request, in *autoscaling.UpdateAutoScalingGroupInput) (*autoscaling.UpdateAutoScalingGroupOutput, error) {
	old, err := c.findGroup(in.AutoScalingGroupName)
	if err != nil {
		return nil, err
	}
	sent := convert[types.AutoScalingGroup](in)
	if err := c.completeReferences(sent.LaunchTemplate, sent.MixedInstancesPolicy); err != nil {
		return nil, err
	}
	kept := *old
	if launchSources(&sent) > 0 {
		kept.LaunchTemplate, kept.MixedInstancesPolicy, kept.LaunchConfigurationName = nil, nil, nil
	}
	if policy, was := sent.MixedInstancesPolicy, old.MixedInstancesPolicy; policy != nil && was != nil {
		policy.LaunchTemplate = cmp.Or(policy.LaunchTemplate, was.LaunchTemplate)
		policy.InstancesDistribution = cmp.Or(policy.InstancesDistribution, was.InstancesDistribution)
	}
	merged := toObject(kept)
	maps.Copy(merged, toObject(sent))
	for name, reset := range groupResets() {
		if string(encodeJSON(merged[name])) == string(encodeJSON(reset)) && reset != false {
			delete(merged, name)
		}
	}
	g := convert[types.AutoScalingGroup](merged)
	if in.DesiredCapacity == nil {
		g.DesiredCapacity = aws.Int32(min(max(*g.DesiredCapacity, *g.MinSize), *g.MaxSize))
	}
	if err := checkGroup(&g); err != nil {
		return nil, err
	}
	*old = g
	c.scale(old)
	return nil, nil
}

func (c *compute) deleteGroup(_ *request, in *autoscaling.DeleteAutoScalingGroupInput) (*autoscaling.DeleteAutoScalingGroupOutput, error) {
	if _, err := c.findGroup(in.AutoScalingGroupName); err != nil {
		return nil, err
	}
	c.groups.delete(*in.AutoScalingGroupName)
	delete(c.refreshes, *in.AutoScalingGroupName)
	delete(c.instances, *in.AutoScalingGroupName)
	delete(c.warmPools, *in.AutoScalingGroupName)
	return nil, nil
}

func (c *compute) describeGroups(r *request, in *autoscaling.DescribeAutoScalingGroupsInput) (*autoscaling.DescribeAutoScalingGroupsOutput, error) {
	found, err := applyFilters(r, c.groups.named(in.AutoScalingGroupNames), in.Filters, func(g *types.AutoScalingGroup, name string) ([]string, bool) {
		return groupTags(g).filterValues(name)
	})
	if err != nil {
		return nil, err
	}
	found, token, err := page(r, found, in.NextToken, in.MaxRecords, pageSize{50, 100})
	groups := values(found)
	for i := range groups {
		if in.IncludeInstances == nil || *in.IncludeInstances {
			groups[i].Instances = c.instances[*groups[i].AutoScalingGroupName]
		}
	}
	return &autoscaling.DescribeAutoScalingGroupsOutput{AutoScalingGroups: groups, NextToken: token}, err
}
