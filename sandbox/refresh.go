package sandbox

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

func (c *compute) startRefresh(_ *request, in *autoscaling.StartInstanceRefreshInput) (*autoscaling.StartInstanceRefreshOutput, error) {
	g, err := c.findGroup(in.AutoScalingGroupName)
	if err != nil {
		return nil, err
	}
	name := *in.AutoScalingGroupName
	if earlier := c.refreshes[name]; len(earlier) > 0 && earlier[0].EndTime == nil {
		return nil, refuse("InstanceRefreshInProgress", "An Instance Refresh is already in progress and blocks the execution of this Instance Refresh.")
	}
	if desired := in.DesiredConfiguration; desired != nil {
		if err := c.completeReferences(desired.LaunchTemplate, desired.MixedInstancesPolicy); err != nil {
			return nil, err
		}
	} else if in.Preferences != nil && aws.ToBool(in.Preferences.AutoRollback) {
		return nil, invalidGroup("The AutoRollback parameter cannot be set to true when the DesiredConfiguration parameter is empty.")
	}
	if err := cmp.Or(checkPreferences(in.Preferences), c.checkSkipMatching(g, in)); err != nil {
		return nil, err
	}
	refresh := &types.InstanceRefresh{
		InstanceRefreshId: aws.String(c.nextID()), AutoScalingGroupName: &name, Status: types.InstanceRefreshStatusPending,
		DesiredConfiguration: in.DesiredConfiguration, Preferences: in.Preferences, Strategy: in.Strategy,
		StartTime: aws.Time(time.Now()), PercentageComplete: aws.Int32(0), InstancesToUpdate: g.DesiredCapacity,
	}
	if g.WarmPoolConfiguration != nil {
		reportPools(refresh, poolProgress{0, *g.DesiredCapacity}, poolProgress{0, *g.WarmPoolSize})
	}
	c.refreshTargets[*refresh.InstanceRefreshId] = c.refreshTarget(g, refresh)
	c.refreshes[name] = slices.Insert(c.refreshes[name], 0, refresh)
	return &autoscaling.StartInstanceRefreshOutput{InstanceRefreshId: refresh.InstanceRefreshId}, nil
}

func checkPreferences(preferences *types.RefreshPreferences) error {
	if preferences == nil {
		return nil
	}
	checkpoints := preferences.CheckpointPercentages
	if !slices.Equal(checkpoints, slices.Compact(slices.Sorted(slices.Values(checkpoints)))) {
		return invalidGroup("CheckpointPercentages must be unique and in ascending order.")
	}
	if preferences.MaxHealthyPercentage == nil {
		return nil
	}
	if least := preferences.MinHealthyPercentage; least == nil || *preferences.MaxHealthyPercentage-*least > 100 {
		return invalidGroup("MaxHealthyPercentage needs a MinHealthyPercentage that is at most 100 lower.")
	}
	return nil
}

// checkSkipMatching refuses to match instances against a version whose image can change under it.
func (c *compute) checkSkipMatching(g *types.AutoScalingGroup, in *autoscaling.StartInstanceRefreshInput) error {
	if in.Preferences == nil || !aws.ToBool(in.Preferences.SkipMatching) {
		return nil
	}
	refs := references(g.LaunchTemplate, g.MixedInstancesPolicy)
	if desired := in.DesiredConfiguration; desired != nil {
		refs = references(desired.LaunchTemplate, desired.MixedInstancesPolicy)
	}
	for _, ref := range refs {
		if v := c.referencedVersion(ref); v != nil && hasImageAlias(v.data) {
			return invalidGroup("Skip matching is not supported with a launch template that uses a Systems Manager parameter instead of an AMI ID.")
		}
	}
	return nil
}

// refreshTarget returns the group as a refresh takes it when it starts. A later update of the group does not change the refresh's aim.
func (c *compute) refreshTarget(g *types.AutoScalingGroup, refresh *types.InstanceRefresh) *types.AutoScalingGroup {
	target := *g
	if desired := refresh.DesiredConfiguration; desired != nil {
		target.LaunchTemplate, target.MixedInstancesPolicy, target.LaunchConfigurationName = desired.LaunchTemplate, desired.MixedInstancesPolicy, nil
	}
	target.LaunchTemplate = c.launchSource(&target)
	return &target
}

func (c *compute) cancelRefresh(_ *request, in *autoscaling.CancelInstanceRefreshInput) (*autoscaling.CancelInstanceRefreshOutput, error) {
	refreshes := c.refreshes[aws.ToString(in.AutoScalingGroupName)]
	if len(refreshes) == 0 || refreshes[0].EndTime != nil {
		return nil, refuse("ActiveInstanceRefreshNotFound", "No in progress or pending Instance Refresh found for Auto Scaling group %s", aws.ToString(in.AutoScalingGroupName))
	}
	refreshes[0].Status, refreshes[0].PercentageComplete = types.InstanceRefreshStatusCancelling, aws.Int32(0)
	return &autoscaling.CancelInstanceRefreshOutput{InstanceRefreshId: refreshes[0].InstanceRefreshId}, nil
}

// describeRefreshes shows a running refresh at 0%, at 50% and then finished, one step a call.
// A warm pool takes one more step.
func (c *compute) describeRefreshes(r *request, in *autoscaling.DescribeInstanceRefreshesInput) (*autoscaling.DescribeInstanceRefreshesOutput, error) {
	g, err := c.findGroup(in.AutoScalingGroupName)
	if err != nil {
		return nil, err
	}
	found := slices.DeleteFunc(slices.Clone(c.refreshes[*in.AutoScalingGroupName]), func(refresh *types.InstanceRefresh) bool {
		return len(in.InstanceRefreshIds) > 0 && !slices.Contains(in.InstanceRefreshIds, *refresh.InstanceRefreshId)
	})
	found, token, err := page(r, found, in.NextToken, in.MaxRecords, pageSize{50, 100})
	for _, refresh := range found {
		c.advanceRefresh(g, refresh)
	}
	return &autoscaling.DescribeInstanceRefreshesOutput{InstanceRefreshes: values(found), NextToken: token}, err
}

func (c *compute) advanceRefresh(g *types.AutoScalingGroup, refresh *types.InstanceRefresh) {
	switch {
	case refresh.EndTime != nil:
	case refresh.Status == types.InstanceRefreshStatusPending:
		refresh.Status = types.InstanceRefreshStatusInProgress
	case *refresh.PercentageComplete == 0:
		refresh.PercentageComplete, refresh.InstancesToUpdate = aws.Int32(50), aws.Int32((*refresh.InstancesToUpdate+1)/2)
		if refresh.ProgressDetails != nil && refresh.Status == types.InstanceRefreshStatusInProgress {
			reportPools(refresh, poolProgress{50, (*g.DesiredCapacity + 1) / 2}, poolProgress{0, *g.WarmPoolSize})
		}
	case refresh.Status == types.InstanceRefreshStatusCancelling:
		c.endRefresh(refresh, types.InstanceRefreshStatusCancelled)
	case refresh.Status == types.InstanceRefreshStatusRollbackInProgress:
		c.endRefresh(refresh, types.InstanceRefreshStatusRollbackSuccessful)
	case awaitsWarmPool(refresh):
		c.refreshWarmPool(g, refresh)
	default:
		c.refreshLivePool(g, refresh)
	}
}

func (c *compute) endRefresh(refresh *types.InstanceRefresh, status types.InstanceRefreshStatus) {
	delete(c.refreshTargets, *refresh.InstanceRefreshId)
	refresh.Status, refresh.EndTime = status, aws.Time(time.Now())
}

func (c *compute) refreshLivePool(g *types.AutoScalingGroup, refresh *types.InstanceRefresh) {
	preferences := cmp.Or(refresh.Preferences, &types.RefreshPreferences{})
	target, instances := c.refreshTargets[*refresh.InstanceRefreshId], c.instances[*g.AutoScalingGroupName]
	replaced, failure := chooseInstances(instances, target, preferences)
	if reason, fails := groupTags(g)[FailRefreshTag]; fails {
		failure = cmp.Or(reason, "New instances did not become healthy.")
	}
	switch {
	case failure != "" && aws.ToBool(preferences.AutoRollback):
		refresh.Status, refresh.StatusReason, refresh.PercentageComplete = types.InstanceRefreshStatusRollbackInProgress, &failure, aws.Int32(0)
		return
	case failure != "":
		refresh.StatusReason = &failure
		c.endRefresh(refresh, types.InstanceRefreshStatusFailed)
		return
	}
	for _, i := range replaced {
		instances[i] = c.launch(target)
	}
	if g.WarmPoolConfiguration == nil {
		c.completeRefresh(g, refresh)
		return
	}
	refresh.PercentageComplete = aws.Int32(75)
	reportPools(refresh, poolProgress{100, 0}, poolProgress{0, *g.WarmPoolSize})
}

func (c *compute) completeRefresh(g *types.AutoScalingGroup, refresh *types.InstanceRefresh) {
	c.endRefresh(refresh, types.InstanceRefreshStatusSuccessful)
	refresh.PercentageComplete, refresh.InstancesToUpdate = aws.Int32(100), aws.Int32(0)
	if desired := refresh.DesiredConfiguration; desired != nil {
		g.LaunchTemplate, g.MixedInstancesPolicy, g.LaunchConfigurationName = desired.LaunchTemplate, desired.MixedInstancesPolicy, nil
	}
	c.scale(g)
}

func skipsAsMatching(instance types.Instance, target *types.AutoScalingGroup, preferences *types.RefreshPreferences) bool {
	return preferences != nil && aws.ToBool(preferences.SkipMatching) &&
		target.LaunchTemplate != nil && bytes.Equal(encodeJSON(instance.LaunchTemplate), encodeJSON(target.LaunchTemplate))
}

// chooseInstances returns the indexes of the instances that a refresh replaces, or why it fails after its hour of waiting.
func chooseInstances(instances []types.Instance, target *types.AutoScalingGroup, preferences *types.RefreshPreferences) (replaced []int, failure string) {
	for i, instance := range instances {
		protected := aws.ToBool(instance.ProtectedFromScaleIn) && !onStandby(instance)
		switch {
		case skipsAsMatching(instance, target, preferences):
		case onStandby(instance) && preferences.StandbyInstances == types.StandbyInstancesIgnore:
		case protected && preferences.ScaleInProtectedInstances == types.ScaleInProtectedInstancesIgnore:
		case onStandby(instance) && preferences.StandbyInstances != types.StandbyInstancesTerminate:
			return nil, "Instance " + *instance.InstanceId + " was still on standby after an hour."
		case protected && preferences.ScaleInProtectedInstances != types.ScaleInProtectedInstancesRefresh:
			return nil, "Instance " + *instance.InstanceId + " was still protected from scale in after an hour."
		default:
			replaced = append(replaced, i)
		}
	}
	return replaced, ""
}
