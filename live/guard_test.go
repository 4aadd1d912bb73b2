package live

import (
	"errors"
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/sandbox"
)

const threeTags = `[{"Key":"a","Value":"1"},{"Key":"b","Value":"2"},{"Key":"c","Value":"3"}]`

// beforeUpdates has someone else write the queue's tags between each read and the update that follows it, for as long as next gives any.
func beforeUpdates(t *testing.T, box *sandbox.Sandbox, next func() string) {
	t.Helper()
	other := New(box.Config(), nil, nil)
	var hook func(sandbox.Call) sandbox.Fault
	hook = func(call sandbox.Call) sandbox.Fault {
		if call.Operation != "UpdateResource" {
			return sandbox.NoFault
		}
		box.SetHook(nil)
		defer box.SetHook(hook)
		if tags := next(); tags != "" {
			must(other.Send(t.Context(), jobs, ccpatch.Patch{{Op: "add", Path: "/Tags", Value: []byte(tags)}}, strings.Clone))
		}
		return sandbox.NoFault
	}
	box.SetHook(hook)
}

func TestAListThatIsWrittenWholeLosesNoConcurrentEdit(t *testing.T) {
	client, box, _ := start(t, sandbox.Options{})
	planned := must(client.Plan(t.Context(), jobs, set("Tags.ours", "1")))
	beforeUpdates(t, box, func() string { return threeTags })
	if _, err := client.Apply(t.Context(), planned); !errors.Is(err, ErrStale) || !strings.Contains(must(box.Model(jobs.Type, jobs.Identifier)), `"c"`) {
		t.Errorf("%v, and the queue is %s", err, must(box.Model(jobs.Type, jobs.Identifier)))
	}
}

func TestReadsThatAlwaysReorderAListDoNotFailTheUpdate(t *testing.T) {
	client, box, _ := start(t, sandbox.Options{})
	must(client.Apply(t.Context(), must(client.Plan(t.Context(), jobs, set("Tags", threeTags)))))
	planned := must(client.Plan(t.Context(), jobs, set("Tags.ours", "1")))
	orders, turn := []string{threeTags, `[{"Key":"c","Value":"3"},{"Key":"a","Value":"1"},{"Key":"b","Value":"2"}]`}, 0
	beforeUpdates(t, box, func() string { turn++; return orders[turn%2] })
	if _, err := client.Apply(t.Context(), planned); err != nil || turn != guardAttempts+1 {
		t.Errorf("%v after %d attempts", err, turn)
	}
}

func TestARemovalByIndexIsNotMadeTwice(t *testing.T) {
	client, box, _ := start(t, sandbox.Options{})
	apply := func(request ccpatch.Request) error {
		_, err := client.Apply(t.Context(), must(client.Plan(t.Context(), jobs, request)))
		return err
	}
	byIndex := ccpatch.Request{Edits: []ccpatch.Edit{{Path: "Tags.0", Unset: true}}}
	// The second round removes the same item after it has been put back, which is no repeat.
	for round := range 2 {
		must(0, apply(set("Tags", threeTags)))
		must(0, apply(byIndex))
		err := apply(byIndex)
		if model := must(box.Model(jobs.Type, jobs.Identifier)); !errors.Is(err, ErrRepeated) || strings.Count(model, `"Key"`) != 2 {
			t.Errorf("round %d: %v, and the queue is %s", round, err, model)
		}
	}
}

func TestWithoutTheHandlerNoPlanIsWrong(t *testing.T) {
	client, _, _ := start(t, sandbox.Options{})
	group := Resource{Type: sandbox.GroupType, Identifier: "web"}
	for _, c := range []struct {
		resource    Resource
		path, value string
		want        ccpatch.Action
	}{
		{web, "TagSpecifications.0.Tags.team", "core", ccpatch.ActionBlocked},
		{web, "LaunchTemplateData.KeyName", "k", ccpatch.ActionUpdate},
		{group, "LaunchTemplate.Version", "99", ccpatch.ActionBlocked},
		{group, "LaunchTemplate.Version", "2", ccpatch.ActionUpdate},
	} {
		planned := must(client.Plan(t.Context(), c.resource, set(c.path, c.value)))
		if planned.Action != c.want || planned.Stopped() != strings.Contains(planned.String(), "launchtemplate.Register") {
			t.Errorf("%s=%s: %s", c.path, c.value, planned)
		}
	}
}
