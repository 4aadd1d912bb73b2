package awsnative

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/google/go-cmp/cmp"

	"github.com/ccpatch/ccpatch/internal/dialect"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/pulumi"
	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/registry"
	"github.com/ccpatch/ccpatch/sandbox"
)

// These tests replay the inputs that the real aws-native provider was given, in the order in which it got them.

func recording(t *testing.T, name string) []byte {
	return must(os.ReadFile(testenv.Shared(t, "data", "clients", "providers", name)))
}

// reference matches an input that a recorded program marks as secret, or takes from another resource.
var reference = regexp.MustCompile(`"@(secret|id|latest):([^"]*)"`)

// run brings the stack to a recorded program.
func (s *stack) run(program string) {
	s.Helper()
	var resources []struct {
		Name, Type string
		Inputs     json.RawMessage
	}
	must(0, json.Unmarshal(recording(s.T, program+".program.json"), &resources))
	for _, r := range resources {
		inputs := must(document.ParseString(reference.ReplaceAllStringFunc(string(r.Inputs), s.resolve)))
		typeName := pulumi.TypeName(r.Type)
		if strings.HasSuffix(r.Type, ":ExtensionResource") {
			typeName, inputs = inputs.Get("type").Text(), inputs.Get("properties")
		}
		// The real provider converts names by itself.
		schema := must(registry.New(s.box.Config(), registry.Options{}).Schema(s.Context(), typeName, ""))
		s.up(r.Name, typeName, parse(string(dialect.Translate(schema, inputs, document.Value{}).Values.JSON())))
	}
}

func (s *stack) resolve(input string) string {
	parts := reference.FindStringSubmatch(input)
	other := s.resources[parts[2]]
	return fmt.Sprintf("%q", map[string]any{"secret": parts[2], "id": other.ID, "latest": other.Outputs["LatestVersionNumber"]}[parts[1]])
}

func TestReplayATemplateAndItsGroup(t *testing.T) {
	s := newStack(t, sandbox.Options{})
	step := func(program string, version int, team string) {
		t.Helper()
		s.run("aws-native-template/" + program)
		latest, data := s.latest("app")
		used := parse(must(s.box.Model(sandbox.GroupType, "app")))["LaunchTemplate"].(Properties)["Version"]
		if tags := must(s.box.Template("app")).Tags; latest != version || used != fmt.Sprint(version) || tags["team"] != team || tags["env"] != "dev" {
			t.Errorf("%s: version %d is the latest, the group is on %v, and the tags are %v", program, latest, used, tags)
		}
		if diff := cmp.Diff(s.resources["lt"].Inputs["LaunchTemplateData"], data); diff != "" {
			t.Errorf("%s (-declared +live):\n%s", program, diff)
		}
	}
	step("1-create", 1, "a")
	step("2-type", 2, "a")
	step("3-tags", 2, "b")
	step("4-remove", 3, "b")

	// Someone makes version 4 with another image. After a refresh, the same program puts the declared one back.
	_, data := s.latest("app")
	data["ImageId"] = "ami-22222222"
	must(s.box.AddVersion("app", sandbox.Version{Data: string(must(json.Marshal(data)))}))
	s.refresh("lt", s.resources["lt"])
	step("4-remove", 5, "b")
	step("7-edit-after-drift", 6, "b")
}

func TestReplayAnImport(t *testing.T) {
	s := newStack(t, sandbox.Options{})
	imported := must(pulumi.ReadExport(string(recording(t, "aws-native-template/5-imported.stack.json")))).Resources[0]
	inputs := must(imported.Model(must(registry.New(s.box.Config(), registry.Options{}).Schema(t.Context(), imported.Type, "")))).Values
	s.refresh("web", Resource{Type: imported.Type, ID: imported.Identifier, Inputs: parse(string(inputs.JSON()))})
	s.requireSafeImport(func() { s.run("aws-native-template/5-import") })
}

func TestReplayOtherTypes(t *testing.T) {
	schemas := registry.New(aws.Config{}, registry.Options{Path: testenv.Schemas(t)})
	s := newStack(t, sandbox.Options{Schemas: func(typeName string) ([]byte, error) { return schemas.Document(t.Context(), typeName) }})
	s.run("aws-native-types/1-create")
	s.run("aws-native-types/2-update")
	for name, r := range s.resources {
		model := parse(must(s.box.Model(r.Type, r.ID)))
		for property, declared := range r.Inputs {
			if diff := cmp.Diff(declared, model[property]); diff != "" {
				t.Errorf("%s %s (-declared +live):\n%s", name, property, diff)
			}
		}
	}
	// The real provider also resets the secret and the database's password. An IAM user's password is required in every update.
	var effects []string
	for _, effect := range s.box.Effects() {
		effects = append(effects, effect.TypeName+" "+string(effect.Kind))
	}
	if diff := cmp.Diff([]string{"AWS::IAM::User secret-reset", "AWS::RDS::DBInstance rebooted"}, effects); diff != "" {
		t.Errorf("effects (-want +got):\n%s", diff)
	}
}
