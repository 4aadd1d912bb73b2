package schema

import (
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/ccpatch/ccpatch/internal/document"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// subschemas has every keyword of draft 7 that can fail, and the shapes that nodes read otherwise than the draft does.
var subschemas = []string{
	`false`, `{"type":"string"}`, `{"type":"integer"}`, `{"type":["number","null"]}`, `{"type":["integer","object"],"required":["A"]}`,
	`{"enum":["a",{"$ref":"#/definitions/Text"}]}`, `{"const":{"description":1}}`, `{"format":"ipv4"}`, `{"pattern":"^a"}`, `{"minLength":2}`, `{"maxLength":1}`,
	`{"minimum":2}`, `{"maximum":1}`, `{"exclusiveMinimum":1}`, `{"exclusiveMaximum":1}`, `{"multipleOf":2}`,
	`{"minItems":1}`, `{"maxItems":1}`, `{"uniqueItems":true}`, `{"contains":{"type":"string"}}`,
	`{"items":{"type":"string"}}`, `{"items":false}`, `{"items":[{"type":"integer"}],"additionalItems":false}`,
	`{"minProperties":1}`, `{"maxProperties":1}`, `{"propertyNames":{"maxLength":1}}`, `{"required":["A"]}`,
	`{"dependencies":{"A":["B"]}}`, `{"dependencies":{"A":{"$ref":"#/definitions/Closed"}}}`,
	`{"properties":{"A":false}}`, `{"properties":{"description":{"type":"string"}},"minProperties":0}`, `{"additionalProperties":false}`,
	`{"additionalProperties":{"$ref":"#/definitions/Text"}}`, `{"patternProperties":{"^A":{"type":"string"}},"properties":{"A":{}}}`,
	`{"allOf":[{"type":"string"},{"type":["string","integer"]}]}`, `{"anyOf":[{"$ref":"#/definitions/Text"},{"required":["A"]}]}`,
	`{"oneOf":[{"required":["A"]},{"required":["B"]}]}`, `{"not":{"$ref":"#/definitions/Text"}}`, `{"if":{"type":"string"},"then":{"minLength":2},"else":{"required":["A"]}}`,
	`{"$ref":"#/definitions/Closed"}`, `{"$ref":"#/definitions/Tree"}`, `{"$ref":"#/definitions/Never"}`, `{"$ref":"#/definitions/Two%20Words"}`, `{"$ref":"#"}`,
	`{"$ref":"#/definitions/Text","type":"object"}`, `{"$ref":"#/definitions/Closed","properties":{"B":{}}}`, `{"$ref":"#/definitions/Closed","required":["B"]}`,
}

const definitions = `{"Text":{"type":"string"},"Two Words":{"type":"string"},"Never":false,
	"Closed":{"properties":{"A":{"type":"integer"}},"additionalProperties":false},
	"Tree":{"type":["array","string"],"items":{"$ref":"#/definitions/Tree"}}}`

var samples = []string{
	`null`, `true`, `1`, `1.0`, `1.5`, `2`, `15e-1`, `"a"`, `"bb"`, `[]`, `[1]`, `[1,1]`, `["a",["a",[2]]]`,
	`{}`, `{"A":1}`, `{"A":"a"}`, `{"B":1}`, `{"A":1,"B":"b"}`, `{"description":1}`, `{"$ref":"#/definitions/Text"}`, `{"List":1}`,
}

// TestValidatingByPlaceMissesNothing holds Validate to the library, given the schema as written and the model whole.
func TestValidatingByPlaceMissesNothing(t *testing.T) {
	for _, subschema := range subschemas {
		text := fmt.Sprintf(`{"typeName":"A::B::C","definitions":%s,"properties":{"List":{"type":"array","items":{"properties":{"It":%s}}}}}`, definitions, subschema)
		s, compiler := must(Parse([]byte(text))), jsonschema.NewCompiler()
		compiler.DefaultDraft(jsonschema.Draft7)
		if err := compiler.AddResource("schema:whole", must(jsonschema.UnmarshalJSON(strings.NewReader(text)))); err != nil {
			t.Fatal(err)
		}
		whole, refused := compiledSchema{schema: compiler.MustCompile("schema:whole")}, 0
		s.root.compiled.Store(&whole)
		for _, sample := range samples {
			model := must(document.ParseString(`{"List":[{},{"It":` + sample + `}]}`))
			want := s.arrange(must(s.root.askValidator(model)))
			if got := must(s.Validate(model)); !reflect.DeepEqual(got, want) {
				t.Errorf("%s against %s:\n got %v\nwant %v", sample, subschema, got, want)
			}
			refused += len(want)
		}
		if refused == 0 {
			t.Errorf("no sample breaks %s", subschema)
		}
	}
}

func TestValidateSkipsOnlyWhatIsReadOnlyOrBroken(t *testing.T) {
	s := must(Parse([]byte(`{"typeName":"A::B::C","required":["Id"],"readOnlyProperties":["/properties/Id","/properties/Status/Code"],"properties":{
		"Id":{"type":"string"},"Status":{"maxProperties":2,"properties":{"Code":{"type":"string"},"Note":{"type":"string"}}},
		"Broken":{"maxLength":"long"},"Name":{"maxLength":1}}}`)))
	violations, err := s.Validate(must(document.ParseString(`{"Broken":"a","Id":1,"Name":"long","Status":{"Code":1,"Note":1}}`)))
	var paths []string
	for _, violation := range violations {
		paths = append(paths, violation.Path.String())
	}
	if got := strings.Join(paths, " "); err == nil || got != "/Name /Status/Note" {
		t.Errorf("got %q and the error %v", got, err)
	}
}

// TestCompilingLeavesWhatIsInUseAlone is for the race detector. Both properties lead to one definition.
func TestCompilingLeavesWhatIsInUseAlone(t *testing.T) {
	s := must(Parse([]byte(`{"typeName":"A::B::C","properties":{"First":{"anyOf":[{"$ref":"#/definitions/Shared"}]},"Second":{"$ref":"#/definitions/Shared"}},
		"definitions":{"Shared":{"minProperties":1,"properties":{"A":{"$ref":"#/definitions/Text"}}},"Text":{"type":"string"}}}`)))
	validate := func(property string) {
		if violations := must(s.Validate(must(document.ParseString(`{"` + property + `":{"A":1}}`)))); len(violations) != 1 {
			t.Errorf("%s: %v", property, violations)
		}
	}
	validate("First")
	var validating sync.WaitGroup
	validating.Go(func() { validate("First") })
	validating.Go(func() { validate("Second") })
	validating.Wait()
}
