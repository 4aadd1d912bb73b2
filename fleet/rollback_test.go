package fleet_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/fleet"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/sandbox"
)

const tokensPath = "LaunchTemplateData.MetadataOptions.HttpTokens"

var onNewImage = where(sandbox.TemplateType, imagePath+"="+newImage)

func rollBack(options launchtemplate.Options) fleet.Change {
	options.Rollback = launchtemplate.Previous
	return fleet.Change{Rollout: options, Unattended: true}
}

func TestARollbackByConditionRevertsThatChangeAndKeepsLaterOnes(t *testing.T) {
	for stop, isFinished := 0, false; !isFinished; stop++ {
		a := newAccount(sandbox.Options{})
		a.addAppWithAliases("app")
		a.addGroup("lags", "app:1")
		must(a.run(t.Context(), onOldImage, roll(everyStep)))
		later := launchtemplate.Options{Groups: []string{"app", "app-latest", "app-default"}, SetDefault: true, Refresh: true}
		must(a.run(t.Context(), named("app"), fleet.Change{Request: set(tokensPath, "required"), Rollout: later}))
		_, err := a.run(a.interruptAt(t.Context(), stop), onNewImage, rollBack(everyStep))
		isFinished = err == nil
		a.settle()
		must(a.run(t.Context(), onNewImage, rollBack(everyStep)))
		// The group that never got the later change does not get it from the rollback either.
		isReverted := a.summary("app") == "["+oldImage+"] prod" && a.numbers("app", "lags") == "4 1" && a.running("lags")[0] == oldImage
		if latest := a.latest("app"); !isReverted || latest.Get("MetadataOptions.HttpTokens").String() != "required" || len(must(a.Template("app")).Versions) != 4 {
			t.Fatalf("after an interrupt at call %d: %s, groups on %s, and %s", stop, a.summary("app"), a.numbers("app", "lags"), latest)
		}
	}
}

func TestARollbackThatLostARaceUndoesNobodyElsesChange(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addApps(1)
	must(a.run(t.Context(), onOldImage, roll(follow)))
	lost := must(a.Plan(t.Context(), onNewImage, rollBack(follow)))
	must(a.run(t.Context(), named("app-00"), fleet.Change{Request: set(tokensPath, "required"), Rollout: follow}))
	if _, err := a.Apply(t.Context(), lost, nil); err == nil {
		t.Fatal("a stale rollback was applied")
	}
	if bare := must(a.Plan(t.Context(), named("app-00"), rollBack(follow))); !bare.Stopped() || !hasFinding(bare, codes.RollbackUnnamed) {
		t.Errorf("a rollback that names no change: %s", bare.Members[0].Planned)
	}
	must(a.run(t.Context(), onNewImage, rollBack(follow)))
	if latest := a.latest("app-00"); a.numbers("app-00") != "4" || latest.Get("ImageId").String() != oldImage || !latest.Get("MetadataOptions").Exists() {
		t.Errorf("the group is on %s, and the latest is %s", a.numbers("app-00"), latest)
	}
}

func TestWhatARollbackCannotTellIsBlocked(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addTemplate("always", newImage, newImage)
	a.addTemplate("app", oldImage, newImage)
	a.addLater("app", "KeyName", "k")
	a.addTemplate("gone", otherImage, newImage)
	a.RemoveImage(otherImage)
	for _, c := range []struct {
		template, code string
		conditions     []string
	}{
		{"always", codes.NotRolledBack, []string{imagePath + "=" + newImage}},
		{"app", codes.RollbackUnnamed, []string{imagePath + "=" + newImage, "LaunchTemplateData.KeyName=k"}},
		{"app", codes.RollbackUnnamed, []string{"TagSpecifications.*.Tags.env=prod"}},
		{"app", "", []string{imagePath + "=" + newImage, "LaunchTemplateData.InstanceType=t3.*"}},
		{"gone", codes.UnusableImage, []string{imagePath + "=" + newImage}},
	} {
		plan := must(a.Plan(t.Context(), where(sandbox.TemplateType, append(c.conditions, "LaunchTemplateName="+c.template)...), rollBack(follow)))
		if plan.Stopped() != (c.code != "") || c.code != "" && !hasFinding(plan, c.code) {
			t.Errorf("%s where %s: %s", c.template, c.conditions, plan.Members[0].Planned)
		}
	}
}

func TestARollbackTakesAGroupOffAValueThatTheLatestVersionNoLongerHas(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addTemplate("app", oldImage, newImage, otherImage)
	a.addGroup("stuck", "app:2")
	a.addGroup("fine", "app:3")
	if plan := must(a.Plan(t.Context(), onNewImage, rollBack(launchtemplate.Options{}))); !plan.Stopped() {
		t.Errorf("without following: %s", plan.Members[0].Planned)
	}
	must(a.run(t.Context(), onNewImage, rollBack(follow)))
	if a.numbers("stuck", "fine") != "1 3" || len(must(a.Template("app")).Versions) != 3 {
		t.Errorf("the groups are on %s", a.numbers("stuck", "fine"))
	}
}

func TestARollbackFindsAChangeFarBackInFewCalls(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addTemplate("app", oldImage, newImage)
	for i := range 300 {
		a.addLater("app", "KeyName", fmt.Sprint("key-", i))
	}
	must(a.run(t.Context(), onNewImage, rollBack(follow)))
	latest, reads := a.latest("app"), a.Count("", "DescribeLaunchTemplateVersions")
	if latest.Get("ImageId").String() != oldImage || latest.Get("KeyName").String() != "key-299" || reads > 10 {
		t.Errorf("after %d reads: %s", reads, latest)
	}
}

func TestARollbackOnFailureWaitsForTheUpdateInFlight(t *testing.T) {
	onTestClock(t, sandbox.Options{Duration: operationTime}, func(t *testing.T, a *account) {
		t.Helper()
		a.addAppWithAliases("app")
		a.addAppWithAliases("web")
		selection, change := rollAndRetag(launchtemplate.Options{Follow: true, SetDefault: true, RollbackOnFailure: true})
		plan := must(a.Plan(t.Context(), selection, change))
		// Time runs out while each group is being moved.
		ctx, cancel := context.WithTimeout(t.Context(), operationTime*19/10)
		defer cancel()
		report, err := a.Apply(ctx, plan, nil)
		a.settle()
		for _, result := range report.Results {
			steps := fmt.Sprint(result.Outcome.Steps[0].Status, result.Outcome.Steps[1].Status, result.Outcome.Steps[2].Status)
			if err == nil || a.summary(result.Name) != "["+oldImage+"] prod" || strings.Count(steps, "undone") != 3 || len(result.Outcome.Left) > 0 || strings.Contains(err.Error(), "still running") {
				t.Errorf("%s is left as %s, with the steps %s and %v: %v", result.Name, a.summary(result.Name), steps, result.Outcome.Left, err)
			}
		}
	})
}

func hasFinding(plan *fleet.Plan, code string) bool {
	return slices.ContainsFunc(plan.Members, func(member fleet.Member) bool {
		return slices.ContainsFunc(member.Findings, func(f ccpatch.Finding) bool { return f.Code == code })
	})
}

func TestARollbackWaitsForWhatAStoppedRunLeftInFlight(t *testing.T) {
	for _, stopAfter := range []time.Duration{operationTime / 2, operationTime * 3 / 2} {
		for _, byFile := range []bool{true, false} {
			onTestClock(t, sandbox.Options{Duration: operationTime}, func(t *testing.T, a *account) {
				t.Helper()
				a.addAppWithAliases("app")
				saved := a.save(t.Context(), onOldImage, roll(follow))
				ctx, cancel := context.WithTimeout(t.Context(), stopAfter)
				defer cancel()
				if _, err := a.applySaved(ctx, saved); err == nil {
					t.Fatal("the run was not stopped")
				}
				if byFile {
					must(a.revertSaved(t.Context(), saved))
				} else {
					must(a.run(t.Context(), onNewImage, rollBack(follow)))
				}
				if a.settle(); a.summary("app") != "["+oldImage+"] prod" {
					t.Errorf("stopped after %s, and reverted by the file (%t): %s", stopAfter, byFile, a.summary("app"))
				}
			})
		}
	}
}

func TestARollbackDoesNotAssumeWhatAnotherToolBuiltOn(t *testing.T) {
	a := newAccount(sandbox.Options{})
	for _, name := range []string{"on-older", "on-previous"} {
		a.addTemplate(name, oldImage)
		a.addLater(name, "InstanceType", "p4d.24xlarge")
	}
	must(a.AddVersion("on-older", version(newImage)))
	must(a.AddVersion("on-previous", sandbox.Version{Data: `{"ImageId": "` + newImage + `", "InstanceType": "p4d.24xlarge"}`}))
	if plan := must(a.Plan(t.Context(), onNewImage, rollBack(follow))); statuses(plan.Report()) != "on-previous:not-started on-older:blocked" || !hasFinding(plan, codes.RollbackUnnamed) {
		t.Error(statuses(plan.Report()))
	}
}

func TestARollbackReachesAGroupFromAnEarlierTimeThatTheValueCameIn(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addTemplate("app", oldImage, newImage, oldImage, newImage)
	a.addGroup("early", "app:2")
	a.addGroup("late", "app:4")
	if must(a.run(t.Context(), onNewImage, rollBack(follow))); a.images("early")[0] != oldImage || a.images("late")[0] != oldImage {
		t.Errorf("the groups are on %s", a.numbers("early", "late"))
	}
}

func TestAPlanWhoseVersionWasDeletedIsStillReverted(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addApps(1)
	saved := a.save(t.Context(), onOldImage, roll(follow))
	must(a.applySaved(t.Context(), saved))
	must(a.run(t.Context(), named("app-00"), fleet.Change{Request: set("LaunchTemplateData.KeyName", "later"), Rollout: follow}))
	must(ec2.NewFromConfig(a.Config()).DeleteLaunchTemplateVersions(t.Context(), &ec2.DeleteLaunchTemplateVersionsInput{LaunchTemplateName: aws.String("app-00"), Versions: []string{"2"}}))
	must(a.revertSaved(t.Context(), saved))
	if latest := a.latest("app-00"); a.numbers("app-00") != "4" || latest.Get("ImageId").String() != oldImage || !latest.Get("KeyName").Exists() {
		t.Errorf("the group is on %s, and the latest is %s", a.numbers("app-00"), latest)
	}
}
