package provider

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/sandbox"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parsed[Text ~string | ~[]byte](text Text) document.Value {
	return must(document.Parse([]byte(text)))
}

// workspace holds one resource as Terraform would, for a provider whose attributes are all optional and computed.
type workspace struct {
	*testing.T
	box      *sandbox.Sandbox
	provider *Provider
	resource Resource
	// findings are those of the last call.
	findings []ccpatch.Finding
}

func newWorkspace(t *testing.T, options Options) *workspace {
	box := must(sandbox.New(sandbox.Options{Example: true}))
	options.Schemas, options.Sleep = os.DirFS("../sandbox/schemas"), func(context.Context, time.Duration) error { return nil }
	return &workspace{T: t, box: box, provider: New(box.Config(), options)}
}

func (w *workspace) store(result *Result) {
	w.resource.State, w.resource.Private, w.findings = result.State, result.Private, result.Findings
	w.resource.Configuration, w.resource.Planned = nil, nil
}

func (w *workspace) create(typeName, configuration string) {
	w.resource = Resource{Type: typeName, Identifier: must(w.box.Put(typeName, configuration)), State: []byte(configuration), Configuration: []byte(configuration)}
	w.refresh()
	w.box.ResetEffects()
}

func (w *workspace) adopt(typeName, identifier string) {
	w.resource = Resource{Type: typeName, Identifier: identifier}
	w.refresh()
}

func (w *workspace) refresh() { w.store(must(w.provider.Read(w.Context(), w.resource))) }

// carriedOver lays a configuration over a state as UseStateForUnknown does, by the indexes of items.
func carriedOver(state, configuration document.Value) document.Value {
	planned := configuration.Map(func(i int, _ string, part document.Value) document.Value {
		return carriedOver(state.Child(configuration.Segment(i)), part)
	})
	if planned.Kind() == document.Object {
		for _, member := range state.Members() {
			if !planned.Get(member.Key).Exists() {
				planned = planned.With(member.Key, member.Value)
			}
		}
	}
	return planned
}

func (w *workspace) plan(configuration string) *Plan {
	r := w.resource
	r.Configuration, r.Planned = []byte(configuration), carriedOver(parsed(r.State), parsed(configuration)).JSON()
	plan := must(w.provider.Plan(w.Context(), r))
	w.findings = plan.Findings
	return plan
}

// apply plans and updates, and returns the plan. The findings are then those of both.
func (w *workspace) apply(configuration string) *Plan {
	w.Helper()
	plan, r := w.plan(configuration), w.resource
	if plan.Action == ccpatch.ActionBlocked || plan.Action == ccpatch.ActionReplace {
		w.Fatalf("the plan is %s: %v", plan.Action, plan.Findings)
	}
	r.Configuration, r.Planned = []byte(configuration), plan.Planned
	w.store(must(w.provider.Update(w.Context(), r)))
	w.findings = append(plan.Findings, w.findings...)
	return plan
}

// requireSettled refreshes, and wants the next plan to be the state.
func (w *workspace) requireSettled(configuration string) {
	w.Helper()
	w.refresh()
	if plan := w.plan(configuration); !document.Equal(parsed(plan.Planned), parsed(w.resource.State)) {
		w.Errorf("the state is\n%s\nand the plan\n%s", w.resource.State, plan.Planned)
	}
}

// requireFindings takes each as its severity, code and path.
func (w *workspace) requireFindings(want ...string) {
	w.Helper()
	var got []string
	for _, f := range w.findings {
		got = append(got, strings.TrimSpace(fmt.Sprint(f.Severity, " ", f.Code, " ", f.Path)))
		if text := strings.ToLower(f.String()); strings.Contains(text, "declar") || strings.Contains(text, "allow the loss") || strings.Contains(text, "--") {
			w.Errorf("a provider's user cannot follow this: %s", f)
		}
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		w.Errorf("got the findings %v, want %q", w.findings, want)
	}
}

func (w *workspace) requireAt(model []byte, pointer, want string) {
	w.Helper()
	if got := string(parsed(model).At(document.ParsePointer(pointer)).JSON()); got != want {
		w.Errorf("%s is %s, want %s, in %s", pointer, got, want, model)
	}
}

// live returns the resource as the sandbox has it. For a launch template that is the data of its latest version.
func (w *workspace) live() []byte {
	if w.resource.Type != sandbox.TemplateType {
		return []byte(must(w.box.Model(w.resource.Type, w.resource.Identifier)))
	}
	versions := must(w.box.Template(w.resource.Identifier)).Versions
	return []byte(versions[len(versions)-1].Data)
}
