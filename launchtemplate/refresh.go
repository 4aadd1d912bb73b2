package launchtemplate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	scalingtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ccpatch/ccpatch/hydrators"
	"github.com/ccpatch/ccpatch/internal/pace"
	"github.com/ccpatch/ccpatch/live"
)

// errStillRefreshing is in the error for a refresh that goes on although we have stopped waiting for it.
var errStillRefreshing = errors.New("is still running")

// isUnfinished reports whether a refresh still holds its group. A status that is newer than the SDK counts as unfinished.
func isUnfinished(status scalingtypes.InstanceRefreshStatus) bool {
	return !slices.Contains([]scalingtypes.InstanceRefreshStatus{
		"", scalingtypes.InstanceRefreshStatusSuccessful, scalingtypes.InstanceRefreshStatusFailed, scalingtypes.InstanceRefreshStatusCancelled,
		scalingtypes.InstanceRefreshStatusRollbackFailed, scalingtypes.InstanceRefreshStatusRollbackSuccessful,
	}, status)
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

// refresh is the step that replaces a group's instances. A group takes one refresh at a time, so it first waits
// for any that is running. That one may have begun before the group moved, so only the instances show whether it did the job.
func (r *run) refresh(ctx context.Context, name string, version int64) error {
	running, err := r.client.newestRefresh(ctx, name)
	if err != nil {
		return err
	}
	waited := isUnfinished(running.Status)
	if waited {
		r.client.pacer().Report("Waiting for the instance refresh that group %s already has", name)
		if running, err = r.client.awaitRefresh(ctx, name, aws.ToString(running.InstanceRefreshId)); err != nil {
			return err
		}
	}
	group, err := r.readGroupOnVersion(ctx, name, version)
	if err != nil {
		return err
	}
	preferences := r.preferencesFor(group)
	if waited && running.Status == scalingtypes.InstanceRefreshStatusSuccessful && len(outdatedInstances(group, r.template, version, preferences)) == 0 {
		return nil
	}
	// A failure of the refresh that an earlier run of this rollout started is this step's failure.
	if waited && running.Status != scalingtypes.InstanceRefreshStatusSuccessful && aws.ToString(running.InstanceRefreshId) == r.journal.Refresh {
		return refreshFailure(name, &running)
	}
	id, err := r.client.startRefresh(ctx, name, preferences)
	if err != nil {
		return err
	}
	r.journal.noteRefresh(id)
	ended, err := r.client.awaitRefresh(ctx, name, id)
	switch {
	case err != nil:
		return err
	case ended.Status != scalingtypes.InstanceRefreshStatusSuccessful:
		return refreshFailure(name, &ended)
	}
	return r.checkRefreshed(ctx, name, version, preferences)
}

// startRefresh returns the id of the refresh that it starts. The call has no client token, so a refusal
// for a running refresh may be the SDK's retry meeting its own first attempt. That refresh is then taken for ours.
func (c *Client) startRefresh(ctx context.Context, group string, preferences *scalingtypes.RefreshPreferences) (string, error) {
	started, err := c.scaling().StartInstanceRefresh(ctx, &autoscaling.StartInstanceRefreshInput{AutoScalingGroupName: &group, Preferences: preferences})
	if errors.As(err, new(*scalingtypes.InstanceRefreshInProgressFault)) {
		running, err := c.newestRefresh(ctx, group)
		return aws.ToString(running.InstanceRefreshId), err
	}
	if err != nil {
		return "", fmt.Errorf("starting the instance refresh of group %s: %w", group, hydrators.NameDenied(err, "autoscaling:StartInstanceRefresh"))
	}
	return aws.ToString(started.InstanceRefreshId), nil
}

func refreshFailure(group string, refresh *scalingtypes.InstanceRefresh) error {
	return fmt.Errorf("instance refresh %s of group %s ended as %q: %s", aws.ToString(refresh.InstanceRefreshId), group, refresh.Status, aws.ToString(refresh.StatusReason))
}

// readGroupOnVersion reads a group, and fails unless it launches from the version.
// Otherwise a refresh would give it something that the plan did not show.
func (r *run) readGroupOnVersion(ctx context.Context, name string, version int64) (group *scalingtypes.AutoScalingGroup, err error) {
	onVersion, err := r.client.pacer().Eventually(ctx, func() (bool, error) {
		if group, err = r.readGroup(ctx, name); err != nil {
			return false, err
		}
		template, mentions := r.template, mentionsIn([]scalingtypes.AutoScalingGroup{*group})
		if slices.ContainsFunc(mentions, func(m Mention) bool { return spec{version: m.Version}.number() == 0 }) {
			if template, err = r.client.Describe(ctx, r.template.ID); err != nil {
				return false, err
			}
		}
		return slices.ContainsFunc(referencesTo(template, KindGroup, mentions), func(reference Reference) bool { return reference.Resolves == version }), nil
	})
	if err == nil && !onVersion {
		err = fmt.Errorf("group %s no longer launches from version %d, so it is not refreshed: it %w", name, version, live.ErrStale)
	}
	return group, err
}

func (r *run) readGroup(ctx context.Context, name string) (*scalingtypes.AutoScalingGroup, error) {
	groups, err := r.client.describeGroups(ctx, true, name)
	if err != nil {
		return nil, err
	}
	if len(groups) == 0 {
		return nil, fmt.Errorf("group %s %w", name, live.ErrNoResource)
	}
	return &groups[0], nil
}

// checkRefreshed fails if a refresh that was called a success has left instances on an older version.
func (r *run) checkRefreshed(ctx context.Context, name string, version int64, preferences *scalingtypes.RefreshPreferences) error {
	if checkpoints := preferences.CheckpointPercentages; len(checkpoints) > 0 && slices.Max(checkpoints) < 100 {
		r.client.pacer().Report("Group %s is refreshed up to its last checkpoint of %d%%", name, slices.Max(checkpoints))
		return nil
	}
	var left []string
	_, err := r.client.pacer().Eventually(ctx, func() (bool, error) {
		group, err := r.readGroup(ctx, name)
		if err != nil {
			return false, err
		}
		left = nil
		outdated := outdatedInstances(group, r.template, version, preferences)
		for i := range outdated {
			if versionOf(&outdated[i], r.template) != 0 {
				left = append(left, aws.ToString(outdated[i].InstanceId))
			}
		}
		return len(left) == 0, nil
	})
	switch {
	case err != nil:
		return err
	case len(left) > 0:
		return fmt.Errorf("the refresh of group %s was reported as a success, but these instances do not run version %d: %s", name, version, listed(left))
	}
	r.client.pacer().Report("Group %s is refreshed", name)
	return nil
}

// awaitRefresh polls a refresh until it has ended, however it ends.
func (c *Client) awaitRefresh(ctx context.Context, group, id string) (refresh scalingtypes.InstanceRefresh, err error) {
	const unseenLimit = time.Minute
	var shown string
	for waited := time.Duration(0); ; waited += pace.PollDelay(waited) {
		err = c.pacer().Pause(ctx, pace.PollDelay(waited))
		if err == nil {
			refresh, err = c.newestRefresh(ctx, group, id)
		}
		progress := fmt.Sprintf("%d%% (%s) %s", aws.ToInt32(refresh.PercentageComplete), refresh.Status, aws.ToString(refresh.StatusReason))
		switch {
		case err != nil:
			return refresh, fmt.Errorf("stopped waiting; instance refresh %s of group %s %w: %w", id, group, errStillRefreshing, err)
		case refresh.Status == "" && waited < unseenLimit:
		case refresh.Status == "":
			return refresh, fmt.Errorf("instance refresh %s of group %s was started, but Auto Scaling does not list it", id, group)
		case !isUnfinished(refresh.Status):
			return refresh, nil
		case progress != shown:
			shown = progress
			c.pacer().Report("Refreshing group %s: %s", group, strings.TrimSpace(progress))
		}
	}
}
