package sandbox_test

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"go/build"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation"

	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/sandbox"
)

type schemaNode struct {
	Ref                     string `json:"$ref"`
	Type                    any
	Required                []string
	Items                   *schemaNode
	Properties, Definitions map[string]*schemaNode
}

type schemaFile struct {
	schemaNode
	TypeName                                                                         string
	Handlers                                                                         map[string]struct{}
	PrimaryIdentifier, ReadOnlyProperties, WriteOnlyProperties, CreateOnlyProperties []string
}

func parseSchema(source []byte) (file schemaFile) {
	check(json.Unmarshal(source, &file))
	return file
}

// outline maps each path to its type and its required members.
func (f schemaFile) outline(node *schemaNode, path string, into map[string][2]any) map[string][2]any {
	if node.Ref != "" {
		return f.outline(f.Definitions[strings.TrimPrefix(node.Ref, "#/definitions/")], path, into)
	}
	into[path] = [2]any{node.Type, slices.Sorted(slices.Values(node.Required))}
	for name, member := range node.Properties {
		f.outline(member, path+"/"+name, into)
	}
	if node.Items != nil {
		f.outline(node.Items, path+"/*", into)
	}
	return into
}

func (f schemaFile) facts() []any {
	facts := []any{f.outline(&f.schemaNode, "", map[string][2]any{}), slices.Sorted(maps.Keys(f.Handlers))}
	for _, pointers := range [][]string{f.PrimaryIdentifier, f.ReadOnlyProperties, f.WriteOnlyProperties, f.CreateOnlyProperties} {
		facts = append(facts, slices.Sorted(slices.Values(pointers)))
	}
	return facts
}

func registry(t *testing.T) fs.FS {
	archive := must(zip.OpenReader(testenv.Schemas(t)))
	t.Cleanup(func() { check(archive.Close()) })
	return archive
}

func (a *account) describeType(name string) (*cloudformation.DescribeTypeOutput, error) {
	return cloudformation.NewFromConfig(a.config).DescribeType(a.t.Context(), &cloudformation.DescribeTypeInput{Type: "RESOURCE", TypeName: &name})
}

func TestBuiltInSchemasAgreeWithTheRegistry(t *testing.T) {
	registry := registry(t)
	for _, file := range must(os.ReadDir("schemas")) {
		equal(t, parseSchema(must(os.ReadFile("schemas/"+file.Name()))).facts(), parseSchema(must(fs.ReadFile(registry, file.Name()))).facts())
	}
}

func TestEveryRegistryTypeIsServed(t *testing.T) {
	registry := registry(t)
	a := inProcess(t, sandbox.Options{Schemas: func(name string) ([]byte, error) {
		return fs.ReadFile(registry, strings.ToLower(strings.ReplaceAll(name, "::", "-"))+".json")
	}})
	served := 0
	for _, name := range must(fs.Glob(registry, "*.json")) {
		var file struct {
			TypeName string
			Handlers struct{ Read, Update *struct{} }
		}
		check(json.Unmarshal(must(fs.ReadFile(registry, name)), &file))
		if file.Handlers.Read == nil || file.Handlers.Update == nil ||
			slices.Contains([]string{sandbox.TemplateType, sandbox.GroupType, sandbox.NodegroupType}, file.TypeName) {
			continue
		}
		served++
		// Only a compiled schema can tell that this key is undeclared.
		got := a.update(file.TypeName, must(a.Put(file.TypeName, "{}")), `[{"op":"add","path":"/Undeclared","value":1}]`)
		if !strings.Contains(got, "extraneous key [Undeclared]") {
			t.Errorf("%s: %q", file.TypeName, got)
		}
	}
	equal(t, served > 1000, true)
}

func TestDescribeType(t *testing.T) {
	var asked []string
	a := serve(t, sandbox.Options{Schemas: func(name string) ([]byte, error) {
		if asked = append(asked, name); name == "Test::Shop::Broken" {
			return nil, errors.New("disk on fire")
		}
		return widgetSource(name)
	}})
	for range 2 {
		equal(t, *must(a.describeType(widget)).Schema, widgetSchema)
	}
	expect(t, outcome(errorOf(a.describeType("../x"))), "TypeNotFoundException")
	equal(t, asked, []string{widget})
	contains(t, outcome(errorOf(a.describeType("Test::Shop::Broken"))), "disk on fire")
	equal(t, must(a.describeType("AWS::AutoScaling::LaunchConfiguration")).ProvisioningType, "IMMUTABLE")

	template := parseSchema([]byte(*must(a.describeType(sandbox.TemplateType)).Schema))
	leaves := template.outline(template.Properties["LaunchTemplateData"], "", map[string][2]any{})
	maps.DeleteFunc(leaves, func(_ string, node [2]any) bool { return node[0] == "object" || node[0] == "array" })
	equal(t, len(leaves), 128)
}

func TestImportsNothingOfThisModule(t *testing.T) {
	for _, path := range must(build.ImportDir(".", 0)).Imports {
		if strings.HasPrefix(path, "github.com/ccpatch/") {
			t.Errorf("the sandbox must stay an independent check, but imports %s", path)
		}
	}
}
