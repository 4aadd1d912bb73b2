package fleet_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/fleet"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/sandbox"
)

func (a *account) tag(name, key, value string) {
	must(ec2.NewFromConfig(a.Config()).CreateTags(background, &ec2.CreateTagsInput{
		Resources: []string{must(a.Template(name)).ID}, Tags: []types.Tag{{Key: aws.String(key), Value: aws.String(value)}},
	}))
}

func TestAResourceThatLeavesTheSelectionIsSkipped(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addApps(5)
	selection, change := rollAndRetag(follow)
	change.Canaries = 1
	plan := must(a.Load(t.Context(), a.save(t.Context(), selection, change)))
	a.tag("app-00", "env", "frozen")
	var order []string
	report, err := a.Apply(t.Context(), plan, func(result fleet.Result) {
		if order = append(order, result.Name); result.Name == "app-01" && result.Status == fleet.StatusDone {
			a.tag("app-02", "env", "frozen")
			a.addLater("app-03", "ImageId", otherImage)
		}
	})
	if got := statuses(report); err != nil || got != "app-00:skipped app-01:done app-02:skipped app-03:skipped app-04:done" || a.Count("", "UpdateResource") != 4 {
		t.Errorf("%s: %v", got, err)
	}
	if !slices.Equal(order[:4], []string{"app-00", "app-00", "app-01", "app-01"}) {
		t.Errorf("no other took the place of the canary that was skipped: %s", order)
	}
}

func TestConditionsLeaveWhatServicesOwnAloneAndWarnOfStacks(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addTemplate("Batch-lt-1", oldImage)
	for name, key := range map[string]string{
		"batch": "AWSBatchServiceTag", "beanstalk": "elasticbeanstalk:environment-name", "karpenter": "karpenter.k8s.aws/cluster", "stack": "aws:cloudformation:stack-name",
	} {
		must(a.AddTemplate(sandbox.Template{Name: name, Tags: map[string]string{key: "shop"}, Versions: []sandbox.Version{version(oldImage)}}))
		must(a.Put(sandbox.GroupType, fmt.Sprintf(`{"AutoScalingGroupName": %q, "MinSize": "0", "MaxSize": "2", "AvailabilityZones": ["us-east-1a"],
			"LaunchTemplate": {"LaunchTemplateName": %[1]q, "Version": "1"}, "Tags": [{"Key": %q, "Value": "shop", "PropagateAtLaunch": false}]}`, name, key)))
	}
	for want, plan := range map[string]*fleet.Plan{
		"Batch-lt-1 batch beanstalk karpenter": must(a.Plan(t.Context(), onOldImage, roll(follow))),
		"batch beanstalk karpenter":            must(a.Plan(t.Context(), where(sandbox.GroupType, "MaxSize=2"), fleet.Change{Request: set("MaxSize", "3")})),
	} {
		if strings.Join(plan.Skipped, " ") != want || statuses(plan.Report()) != "stack:not-started" || !hasFinding(plan, codes.InStack) {
			t.Errorf("%s: skipped %s, and planned %s", plan.Type, plan.Skipped, statuses(plan.Report()))
		}
	}
	if plan := must(a.Plan(t.Context(), named("batch"), roll(launchtemplate.Options{}))); plan.Action != ccpatch.ActionUpdate {
		t.Errorf("a template that is named: %s", plan.Action)
	}
}

func TestSkippingBlockedUpdatesTheOthers(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addApps(3)
	a.addLater("app-00", "KeyName", "theirs")
	change := roll(follow)
	change.Canaries = 1
	saved := a.save(t.Context(), onOldImage, change)
	report := must(a.Apply(t.Context(), must(a.Load(t.Context(), saved)).SkippingBlocked(), nil))
	if got := statuses(report); got != "app-01:done app-02:done app-00:blocked" || !report.Results[0].Canary || !slices.Equal(report.Behind(), []string{"app-00"}) {
		t.Errorf("%s, with %s behind", got, report.Behind())
	}
	if must(a.revertSaved(t.Context(), saved)); a.numbers("app-01", "app-02") != "1 1" {
		t.Errorf("after the rollback the groups are on %s", a.numbers("app-01", "app-02"))
	}
}

func TestNobodyElsesChangesReachAGroupUnattendedUnlessAskedFor(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addAppWithAliases("app")
	a.addLater("app", "InstanceType", "p4d.24xlarge")
	for _, c := range []struct {
		options   launchtemplate.Options
		isRefused bool
	}{
		{launchtemplate.Options{}, false},
		{launchtemplate.Options{SetDefault: true}, true},
		{launchtemplate.Options{Refresh: true}, true},
		{launchtemplate.Options{SetDefault: true, Groups: []string{"app"}}, true},
		{launchtemplate.Options{SetDefault: true, Groups: []string{"app", "app-default"}}, false},
		{launchtemplate.Options{SetDefault: true, ExpectVersion: 2}, false},
		{launchtemplate.Options{SetDefault: true, From: "2"}, false},
	} {
		change := roll(c.options)
		attended := must(a.Plan(t.Context(), named("app"), change))
		change.Unattended = true
		if plan := must(a.Plan(t.Context(), named("app"), change)); attended.Stopped() || plan.Stopped() != c.isRefused || c.isRefused && !hasFinding(plan, codes.CarriesChanges) {
			t.Errorf("%+v: %s", c.options, plan.Members[0].Planned)
		}
	}
}

// Release 369d054 wrote the tags first, and kept a journal that is no longer read.
func TestARolloutThatTheLastReleaseLeftHalfDoneIsFinished(t *testing.T) {
	a := newAccount(sandbox.Options{})
	for _, name := range []string{"made-its-version", "overtaken", "only-tagged"} {
		a.addAppWithAliases(name)
		a.tag(name, "patched", "yes")
		if name != "only-tagged" {
			must(a.AddVersion(name, sandbox.Version{Data: version(newImage).Data, Description: "cc-patch: ImageId=" + newImage + " (from version 1)"}))
		}
	}
	a.addLater("overtaken", "KeyName", "theirs")
	change := roll(launchtemplate.Options{Follow: true, SetDefault: true})
	change.Unattended, change.Request.Edits = true, append(change.Request.Edits, ccpatch.Edit{Path: "TagSpecifications.0.Tags.patched", Value: "yes"})
	report := must(a.run(t.Context(), onOldImage, change))
	for _, result := range report.Results {
		if template := must(a.Template(result.Name)); a.numbers(result.Name) != "2" || template.Default != 2 || len(report.Results) != 3 {
			t.Errorf("%s: the group of %s is on %s, and the default is %d", statuses(report), result.Name, a.numbers(result.Name), template.Default)
		}
	}
}

func TestATemplateWhoseLatestVersionDoesNotMatchGetsNoVersion(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addTemplate("moved-on", oldImage, otherImage)
	a.addGroup("stuck", "moved-on:1")
	a.addTemplate("unrelated", otherImage, otherImage)
	a.addGroup("unrelated", "unrelated:1")
	report := must(a.run(t.Context(), onOldImage, roll(everyStep)))
	if statuses(report) != "moved-on:unchanged" || !slices.Equal(report.Behind(), []string{"stuck"}) || a.Count("", "UpdateResource") > 0 {
		t.Errorf("%s, with %s behind", statuses(report), report.Behind())
	}
}

func TestAnImageIsCheckedOnceForTheRun(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addApps(30)
	a.AddImage(sandbox.Image{ID: newImage, Architecture: "arm64"})
	plan := must(a.Plan(t.Context(), onOldImage, roll(follow)))
	if plan.Count(ccpatch.ActionBlocked) != 30 || !hasFinding(plan, codes.UnusableImage) || a.Count("", "DescribeImages")+a.Count("", "DescribeInstanceTypes") != 2 {
		t.Errorf("%d blocked, after %d and %d calls", plan.Count(ccpatch.ActionBlocked), a.Count("", "DescribeImages"), a.Count("", "DescribeInstanceTypes"))
	}
	a.Deny("ec2:DescribeImages")
	if plan := must(a.Plan(t.Context(), onOldImage, roll(follow))); plan.Stopped() || !hasFinding(plan, codes.Unchecked) {
		t.Errorf("with the check denied: %s", plan.Members[0].Planned)
	}
}
