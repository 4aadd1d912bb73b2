package sandbox

import (
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

// maxInstances bounds the instances that a group shows, whatever its desired capacity.
const maxInstances = 100

// launchSource returns the template that a group launches from now, with any alias resolved. It is nil for a launch configuration.
func (c *compute) launchSource(g *types.AutoScalingGroup) *types.LaunchTemplateSpecification {
	ref := g.LaunchTemplate
	if ref == nil {
		ref = references(nil, g.MixedInstancesPolicy)["mixed"]
	}
	if ref == nil {
		return nil
	}
	source := *ref
	if v := c.referencedVersion(ref); v != nil {
		source.Version = aws.String(versionText(v.number))
	}
	return &source
}

// referencedVersion returns the version that a completed reference stands for, or nil if it has been deleted.
func (c *compute) referencedVersion(ref *types.LaunchTemplateSpecification) *version {
	if t := c.templates.get(aws.ToString(ref.LaunchTemplateId)); t != nil {
		if v, err := t.version(aws.ToString(ref.Version)); err == nil {
			return v
		}
	}
	return nil
}

func (c *compute) launch(g *types.AutoScalingGroup) types.Instance {
	c.instanceSerial++
	return types.Instance{
		InstanceId: aws.String(fmt.Sprintf("i-%017x", c.instanceSerial)), AvailabilityZone: aws.String(c.region + "a"),
		HealthStatus: aws.String("Healthy"), LifecycleState: types.LifecycleStateInService,
		ProtectedFromScaleIn: aws.Bool(aws.ToBool(g.NewInstancesProtectedFromScaleIn)),
		LaunchTemplate:       c.launchSource(g), LaunchConfigurationName: g.LaunchConfigurationName,
	}
}

func onStandby(instance types.Instance) bool {
	return instance.LifecycleState == types.LifecycleStateStandby
}

// scale launches or terminates instances until as many are in service as the group desires. The others keep their version.
func (c *compute) scale(g *types.AutoScalingGroup) {
	name, desired := *g.AutoScalingGroupName, min(int(*g.DesiredCapacity), maxInstances)
	var kept []types.Instance
	inService := 0
	for _, instance := range c.instances[name] {
		if !onStandby(instance) {
			inService++
		}
		if onStandby(instance) || inService <= desired {
			kept = append(kept, instance)
		}
	}
	for ; inService < desired; inService++ {
		kept = append(kept, c.launch(g))
	}
	c.instances[name] = kept
}

// editInstances changes the instances with the given ids, which must all be the group's.
func (c *compute) editInstances(group *string, ids []string, edit func(*types.Instance)) (*types.AutoScalingGroup, error) {
	g, err := c.findGroup(group)
	if err != nil {
		return nil, err
	}
	instances := c.instances[*group]
	for _, id := range ids {
		if !slices.ContainsFunc(instances, func(instance types.Instance) bool { return *instance.InstanceId == id }) {
			return nil, invalidGroup("The instance %s is not part of Auto Scaling group %s.", id, *group)
		}
	}
	for i := range instances {
		if slices.Contains(ids, *instances[i].InstanceId) {
			edit(&instances[i])
		}
	}
	return g, nil
}

func (c *compute) protectInstances(_ *request, in *autoscaling.SetInstanceProtectionInput) (*autoscaling.SetInstanceProtectionOutput, error) {
	_, err := c.editInstances(in.AutoScalingGroupName, in.InstanceIds, func(instance *types.Instance) {
		instance.ProtectedFromScaleIn = aws.Bool(aws.ToBool(in.ProtectedFromScaleIn))
	})
	return &autoscaling.SetInstanceProtectionOutput{}, err
}

func (c *compute) enterStandby(_ *request, in *autoscaling.EnterStandbyInput) (*autoscaling.EnterStandbyOutput, error) {
	g, err := c.editInstances(in.AutoScalingGroupName, in.InstanceIds, func(instance *types.Instance) { instance.LifecycleState = types.LifecycleStateStandby })
	if err != nil {
		return nil, err
	}
	if aws.ToBool(in.ShouldDecrementDesiredCapacity) {
		g.DesiredCapacity = aws.Int32(max(*g.DesiredCapacity-int32(min(len(in.InstanceIds), maxInstances)), *g.MinSize))
	}
	c.scale(g)
	return &autoscaling.EnterStandbyOutput{}, nil
}
