package launchtemplate

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	scalingtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/sandbox"
)

func (a *account) instances(ctx context.Context, group string) []scalingtypes.Instance {
	return must(a.client.describeGroups(ctx, true, group))[0].Instances
}

func (a *account) instanceVersions(ctx context.Context, group string) (versions string) {
	for _, instance := range a.instances(ctx, group) {
		versions += *instance.LaunchTemplate.Version
	}
	return versions
}

func refreshing(groups ...string) Options { return Options{Groups: groups, Refresh: true} }

var failsRefresh = []scalingtypes.Tag{{Key: aws.String(sandbox.FailRefreshTag), Value: aws.String("unhealthy")}}

func TestARefreshLaunchesFirstUnlessTheGroupOrTheUserSaysOtherwise(t *testing.T) {
	for want, c := range map[string]struct {
		policy *scalingtypes.InstanceMaintenancePolicy
		given  *scalingtypes.RefreshPreferences
	}{
		"100 110 true 0":  {},
		"0 0 true 0":      {policy: &scalingtypes.InstanceMaintenancePolicy{MinHealthyPercentage: aws.Int32(50), MaxHealthyPercentage: aws.Int32(100)}},
		"100 110 true 30": {given: &scalingtypes.RefreshPreferences{InstanceWarmup: aws.Int32(30)}},
		"75 0 false 0":    {given: &scalingtypes.RefreshPreferences{MinHealthyPercentage: aws.Int32(75), SkipMatching: aws.Bool(false)}},
	} {
		a := newAccount(sandbox.Options{})
		a.addGroup(autoscaling.CreateAutoScalingGroupInput{AutoScalingGroupName: aws.String("g"), LaunchTemplate: onWeb(Latest), InstanceMaintenancePolicy: c.policy})
		options := refreshing("g")
		options.RefreshPreferences = c.given
		must(a.apply(t.Context(), patchImage, options))
		sent := must(a.client.newestRefresh(t.Context(), "g")).Preferences
		got := fmt.Sprint(aws.ToInt32(sent.MinHealthyPercentage), aws.ToInt32(sent.MaxHealthyPercentage), *sent.SkipMatching, aws.ToInt32(sent.InstanceWarmup))
		if got != want || a.instanceVersions(t.Context(), "g") != "44" {
			t.Errorf("got %s, want %s; the instances run %s", got, want, a.instanceVersions(t.Context(), "g"))
		}
	}
}

func TestInstancesThatWillStallARefreshAreNamedUpFront(t *testing.T) {
	a := newAccount(sandbox.Options{})
	instances := a.instances(t.Context(), "web")
	protected, standby := *instances[0].InstanceId, *instances[1].InstanceId
	must(a.client.scaling().SetInstanceProtection(t.Context(), &autoscaling.SetInstanceProtectionInput{
		AutoScalingGroupName: aws.String("web"), InstanceIds: []string{protected}, ProtectedFromScaleIn: aws.Bool(true),
	}))
	must(a.client.scaling().EnterStandby(t.Context(), &autoscaling.EnterStandbyInput{
		AutoScalingGroupName: aws.String("web"), InstanceIds: []string{standby}, ShouldDecrementDesiredCapacity: aws.Bool(false),
	}))
	options := refreshing("web")
	planned, err := a.apply(t.Context(), patchImage, options)
	contains(t, finding(planned, codes.RefreshStalls), "protected from scale-in: "+protected, "on standby: "+standby)
	contains(t, fmt.Sprint(err), `ended as "Failed"`)

	options.RefreshPreferences = &scalingtypes.RefreshPreferences{ScaleInProtectedInstances: "Refresh", StandbyInstances: "Ignore"}
	if planned := must(a.apply(t.Context(), patchImage, options)); finding(planned, codes.RefreshStalls) != "" || a.instanceVersions(t.Context(), "web") != "434" {
		t.Errorf("the instances run %s: %s", a.instanceVersions(t.Context(), "web"), planned)
	}
}

func TestARefreshFromBeforeTheMoveDoesNotCount(t *testing.T) {
	for name, interfere := range map[string]func(*account, *autoscaling.Client){
		"running": func(*account, *autoscaling.Client) {},
		"finished": func(a *account, _ *autoscaling.Client) {
			for isUnfinished(must(a.client.newestRefresh(t.Context(), "web")).Status) {
				continue
			}
		},
		"cancelling": func(_ *account, client *autoscaling.Client) {
			must(client.CancelInstanceRefresh(t.Context(), &autoscaling.CancelInstanceRefreshInput{AutoScalingGroupName: aws.String("web")}))
		},
	} {
		a := newAccount(sandbox.Options{})
		must(a.apply(t.Context(), patchImage, Options{}))
		must(a.client.scaling().StartInstanceRefresh(t.Context(), &autoscaling.StartInstanceRefreshInput{AutoScalingGroupName: aws.String("web")}))
		interfere(a, a.client.scaling())
		must(a.apply(t.Context(), noChange, Options{Groups: []string{"web"}}))
		must(a.apply(t.Context(), noChange, refreshing("web")))
		if versions := a.instanceVersions(t.Context(), "web"); versions != "44" {
			t.Errorf("%s: the instances run %s", name, versions)
		}
		if again := must(a.plan(t.Context(), "web", noChange, refreshing("web"))); len(again.Steps) > 0 {
			t.Errorf("%s: instances that match are refreshed: %v", name, again.Steps)
		}
	}
}

func TestARefreshThatIsRollingBackHasNotEnded(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addGroup(autoscaling.CreateAutoScalingGroupInput{AutoScalingGroupName: aws.String("g"), LaunchTemplate: onWeb("3"), Tags: failsRefresh})
	started := must(a.client.scaling().StartInstanceRefresh(t.Context(), &autoscaling.StartInstanceRefreshInput{
		AutoScalingGroupName: aws.String("g"), Preferences: &scalingtypes.RefreshPreferences{AutoRollback: aws.Bool(true)},
		DesiredConfiguration: &scalingtypes.DesiredConfiguration{LaunchTemplate: onWeb("2")},
	}))
	if ended := must(a.client.awaitRefresh(t.Context(), "g", *started.InstanceRefreshId)); ended.Status != scalingtypes.InstanceRefreshStatusRollbackSuccessful {
		t.Error(ended.Status)
	}
	contains(t, strings.Join(a.said, "\n"), "RollbackInProgress")
}

func TestAGroupOnLatestIsNotRefreshedOntoSomeoneElsesVersion(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.before("DescribeInstanceRefreshes", 1)
	if _, err := a.apply(t.Context(), patchImage, refreshing("web-latest")); !errors.Is(err, live.ErrStale) || a.Count("", "StartInstanceRefresh") > 0 {
		t.Error(err)
	}
}

func TestRollbackOnFailurePutsBackWhatEveryRunOfThePlanDid(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addGroup(autoscaling.CreateAutoScalingGroupInput{AutoScalingGroupName: aws.String("sick"), LaunchTemplate: onWeb("3"), Tags: failsRefresh})
	options := Options{Follow: true, SetDefault: true, Refresh: true, RollbackOnFailure: true}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	a.SetHook(func(call sandbox.Call) sandbox.Fault {
		if call.Operation == "GetResource" && call.Resource == "web-mixed" {
			interrupt()
		}
		return sandbox.NoFault
	})
	planned, err := a.apply(ctx, patchImage, options)
	if err == nil || !strings.HasPrefix(a.versions(), "4 3 3") {
		t.Fatalf("an interrupt is no failure, and left the groups on %s: %v", a.versions(), err)
	}
	a.SetHook(nil)
	outcome, err := a.client.live.Apply(t.Context(), planned)
	contains(t, fmt.Sprint(err), "unhealthy")
	if a.versions() != following(3) || must(a.Template("web")).Default != 2 || outcome.Steps[0].Status != live.StepUndone {
		t.Errorf("groups %s, default %d, steps %v", a.versions(), must(a.Template("web")).Default, outcome.Steps)
	}
	if latest := a.latest(); latest.Number != 5 || strings.Contains(latest.Data, newImage) {
		t.Errorf("groups on $Latest launch %+v", latest)
	}
	contains(t, fmt.Sprint(outcome.Left), "still run the new version", "sick")
}

func TestARollbackReplacesBadInstancesInAGroupThatWasPutBack(t *testing.T) {
	a := newAccount(sandbox.Options{})
	must(a.apply(t.Context(), patchImage, refreshing("web")))
	must(a.apply(t.Context(), noChange, Options{From: "3", Groups: []string{"web"}}))
	if !strings.HasPrefix(a.versions(), "3 ") || a.instanceVersions(t.Context(), "web") != "44" {
		t.Fatalf("groups %s", a.versions())
	}
	must(a.apply(t.Context(), noChange, Options{Rollback: Previous, Follow: true, Refresh: true}))
	if got := a.instanceVersions(t.Context(), "web") + a.instanceVersions(t.Context(), "web-mixed"); got != "3333" {
		t.Errorf("the instances run %s", got)
	}
}

func TestARefreshCoversTheWarmPool(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addGroup(autoscaling.CreateAutoScalingGroupInput{AutoScalingGroupName: aws.String("g"), LaunchTemplate: onWeb("3")})
	must(0, a.AddWarmPool("g", 60))
	must(a.apply(t.Context(), patchImage, Options{Groups: []string{"g"}}))
	// The instances in service are replaced by scaling, and only the pool keeps the old version.
	for _, size := range []int32{0, 2} {
		must(a.client.scaling().UpdateAutoScalingGroup(t.Context(), &autoscaling.UpdateAutoScalingGroupInput{
			AutoScalingGroupName: aws.String("g"), MinSize: aws.Int32(size), DesiredCapacity: aws.Int32(size),
		}))
	}
	if versions := a.instanceVersions(t.Context(), "g"); versions != "44" {
		t.Fatalf("the instances in service run %s", versions)
	}
	for round, want := range []int{1, 0} {
		if planned := must(a.apply(t.Context(), patchImage, refreshing("g"))); len(planned.Steps) != want {
			t.Errorf("round %d: %v", round, planned.Steps)
		}
	}
}

func TestARefreshThatAutoScalingWouldRefuseWritesNothing(t *testing.T) {
	a := newAccount(sandbox.Options{})
	for want, preferences := range map[string]*scalingtypes.RefreshPreferences{
		"resolve:ssm:": {SkipMatching: aws.Bool(true)}, "none twice": {CheckpointPercentages: []int32{50, 50, 100}},
	} {
		_, err := a.apply(t.Context(), set("LaunchTemplateData.ImageId=resolve:ssm:/images/web"), Options{Follow: true, Refresh: true, RefreshPreferences: preferences})
		if contains(t, fmt.Sprint(err), want); a.Count("", "UpdateResource") > 0 {
			t.Errorf("%s: the template was updated", want)
		}
	}
}
