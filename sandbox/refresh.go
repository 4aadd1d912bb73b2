package sandbox

import (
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
	refresh := &types.InstanceRefresh{
		InstanceRefreshId: aws.String(c.nextID()), AutoScalingGroupName: &name, Status: types.InstanceRefreshStatusPending,
		DesiredConfiguration: in.DesiredConfiguration, Preferences: in.Preferences, Strategy: in.Strategy,
		StartTime: aws.Time(time.Now()), PercentageComplete: aws.Int32(0), InstancesToUpdate: g.DesiredCapacity,
	}
	c.refreshes[name] = slices.Insert(c.refreshes[name], 0, refresh)
	return &autoscaling.StartInstanceRefreshOutput{InstanceRefreshId: refresh.InstanceRefreshId}, nil
}

// describeRefreshes shows a running refresh at 0%, at 50% and then finished, one step a call.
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
		advanceRefresh(g, refresh)
	}
	return &autoscaling.DescribeInstanceRefreshesOutput{InstanceRefreshes: values(found), NextToken: token}, err
}

func advanceRefresh(g *types.AutoScalingGroup, refresh *types.InstanceRefresh) {
	reason, fails := groupTags(g)[FailRefreshTag]
	switch {
	case refresh.EndTime != nil:
	case refresh.Status == types.InstanceRefreshStatusPending:
		refresh.Status = types.InstanceRefreshStatusInProgress
	case *refresh.PercentageComplete == 0:
		refresh.PercentageComplete, refresh.InstancesToUpdate = aws.Int32(50), aws.Int32((*refresh.InstancesToUpdate+1)/2)
	case fails:
		refresh.Status, refresh.EndTime = types.InstanceRefreshStatusFailed, aws.Time(time.Now())
		refresh.StatusReason = aws.String(cmp.Or(reason, "New instances did not become healthy."))
	default:
		refresh.Status, refresh.EndTime = types.InstanceRefreshStatusSuccessful, aws.Time(time.Now())
		refresh.PercentageComplete, refresh.InstancesToUpdate = aws.Int32(100), aws.Int32(0)
		if desired := refresh.DesiredConfiguration; desired != nil {
			g.LaunchTemplate, g.MixedInstancesPolicy, g.LaunchConfigurationName = desired.LaunchTemplate, desired.MixedInstancesPolicy, nil
		}
	}
}
