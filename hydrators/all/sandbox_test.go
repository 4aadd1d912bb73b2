package all_test

import (
	"errors"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators"
	"github.com/ccpatch/ccpatch/hydrators/all"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/registry"
)

// TestTheSandboxServesEveryRead fails for a read that has no row in sandbox/readtable.go.
func TestTheSandboxServesEveryRead(t *testing.T) {
	t.Run("outlines", func(t *testing.T) { readOnSandbox(t, schemasAt(t, outlinesDir)) })
	t.Run("registry", func(t *testing.T) { readOnSandbox(t, snapshot(t)) })
}

func readOnSandbox(t *testing.T, schemas *registry.Registry) {
	for _, c := range loadCases(t) {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t, c, schemas, aws.Config{})
			server := httptest.NewServer(w.box)
			defer server.Close()
			w.client = live.New(w.box.Config(), schemas, all.New(serviceConfig(server.URL)))
			w.client.Sleep = noWait
			w.checkRebuilt()
			w.checkActions()
			w.checkEdit()
		})
	}
}

// checkRebuilt wants every stored value that a read covers to be rebuilt, and nothing to be made up.
func (w *world) checkRebuilt() {
	state, err := w.client.Get(w.t.Context(), w.resource)
	must(w.t, err)
	if lossy := state.Hydration.Lossy; len(lossy) > 0 {
		w.t.Errorf("the reply has values that the schema lacks: %v", lossy)
	}
	var covered []document.Path
	for _, read := range all.New(aws.Config{}).Reads() {
		if read.Type == w.Type {
			covered = append(covered, document.ParsePointers(rebuilt(read))...)
		}
	}
	stored, got := parse(w.t, w.model), document.NewObject()
	if len(state.Hydration.Values) > 0 {
		got = parse(w.t, string(state.Hydration.Values))
	}
	// A whole other spelling of the resource may hold values that the stored one implies.
	implied := stored
	if whole, ok := w.Respelt[""]; ok {
		implied = parse(w.t, string(whole))
	}
	unreadable := document.ParsePointers(slices.Concat(w.Unreadable, w.Kept))
	for _, path := range slices.Concat(leaves(stored, nil), leaves(got, nil)) {
		covers := func(pattern document.Path) bool { return pattern.Covers(path) }
		want, value := stored.At(path), got.At(path)
		if !want.Exists() && value.Exists() {
			want = implied.At(path)
		}
		if want.IsContainer() || !slices.ContainsFunc(covered, covers) || slices.ContainsFunc(unreadable, covers) {
			continue
		}
		if string(want.JSON()) != string(value.JSON()) {
			w.t.Errorf("%s: stored %s, rebuilt %s", path, want.JSON(), value.JSON())
		}
	}
}

// checkActions wants each call so far to need an IAM action that the hydrator declares, and to fail without it.
func (w *world) checkActions() {
	for _, call := range w.box.Calls() {
		if call.TypeName != "" {
			continue
		}
		w.box.Deny(call.Action())
		_, err := w.client.Get(w.t.Context(), w.resource)
		allows := func(action string) bool {
			matches, _ := filepath.Match(action, call.Action())
			return matches
		}
		if denied := new(hydrators.DeniedError); !errors.As(err, &denied) || !slices.ContainsFunc(denied.Actions, allows) {
			w.t.Errorf("with %s denied, got %v", call.Action(), err)
		}
	}
	w.box.Deny()
}

// checkEdit wants the case's edit to go through, and to read back as it was planned.
func (w *world) checkEdit() {
	if len(w.Unreadable) > 0 || w.Refused != "" {
		return
	}
	path, value, _ := strings.Cut(w.Set, "=")
	request := ccpatch.Request{Edits: []ccpatch.Edit{{Path: path, Value: value}}}
	planned := w.plan(request, ccpatch.ActionUpdate)
	_, err := w.client.Apply(w.t.Context(), planned)
	must(w.t, err)
	w.checkRebuilt()
	w.plan(request, ccpatch.ActionNone)
}
