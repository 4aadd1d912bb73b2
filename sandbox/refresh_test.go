package sandbox_test

import (
	"fmt"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ccpatch/ccpatch/sandbox"
)

const aliasedImageData = `{"ImageId": "resolve:ssm:/golden/web"}`

func webVersion(version string) *types.LaunchTemplateSpecification {
	return &types.LaunchTemplateSpecification{LaunchTemplateName: aws.String("web"), Version: &version}
}

func (a *account) warmPool(group string) (pages [][]types.Instance) {
	for paginator := autoscaling.NewDescribeWarmPoolPaginator(a.groups, &autoscaling.DescribeWarmPoolInput{AutoScalingGroupName: &group}); paginator.HasMorePages(); {
		pages = append(pages, must(paginator.NextPage(a.t.Context())).Instances)
	}
	return pages
}

func versionsOf(instances []types.Instance) (versions string) {
	for _, instance := range instances {
		versions += *instance.LaunchTemplate.Version
	}
	return versions
}

func (a *account) startRefresh(group string, desired *types.DesiredConfiguration, preferences types.RefreshPreferences) string {
	return outcome(errorOf(a.groups.StartInstanceRefresh(a.t.Context(), &autoscaling.StartInstanceRefreshInput{
		AutoScalingGroupName: &group, DesiredConfiguration: desired, Preferences: &preferences,
	})))
}

func (a *account) pollRefresh(group string) types.InstanceRefresh {
	return must(a.groups.DescribeInstanceRefreshes(a.t.Context(), &autoscaling.DescribeInstanceRefreshesInput{AutoScalingGroupName: &group})).InstanceRefreshes[0]
}

func TestWarmPoolsAreListedApart(t *testing.T) {
	a := inProcess(t, sandbox.Options{Example: true})
	expect(t, outcome(a.AddWarmPool("missing", 1)), "sandbox: no group")
	expect(t, outcome(a.AddWarmPool("web", -1)), "sandbox: a warm pool cannot")
	check(a.AddWarmPool("web-default", 52))
	expect(t, a.update(sandbox.GroupType, "web-default", "["+moveTo("/LaunchTemplate", web, "3")+"]"), "")

	g := a.group("web-default")
	equal(t, fmt.Sprintln(len(g.Instances), *g.WarmPoolSize, g.WarmPoolConfiguration.PoolState), "2 52 Stopped\n")
	pages := a.warmPool("web-default")
	equal(t, []int{len(pages), len(pages[0])}, []int{2, 50})
	equal(t, versionsOf(pages[1]), "22")
	equal(t, pages[1][0].LifecycleState, types.LifecycleStateWarmedStopped)

	a.always(sandbox.EmptyPage)
	equal(t, len(a.warmPool("web-default")), 4)
	a.SetFaults(0, nil)
	expect(t, a.delete(sandbox.GroupType, "web-default"), "")
	check(a.AddGroup(newGroup("web-default", "web", "1")))
	equal(t, len(a.warmPool("web-default")[0]), 0)
}

func TestARefreshReplacesTheWarmPoolLast(t *testing.T) {
	a := inProcess(t, sandbox.Options{Example: true})
	check(a.AddWarmPool("web", 3))
	refresh := func(skipMatching bool) (steps []string) {
		expect(t, a.startRefresh("web", &types.DesiredConfiguration{LaunchTemplate: webVersion("1")}, types.RefreshPreferences{SkipMatching: &skipMatching}), "")
		for range 4 {
			r := a.pollRefresh("web")
			steps = append(steps, fmt.Sprintf("%s, %d left, %d warm: %s %s", r.Status, *r.InstancesToUpdate,
				*r.ProgressDetails.WarmPoolProgress.InstancesToUpdate, versionsOf(a.group("web").Instances), versionsOf(a.warmPool("web")[0])))
		}
		return steps
	}
	equal(t, refresh(true), []string{
		"InProgress, 5 left, 3 warm: 33 333", "InProgress, 4 left, 3 warm: 33 333",
		"InProgress, 3 left, 3 warm: 11 333", "Successful, 0 left, 0 warm: 11 111",
	})
	for _, skipMatching := range []bool{true, false} {
		before := *a.warmPool("web")[0][0].InstanceId
		refresh(skipMatching)
		equal(t, *a.warmPool("web")[0][0].InstanceId == before, skipMatching)
	}
}

func TestRefusedRefreshPreferences(t *testing.T) {
	a := inProcess(t, sandbox.Options{Example: true})
	must(a.AddVersion("web", sandbox.Version{Data: aliasedImageData}))
	const noSkipping = "ValidationError: Skip matching is not supported"
	skip := types.RefreshPreferences{SkipMatching: aws.Bool(true)}
	expect(t, a.startRefresh("web-latest", nil, skip), noSkipping)
	expect(t, a.startRefresh("web", &types.DesiredConfiguration{MixedInstancesPolicy: &types.MixedInstancesPolicy{LaunchTemplate: &types.LaunchTemplate{
		LaunchTemplateSpecification: webVersion("3"), Overrides: []types.LaunchTemplateOverrides{{LaunchTemplateSpecification: webVersion("4")}},
	}}}, skip), noSkipping)
	expect(t, a.startRefresh("web-latest", &types.DesiredConfiguration{LaunchTemplate: webVersion("3")}, skip), "")
	expect(t, a.startRefresh("web", &types.DesiredConfiguration{LaunchTemplate: webVersion("4")}, types.RefreshPreferences{}), "")

	for _, checkpoints := range [][]int32{{50, 100, 100}, {100, 50}} {
		expect(t, a.startRefresh("web-pinned", nil, types.RefreshPreferences{CheckpointPercentages: checkpoints}), "ValidationError: CheckpointPercentages")
	}
	expect(t, a.startRefresh("web-pinned", nil, types.RefreshPreferences{CheckpointPercentages: []int32{50, 100}}), "")
}
