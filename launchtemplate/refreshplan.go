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
	case !o.Refresh:
		fault = "they are given, but no refresh is asked for"
	case aws.ToBool(p.AutoRollback):
		fault = "AutoRollback cannot work, since the group is moved before its refresh starts; ask for a rollback on failure instead"
	case least < 0 || least > 100:
		fault = "MinHealthyPercentage must be from 0 to 100"
	case p.MaxHealthyPercentage != nil && p.MinHealthyPercentage == nil:
		fault = "MaxHealthyPercentage needs MinHealthyPercentage too"
	case p.MaxHealthyPercentage != nil && mostIsOutOfRange:
		fault = "MaxHealthyPercentage must be at least 100, and at most 100 more than MinHealthyPercentage"
	case p.CheckpointDelay != nil && len(p.CheckpointPercentages) == 0:
		fault = "CheckpointDelay needs CheckpointPercentages too"
	case !slices.IsSorted(p.CheckpointPercentages):
		fault = "CheckpointPercentages must be in ascending order"
	case !slices.Contains(append(p.ScaleInProtectedInstances.Values(), ""), p.ScaleInProtectedInstances):
		fault = fmt.Sprint("ScaleInProtectedInstances must be one of ", p.ScaleInProtectedInstances.Values())
	case !slices.Contains(append(p.StandbyInstances.Values(), ""), p.StandbyInstances):
		fault = fmt.Sprint("StandbyInstances must be one of ", p.StandbyInstances.Values())
	default:
		return nil
	}
	return errors.New("refresh preferences: " + fault)
}

// preferencesFor returns the user's preferences over the safe defaults for a group.
func (r *rollout) preferencesFor(group *scalingtypes.AutoScalingGroup) *scalingtypes.RefreshPreferences {
	var preferences scalingtypes.RefreshPreferences
	if r.options.RefreshPreferences != nil {
		preferences = *r.options.RefreshPreferences
	}
	if preferences.SkipMatching == nil {
		// With an image from Parameter Store, two instances of one version may run different images.
		preferences.SkipMatching = aws.Bool(!strings.HasPrefix(r.targetData.Get("ImageId").Text(), "resolve:ssm:"))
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
	if !r.options.Refresh || r.Stopped() {
		return nil
	}
	users, names := map[string]*user{}, []string{}
	for _, u := range r.users {
		isChosen := u.named || r.options.Follow || len(r.options.Groups) == 0
		if isChosen && u.kind == KindGroup && u.owner == nil && u.isReached() {
			users[u.name], names = u, append(names, u.name)
		}
	}
	groups, err := r.client.describeGroups(ctx, true, names...)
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
	preferences := r.preferencesFor(group)
	// A group that needs no move may still have instances of the version that a rollback undoes.
	var ownVersion int64
	if !u.has(moves, picksUp, onTarget) {
		ownVersion = u.uses[slices.IndexFunc(u.uses, func(use use) bool { return use.fate == hasChange })].version
	}
	outdated := outdatedInstances(group, r.template, cmp.Or(ownVersion, r.version), preferences)
	isSuperseded := r.version != 0 && ownVersion > r.version
	needsNothing := ownVersion != 0 && len(outdated) == 0
	if isSuperseded || needsNothing {
		return nil
	}
	var newest scalingtypes.InstanceRefresh
	if !u.has(moves, picksUp) {
		var err error
		if newest, err = r.client.newestRefresh(ctx, u.name); err != nil {
			return err
		}
		succeeded := newest.Status == scalingtypes.InstanceRefreshStatusSuccessful
		showsVersion := succeeded || len(group.Instances) > 0
		if len(outdated) == 0 && showsVersion && !isUnfinished(newest.Status) && *preferences.SkipMatching {
			return nil
		}
	}
	for i := range outdated {
		if version := versionOf(&outdated[i], r.template); version != 0 && !slices.Contains(r.instanceVersions[u.name], version) {
			r.instanceVersions[u.name] = append(r.instanceVersions[u.name], version)
		}
	}
	r.checkStalls(u.name, outdated, preferences)
	description := "replace the instances of group " + u.name + describePreferences(preferences)
	if isUnfinished(newest.Status) {
		description = "wait for the running instance refresh of group " + u.name + ", and replace any instances that it leaves"
	}
	r.add(StepRefresh, u.name, func(r *run, ctx context.Context) error { return r.refresh(ctx, u.name, cmp.Or(ownVersion, r.version)) }, "%s", description)
	return nil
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
	held := instance.LaunchTemplate
	if held == nil {
		return 0
	}
	s := spec{aws.ToString(held.LaunchTemplateId), aws.ToString(held.LaunchTemplateName), aws.ToString(held.Version)}
	if !s.names(template) {
		return 0
	}
	return s.number()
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
			"Remove the protection, or set ScaleInProtectedInstances to Refresh or Ignore in Options.RefreshPreferences.")
	}
	if len(standby) > 0 {
		r.note(ccpatch.SeverityWarning, codes.RefreshStalls, fmt.Sprintf(stalls, group, "on standby", listed(standby)),
			"Return them to service, or set StandbyInstances to Terminate or Ignore in Options.RefreshPreferences.")
	}
}
