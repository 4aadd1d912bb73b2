package launchtemplate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	scalingtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/option"
)

// Keeping all of a group healthy, with a tenth more allowed, makes a refresh launch an instance before it terminates one.
const (
	defaultMinHealthy = 100
	defaultMaxHealthy = 110
)

// checkPreferences refuses what Auto Scaling would refuse only after the groups have moved.
func (o *Options) checkPreferences() error {
	p := o.RefreshPreferences
	if p == nil {
		return nil
	}
	least, most := aws.ToInt32(p.MinHealthyPercentage), aws.ToInt32(p.MaxHealthyPercentage)
	mostIsOutOfRange := most < 100 || most > least+100
	var fault string
	switch {
	case aws.ToBool(p.AutoRollback):
		fault = "AutoRollback cannot work, since the group is moved before its refresh starts; use " + option.RollbackOnFailure + " instead"
	case !o.Refresh:
		fault = "they are given, but " + option.Refresh + " is not"
	case least < 0 || least > 100:
		fault = "MinHealthyPercentage must be from 0 to 100"
	case p.MaxHealthyPercentage != nil && p.MinHealthyPercentage == nil:
		fault = "MaxHealthyPercentage needs MinHealthyPercentage too"
	case p.MaxHealthyPercentage != nil && mostIsOutOfRange:
		fault = "MaxHealthyPercentage must be at least 100, and at most 100 more than MinHealthyPercentage"
	case p.CheckpointDelay != nil && len(p.CheckpointPercentages) == 0:
		fault = "CheckpointDelay needs CheckpointPercentages too"
	case !slices.IsSorted(p.CheckpointPercentages) || len(slices.Compact(slices.Clone(p.CheckpointPercentages))) < len(p.CheckpointPercentages):
		fault = "CheckpointPercentages must be in ascending order, with none twice"
	case !slices.Contains(append(p.ScaleInProtectedInstances.Values(), ""), p.ScaleInProtectedInstances):
		fault = fmt.Sprint("ScaleInProtectedInstances must be one of ", p.ScaleInProtectedInstances.Values())
	case !slices.Contains(append(p.StandbyInstances.Values(), ""), p.StandbyInstances):
		fault = fmt.Sprint("StandbyInstances must be one of ", p.StandbyInstances.Values())
	default:
		return nil
	}
	return errors.New(option.RefreshPreferences + ": " + fault)
}

// preferencesFor returns the user's preferences over the safe defaults for a group that gets a version's data.
func (r *rollout) preferencesFor(group *scalingtypes.AutoScalingGroup, data document.Value) *scalingtypes.RefreshPreferences {
	var preferences scalingtypes.RefreshPreferences
	if given := r.options.RefreshPreferences; given != nil {
		preferences = *given
	} else if planned := r.saved.refreshOf(aws.ToString(group.AutoScalingGroupName)); planned != nil {
		// A rollback has to reach every instance, and may go back to another kind of image.
		preferences = *planned
		preferences.CheckpointPercentages, preferences.CheckpointDelay, preferences.SkipMatching = nil, nil, nil
	}
	// With an image from Parameter Store, two instances of one version may run different images.
	isParameter := isParameterImage(data.Get("ImageId").Text())
	if preferences.SkipMatching == nil {
		preferences.SkipMatching = aws.Bool(!isParameter)
	} else if *preferences.SkipMatching && isParameter {
		r.block(codes.RefreshStalls, "", fmt.Sprintf("Auto Scaling would refuse the refresh of group %s: SkipMatching does not work with a resolve:ssm: image.", aws.ToString(group.AutoScalingGroupName)),
			"Leave SkipMatching out of "+option.RefreshPreferences+".")
	}
	policy := group.InstanceMaintenancePolicy
	hasPolicy := policy != nil && policy.MinHealthyPercentage != nil && *policy.MinHealthyPercentage >= 0
	if !hasPolicy && preferences.MinHealthyPercentage == nil {
		preferences.MinHealthyPercentage, preferences.MaxHealthyPercentage = aws.Int32(defaultMinHealthy), aws.Int32(defaultMaxHealthy)
	}
	return &preferences
}

// planRefreshes adds a refresh for each group that uses the version and has instances that do not run it.
// It goes by the instances, so an earlier refresh counts only for what it really replaced.
func (r *rollout) planRefreshes(ctx context.Context) error {
	if r.Stopped() {
		return nil
	}
	users, names := map[string]*user{}, []string{}
	for _, u := range r.users {
		isAsked := r.options.Refresh && (u.named || r.options.Follow || len(r.options.Groups) == 0)
		isChosen := isAsked || r.saved.refreshOf(u.name) != nil
		if isChosen && u.kind == KindGroup && u.owner == nil && u.isReached() {
			users[u.name], names = u, append(names, u.name)
		}
	}
	groups, err := r.client.describeInstances(ctx, names...)
	if err != nil {
		return err
	}
	slices.SortFunc(groups, func(a, b scalingtypes.AutoScalingGroup) int {
		return strings.Compare(aws.ToString(a.AutoScalingGroupName), aws.ToString(b.AutoScalingGroupName))
	})
	for i := range groups {
		if err := r.planRefresh(ctx, users[aws.ToString(groups[i].AutoScalingGroupName)], &groups[i]); err != nil {
			return err
		}
	}
	return nil
}

func (r *rollout) planRefresh(ctx context.Context, u *user, group *scalingtypes.AutoScalingGroup) error {
	// The first fate in this order decides which version the instances are to run.
	decisive := slices.MinFunc(slices.DeleteFunc(slices.Clone(u.uses), func(use use) bool { return use.fate == stays }), func(a, b use) int { return cmp.Compare(a.fate, b.fate) })
	work := &refreshWork{client: r.client, Group: u.name, To: decisive.version}
	if decisive.changes() {
		work.To = decisive.way.To
	}
	work.Preferences = r.preferencesFor(group, r.dataAt(work.To))
	outdated := outdatedInstances(group, r.template, work.To, work.Preferences)
	var versions []int64
	for i := range outdated {
		if version := versionOf(&outdated[i], r.template); version != 0 && !slices.Contains(versions, version) {
			versions = append(versions, version)
		}
	}
	if err := r.readAhead(ctx, versions); err != nil {
		return err
	}
	// A group that the run does nothing else for is refreshed only for instances that lack the change.
	finishesEmpty := r.resumedFrom != 0 && len(group.Instances) == 0
	isIncidental := !decisive.changes() && (decisive.fate == hasChange || r.onlyFinishes && !finishesEmpty || r.saved != nil)
	// A revert has nothing for instances that never ran the change.
	if isIncidental = isIncidental || r.undoing != nil && len(versions) > 0; isIncidental && !slices.ContainsFunc(versions, func(number int64) bool { return r.instancesNeed(ctx, number) }) {
		return nil
	}
	work.NeedsOwn = len(group.Instances) == 0 || !*work.Preferences.SkipMatching || stopsEarly(work.Preferences)
	var newest scalingtypes.InstanceRefresh
	if !decisive.changes() || work.NeedsOwn {
		var err error
		if newest, err = r.client.newestRefresh(ctx, u.name); err != nil {
			return err
		}
		work.After = aws.ToString(newest.InstanceRefreshId)
	}
	showsVersion := newest.Status == scalingtypes.InstanceRefreshStatusSuccessful || len(group.Instances) > 0
	if !decisive.changes() && len(outdated) == 0 && showsVersion && !isUnfinished(newest.Status) && *work.Preferences.SkipMatching {
		return nil
	}
	u.outdated, u.refreshedTo = versions, work.To
	r.checkStalls(u.name, outdated, work.Preferences)
	description := "replace the instances of group " + u.name + describePreferences(work.Preferences)
	if isUnfinished(newest.Status) && !decisive.changes() {
		description, work.After = "wait for the running instance refresh of group "+u.name+", and replace any instances that it leaves", ""
	}
	r.add(StepRefresh, u.name, work, description)
	return nil
}

// instancesNeed reports whether the instances of a version lack something that the rollout is to give them.
func (r *rollout) instancesNeed(ctx context.Context, number int64) bool {
	version, _ := r.read(ctx, number) // A version that cannot be read has nothing of the change.
	switch {
	case r.saved != nil && r.undoing == nil:
		return number == r.saved.Planned.Version
	case r.asksNoChange():
		return !r.isLeftAlone
	}
	return r.lacksChange(ctx, number) && (!r.onlyFinishes || r.meetsConditions(version))
}

func describePreferences(preferences *scalingtypes.RefreshPreferences) string {
	switch least := preferences.MinHealthyPercentage; {
	case least == nil:
		return ", as its instance maintenance policy says"
	case *least == 100 && aws.ToInt32(preferences.MaxHealthyPercentage) > 100:
		return ", launching before terminating"
	}
	return fmt.Sprintf(", keeping at least %d%% healthy", *preferences.MinHealthyPercentage)
}

// versionOf returns the version of the template that an instance was launched from, or 0 if it came from elsewhere.
func versionOf(instance *scalingtypes.Instance, template ec2.Template) int64 {
	if launched := specOf(instance); launched.names(template) {
		return launched.number()
	}
	return 0
}

func specOf(instance *scalingtypes.Instance) spec {
	held := cmp.Or(instance.LaunchTemplate, &scalingtypes.LaunchTemplateSpecification{})
	return spec{aws.ToString(held.LaunchTemplateId), aws.ToString(held.LaunchTemplateName), aws.ToString(held.Version)}
}

func isStandby(instance *scalingtypes.Instance) bool {
	return instance.LifecycleState == scalingtypes.LifecycleStateStandby || instance.LifecycleState == scalingtypes.LifecycleStateEnteringStandby
}

// outdatedInstances returns the instances that a refresh has to replace to bring a group to a version.
// It leaves out those that are leaving, those that the preferences ignore, and those of the group's other references.
func outdatedInstances(group *scalingtypes.AutoScalingGroup, template ec2.Template, version int64, preferences *scalingtypes.RefreshPreferences) []scalingtypes.Instance {
	specs := groupSpecs(group)
	isCurrent := func(instance *scalingtypes.Instance) bool {
		if number := versionOf(instance, template); number != 0 && number == version {
			return true
		}
		awaitsNewVersion := version == 0 && versionOf(instance, template) != 0
		if len(specs) < 2 || instance.LaunchTemplate == nil || awaitsNewVersion {
			return false
		}
		return slices.ContainsFunc(specs, func(held heldSpec) bool {
			sameTemplate := aws.ToString(held.spec.LaunchTemplateId) == aws.ToString(instance.LaunchTemplate.LaunchTemplateId)
			sameVersion := aws.ToString(held.spec.Version) == aws.ToString(instance.LaunchTemplate.Version)
			isWanted := sameVersion || versionOf(instance, template) == 0
			return sameTemplate && isWanted
		})
	}
	return slices.DeleteFunc(slices.Clone(group.Instances), func(instance scalingtypes.Instance) bool {
		state := string(instance.LifecycleState)
		switch {
		case strings.Contains(state, "Terminat"), strings.HasPrefix(state, "Detach"):
			return true
		case isStandby(&instance) && preferences.StandbyInstances == scalingtypes.StandbyInstancesIgnore:
			return true
		case aws.ToBool(instance.ProtectedFromScaleIn) && preferences.ScaleInProtectedInstances == scalingtypes.ScaleInProtectedInstancesIgnore:
			return true
		}
		return isCurrent(&instance)
	})
}

// checkStalls warns of the instances for which a refresh waits an hour, and then fails.
func (r *rollout) checkStalls(group string, outdated []scalingtypes.Instance, preferences *scalingtypes.RefreshPreferences) {
	var protected, standby []string
	for i := range outdated {
		switch instance := &outdated[i]; {
		case isStandby(instance) && preferences.StandbyInstances != scalingtypes.StandbyInstancesTerminate:
			standby = append(standby, aws.ToString(instance.InstanceId))
		case aws.ToBool(instance.ProtectedFromScaleIn) && preferences.ScaleInProtectedInstances != scalingtypes.ScaleInProtectedInstancesRefresh:
			protected = append(protected, aws.ToString(instance.InstanceId))
		}
	}
	const stalls = "The refresh of group %s will wait an hour and then fail, because these instances are %s: %s."
	if len(protected) > 0 {
		r.note(ccpatch.SeverityWarning, codes.RefreshStalls, fmt.Sprintf(stalls, group, "protected from scale-in", listed(protected)),
			"Remove the protection, or set ScaleInProtectedInstances to Refresh or Ignore in "+option.RefreshPreferences+".")
	}
	if len(standby) > 0 {
		r.note(ccpatch.SeverityWarning, codes.RefreshStalls, fmt.Sprintf(stalls, group, "on standby", listed(standby)),
			"Return them to service, or set StandbyInstances to Terminate or Ignore in "+option.RefreshPreferences+".")
	}
}
