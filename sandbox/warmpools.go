package sandbox

import (
	"fmt"
	"math"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

// AddWarmPool gives a group a warm pool of size stopped instances, launched from the version that the
// group uses now. It replaces any pool that the group has, and needs the built-in Auto Scaling.
func (s *Sandbox) AddWarmPool(group string, size int) error {
	if size < 0 || size > math.MaxInt32 {
		return fmt.Errorf("sandbox: a warm pool cannot have %d instances", size)
	}
	return s.withCompute(func(c *compute) error {
		g := c.groups.get(group)
		if g == nil {
			return fmt.Errorf("sandbox: no group %q", group)
		}
		g.WarmPoolSize = aws.Int32(int32(size))
		g.WarmPoolConfiguration = &types.WarmPoolConfiguration{MinSize: g.WarmPoolSize, PoolState: types.WarmPoolStateStopped}
		pool := make([]types.Instance, size)
		for i := range pool {
			pool[i] = c.launchWarmed(g)
		}
		c.warmPools[group] = pool
		return nil
	})
}

func (c *compute) launchWarmed(g *types.AutoScalingGroup) types.Instance {
	instance := c.launch(g)
	instance.LifecycleState, instance.ProtectedFromScaleIn = types.LifecycleStateWarmedStopped, aws.Bool(false)
	return instance
}

func (c *compute) describeWarmPool(r *request, in *autoscaling.DescribeWarmPoolInput) (*autoscaling.DescribeWarmPoolOutput, error) {
	g, err := c.findGroup(in.AutoScalingGroupName)
	if err != nil {
		return nil, err
	}
	instances, token, err := page(r, c.warmPools[*in.AutoScalingGroupName], in.NextToken, in.MaxRecords, pageSize{50, 50})
	return &autoscaling.DescribeWarmPoolOutput{WarmPoolConfiguration: g.WarmPoolConfiguration, Instances: instances, NextToken: token}, err
}

// poolProgress is how far a refresh has come with the instances in service, or with those in the warm pool.
type poolProgress struct{ percentage, remaining int32 }

func reportPools(refresh *types.InstanceRefresh, live, warm poolProgress) {
	refresh.InstancesToUpdate = aws.Int32(live.remaining + warm.remaining)
	refresh.ProgressDetails = &types.InstanceRefreshProgressDetails{
		LivePoolProgress: &types.InstanceRefreshLivePoolProgress{PercentageComplete: &live.percentage, InstancesToUpdate: &live.remaining},
		WarmPoolProgress: &types.InstanceRefreshWarmPoolProgress{PercentageComplete: &warm.percentage, InstancesToUpdate: &warm.remaining},
	}
}

func awaitsWarmPool(refresh *types.InstanceRefresh) bool {
	return refresh.ProgressDetails != nil && *refresh.ProgressDetails.LivePoolProgress.PercentageComplete == 100
}

func (c *compute) refreshWarmPool(g *types.AutoScalingGroup, refresh *types.InstanceRefresh) {
	target, pool := c.refreshTargets[*refresh.InstanceRefreshId], c.warmPools[*g.AutoScalingGroupName]
	for i, instance := range pool {
		if !skipsAsMatching(instance, target, refresh.Preferences) {
			pool[i] = c.launchWarmed(target)
		}
	}
	reportPools(refresh, poolProgress{100, 0}, poolProgress{100, 0})
	c.completeRefresh(g, refresh)
}
