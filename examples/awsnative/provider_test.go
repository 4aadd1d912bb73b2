package awsnative

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/registry"
	"github.com/ccpatch/ccpatch/sandbox"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parse(text string) (properties Properties) {
	must(0, json.Unmarshal([]byte(text), &properties))
	return properties
}

// stack plays Pulumi's engine against a sandbox.
type stack struct {
	*testing.T
	box       *sandbox.Sandbox
	provider  *Provider
	resources map[string]Resource
}

func newStack(t *testing.T, options sandbox.Options) *stack {
	options.Example = true
	box := must(sandbox.New(options))
	return &stack{t, box, New(box.Config(), registry.Options{}), map[string]Resource{}}
}

// refresh reads a resource into the stack.
func (s *stack) refresh(name string, r Resource) {
	r.Outputs = must(s.provider.Read(s.Context(), r))
	s.resources[name] = r
}

// up creates or updates a resource. It checks that the preview told the truth, and that the next one is empty.
func (s *stack) up(name, typeName string, inputs Properties) {
	s.Helper()
	old, exists := s.resources[name]
	if !exists {
		s.refresh(name, Resource{Type: typeName, ID: must(s.box.Put(typeName, string(must(json.Marshal(inputs))))), Inputs: inputs})
	} else if preview := must(s.provider.Diff(s.Context(), old, inputs, nil)); preview.Action != ccpatch.ActionNone {
		s.resources[name] = must(s.provider.Update(s.Context(), old, inputs))
		madeVersion := s.resources[name].Outputs["LatestVersionNumber"] != old.Outputs["LatestVersionNumber"]
		if preview.Stopped() || madeVersion != slices.Contains(preview.Recomputed, "/LatestVersionNumber") {
			s.Errorf("%s: the preview was %v and recomputed %v", name, preview, preview.Recomputed)
		}
	}
	if next := must(s.provider.Diff(s.Context(), s.resources[name], inputs, nil)); next.Action != ccpatch.ActionNone {
		s.Errorf("%s: the next preview changes %v: %v", name, next.Changes, next)
	}
}

// latest returns the number and the data of a template's latest version.
func (s *stack) latest(name string) (int, Properties) {
	versions := must(s.box.Template(name)).Versions
	return len(versions), parse(versions[len(versions)-1].Data)
}

// requireSafeImport runs update on the imported example template. Only its instance type may change.
func (s *stack) requireSafeImport(update func()) {
	s.Helper()
	_, want := s.latest("web")
	want["InstanceType"] = "m7i.large"
	update()
	_, got := s.latest("web")
	if diff := cmp.Diff(want, got); diff != "" || len(must(s.box.Template("web")).Tags) != 2 {
		s.Errorf("the tags are %v, and the data (-want +got):\n%s", must(s.box.Template("web")).Tags, diff)
	}
}

func TestImportThenEdit(t *testing.T) {
	s := newStack(t, sandbox.Options{})
	s.refresh("web", Resource{Type: sandbox.TemplateType, ID: sandbox.ExampleWebID, Inputs: Properties{"LaunchTemplateName": "web"}})
	inputs := `{"LaunchTemplateName": "web", "LaunchTemplateData": {"InstanceType": "m7i.large"}}`
	s.requireSafeImport(func() { s.up("web", sandbox.TemplateType, parse(inputs)) })

	tags := `{"TagSpecifications": [{"ResourceType": "launch-template", "Tags": [{"Key": "team", "Value": "core"}]}], `
	s.up("web", sandbox.TemplateType, parse(tags+inputs[1:]))
	if template := must(s.box.Template("web")); len(template.Versions) != 4 || template.Tags["team"] != "core" {
		t.Errorf("there are %d versions, and the tags are %v", len(template.Versions), template.Tags)
	}
}

func TestDiff(t *testing.T) {
	s := newStack(t, sandbox.Options{})
	const inputs = `{"AutoScalingGroupName": "web", "MaxSize": 4, "LaunchTemplate": {"LaunchTemplateName": "web", "Version": "3"}}`
	s.refresh("web", Resource{Type: sandbox.GroupType, ID: "web", Inputs: parse(inputs)})
	s.box.ResetCalls()
	for _, c := range []struct{ name, unknown, want string }{
		{"web", "", "none []"},
		{"web", "LaunchTemplate.Version", "update []"},
		{"api", "", "replace [/AutoScalingGroupName]"},
	} {
		plan := must(s.provider.Diff(t.Context(), s.resources["web"], parse(strings.Replace(inputs, "web", c.name, 1)), strings.Fields(c.unknown)))
		if got := fmt.Sprint(plan.Action, " ", plan.ReplacePaths()); got != c.want {
			t.Errorf("%v: got %s", c, got)
		}
	}
	if calls := s.box.Calls(); len(calls) > 0 {
		t.Errorf("a preview made calls: %v", calls)
	}
}
