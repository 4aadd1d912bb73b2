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

// refreshWork replaces a group's instances. It is done when none, in service or in the warm pool, runs another version.
type refreshWork struct {
	client *Client
	Group  string `json:"group"`
	// To is 0 for the version that the plan makes.
	To          int64                            `json:"to,omitempty"`
	Preferences *scalingtypes.RefreshPreferences `json:"preferences"`
	// NeedsOwn says that the instances cannot show whether the group has been refreshed, as when it has none. The step
	// is then done only after a refresh has succeeded since the plan, when the group's newest was After.
	NeedsOwn bool   `json:"needsOwn,omitempty"`
	After    string `json:"after,omitempty"`
}

func (w *refreshWork) Prepare(ctx context.Context, run *live.Run) (live.Write, error) {
	j := newJob(w.client, run)
	newest, err := j.client.newestRefresh(ctx, w.Group)
	if err != nil {
		return nil, err
	}
	// A refresh from before this run's writes did not bring them to the instances.
	hasOwn := newest.Status == scalingtypes.InstanceRefreshStatusSuccessful && aws.ToString(newest.InstanceRefreshId) != w.After && !run.Outcome.Wrote
	if !isUnfinished(newest.Status) && (hasOwn || !w.NeedsOwn) {
		if isDone, err := w.isDone(ctx, j); isDone || err != nil {
			return nil, err
		}
	}
	return func(ctx context.Context) error { return w.refresh(ctx, j, &newest) }, nil
}

// isDone reports whether the group and its instances have reached the version, or have gone on to one that was made since.
func (w *refreshWork) isDone(ctx context.Context, j *job) (bool, error) {
	version := j.destination(w.To)
	group, launched, err := j.readGroup(ctx, w.Group)
	if err != nil || len(launched) == 0 || version == 0 {
		return false, err
	}
	reached := version
	if !slices.Contains(launched, version) {
		if reached = slices.Max(launched); reached <= max(version, j.template.Latest) {
			return false, nil
		}
	}
	isLeft := func(instance scalingtypes.Instance) bool { return versionOf(&instance, j.template) != version }
	isDone := stopsEarly(w.Preferences) || !slices.ContainsFunc(outdatedInstances(group, j.template, reached, w.Preferences), isLeft)
	if !isDone && reached != version {
		return false, movedOnError(w.Group, version)
	}
	return isDone, nil
}

// refresh first waits for any refresh that is running, since a group takes one at a time.
// That one may have begun before the group moved, so only the instances show whether it did the job.
func (w *refreshWork) refresh(ctx context.Context, j *job, newest *scalingtypes.InstanceRefresh) error {
	hasSucceeded := false
	if isUnfinished(newest.Status) {
		j.client.pacer().Report("Waiting for the instance refresh that group %s already has", w.Group)
		ended, err := j.client.awaitRefresh(ctx, w.Group, aws.ToString(newest.InstanceRefreshId))
		if err != nil {
			return err
		}
		hasSucceeded = ended.Status == scalingtypes.InstanceRefreshStatusSuccessful
	}
	version := j.destination(w.To)
	group, err := j.readGroupOnVersion(ctx, w.Group, version)
	if err != nil || hasSucceeded && len(outdatedInstances(group, j.template, version, w.Preferences)) == 0 {
		return err
	}
	id, err := j.client.startRefresh(ctx, w.Group, w.Preferences)
	if err != nil {
		return err
	}
	ended, err := j.client.awaitRefresh(ctx, w.Group, id)
	switch {
	case err != nil:
		return err
	case ended.Status != scalingtypes.InstanceRefreshStatusSuccessful:
		return fmt.Errorf("instance refresh %s of group %s ended as %q: %s", id, w.Group, ended.Status, aws.ToString(ended.StatusReason))
	}
	return j.checkRefreshed(ctx, w.Group, version, w.Preferences)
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

// readGroupOnVersion reads a group, and fails unless it launches from the version.
// Otherwise a refresh would give it something that the plan did not show.
func (j *job) readGroupOnVersion(ctx context.Context, name string, version int64) (group *scalingtypes.AutoScalingGroup, err error) {
	onVersion, err := j.client.pacer().Eventually(ctx, func() (_ bool, err error) {
		var launched []int64
		group, launched, err = j.readGroup(ctx, name)
		return slices.Contains(launched, version), err
	})
	if err == nil && !onVersion {
		err = movedOnError(name, version)
	}
	return group, err
}

func movedOnError(group string, version int64) error {
	return fmt.Errorf("group %s no longer launches from version %d, so it is not refreshed: it %w", group, version, live.ErrStale)
}

// readGroup returns a group with all of its instances, and the versions of the template that it launches from.
func (j *job) readGroup(ctx context.Context, name string) (_ *scalingtypes.AutoScalingGroup, launched []int64, _ error) {
	groups, err := j.client.describeInstances(ctx, name)
	if err != nil {
		return nil, nil, err
	}
	if len(groups) == 0 {
		return nil, nil, fmt.Errorf("group %s %w", name, live.ErrNoResource)
	}
	template, mentions := j.template, mentionsIn(groups)
	if slices.ContainsFunc(mentions, func(m Mention) bool { return spec{version: m.Version}.number() == 0 }) {
		template, err = j.describe(ctx)
	}
	for _, reference := range referencesTo(template, KindGroup, mentions) {
		launched = append(launched, reference.Resolves)
	}
	return &groups[0], launched, err
}

// describeInstances returns those of the named groups that exist. Their instances include those of a warm pool, which a refresh replaces too.
func (c *Client) describeInstances(ctx context.Context, names ...string) ([]scalingtypes.AutoScalingGroup, error) {
	groups, err := c.describeGroups(ctx, true, names...)
	for i := 0; err == nil && i < len(groups); i++ {
		if groups[i].WarmPoolConfiguration == nil {
			continue
		}
		var warm []scalingtypes.Instance
		warm, err = hydrators.Pages(func(token *string) ([]scalingtypes.Instance, *string, error) {
			page, err := c.scaling().DescribeWarmPool(ctx, &autoscaling.DescribeWarmPoolInput{AutoScalingGroupName: groups[i].AutoScalingGroupName, NextToken: token})
			if err != nil {
				return nil, nil, hydrators.NameDenied(err, "autoscaling:DescribeWarmPool")
			}
			return page.Instances, page.NextToken, nil
		})
		groups[i].Instances = append(groups[i].Instances, warm...)
	}
	return groups, err
}

// stopsEarly reports whether a refresh's last checkpoint leaves some instances as they are.
func stopsEarly(preferences *scalingtypes.RefreshPreferences) bool {
	return len(preferences.CheckpointPercentages) > 0 && slices.Max(preferences.CheckpointPercentages) < 100
}

// checkRefreshed fails if a refresh that was called a success has left instances on an older version.
func (j *job) checkRefreshed(ctx context.Context, name string, version int64, preferences *scalingtypes.RefreshPreferences) error {
	if stopsEarly(preferences) {
		j.client.pacer().Report("Group %s is refreshed up to its last checkpoint of %d%%", name, slices.Max(preferences.CheckpointPercentages))
		return nil
	}
	var left []string
	_, err := j.client.pacer().Eventually(ctx, func() (bool, error) {
		group, _, err := j.readGroup(ctx, name)
		if err != nil {
			return false, err
		}
		left = nil
		outdated := outdatedInstances(group, j.template, version, preferences)
		for i := range outdated {
			if versionOf(&outdated[i], j.template) != 0 {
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
	j.client.pacer().Report("Group %s is refreshed", name)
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
			return refresh, fmt.Errorf("stopped waiting; instance refresh %s of group %s is still running: %w", id, group, err)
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
