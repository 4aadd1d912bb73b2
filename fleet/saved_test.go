package fleet_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/tidwall/gjson"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/fleet"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/sandbox"
)

var everyStep = launchtemplate.Options{Follow: true, SetDefault: true, Refresh: true}

// rollAndRetag changes the very tag that its selection tests.
func rollAndRetag(options launchtemplate.Options) (fleet.Selection, fleet.Change) {
	change := roll(options)
	change.Request.Edits = append(change.Request.Edits, ccpatch.Edit{Path: "TagSpecifications.0.Tags.env", Value: "rolled"})
	return where(sandbox.TemplateType, imagePath+"="+oldImage, "TagSpecifications.*.Tags.env=prod"), change
}

// interruptAt returns a context that ends just before the n-th call from now.
func (a *account) interruptAt(ctx context.Context, n int) context.Context {
	ctx, interrupt := context.WithCancel(ctx)
	var calls atomic.Int64
	a.SetHook(func(sandbox.Call) sandbox.Fault {
		if calls.Add(1) > int64(n) {
			interrupt()
		}
		return sandbox.NoFault
	})
	context.AfterFunc(ctx, interrupt)
	return ctx
}

func (a *account) save(ctx context.Context, selection fleet.Selection, change fleet.Change) []byte {
	return must(a.Save(ctx, must(a.Plan(ctx, selection, change))))
}

func (a *account) applySaved(ctx context.Context, saved []byte) (*fleet.Report, error) {
	plan, err := a.Load(ctx, saved)
	if err != nil {
		return nil, err
	}
	return a.Apply(ctx, plan, nil)
}

func (a *account) revertSaved(ctx context.Context, saved []byte) (*fleet.Plan, error) {
	plan, err := a.Load(ctx, saved)
	if err == nil {
		plan, err = a.Revert(ctx, plan, fleet.Change{Unattended: true})
	}
	if err == nil {
		_, err = a.Apply(ctx, plan, nil)
	}
	return plan, err
}

// summary says all that a rollout changes of a template with a group of the same name, and one on each alias.
func (a *account) summary(name string) string {
	template := must(a.Template(name))
	images := slices.Concat(a.images(name), a.images(name+"-latest"), a.images(name+"-default"), a.running(name), a.running(name+"-latest"), a.running(name+"-default"))
	return fmt.Sprint(slices.Compact(images), " ", template.Tags["env"])
}

func (a *account) addAppWithAliases(name string) {
	a.addTemplate(name, oldImage)
	a.addGroup(name, name+":1")
	a.addGroup(name+"-latest", name+":$Latest")
	a.addGroup(name+"-default", name+":$Default")
}

// However far a run got, the file finishes it, so does the same command, and the file's rollback takes all of it back.
func TestAnInterruptedRunIsFinishedOrRevertedWithNoMemory(t *testing.T) {
	selection, change := rollAndRetag(everyStep)
	rolled, untouched := "["+newImage+"] rolled", "["+oldImage+"] prod"
	for name, goOn := range map[string]func(a *account, saved []byte) (want string, err error){
		"by the file": func(a *account, saved []byte) (string, error) {
			return rolled, second(a.applySaved(t.Context(), saved))
		},
		"by the command": func(a *account, _ []byte) (string, error) {
			a.addLater("app", "KeyName", "theirs")
			_, err := a.run(t.Context(), selection, fleet.Change{Request: change.Request, Rollout: launchtemplate.Options{Follow: true, SetDefault: true, Refresh: true, Groups: []string{"app"}}})
			return rolled, err
		},
		"reverted": func(a *account, saved []byte) (string, error) {
			return untouched, second(a.revertSaved(t.Context(), saved))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for stop, isFinished := 1, false; !isFinished; stop++ {
				a := newAccount(sandbox.Options{})
				a.addAppWithAliases("app")
				saved := a.save(t.Context(), selection, change)
				_, err := a.applySaved(a.interruptAt(t.Context(), stop), saved)
				if isFinished = err == nil; isFinished && stop < 30 {
					t.Fatalf("a rollout of only %d calls", stop)
				}
				a.settle()
				if want, err := goOn(a, saved); err != nil || a.summary("app") != want {
					t.Fatalf("after an interrupt at call %d: %s: %v", stop, a.summary("app"), err)
				}
			}
		})
	}
}

func TestASavedPlanGivesNoChangeThatCameAfterItsReview(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addApps(1)
	saved := a.save(t.Context(), onOldImage, roll(follow))
	a.addLater("app-00", "InstanceType", "p4d.24xlarge")
	if report := must(a.Inspect(t.Context(), must(a.Load(t.Context(), saved)))); statuses(report) != "app-00:stale" {
		t.Error(statuses(report))
	}
	if _, err := a.applySaved(t.Context(), saved); !errors.Is(err, live.ErrStale) || a.Count("", "UpdateResource") > 0 {
		t.Errorf("%d updates: %v", a.Count("", "UpdateResource"), err)
	}
}

func TestASavedPlanIsAppliedOnceAndNotAfterItsRollback(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addAppWithAliases("app")
	selection, change := rollAndRetag(everyStep)
	saved := a.save(t.Context(), selection, change)
	for round, want := range []string{"app:not-started", "app:done"} {
		if got := statuses(must(a.Inspect(t.Context(), must(a.Load(t.Context(), saved))))); got != want {
			t.Errorf("before round %d: %s", round, got)
		}
		if report := must(a.applySaved(t.Context(), saved)); report.Results[0].Outcome.Wrote != (round == 0) {
			t.Errorf("round %d wrote, or did not", round)
		}
	}
	for round, want := range []ccpatch.Action{ccpatch.ActionUpdate, ccpatch.ActionNone} {
		if plan := must(a.revertSaved(t.Context(), saved)); plan.Action != want {
			t.Errorf("rollback %d: %s", round, plan.Members[0].Planned)
		}
	}
	if _, err := a.applySaved(t.Context(), saved); !errors.Is(err, live.ErrStale) || a.summary("app") != "["+oldImage+"] prod" {
		t.Errorf("%s: %v", a.summary("app"), err)
	}
}

func TestASavedPlansRollbackKeepsLaterChangesAndLeavesOtherGroups(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addTemplate("app", otherImage, oldImage)
	a.addGroup("follows", "app:2")
	a.addGroup("named", "app:1")
	a.addGroup("goes-on", "app:2")
	saved := a.save(t.Context(), onOldImage, roll(launchtemplate.Options{Follow: true, Groups: []string{"named"}}))
	must(a.applySaved(t.Context(), saved))
	a.addGroup("newcomer", "app:3")
	must(a.run(t.Context(), named("app"), fleet.Change{Request: set("LaunchTemplateData.KeyName", "later"), Rollout: launchtemplate.Options{Groups: []string{"goes-on"}}}))
	plan := must(a.revertSaved(t.Context(), saved))
	if got := a.numbers("follows", "named", "goes-on", "newcomer"); got != "2 1 5 3" || !slices.Equal(plan.Members[0].Behind, []string{"newcomer"}) {
		t.Errorf("the groups are on %s, with %s behind", got, plan.Members[0].Behind)
	}
	if latest := a.latest("app"); latest.Get("ImageId").String() != oldImage || latest.Get("KeyName").String() != "later" {
		t.Error(latest)
	}
}

func TestASavedPlansRollbackIsBlockedWhereALaterChangeTouchedTheValue(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addApps(1)
	a.addQueues(1)
	const queue = "https://queue/000"
	for _, c := range []struct {
		selection           fleet.Selection
		path, first, second string
	}{
		{named("app-00"), imagePath, newImage, otherImage},
		{named("app-00"), "TagSpecifications.0.Tags.env", "a", "b"},
		{fleet.Selection{Type: queueType, Identifiers: []string{queue}}, "DelaySeconds", "5", "6"},
	} {
		saved := a.save(t.Context(), c.selection, fleet.Change{Request: set(c.path, c.first)})
		must(a.applySaved(t.Context(), saved))
		must(a.run(t.Context(), c.selection, fleet.Change{Request: set(c.path, c.second)}))
		if plan, _ := a.revertSaved(t.Context(), saved); !plan.Stopped() || !hasFinding(plan, codes.ChangedSince) {
			t.Errorf("%s: %s", c.path, plan.Members[0].Planned)
		}
	}
}

func TestAnyTypeIsSavedAppliedAndReverted(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addQueues(4)
	change := fleet.Change{Request: set("Tags.half", "done")}
	saved := a.save(t.Context(), where(queueType, "Tags.half=1"), change)
	must(a.run(t.Context(), where(queueType, "QueueUrl=*"), fleet.Change{Request: set("Tags.before", "x")}))
	for range 2 {
		if report := must(a.applySaved(t.Context(), saved)); report.Count(fleet.StatusDone) != 2 {
			t.Error(statuses(report))
		}
	}
	must(a.run(t.Context(), where(queueType, "QueueUrl=*"), fleet.Change{Request: set("Tags.after", "x")}))
	must(a.revertSaved(t.Context(), saved))
	if found := must(a.List(t.Context(), where(queueType, "Tags.half=1", "Tags.before=x", "Tags.after=x"))); len(found) != 2 {
		t.Error(must(a.Model(queueType, "https://queue/001")))
	}
}

func TestAPasswordIsSentOnceAndCannotBeReverted(t *testing.T) {
	a := newAccount(sandbox.Options{Example: true})
	saved := a.save(t.Context(), fleet.Selection{Type: "AWS::RDS::DBInstance", Identifiers: []string{"orders"}}, fleet.Change{Request: set("MasterUserPassword", sentinel)})
	for round := range 2 {
		if outcome := must(a.applySaved(t.Context(), saved)).Results[0].Outcome; len(outcome.Unverified) == 0 || len(a.Effects()) != 1 || outcome.Wrote != (round == 0) {
			t.Errorf("round %d: the effects are %v, and %v is unverified", round, a.Effects(), outcome.Unverified)
		}
	}
	if plan, _ := a.revertSaved(t.Context(), saved); !plan.Stopped() || !hasFinding(plan, codes.NotRolledBack) {
		t.Error(plan.Members[0].Planned)
	}
	if masked := string(must(a.Load(t.Context(), saved)).Members[0].MaskedChanges()[0].After); strings.Contains(masked, sentinel) {
		t.Errorf("an opened plan masks nothing: %s", masked)
	}
}

func TestAFileThatDoesNotFitIsRefusedWithTheCause(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addApps(1)
	saved := a.save(t.Context(), onOldImage, roll(follow))
	with := func(old, replacement string) []byte { return bytes.ReplaceAll(saved, []byte(old), []byte(replacement)) }
	for want, data := range map[string][]byte{
		"for the account 999999999999": with(`"account": "123456789012"`, `"account": "999999999999"`),
		"for the region eu-west-1":     with(`"region": "us-east-1"`, `"region": "eu-west-1"`),
		"format version 2":             []byte(`{"format": "cc-patch plan", "version": 2, "resources": 7}`),
		"checksum":                     with(newImage, otherImage),
		"breaks off":                   saved[:len(saved)/2],
		"is missing or has the wrong":  []byte(`{"format": "cc-patch plan", "version": 1}`),
		"not a saved plan":             []byte(`{"action": "update"}`),
	} {
		if _, err := a.Load(t.Context(), data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	var reordered map[string]any
	check(json.Unmarshal(saved, &reordered))
	if report, err := a.applySaved(t.Context(), must(json.Marshal(reordered))); err != nil || a.images("app-00")[0] != newImage {
		t.Errorf("a file that a tool has reformatted gives %v: %v", report, err)
	}
}

func TestOnlyTheOwnerCanReadASavedPlan(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addApps(1)
	name := filepath.Join(t.TempDir(), "plan.json")
	check(os.WriteFile(name, nil, 0o644)) //nolint:gosec // The plan must not keep this mode.
	check(a.SaveFile(t.Context(), must(a.Plan(t.Context(), onOldImage, roll(follow))), name))
	if info := must(os.Stat(name)); info.Mode().Perm() != 0o600 || info.Size() == 0 {
		t.Errorf("%d bytes with mode %s", info.Size(), info.Mode())
	}
}

// Every later release must open these files whole. They are never rewritten.
func TestPlansOfFormatOneAreAppliedAndReverted(t *testing.T) {
	a := newAccount(sandbox.Options{Example: true})
	observe := func() string {
		web, jobs := must(a.Template("web")), gjson.Parse(must(a.Model(queueType, "https://sqs.us-east-1.amazonaws.com/123456789012/jobs")))
		return fmt.Sprint(a.numbers("web", "web-pinned"), " ", web.Default, " ", web.Tags["team"], " ", slices.Compact(a.running("web")), " ", jobs.Get("DelaySeconds").Int())
	}
	before := observe()
	files := [][]byte{must(os.ReadFile("testdata/rollout-v1.json")), must(os.ReadFile("testdata/queue-v1.json"))}
	for _, saved := range files {
		must(a.applySaved(t.Context(), saved))
	}
	if got := observe(); got != "4 4 4 core [ami-0fedcba9876543210] 45" {
		t.Errorf("applied: %s", got)
	}
	for _, saved := range files {
		must(a.revertSaved(t.Context(), saved))
	}
	if got := observe(); got != before {
		t.Errorf("reverted: %s, and before: %s", got, before)
	}
}

// Each case saves an edit of a queue's tags or of a list with no keys, and has someone else write before it is applied.
func TestASavedPlanMeetsSomeoneElsesChange(t *testing.T) {
	const rules = `[{"Cidr":"10.0.0.0/8","Port":22,"Protocol":"tcp"},{"Cidr":"10.0.0.0/8","Port":443,"Protocol":"tcp"}]`
	const before = `{"Id":"x","Names":["a"],"Rules":` + rules + `,"Variables":{"A":"1"}}`
	for _, c := range []struct {
		ours, theirs ccpatch.Edit
		// path is where want is found afterwards. An empty want means that the step is stale.
		path, want string
	}{
		{ccpatch.Edit{Path: "Names", Unset: true}, ccpatch.Edit{Path: "Names", Add: true, Value: "b"}, "Names", `["b"]`},
		{ccpatch.Edit{Path: "Variables", Unset: true}, ccpatch.Edit{Path: "Variables.B", Value: "2"}, "Variables", `{"B":"2"}`},
		{ccpatch.Edit{Path: "Rules", Unset: true}, ccpatch.Edit{Path: "Rules", Add: true, Value: `{"Port":80}`}, "Rules", `[{"Port":80}]`},
		{ccpatch.Edit{Path: "Rules", Remove: true, Value: `{"Port":22}`}, ccpatch.Edit{Path: "Rules[Port=22].Cidr", Value: "0.0.0.0/0"}, "", ""},
		{
			ccpatch.Edit{Path: "Rules[Port=443].Cidr", Value: "10.1.0.0/16"}, ccpatch.Edit{Path: "Rules[Port=443].Note", Value: "web"},
			"Rules.#(Port=443)", `{"Cidr":"10.1.0.0/16","Note":"web","Port":443,"Protocol":"tcp"}`,
		},
	} {
		a := newAccountOf(thingSchema)
		thing := fleet.Selection{Type: thingType, Identifiers: []string{must(a.Put(thingType, before))}}
		saved := a.save(t.Context(), thing, fleet.Change{Request: ccpatch.Request{Edits: []ccpatch.Edit{c.ours}}})
		must(a.run(t.Context(), thing, fleet.Change{Request: ccpatch.Request{Edits: []ccpatch.Edit{c.theirs}}}))
		for range 2 {
			_, err := a.applySaved(t.Context(), saved)
			if got := gjson.Get(must(a.Model(thingType, "x")), c.path).Raw; errors.Is(err, live.ErrStale) != (c.want == "") || got != c.want {
				t.Errorf("%+v after %+v: %s: %v", c.ours, c.theirs, got, err)
			}
		}
		if _, err := a.revertSaved(t.Context(), saved); c.want != "" && (err != nil || strings.Count(must(a.Model(thingType, "x")), "10.0.0.0/8") != 2) {
			t.Errorf("%+v is reverted to %s: %v", c.ours, must(a.Model(thingType, "x")), err)
		}
	}
}

const (
	thingType   = "Test::Shop::Thing"
	thingSchema = `{"typeName": "Test::Shop::Thing", "primaryIdentifier": ["/properties/Id"], "createOnlyProperties": ["/properties/Id"], "handlers": {"read": {}, "update": {}}, "properties": {
		"Id": {"type": "string"}, "Names": {"type": "array", "insertionOrder": false, "items": {"type": "string"}},
		"Variables": {"type": "object", "patternProperties": {".*": {"type": "string"}}},
		"Rules": {"type": "array", "insertionOrder": false, "items": {"type": "object", "properties": {
			"Cidr": {"type": "string"}, "Port": {"type": "integer"}, "Protocol": {"type": "string"}, "Note": {"type": "string"}}}}}}`
)

func TestADefaultThatOurOwnRemovalLeftIsNobodysChange(t *testing.T) {
	a := newAccount(sandbox.Options{})
	queue := fleet.Selection{Type: queueType, Identifiers: []string{must(a.Put(queueType, `{"QueueUrl": "https://queue/q", "DelaySeconds": 5}`))}}
	saved := a.save(t.Context(), queue, fleet.Change{Request: ccpatch.Request{Edits: []ccpatch.Edit{{Path: "DelaySeconds", Unset: true}}}})
	must(a.applySaved(t.Context(), saved))
	if _, err := a.revertSaved(t.Context(), saved); err != nil || !strings.Contains(must(a.Model(queueType, "https://queue/q")), `"DelaySeconds":5`) {
		t.Errorf("%s: %v", must(a.Model(queueType, "https://queue/q")), err)
	}
}

func TestAChangeThatWaitsForItsWindowBlocksTheRollback(t *testing.T) {
	a := newAccount(sandbox.Options{Example: true})
	later := ccpatch.Request{Edits: []ccpatch.Edit{{Path: "DBInstanceClass", Value: "db.r6g.2xlarge"}, {Path: "ApplyImmediately", Value: "false"}}}
	saved := a.save(t.Context(), fleet.Selection{Type: "AWS::RDS::DBInstance", Identifiers: []string{"orders"}}, fleet.Change{Request: later})
	must(a.applySaved(t.Context(), saved))
	if plan, _ := a.revertSaved(t.Context(), saved); !plan.Stopped() || !hasFinding(plan, codes.NotRolledBack) {
		t.Error(plan.Members[0].Planned)
	}
}

func TestAPlanFromPlainJSONIsRefused(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addQueues(2)
	var decoded fleet.Plan
	check(json.Unmarshal(must(json.Marshal(must(a.Plan(t.Context(), where(queueType, "QueueUrl=*"), fleet.Change{Request: set("DelaySeconds", "1")})))), &decoded))
	for i, err := range []error{
		second(a.Apply(t.Context(), &decoded, nil)), second(a.Inspect(t.Context(), &decoded)), second(a.Revert(t.Context(), &decoded, fleet.Change{})), second(a.Save(t.Context(), &decoded)),
	} {
		if err == nil || !strings.Contains(err.Error(), "only a plan that was made by reading") {
			t.Errorf("call %d: %v", i, err)
		}
	}
}

func TestASavedPlanThatCannotReachItsEndIsNotBegun(t *testing.T) {
	for name, meanwhile := range map[string]func(*account){
		"the image is gone": func(a *account) { a.RemoveImage(newImage) },
		"the group has moved": func(a *account) {
			must(a.run(t.Context(), named("app"), fleet.Change{Rollout: launchtemplate.Options{From: "1", Groups: []string{"app"}}}))
		},
	} {
		a := newAccount(sandbox.Options{})
		a.addTemplate("app", otherImage, oldImage)
		a.addGroup("app", "app:2")
		saved := a.save(t.Context(), named("app"), roll(follow))
		meanwhile(a)
		if _, err := a.applySaved(t.Context(), saved); !errors.Is(err, live.ErrStale) || len(must(a.Template("app")).Versions) != 2 {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTheGroupsThatAreBehindAreCountedAsTheyAreAfterTheRun(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.addAppWithAliases("app")
	a.addGroup("switches", "app:1")
	a.addApps(1)
	saved := a.save(t.Context(), onOldImage, roll(launchtemplate.Options{Groups: []string{"app", "app-00"}}))
	must(autoscaling.NewFromConfig(a.Config()).UpdateAutoScalingGroup(t.Context(), &autoscaling.UpdateAutoScalingGroupInput{
		AutoScalingGroupName: aws.String("switches"), LaunchTemplate: &types.LaunchTemplateSpecification{LaunchTemplateName: aws.String("app"), Version: aws.String("$Latest")},
	}))
	a.addLater("app-00", "ImageId", otherImage)
	if report := must(a.applySaved(t.Context(), saved)); statuses(report) != "app:done app-00:skipped" || !slices.Equal(report.Behind(), []string{"app-00", "app-default"}) {
		t.Errorf("%s, with %s behind", statuses(report), report.Behind())
	}
}
