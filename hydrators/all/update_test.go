package all_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators"
	"github.com/ccpatch/ccpatch/hydrators/all"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/registry"
	"github.com/ccpatch/ccpatch/sandbox"
)

func TestUpdateOnFixtures(t *testing.T) {
	t.Run("outlines", func(t *testing.T) { updateOnFixtures(t, schemasAt(t, outlinesDir)) })
	t.Run("registry", func(t *testing.T) { updateOnFixtures(t, snapshot(t)) })
}

func updateOnFixtures(t *testing.T, schemas *registry.Registry) {
	for _, c := range loadCases(t) {
		if len(c.replies) == 0 && c.moto != "" {
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			f := newFixture(t, c)
			w := newWorld(t, c, schemas, f.cfg)
			for _, operation := range c.operations() {
				f.setDenied(operation)
				w.checkDenied(operation)
			}
			f.setDenied("")
			w.check()
			for _, reply := range c.replies {
				if !f.used[reply.Name] {
					t.Errorf("%q was never asked for", reply.Name)
				}
			}
		})
	}
}

func TestUpdateOnMoto(t *testing.T) {
	schemas, endpoint := snapshot(t), testenv.Moto(t)
	for _, c := range loadCases(t) {
		if c.moto != "" {
			t.Run(c.name, func(t *testing.T) {
				t.Parallel()
				newWorld(t, c.createOnMoto(t, endpoint), schemas, serviceConfig(endpoint)).check()
			})
		}
	}
}

func snapshot(t *testing.T) *registry.Registry { return schemasAt(t, testenv.Schemas(t)) }

func schemasAt(t *testing.T, path string) *registry.Registry {
	testenv.Isolate(t, testenv.Nowhere)
	return registry.New(aws.Config{}, registry.Options{Path: path, Offline: true})
}

// world is one resource in the sandbox's Cloud Control, with its owning service elsewhere.
type world struct {
	*testCase
	t        *testing.T
	box      *sandbox.Sandbox
	client   *live.Client
	resource live.Resource
}

func newWorld(t *testing.T, c *testCase, schemas *registry.Registry, service aws.Config) *world {
	box, err := sandbox.New(sandbox.Options{Schemas: func(typeName string) ([]byte, error) { return schemas.Document(context.Background(), typeName) }})
	must(t, err)
	id, err := box.Put(c.Type, c.model)
	must(t, err)
	client := live.New(box.Config(), schemas, all.New(service))
	client.Sleep = noWait
	return &world{testCase: c, t: t, box: box, client: client, resource: live.Resource{Type: c.Type, Identifier: id}}
}

func (w *world) plan(request ccpatch.Request, want ccpatch.Action) *live.Planned {
	w.t.Helper()
	planned, err := w.client.Plan(w.t.Context(), w.resource, request)
	must(w.t, err)
	if planned.Action != want {
		w.t.Fatalf("got %v\nwith changes at %v, want %s", planned.Plan, planned.Changes, want)
	}
	return planned
}

func (w *world) checkDenied(operation string) {
	_, err := w.client.Get(w.t.Context(), w.resource)
	var denied *hydrators.DeniedError
	if !errors.As(err, &denied) || len(denied.Actions) != 1 || !strings.Contains(err.Error(), denied.Actions[0]) {
		w.t.Errorf("with %s denied, got %v, want an error that names one IAM action", operation, err)
	}
}

func (w *world) check() {
	model := parse(w.t, w.model)
	w.checkGet()
	if len(w.Unreadable)+len(w.Lossy) == 0 {
		w.plan(ccpatch.Request{Desired: without(model, w.Kept).JSON()}, ccpatch.ActionNone)
	}
	for path, value := range w.Respelt {
		declared := model.WithAt(document.ParsePointer(path), parse(w.t, string(value))).JSON()
		w.plan(ccpatch.Request{Prior: declared, Desired: declared}, ccpatch.ActionNone)
	}
	path, value, _ := strings.Cut(w.Set, "=")
	request := ccpatch.Request{Edits: []ccpatch.Edit{{Path: path, Value: value}}}
	if blocking := slices.Concat(w.Unreadable, w.Lossy); len(blocking) > 0 || w.Refused != "" {
		w.checkBlocked(request, blocking)
		// With a declaration of the unreadable values alone, the rebuilt ones must still survive.
		declared := document.NewObject()
		for _, pointer := range w.Unreadable {
			declared = declared.WithAt(document.ParsePointer(pointer), model.At(document.ParsePointer(pointer)))
		}
		request.Desired, request.Prior, request.AllowLoss = declared.JSON(), declared.JSON(), blocking
	}
	if w.Refused == "" {
		w.checkUpdate(request, without(model, slices.Concat(w.Kept, w.NotSent)))
	}
}

func without(model document.Value, pointers []string) document.Value {
	for _, path := range document.ParsePointers(pointers) {
		model = model.WithAt(path, document.Value{})
	}
	return model
}

// checkGet wants what get prints to be no change, and its secrets masked.
func (w *world) checkGet() {
	state, err := w.client.Get(w.t.Context(), w.resource)
	must(w.t, err)
	got, err := state.Model()
	must(w.t, err)
	w.plan(ccpatch.Request{Desired: got}, ccpatch.ActionNone)
	masked, err := state.Schema.Mask("", got)
	must(w.t, err)
	for _, secret := range w.Masked {
		if !strings.Contains(string(got), secret) || strings.Contains(string(masked), secret) {
			w.t.Errorf("want %q in the model and not in its masked form\n%s\n%s", secret, got, masked)
		}
	}
	// Fixtures put this word in the secrets that a service returns beside the rebuilt values.
	if strings.Contains(string(state.Hydration.Values), "never-read") {
		w.t.Errorf("a secret was hydrated: %s", state.Hydration.Values)
	}
}

func (w *world) checkBlocked(request ccpatch.Request, want []string) {
	var paths, codes []string
	for _, finding := range w.plan(request, ccpatch.ActionBlocked).Findings {
		if finding.Severity == ccpatch.SeverityError {
			paths, codes = append(paths, finding.Path), append(codes, finding.Code)
		}
	}
	// A value that the schema requires has a second finding.
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	if w.Refused != "" {
		paths, want = slices.Compact(codes), []string{w.Refused}
	}
	if diff := cmp.Diff(want, paths, cmpopts.SortSlices(strings.Compare)); diff != "" {
		w.t.Errorf("blocked on (-want +got):\n%s", diff)
	}
}

// checkUpdate wants the handler to get the model, changed by the edit alone.
func (w *world) checkUpdate(request ccpatch.Request, model document.Value) {
	planned := w.plan(request, ccpatch.ActionUpdate)
	if len(planned.Changes) != 1 {
		w.t.Fatalf("got changes at %v, want the edit alone", planned.Changes)
	}
	_, err := w.client.Apply(w.t.Context(), planned)
	must(w.t, err)
	received, _ := w.box.LastDesired(w.Type, w.resource.Identifier)
	edit := planned.Changes[0]
	want := model.WithAt(document.ParsePointer(edit.Path), parse(w.t, string(edit.After)))
	if diff := cmp.Diff(string(want.JSON()), string(parse(w.t, received).JSON())); diff != "" {
		w.t.Errorf("Cloud Control received (-want +got):\n%s", diff)
	}
	w.plan(request, ccpatch.ActionNone)
}
