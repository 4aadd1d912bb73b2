package fleet_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/fleet"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/launchtemplate/refs"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/sandbox"
)

var follow = launchtemplate.Options{Follow: true}

func TestCanariesFinishBeforeTheOthersStart(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addTemplate("a-without-groups", oldImage)
	a.addApps(9)
	change := roll(launchtemplate.Options{Follow: true, Refresh: true})
	change.Canaries, a.Parallel = 2, 3
	running, most, canariesDone := 0, 0, 0
	report, err := a.Apply(t.Context(), must(a.Plan(t.Context(), onOldImage, change)), func(result fleet.Result) {
		if result.Status != fleet.StatusRunning {
			running--
			if last := result.Outcome.Steps[len(result.Steps)-1]; result.Canary && last.Kind == launchtemplate.StepRefresh && last.Status == live.StepDone {
				canariesDone++
			}
			return
		}
		running++
		most = max(most, running)
		if !result.Canary && canariesDone != 2 {
			t.Errorf("%s started after %d canaries were refreshed", result.Name, canariesDone)
		}
	})
	if err != nil || report.Count(fleet.StatusDone) != 10 || most > 3 {
		t.Errorf("%s with %d at once: %v", statuses(report), most, err)
	}
}

func TestAFailureStartsNoMore(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addApps(3)
	a.Parallel = 1
	a.SetHook(func(call sandbox.Call) sandbox.Fault {
		if call.Operation == "UpdateResource" && call.Resource == "app-01" {
			return sandbox.ExpiredCredentials
		}
		return sandbox.NoFault
	})
	report, err := a.run(t.Context(), onOldImage, roll(follow))
	if got := statuses(report); err == nil || got != "app-00:done app-01:failed app-02:not-started" || len(must(a.Template("app-02")).Versions) != 1 {
		t.Errorf("%s: %v", got, err)
	}
}

// After its version is made, a template no longer meets the condition on the old image.
func TestARerunFindsWhatNoLongerMeetsTheConditions(t *testing.T) {
	for _, test := range []struct {
		name, denied string
		meanwhile    func(*account)
	}{
		{name: "a group", denied: "ec2:ModifyLaunchTemplate"},
		{name: "a refresh", denied: "autoscaling:StartInstanceRefresh"},
		{name: "after someone else's version", denied: "ec2:ModifyLaunchTemplate", meanwhile: func(a *account) {
			must(a.AddVersion("app-00", sandbox.Version{Data: `{"ImageId": "` + newImage + `", "KeyName": "theirs"}`}))
		}},
	} {
		t.Run(test.name, func(t *testing.T) {
			a := newAccount(sandbox.Options{})
			a.addApps(2)
			// This one has the new image among other changes of someone else's, to which no group may be moved.
			a.addTemplate("theirs", oldImage)
			must(a.AddVersion("theirs", sandbox.Version{Data: `{"ImageId": "` + newImage + `", "InstanceType": "p4d.24xlarge"}`}))
			a.addGroup("theirs", "theirs:1")
			change := roll(launchtemplate.Options{Follow: true, SetDefault: true, Refresh: true})
			change.Canaries = 1
			a.Deny(test.denied)
			if report, _ := a.run(t.Context(), onOldImage, change); statuses(report) != "app-00:failed app-01:not-started theirs:unchanged" {
				t.Fatal(statuses(report))
			}
			a.Deny()
			if test.meanwhile != nil {
				test.meanwhile(a)
			}
			report, err := a.run(t.Context(), onOldImage, change)
			if err != nil || statuses(report) != "app-00:done app-01:done theirs:unchanged" || !report.Results[0].Unfinished || !report.Results[0].Canary {
				t.Fatalf("%s: %v", statuses(report), err)
			}
			if images := slices.Concat(a.images("app-00"), a.images("app-01"), a.images("theirs")); !slices.Equal(images, []string{newImage, newImage, oldImage}) {
				t.Errorf("the groups are on %s", images)
			}
			if again := must(a.Plan(t.Context(), onOldImage, change)); len(again.Members) != 1 || !slices.Equal(again.Report().Behind(), []string{"theirs"}) {
				t.Errorf("a third run has %s, with %s behind", statuses(again.Report()), again.Report().Behind())
			}
		})
	}
}

func TestARerunOfOtherConditionsLeavesUnfinishedWorkAlone(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addApps(2)
	change := roll(launchtemplate.Options{Follow: true, SetDefault: true})
	a.Deny("ec2:ModifyLaunchTemplate")
	if _, err := a.run(t.Context(), where(sandbox.TemplateType, "LaunchTemplateName=app-00"), change); err == nil {
		t.Fatal("the default moved without the permission")
	}
	a.Deny()
	if got := statuses(must(a.run(t.Context(), where(sandbox.TemplateType, "LaunchTemplateName=app-01"), change))); got != "app-01:done" {
		t.Error(got)
	}
}

func TestTemplatesThatShareAGroupTakeTurns(t *testing.T) {
	a := newAccount(sandbox.Options{})
	for _, name := range []string{"arm", "x86", "gpu"} {
		a.addTemplate(name, oldImage)
	}
	a.addGroup("shared", "arm:1", "x86:1", "gpu:1")
	running := 0
	_, err := a.Apply(t.Context(), must(a.Plan(t.Context(), onOldImage, roll(launchtemplate.Options{Follow: true, Refresh: true}))), func(result fleet.Result) {
		running += map[bool]int{true: 1, false: -1}[result.Status == fleet.StatusRunning]
		if running > 1 {
			t.Errorf("%s started beside another", result.Name)
		}
	})
	if images := a.images("shared"); err != nil || slices.Contains(images, oldImage) {
		t.Errorf("the group is on %s: %v", images, err)
	}
}

func TestNamedGroupsGoToTheirOwnTemplates(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addApps(2)
	a.templates.Searches = refs.Searches(a.Config())
	a.addGroup("unnamed", "app-00:$Latest")
	_, err := a.Plan(t.Context(), onOldImage, roll(launchtemplate.Options{Groups: []string{"app-01", "wbe"}}))
	if err == nil || !strings.Contains(err.Error(), "named wbe") {
		t.Errorf("a misspelt group gives %v", err)
	}
	must(a.run(t.Context(), onOldImage, roll(launchtemplate.Options{Groups: []string{"app-01"}, Refresh: true})))
	if a.images("app-00")[0] != oldImage || a.images("app-01")[0] != newImage || a.Count("", "StartInstanceRefresh") != 1 {
		t.Errorf("%s, %s and %d refreshes", a.images("app-00"), a.images("app-01"), a.Count("", "StartInstanceRefresh"))
	}
}

func TestOneBlockedResourceStopsThemAll(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addApps(2)
	must(a.AddTemplate(sandbox.Template{Name: "lossy", Versions: []sandbox.Version{{Data: `{"ImageId": "` + oldImage + `", "Placement": {"AvailabilityZoneId": "use1-az1"}}`}}}))
	must(a.AddTemplate(sandbox.Template{Name: "managed", ManagedBy: "eks.amazonaws.com", Versions: []sandbox.Version{version(oldImage)}}))
	plan := must(a.Plan(t.Context(), onOldImage, roll(follow)))
	_, err := a.Apply(t.Context(), plan, nil)
	if err == nil || plan.Count(ccpatch.ActionBlocked) != 1 || !slices.Equal(plan.Skipped, []string{"managed"}) || a.Count("", "UpdateResource") > 0 {
		t.Errorf("%d blocked, %s skipped: %v", plan.Count(ccpatch.ActionBlocked), plan.Skipped, err)
	}
}

func TestBadSelectionsAndEdits(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addApps(40)

	for want, err := range map[string]error{
		"no resources are selected": second(a.Plan(t.Context(), where(sandbox.TemplateType), roll(follow))),
		"gone does not exist":       second(a.Plan(t.Context(), named("app-01", "nope", "gone"), roll(follow))),
		"has versions to roll":      second(a.Plan(t.Context(), where(queueType, "QueueName=*"), roll(follow))),
		"and 35 more: cannot set":   second(a.Plan(t.Context(), onOldImage, fleet.Change{Request: set("LaunchTemplateData.ImgeId", newImage)})),
	} {
		if err == nil || strings.Count(err.Error(), want) != 1 {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func second[T any](_ T, err error) error { return err }

func TestANameAndAnIDAreOneTemplate(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addApps(3)
	selection := fleet.Selection{Type: sandbox.TemplateType, Identifiers: []string{"app-02", "app-00", must(a.Template("app-02")).ID}}
	if got := statuses(must(a.run(t.Context(), selection, roll(follow)))); got != "app-02:done app-00:done" {
		t.Error(got)
	}
}

func TestAnInterruptIsNoSuccess(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addApps(2)
	a.Parallel = 1
	ctx, cancel := context.WithCancel(t.Context())
	report, err := a.Apply(ctx, must(a.Plan(ctx, onOldImage, roll(follow))), func(result fleet.Result) {
		if result.Status == fleet.StatusDone {
			cancel()
		}
	})
	if got := statuses(report); !errors.Is(err, context.Canceled) || got != "app-00:done app-01:not-started" {
		t.Errorf("%s: %v", got, err)
	}
}

func TestAnyType(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addQueues(6)
	report := must(a.run(t.Context(), where(queueType, "Tags.half=1"), fleet.Change{Request: set("DelaySeconds", "5"), Canaries: 1}))
	for i := range 6 {
		model := must(a.Model(queueType, fmt.Sprintf("https://queue/%03d", i)))
		if strings.Contains(model, `"DelaySeconds":5`) != (i%2 == 1) {
			t.Errorf("after %s: %s", statuses(report), model)
		}
	}
}
