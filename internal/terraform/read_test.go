package terraform

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/registry"
)

func anyType(string) bool { return true }

func TestWrongFilesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"PK\x03\x04\x14\x00":                                  "is a binary plan",
		`{"format_version":"1.0","values":{}}`:                "is a state",
		`{"version":4,"lineage":"a","resources":[]}`:          "is a state",
		`{"@level":"info"}` + "\n" + `{"@level":"info"}`:      "is the log",
		`{"meta":{},"encrypted_data":"a"}`:                    "is encrypted",
		`{"format_version":"2.0","planned_values":{}}`:        `format_version "2.0"`,
		`{"format_version":"1.2","resource_changes":[{"addre`: "not valid JSON at line 1",
		`{"resource_changes":{}}`:                             "not a list",
		`{"resource_changes":[1]}`:                            "no address",
		`{"resource_changes":[{"address":"a.b","type":"a"}]}`: "a.b: has no actions",
		"OpenTofu will perform the following actions:":        "show -json",
		"":                          "empty",
		"[]":                        "is not a plan",
		strings.Repeat("[", 100000): "nested deeper",
	} {
		if _, err := ReadPlan(text, anyType); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestProviderVersion(t *testing.T) {
	for constraint, want := range map[string]bool{
		"": false, "~> 5.0": true, ">= 4.0, < 6.0": false, ">= 4.0, >= 5.20": true, "6.46.0": true, "!= 5.1": false, "<= 5.0": false,
	} {
		change := Change{Type: "aws_launch_template", block: &block{provider: provider{constraint: constraint}}}
		if got := change.ProviderAtLeast(5); got != want {
			t.Errorf("%q: got %v", constraint, got)
		}
	}
}

func TestOutputsThatFeedEachOtherEnd(t *testing.T) {
	plan, err := ReadPlan(`{"resource_changes":[{"address":"a.b[\"x].y\"]","type":"a","change":{"actions":["no-op"]}}],"configuration":{"root_module":{
		"resources":[{"address":"a.b","expressions":{"v":{"references":["module.m[0].out","module.m[0]"]}}}],
		"module_calls":{"m":{"expressions":{"in":{"references":["module.m.out","module.m","c.d.e","c.d"]}},
			"module":{"outputs":{"out":{"expression":{"references":["var.in"]}}}}}}}}}`, anyType)
	if err != nil {
		t.Fatal(err)
	}
	if got := plan.Changes[0].Sources(document.Path{"v"}); !slices.Equal(got, []string{Opaque, "c.d.e"}) {
		t.Errorf("got %q", got)
	}
}

// What Import writes is what a state would hold, so reading it back must give the model.
func TestImportReadsBack(t *testing.T) {
	const model = `{"Id":"w","Labels":{"Keep_Case":"x"},"Provider":"p","Routes":{"MainRoute":{"Ipv6Count":2}},"Rules":[{"Id":"r"}],"TargetGroupARNs":["a"]}`
	s := widgetSchema(t)
	text, err := Import(s, "w", []byte(model))
	if err != nil {
		t.Fatal(err)
	}
	file, _ := hclsyntax.ParseConfig(text, "main.tf", hcl.InitialPos)
	attributes := map[string]cty.Value{"id": cty.StringVal("other")}
	for name, attribute := range file.Body.(*hclsyntax.Body).Blocks[1].Body.Attributes {
		attributes[name], _ = attribute.Expr.Value(nil)
	}
	state, _ := ctyjson.SimpleJSONValue{Value: cty.ObjectVal(attributes)}.MarshalJSON()
	values, _ := document.Parse(state)
	if got := (Attributes{Value: values}).Model(s); string(got.Values.JSON()) != model || len(got.Unmatched) > 0 {
		t.Errorf("got %s, unmatched %v", got.Values.JSON(), got.Unmatched)
	}
}

func TestEveryTypeNameReadsBack(t *testing.T) {
	names, err := registry.New(aws.Config{}, registry.Options{Path: testenv.Schemas(t)}).TypeNames(t.Context())
	if err != nil || len(names) == 0 {
		t.Fatal(err)
	}
	for _, name := range names {
		if got := TypeName(ResourceType(name)); got != name && strings.HasPrefix(name, "AWS::") {
			t.Errorf("%s reads back as %s; add it to spellings.txt", name, got)
		}
	}
}

// The recorded plans hold every attribute that awscc has at the levels in use, set or not.
func TestNamesAreThoseInRecordedPlans(t *testing.T) {
	schemas := registry.New(aws.Config{}, registry.Options{Path: testenv.Schemas(t)})
	files, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "data", "clients", "plans"), "awscc-*.json"))
	matched := map[string]bool{}
	var compare func(n *schema.Node, value document.Value)
	compare = func(n *schema.Node, value document.Value) {
		for _, member := range value.Members() {
			i := slices.IndexFunc(n.Properties(), func(name string) bool { return document.SameName(name, member.Key) })
			if i < 0 {
				compare(n.Item(), member.Value)
				continue
			}
			if matched[member.Key] = true; snakeCase(n.Properties()[i]) != member.Key {
				t.Errorf("%s is %s in awscc", n.Properties()[i], member.Key)
			}
			compare(n.Member(n.Properties()[i]), member.Value)
		}
	}
	for _, name := range files {
		data, _ := os.ReadFile(name)
		plan, _ := document.Parse(data)
		for _, resource := range plan.Get("resource_changes").Items() {
			if resourceType := resource.Get("type").Text(); IsAWSCC(resourceType) {
				s, err := schemas.Schema(t.Context(), TypeName(resourceType), "")
				if err != nil || ResourceType(s.TypeName()) != resourceType {
					t.Fatal(resourceType, err)
				}
				compare(schema.Of(s).Root(), resource.Get("change").Get("after"))
			}
		}
	}
	if t.Logf("%d names", len(matched)); !matched["target_group_ar_ns"] || !matched["http_protocol_ipv_6"] {
		t.Error("the plans lack the names that they were chosen for")
	}
}
