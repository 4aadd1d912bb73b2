package launchtemplate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/registry"
	"github.com/ccpatch/ccpatch/sandbox"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// account is an example account, with a client that never waits.
type account struct {
	*sandbox.Sandbox
	client *Client
	// said holds the progress messages.
	said []string
}

// schemas is shared by all tests, as a warm cache would be.
var schemas = registry.New(must(sandbox.New(sandbox.Options{})).Config(), registry.Options{})

func newAccount(options sandbox.Options) *account {
	options.Example = true
	a := &account{Sandbox: must(sandbox.New(options))}
	updates := live.New(a.Config(), schemas, ec2.New(a.Config()))
	updates.Sleep = func(ctx context.Context, _ time.Duration) error { return ctx.Err() }
	updates.Progress = func(message string) { a.said = append(a.said, message) }
	a.client = Register(updates, a.Config())
	return a
}

func set(assignments ...string) (request ccpatch.Request) {
	for _, assignment := range assignments {
		path, value, assigns := strings.Cut(assignment, "=")
		request.Edits = append(request.Edits, ccpatch.Edit{Path: path, Value: value, Unset: !assigns})
	}
	return request
}

var (
	resize     = set("LaunchTemplateData.InstanceType=m7i.large")
	everything = set("LaunchTemplateData.InstanceType=m7i.large", "TagSpecifications.0.Tags.team=core", "TagSpecifications.0.Tags.env")
)

func (a *account) plan(ctx context.Context, template string, request ccpatch.Request, options Options) (*live.Planned, error) {
	return a.client.With(options).Plan(ctx, live.Resource{Type: TemplateType, Identifier: template}, request)
}

func (a *account) run(ctx context.Context, planned *live.Planned) error {
	_, err := a.client.live.Apply(ctx, planned)
	return err
}

func (a *account) apply(ctx context.Context, request ccpatch.Request, options Options) (*live.Planned, error) {
	planned, err := a.plan(ctx, "web", request, options)
	if err != nil {
		return nil, err
	}
	return planned, a.run(ctx, planned)
}

// versions returns the versions that each of web's groups refers to.
func (a *account) versions() string {
	var parts []string
	for _, group := range []string{"web", "web-mixed", "web-latest", "web-default", "web-pinned"} {
		for _, s := range specsIn(must(document.ParseString(must(a.Model(GroupType, group))))) {
			parts = append(parts, s.version)
		}
	}
	return strings.Join(parts, " ")
}

func following(version int64) string {
	return fmt.Sprintf("%d %[1]d %[1]d $Latest $Default 1", version)
}

func (a *account) operations() string {
	var names []string
	for _, call := range a.Calls() {
		names = append(names, call.Operation)
	}
	return strings.Join(names, " ")
}

func TestCallsOfAnUpdate(t *testing.T) {
	a := newAccount(sandbox.Options{})
	must(a.apply(t.Context(), resize, Options{}))
	want := []string{
		"DescribeLaunchTemplates",        // the id, the latest number and the tags
		"DescribeLaunchTemplateVersions", // the data
		"DescribeAutoScalingGroups",      // who picks the version up, and who stays behind
		"DescribeLaunchTemplateVersions", // what those launch
		"DescribeImages",                 // whether the image suits the new instance type
		"DescribeInstanceTypes",
		"DescribeLaunchTemplates", // the latest number and the tags again, since they are sent
		"UpdateResource",
		"DescribeLaunchTemplates", // the tags that others write meanwhile
		"GetResourceRequestStatus",
		"DescribeLaunchTemplateVersions", // the new version, read back
	}
	if got := a.operations(); got != strings.Join(want, " ") {
		t.Error(got)
	}
	a.ResetCalls()
	if must(a.apply(t.Context(), resize, Options{})); a.operations() != "DescribeLaunchTemplates DescribeLaunchTemplateVersions" {
		t.Errorf("with nothing to do: %s", a.operations())
	}
}

// TestAnInterruptAtAnyCallConvergesOnTheRerun interrupts before every call, which is before and
// after every step.
func TestAnInterruptAtAnyCallConvergesOnTheRerun(t *testing.T) {
	options := Options{Follow: true, SetDefault: true, Refresh: true}
	for stop, finished := 0, false; !finished; stop++ {
		a := newAccount(sandbox.Options{})
		ctx, interrupt := context.WithCancel(t.Context())
		var calls atomic.Int32
		a.SetHook(func(sandbox.Call) sandbox.Fault {
			if int(calls.Add(1)) > stop {
				interrupt()
			}
			return sandbox.NoFault
		})
		_, err := a.apply(ctx, everything, options)
		if finished = err == nil; finished && stop < 20 {
			t.Fatalf("a rollout of only %d calls", stop)
		}
		a.SetHook(nil)
		interrupt()
		if _, err := a.apply(t.Context(), everything, options); err != nil {
			t.Fatalf("after an interrupt at call %d: %v", stop, err)
		}
		template := must(a.Template("web"))
		started := slices.DeleteFunc(a.Calls(), func(c sandbox.Call) bool { return c.Operation != "StartInstanceRefresh" })
		refreshed := map[string]bool{}
		for _, call := range started {
			refreshed[call.Resource] = true
		}
		if len(template.Versions) != 4 || template.Default != 4 || a.versions() != following(4) || !maps.Equal(template.Tags, map[string]string{"team": "core"}) ||
			len(refreshed) != 4 || len(started) > 5 {
			t.Fatalf("after an interrupt at call %d: %d versions, default %d, groups %s, tags %v, refreshes %v", stop, len(template.Versions), template.Default, a.versions(), template.Tags, started)
		}
		if again := must(a.plan(t.Context(), "web", everything, options)); len(again.Steps) > 0 {
			t.Fatalf("after an interrupt at call %d, a third run has steps: %v", stop, again.Steps)
		}
	}
}

// before has someone else make a version just before the n-th call of an operation.
func (a *account) before(operation string, n int) {
	a.SetHook(func(call sandbox.Call) sandbox.Fault {
		if call.Operation == operation {
			if n--; n == 0 {
				versions := must(a.Template("web")).Versions
				latest := versions[len(versions)-1]
				latest.Data = string(must(document.ParseString(latest.Data)).With("KeyName", document.NewString("theirs")).JSON())
				must(a.AddVersion("web", latest))
			}
		}
		return sandbox.NoFault
	})
}

func TestAVersionBySomeoneElse(t *testing.T) {
	follow := Options{Follow: true}
	for _, c := range []struct {
		name, before string
		options      sandbox.Options
		// ours is the version that the groups end on, and keepsTheirs whether it has the other change.
		ours        int64
		keepsTheirs bool
		stops       func(error) bool
	}{
		{"before the second read", "DescribeAutoScalingGroups", sandbox.Options{}, 5, true, func(err error) bool { return errors.Is(err, live.ErrStale) }},
		{"caught by the guard", "UpdateResource", sandbox.Options{}, 5, true, func(err error) bool { return errors.Is(err, live.ErrStale) }},
		{"after ours", "GetResourceRequestStatus", sandbox.Options{}, 4, false, func(err error) bool { return err == nil }},
	} {
		a := newAccount(c.options)
		a.before(c.before, 1)
		if _, err := a.apply(t.Context(), resize, follow); !c.stops(err) || err != nil && a.versions() != following(3) {
			t.Errorf("%s: %v, groups %s", c.name, err, a.versions())
		}
		// Their change reaches the groups only if those are named.
		if rerun := must(a.plan(t.Context(), "web", resize, follow)); rerun.Stopped() != c.keepsTheirs {
			t.Errorf("%s: the rerun is %s", c.name, rerun)
		}
		must(a.apply(t.Context(), resize, Options{Groups: []string{"web", "web-mixed"}}))
		versions := must(a.Template("web")).Versions
		if len(versions) != 5 || a.versions() != following(c.ours) || strings.Contains(versions[c.ours-1].Data, "theirs") != c.keepsTheirs {
			t.Errorf("%s: %d versions, groups %s", c.name, len(versions), a.versions())
		}
	}
}

func TestAVersionBetweenReadAndWriteIsReported(t *testing.T) {
	a := newAccount(sandbox.Options{RefuseReadOnlyTest: true})
	a.before("UpdateResource", 2)
	var foreign *foreignVersionError
	if _, err := a.apply(t.Context(), resize, Options{Follow: true}); !errors.As(err, &foreign) || foreign.Foreign != 4 || a.versions() != following(3) {
		t.Fatalf("%v, groups %s", err, a.versions())
	}
	if must(a.apply(t.Context(), resize, Options{Follow: true})); a.versions() != following(5) || len(must(a.Template("web")).Versions) != 5 {
		t.Errorf("groups %s", a.versions())
	}
}

func TestFollowMovesNobodyToAVersionThatTheCommandDidNotMake(t *testing.T) {
	a := newAccount(sandbox.Options{})
	must(a.AddVersion("web", sandbox.Version{Data: `{"ImageId":"` + newImage + `","InstanceType":"m7i.large"}`}))
	if rollout := must(a.plan(t.Context(), "web", resize, Options{Follow: true})); !rollout.Stopped() {
		t.Errorf("steps %v", rollout.Steps)
	}
	if must(a.apply(t.Context(), ccpatch.Request{}, Options{Follow: true})); a.versions() != following(4) {
		t.Errorf("--follow alone leaves the groups on %s", a.versions())
	}
}

func TestTagsSurviveWhateverTheHandlerDoesWithThem(t *testing.T) {
	for _, handling := range []sandbox.TagHandling{sandbox.TagsReplaced, sandbox.TagsAdded, sandbox.TagsIgnored} {
		a := newAccount(sandbox.Options{TemplateTags: handling})
		must(a.apply(t.Context(), everything, Options{}))
		if tags := must(a.Template("web")).Tags; !maps.Equal(tags, map[string]string{"team": "core"}) {
			t.Errorf("handling %d: %v", handling, tags)
		}
	}
}

func TestAPlanThatIsAppliedAgainRemovesNoSecondItem(t *testing.T) {
	a := newAccount(sandbox.Options{})
	must(a.apply(t.Context(), set(`LaunchTemplateData.SecurityGroupIds=["a","b","c"]`), Options{Follow: true}))
	byIndex := set("LaunchTemplateData.SecurityGroupIds.1", "TagSpecifications.0.Tags.0")
	planned := must(a.plan(t.Context(), "web", byIndex, Options{Follow: true, SetDefault: true}))
	contains(t, finding(planned.Unattended(), codes.RemovedByIndex), "error", "SecurityGroupIds.1", "Tags.0")
	a.Deny("ec2:ModifyLaunchTemplate")
	if err := a.run(t.Context(), planned); err == nil {
		t.Fatal("the default was set without the permission")
	}
	a.Deny()
	for range 2 {
		must(0, a.run(t.Context(), planned))
		if template := must(a.Template("web")); len(template.Versions) != 5 || len(template.Tags) != 1 || a.versions() != following(5) || template.Default != 5 {
			t.Errorf("%d versions, tags %v, groups %s", len(template.Versions), template.Tags, a.versions())
		}
	}
}

func TestAnEmptyStringThatEC2DropsMakesOneVersion(t *testing.T) {
	a := newAccount(sandbox.Options{})
	for range 2 {
		must(a.apply(t.Context(), set("VersionDescription=", "LaunchTemplateData.KeyName=k"), Options{}))
	}
	if versions := must(a.Template("web")).Versions; len(versions) != 4 || versions[3].Description != "" {
		t.Error(versions)
	}
}
