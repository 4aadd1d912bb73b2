package live

import (
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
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
	theirs := threeTags
	beforeUpdates(t, box, func() (tags string) { tags, theirs = theirs, ""; return tags })
	_, err := client.Apply(t.Context(), planned)
	if model := must(box.Model(jobs.Type, jobs.Identifier)); err != nil || !strings.Contains(model, `"c"`) || !strings.Contains(model, `"ours"`) {
		t.Errorf("%v, and the queue is %s", err, model)
	}
}

func TestAFirstTagThatAnotherWriterReplacesIsAddedAgain(t *testing.T) {
	client, box, _ := start(t, sandbox.Options{})
	must(client.Apply(t.Context(), must(client.Plan(t.Context(), jobs, ccpatch.Request{Edits: []ccpatch.Edit{{Path: "Tags", Unset: true}}}))))
	planned := must(client.Plan(t.Context(), jobs, set("Tags.ours", "1")))
	box.ResetCalls()
	box.SetHook(func(call sandbox.Call) sandbox.Fault {
		if call.Operation == "GetResource" && box.Count("", "UpdateResource") == 1 {
			box.SetHook(nil)
			must(New(box.Config(), nil, nil).Send(t.Context(), jobs, ccpatch.Patch{{Op: "add", Path: "/Tags", Value: []byte(threeTags)}}, strings.Clone))
		}
		return sandbox.NoFault
	})
	if _, err := client.Apply(t.Context(), planned); err != nil || strings.Count(must(box.Model(jobs.Type, jobs.Identifier)), `"Key"`) != 4 {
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

func TestARemovalByIndexNeedsAPersonAndIsMadeOnce(t *testing.T) {
	client, box, _ := start(t, sandbox.Options{})
	must(client.Apply(t.Context(), must(client.Plan(t.Context(), jobs, set("Tags", threeTags)))))
	planned := must(client.Plan(t.Context(), jobs, ccpatch.Request{Edits: []ccpatch.Edit{{Path: "Tags.0", Unset: true}}}))
	if unattended := planned.Unattended(); unattended.Action != ccpatch.ActionBlocked || !strings.Contains(unattended.String(), codes.RemovedByIndex) {
		t.Errorf("with nobody looking: %s", unattended)
	}
	for round := range 2 {
		outcome := must(client.Apply(t.Context(), planned))
		if model := must(box.Model(jobs.Type, jobs.Identifier)); outcome.Wrote != (round == 0) || strings.Count(model, `"Key"`) != 2 {
			t.Errorf("round %d: the queue is %s", round, model)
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
