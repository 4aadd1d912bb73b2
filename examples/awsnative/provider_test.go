package awsnative

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/provider"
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
	return &stack{t, box, &Provider{provider.New(box.Config(), provider.Options{SchemasFromAWS: true})}, map[string]Resource{}}
}

// refresh reads a resource into the stack.
func (s *stack) refresh(name string, r Resource) {
	s.resources[name] = must(s.provider.Read(s.Context(), r))
}

// up creates or updates a resource. It checks that the preview told the truth, and that the next one is empty.
func (s *stack) up(name, typeName string, inputs Properties) {
	s.Helper()
	old, exists := s.resources[name]
	if !exists {
		created := Resource{Type: typeName, ID: must(s.box.Put(typeName, string(must(json.Marshal(inputs))))), Inputs: inputs}
		s.resources[name] = must(s.provider.Created(s.Context(), created))
	} else if preview := must(s.provider.Diff(s.Context(), old, inputs)); preview.Action != ccpatch.ActionNone {
		s.resources[name] = must(s.provider.Update(s.Context(), old, inputs))
		madeVersion := s.resources[name].Outputs["LatestVersionNumber"] != old.Outputs["LatestVersionNumber"]
		if preview.Action != ccpatch.ActionUpdate || madeVersion != (parse(string(preview.Planned))["LatestVersionNumber"] == provider.Unknown) {
			s.Errorf("%s: the preview was %s %s", name, preview.Action, preview.Planned)
		}
	}
	if next := must(s.provider.Diff(s.Context(), s.resources[name], inputs)); next.Action != ccpatch.ActionNone {
		s.Errorf("%s: the next preview changes %v: %v", name, next.Changes, next.Findings)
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
	for _, c := range []struct{ old, edited, want string }{
		{"", "", "none [] 0"},
		{`"3"`, `"` + provider.Unknown + `"`, "update [] 1"},
		{"web", "api", "replace [/AutoScalingGroupName] 1"},
	} {
		s.box.ResetCalls()
		plan := must(s.provider.Diff(t.Context(), s.resources["web"], parse(strings.Replace(inputs, c.old, c.edited, 1))))
		if got := fmt.Sprint(plan.Action, " ", plan.Replaces, " ", len(s.box.Calls())); got != c.want {
			t.Errorf("%v: got %s as the action, the replacing paths and the number of calls", c, got)
		}
	}
}

func TestASettingThatSomeoneAddsShowsAndGoes(t *testing.T) {
	s, inputs := newStack(t, sandbox.Options{}), parse(`{"LaunchTemplateName": "app", "LaunchTemplateData": {"InstanceType": "t3.micro"}}`)
	s.up("app", sandbox.TemplateType, inputs)
	must(s.box.AddVersion("app", sandbox.Version{Data: `{"InstanceType": "t3.micro", "KeyName": "intruder"}`}))
	s.refresh("app", s.resources["app"])
	if plan := must(s.provider.Diff(t.Context(), s.resources["app"], inputs)); fmt.Sprint(plan.Changes) != "[/LaunchTemplateData/KeyName]" {
		t.Errorf("the preview changes %v", plan.Changes)
	}
	s.up("app", sandbox.TemplateType, inputs)
	if _, data := s.latest("app"); len(data) != 1 {
		t.Errorf("the latest version has %v", data)
	}
}

func TestAnImportedTemplateIsNeverWiped(t *testing.T) {
	inputs := func(size string) Properties {
		return parse(`{"LaunchTemplateName": "web", "LaunchTemplateData": {"InstanceType": "m7i.` + size + `"}}`)
	}
	for _, isUpgrade := range []bool{false, true} {
		s, web := newStack(t, sandbox.Options{}), Resource{Type: sandbox.TemplateType, ID: sandbox.ExampleWebID}
		if !isUpgrade {
			s.refresh("web", web)
			web = s.resources["web"]
		}
		web.Inputs = Properties{"LaunchTemplateName": "web"}
		s.resources["web"] = web
		requireBlockedWhileDenied := func() {
			s.box.Deny("ec2:*")
			defer s.box.Deny()
			plan := must(s.provider.Diff(t.Context(), s.resources["web"], inputs("xlarge")))
			if _, err := s.provider.Update(t.Context(), s.resources["web"], inputs("xlarge")); plan.Action != ccpatch.ActionBlocked || err == nil {
				t.Errorf("the preview is %s, and the update gives %v", plan.Action, err)
			}
		}
		requireBlockedWhileDenied()
		s.requireSafeImport(func() {
			s.up("web", sandbox.TemplateType, inputs("large"))
			requireBlockedWhileDenied()
			s.box.Deny("ec2:*")
			s.refresh("web", s.resources["web"])
			s.box.Deny()
			s.refresh("web", s.resources["web"])
			s.up("web", sandbox.TemplateType, inputs("large"))
		})
	}
}
