package launchtemplate

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	scalingtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ccpatch/ccpatch/hydrators"
	"github.com/ccpatch/ccpatch/internal/pace"
)

// planRefreshes adds a refresh for each group that uses the version, unless an earlier run has seen to it.
func (r *rollout) planRefreshes(ctx context.Context, groups []string) error {
	if !r.options.Refresh {
		return nil
	}
	for _, group := range groups {
		var earlier scalingtypes.InstanceRefresh
		moves := slices.ContainsFunc(r.steps, func(step step) bool { return step.Kind == StepGroup && step.Target == group })
		if !moves && !r.has(StepVersion) && !r.has(StepDefault) {
			newest, err := r.client.newestRefresh(ctx, group)
			if err != nil {
				return err
			}
			if !aws.ToTime(newest.StartTime).Before(r.versions[r.version].CreatedAt.Truncate(time.Second)) || isRunning(newest.Status) && newest.StartTime == nil {
				earlier = newest
			}
		}
		switch id := aws.ToString(earlier.InstanceRefreshId); {
		case earlier.Status == scalingtypes.InstanceRefreshStatusSuccessful:
		case isRunning(earlier.Status):
			wait := func(r *run, ctx context.Context) error { return r.client.awaitRefresh(ctx, group, id) }
			r.add(StepRefresh, group, wait, "wait for the running instance refresh of group %s", group)
		default:
			refresh := func(r *run, ctx context.Context) error { return r.client.refresh(ctx, group) }
			r.add(StepRefresh, group, refresh, "replace the instances of group %s", group)
		}
	}
	return nil
}

func isRunning(status scalingtypes.InstanceRefreshStatus) bool {
	return status == scalingtypes.InstanceRefreshStatusPending || status == scalingtypes.InstanceRefreshStatusInProgress || status == scalingtypes.InstanceRefreshStatusBaking
}

// newestRefresh returns a group's newest refresh among the ids, or among all. It is zero if there is none.
func (c *Client) newestRefresh(ctx context.Context, group string, ids ...string) (scalingtypes.InstanceRefresh, error) {
	// Auto Scaling lists the newest first, so the first page that holds any is enough.
	refreshes, err := hydrators.Pages(func(token *string) ([]scalingtypes.InstanceRefresh, *string, error) {
		page, err := c.scaling().DescribeInstanceRefreshes(ctx, &autoscaling.DescribeInstanceRefreshesInput{
			AutoScalingGroupName: &group, InstanceRefreshIds: ids, NextToken: token,
		})
		switch {
		case err != nil:
			return nil, nil, hydrators.NameDenied(err, "autoscaling:DescribeInstanceRefreshes")
		case len(page.InstanceRefreshes) > 0:
			return page.InstanceRefreshes, nil, nil
		}
		return nil, page.NextToken, nil
	})
	if len(refreshes) == 0 {
		return scalingtypes.InstanceRefresh{}, err
	}
	return refreshes[0], err
}

func (c *Client) refresh(ctx context.Context, group string) error {
	started, err := c.scaling().StartInstanceRefresh(ctx, &autoscaling.StartInstanceRefreshInput{AutoScalingGroupName: &group})
	if err != nil {
		return fmt.Errorf("starting the instance refresh of group %s: %w", group, hydrators.NameDenied(err, "autoscaling:StartInstanceRefresh"))
	}
	return c.awaitRefresh(ctx, group, aws.ToString(started.InstanceRefreshId))
}

func (c *Client) awaitRefresh(ctx context.Context, group, id string) error {
	const unseenLimit = time.Minute
	shown := int32(-1)
	for waited := time.Duration(0); ; waited += pace.PollDelay(waited) {
		var refresh scalingtypes.InstanceRefresh
		err := c.pacer().Pause(ctx, pace.PollDelay(waited))
		if err == nil {
			refresh, err = c.newestRefresh(ctx, group, id)
		}
		switch percent := aws.ToInt32(refresh.PercentageComplete); {
		case err != nil:
			return fmt.Errorf("stopped waiting; instance refresh %s of group %s is still running: %w", id, group, err)
		case refresh.Status == scalingtypes.InstanceRefreshStatusSuccessful:
			c.pacer().Report("Group %s is refreshed", group)
			return nil
		case refresh.Status == "" && waited < unseenLimit:
		case !isRunning(refresh.Status):
			return fmt.Errorf("instance refresh %s of group %s ended as %q: %s", id, group, refresh.Status, aws.ToString(refresh.StatusReason))
		case percent != shown:
			shown = percent
			c.pacer().Report("Refreshing group %s: %d%%", group, percent)
		}
	}
}
