package launchtemplate

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	scalingtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/sandbox"
)

const newImage = "ami-0fedcba9876543210"

var (
	patchImage = set("LaunchTemplateData.ImageId=" + newImage)
	noChange   = ccpatch.Request{}
)

// finding returns the findings with a code, as text.
func finding(planned *live.Planned, code string) string {
	var texts []string
	for _, f := range planned.Findings {
		if f.Code == code {
			texts = append(texts, f.String())
		}
	}
	return strings.Join(texts, "\n")
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}

// addVersion adds a copy of web's latest version with one setting changed, as someone else would.
func (a *account) addVersion(setting, value string) {
	latest := a.latest()
	latest.Data = string(must(document.ParseString(latest.Data)).With(setting, document.NewString(value)).JSON())
	must(a.AddVersion("web", latest))
}

func (a *account) latest() sandbox.Version {
	versions := must(a.Template("web")).Versions
	return versions[len(versions)-1]
}

func (a *account) addGroup(group autoscaling.CreateAutoScalingGroupInput) {
	group.MinSize, group.MaxSize, group.AvailabilityZones = aws.Int32(2), aws.Int32(4), []string{"us-east-1a"}
	must(0, a.AddGroup(&group))
}

func onWeb(version string) *scalingtypes.LaunchTemplateSpecification {
	return &scalingtypes.LaunchTemplateSpecification{LaunchTemplateName: aws.String("web"), Version: &version}
}

func TestThePlanShowsWhatEachGroupGetsByEveryRoute(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addVersion("InstanceType", "p4d.24xlarge")
	planned := must(a.plan(t.Context(), "web", patchImage, Options{Groups: []string{"web-pinned"}, SetDefault: true}))
	var got []string
	for _, effect := range planned.Effects {
		got = append(got, fmt.Sprint(effect.Target, " ", effect.Route, " ", effect.From, " ", effect.Changes))
	}
	const all = "[/LaunchTemplateData/BlockDeviceMappings/0/Ebs/VolumeSize /LaunchTemplateData/ImageId /LaunchTemplateData/InstanceType]"
	want := []string{"web-default $Default 2 " + all, "web-latest $Latest 4 [/LaunchTemplateData/ImageId]", "web-pinned move 1 " + all}
	if !slices.Equal(got, want) {
		t.Errorf("the effects are:\n%s", strings.Join(got, "\n"))
	}
	carried := finding(planned, codes.CarriesChanges)
	contains(t, carried, "warning", "web-default", "web-pinned", "InstanceType")
	if strings.Contains(carried, "web-latest") || strings.Contains(carried, "ImageId") {
		t.Errorf("the command's own change is called carried: %s", carried)
	}
}

func TestARefreshShowsWhatOlderInstancesGet(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addVersion("InstanceType", "p4d.24xlarge")
	planned := must(a.plan(t.Context(), "web", noChange, Options{Refresh: true}))
	if len(planned.Effects) != 1 || planned.Effects[0].Route != RouteRefresh || planned.Action != ccpatch.ActionUpdate {
		t.Errorf("%s: %v", planned.Action, planned.Effects)
	}
	contains(t, finding(planned, codes.CarriesChanges), "web-latest", "InstanceType")
}

func TestFromBuildsOnAnotherVersionOnce(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addVersion("InstanceType", "p4d.24xlarge")
	options := Options{From: "3", Follow: true}
	contains(t, finding(must(a.apply(t.Context(), patchImage, options)), codes.VersionsSkipped), "InstanceType")
	if again := must(a.apply(t.Context(), patchImage, options)); again.Action != ccpatch.ActionNone {
		t.Errorf("a rerun: %v", again.Steps)
	}
	if latest := a.latest(); latest.Number != 5 || a.versions() != following(5) || strings.Contains(latest.Data, "p4d") || !strings.Contains(latest.Data, newImage) {
		t.Errorf("groups %s, and %+v", a.versions(), latest)
	}
	// Undoing that change goes back to the version that it built on, and not to the one that it skipped.
	must(a.apply(t.Context(), noChange, Options{Rollback: Previous, Follow: true}))
	if latest := a.latest(); latest.Data != must(a.Template("web")).Versions[2].Data || a.versions() != following(6) {
		t.Errorf("groups %s, and %+v", a.versions(), latest)
	}
}

func TestFromTheDefaultFinishesOnARerun(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addGroup(autoscaling.CreateAutoScalingGroupInput{AutoScalingGroupName: aws.String("stable"), LaunchTemplate: onWeb("2")})
	must(a.apply(t.Context(), patchImage, Options{From: Default, SetDefault: true}))
	rerun := must(a.apply(t.Context(), patchImage, Options{From: Default, SetDefault: true, Follow: true}))
	if len(rerun.Steps) != 1 || rerun.Steps[0].Target != "stable" || a.latest().Number != 4 {
		t.Error(rerun.Steps)
	}
}

func TestAnOverridesOwnImageIsNoted(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addGroup(autoscaling.CreateAutoScalingGroupInput{AutoScalingGroupName: aws.String("arm"), MixedInstancesPolicy: &scalingtypes.MixedInstancesPolicy{
		LaunchTemplate: &scalingtypes.LaunchTemplate{LaunchTemplateSpecification: onWeb(Latest), Overrides: []scalingtypes.LaunchTemplateOverrides{
			{InstanceType: aws.String("m6i.large")}, {InstanceType: aws.String("m7g.large"), ImageId: aws.String("ami-0aaaaaaaaaaaaaaaa")},
		}},
	}})
	a.addGroup(autoscaling.CreateAutoScalingGroupInput{AutoScalingGroupName: aws.String("keeps-old"), MixedInstancesPolicy: &scalingtypes.MixedInstancesPolicy{
		LaunchTemplate: &scalingtypes.LaunchTemplate{LaunchTemplateSpecification: onWeb(Latest), Overrides: []scalingtypes.LaunchTemplateOverrides{
			{InstanceType: aws.String("m6i.large"), ImageId: aws.String("ami-0123456789abcdef0")},
		}},
	}})
	planned := must(a.plan(t.Context(), "web", patchImage, Options{}))
	contains(t, finding(planned, codes.ImageOverridden), "Group arm does not get the new image for m7g.large,")
	if !slices.Contains(planned.Behind, "keeps-old") || slices.Contains(planned.Behind, "arm") {
		t.Errorf("these are behind: %s", planned.Behind)
	}
	if noted := finding(must(a.plan(t.Context(), "web", resize, Options{})), codes.ImageOverridden); noted != "" {
		t.Error(noted)
	}
}

func TestARollbackLeavesNoGroupOnTheVersionThatItUndoes(t *testing.T) {
	a := newAccount(sandbox.Options{})
	must(a.apply(t.Context(), patchImage, Options{Follow: true, SetDefault: true}))
	for want, options := range map[string]Options{
		"Options.SetDefault": {Rollback: Previous, Follow: true, Refresh: true},
		"Options.Follow":     {Rollback: "3", SetDefault: true},
	} {
		planned := must(a.plan(t.Context(), "web", noChange, options))
		if contains(t, finding(planned, codes.NotRolledBack), want); planned.Action != ccpatch.ActionBlocked {
			t.Errorf("without %s: %s", want, planned.Action)
		}
	}
	for range 2 {
		must(a.apply(t.Context(), noChange, Options{Rollback: Previous, Follow: true, SetDefault: true}))
		if latest := a.latest(); latest.Number != 5 || strings.Contains(latest.Data, newImage) || a.versions() != following(5) || must(a.Template("web")).Default != 5 {
			t.Errorf("groups %s, and %+v", a.versions(), latest)
		}
	}
	if description := a.latest().Description; description != "cc-patch: rollback to version 3 (undoes version 4)" {
		t.Error(description)
	}
}

func TestAFailedCanaryStrandsNobody(t *testing.T) {
	a := newAccount(sandbox.Options{})
	must(a.apply(t.Context(), patchImage, Options{Groups: []string{"web"}}))
	must(a.apply(t.Context(), noChange, Options{Rollback: Previous, Follow: true}))
	if a.versions() != "5 3 3 $Latest $Default 1" {
		t.Errorf("after the rollback: %s", a.versions())
	}
	planned := must(a.apply(t.Context(), resize, Options{Follow: true}))
	if a.versions() != following(6) || finding(planned, codes.CarriesChanges) != "" {
		t.Errorf("groups %s: %s", a.versions(), planned)
	}
}

func TestFollowingOrRefreshingNoGroupIsBlocked(t *testing.T) {
	a := newAccount(sandbox.Options{})
	must(a.AddTemplate(sandbox.Template{Name: "unused", Versions: []sandbox.Version{{Data: `{"InstanceType":"t3.large"}`}}}))
	a.addVersion("KeyName", "theirs")
	for _, c := range []struct {
		template string
		options  Options
		fix      string
	}{
		{"web", Options{Follow: true}, "Options.Groups"},
		{"web", Options{Groups: []string{"web-default"}}, "Options.SetDefault"},
		{"legacy", Options{Refresh: true}, "Options.Follow"},
		{"nodes", Options{Follow: true}, "node group"},
		{"unused", Options{Follow: true, Refresh: true}, ""},
		{"legacy", Options{Follow: true, Refresh: true}, ""},
	} {
		planned := must(a.plan(t.Context(), c.template, resize, c.options))
		if contains(t, finding(planned, codes.NoGroupReached), c.fix); planned.Stopped() != (c.fix != "") {
			t.Errorf("%s with %+v: %s", c.template, c.options, planned)
		}
	}
}

func TestAStepThatIsConfirmedLateMovesNothingBackwards(t *testing.T) {
	a := newAccount(sandbox.Options{})
	late := []*live.Planned{
		must(a.plan(t.Context(), "web", noChange, Options{SetDefault: true})),
		must(a.plan(t.Context(), "web", noChange, Options{Groups: []string{"web-pinned"}})),
		must(a.plan(t.Context(), "web", set("TagSpecifications.0.Tags.team=late"), Options{})),
	}
	must(a.apply(t.Context(), set("LaunchTemplateData.KeyName=k", "TagSpecifications.0.Tags.team=first"), Options{SetDefault: true, Groups: []string{"web-pinned"}}))
	for _, planned := range late {
		if err := a.run(t.Context(), planned); !errors.Is(err, live.ErrStale) {
			t.Errorf("%v: %v", planned.Steps, err)
		}
	}
	if template := must(a.Template("web")); template.Default != 4 || !strings.HasSuffix(a.versions(), " 4") || template.Tags["team"] != "first" {
		t.Errorf("default %d, groups %s, tags %v", template.Default, a.versions(), template.Tags)
	}
}

func TestApplyingChangesNoPlan(t *testing.T) {
	a := newAccount(sandbox.Options{})
	planned := must(a.plan(t.Context(), "web", everything, Options{Follow: true}))
	shown := fmt.Sprint(planned.Steps, planned.Version, planned.Findings, planned.Patch.Document())
	outcome := must(a.client.live.Apply(t.Context(), planned))
	if fmt.Sprint(planned.Steps, planned.Version, planned.Findings, planned.Patch.Document()) != shown || outcome.Version != 4 || outcome.Steps[0].Status != live.StepDone {
		t.Errorf("the plan is now %v, with the outcome %v", planned.Steps, outcome.Steps)
	}
	contains(t, string(must(outcome.State.Model())), "m7i.large", `"core"`)
}

func TestARemovalByIndexThatExpectsAVersionIsMadeOnce(t *testing.T) {
	a := newAccount(sandbox.Options{})
	must(a.apply(t.Context(), set(`LaunchTemplateData.NetworkInterfaces.0.Groups=["sg-a","sg-b","sg-c"]`), Options{Follow: true}))
	byIndex := set("LaunchTemplateData.NetworkInterfaces.0.Groups.0")
	must(a.apply(t.Context(), byIndex, Options{ExpectVersion: 4}))
	a.addVersion("KeyName", "theirs")
	must(a.apply(t.Context(), byIndex, Options{ExpectVersion: 4, Follow: true}))
	if contains(t, a.latest().Data, `["sg-b","sg-c"]`); a.versions() != following(5) {
		t.Errorf("groups %s", a.versions())
	}
	must(a.apply(t.Context(), byIndex, Options{ExpectVersion: 6}))
	contains(t, a.latest().Data, `["sg-c"]`)
}

func TestANewVersionsDescriptionSaysWhatChanged(t *testing.T) {
	a := newAccount(sandbox.Options{})
	many := set()
	for i := range 40 {
		many.Edits = append(many.Edits, ccpatch.Edit{Path: fmt.Sprint("LaunchTemplateData.TagSpecifications.0.Tags.key", i), Value: "v"})
	}
	for _, c := range []struct {
		request ccpatch.Request
		want    string
	}{
		{ccpatch.Request{OnlyChanges: true, Desired: []byte(`{"LaunchTemplateData":{"KeyName":"k"}}`)}, "Web servers"},
		{patchImage, "cc-patch: ImageId=" + newImage + " (from version 4)"},
		{set("LaunchTemplateData.UserData="+sentinel, "LaunchTemplateData.KeyName"), "cc-patch: removed KeyName, changed UserData (from version 5)"},
		{many, " more (from version 6)"},
		{set("LaunchTemplateData.KeyName=a", "VersionDescription=Mine"), "Mine"},
		{set("LaunchTemplateData.KeyName=b", "VersionDescription=Mine"), "Mine"},
	} {
		must(a.apply(t.Context(), c.request, Options{}))
		if got := a.latest().Description; !strings.HasSuffix(got, c.want) || len(got) > maxDescription {
			t.Errorf("got %q, want %q", got, c.want)
		}
		if again := must(a.plan(t.Context(), "web", c.request, Options{})); again.Action != ccpatch.ActionNone {
			t.Errorf("after %q, a rerun changes %v", c.want, again.Changes)
		}
	}
}

func TestRemovingTheLastTagWorksEveryWay(t *testing.T) {
	a := newAccount(sandbox.Options{})
	web := live.Resource{Type: TemplateType, Identifier: sandbox.ExampleWebID}
	removal := ccpatch.RepairRequest{Patch: `[{"op":"replace","path":"/TagSpecifications/0/Tags","value":[]}]`}
	online := must(a.client.live.Repair(t.Context(), web, removal))
	file := *online.State
	file.Offline = true
	for _, planned := range []*live.Planned{online, must(Offline().RepairState(t.Context(), &file, removal))} {
		if planned.Action != ccpatch.ActionUpdate || planned.Repaired.Sound || strings.Contains(planned.Patch.Document(), `"Tags":[]`) {
			t.Errorf("%s: %s", planned, planned.Patch.Document())
		}
	}
	must(a.client.live.Apply(t.Context(), online))
	if template := must(a.Template("web")); len(template.Tags) > 0 || len(template.Versions) != 3 {
		t.Errorf("%d versions, tags %v", len(template.Versions), template.Tags)
	}
}

func TestFinishingARolloutThatWasOvertakenMovesNothingBackwards(t *testing.T) {
	a := newAccount(sandbox.Options{})
	options := Options{Follow: true, SetDefault: true}
	a.SetHook(func(call sandbox.Call) sandbox.Fault {
		if call.Operation == "GetResource" && call.Resource == "web-mixed" {
			return sandbox.ServerError
		}
		return sandbox.NoFault
	})
	if _, err := a.apply(t.Context(), patchImage, options); err == nil {
		t.Fatal("the rollout did not stop")
	}
	a.SetHook(nil)
	contains(t, finding(must(a.apply(t.Context(), resize, options)), codes.StaysBehind), "web-mixed (version 3)")
	contains(t, finding(must(a.apply(t.Context(), patchImage, options)), codes.StaysBehind), "behind them on version 4: web-mixed")
	if a.versions() != "5 4 4 $Latest $Default 1" || must(a.Template("web")).Default != 5 {
		t.Errorf("groups %s, default %d", a.versions(), must(a.Template("web")).Default)
	}
}
