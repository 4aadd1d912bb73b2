package schema

import (
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch/internal/document"
)

func TestBrokenPointersAreSkippedWithAWarning(t *testing.T) {
	s, err := Parse([]byte(`{"typeName":"A::B::C","additionalProperties":false,"properties":{"Key":{"type":"string"},"Tags":{"type":"array"}},
		"writeOnlyProperties":["/properties/Key","/properties/Key","/properties/Keys","/definitions/Key","/properties/Tags/Key","properties/Tags"]}`))
	if err != nil {
		t.Fatal(err)
	}
	if len(s.WriteOnly()) != 2 || len(s.Warnings()) != 3 {
		t.Errorf("write-only %v, warnings %v", s.WriteOnly(), s.Warnings())
	}
}

func TestBuiltInRulesParse(t *testing.T) {
	if rules, err := BuiltIn(); err != nil || len(rules.All()) == 0 {
		t.Fatal(err)
	}
}

func TestReferencesMayBeCircularOrRemote(t *testing.T) {
	s, err := Parse([]byte(`{"typeName":"A::B::C","definitions":{"A":{"$ref":"#/definitions/B"},"B":{"$ref":"#/definitions/A"}},
		"properties":{"Loop":{"$ref":"#/definitions/A"},"Remote":{"$ref":"file:///secret.json"}}}`))
	if err != nil {
		t.Fatal(err)
	}
	if s.At(document.Path{"Loop", "X"}).Typed() {
		t.Error("a circular reference has a type")
	}
	if _, err := s.Validate(document.NewObject().With("Remote", document.NewInt(1))); err == nil || !strings.Contains(err.Error(), "nothing inside the schema") {
		t.Errorf("a reference outside the schema must not be loaded: %v", err)
	}
}

func TestNearest(t *testing.T) {
	for name, want := range map[string]string{"InstanceTyp": "InstanceType", "instance_type": "InstanceType", "ImgeId": "ImageId", "Colour": ""} {
		if got := Nearest(name, []string{"ImageId", "InstanceType"}); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"typeName":"A::B::C","properties":{"A":{"oneOf":[{"required":["B"]},{"$ref":"#"}],"type":["array"],"items":{"pattern":"(?<a"}}},"readOnlyProperties":["/properties/A/*"]}`,
		`{"version":1,"rules":[{"kind":"exclusive","source":"s","members":["A"],"at":{"*":["**","**/A/*",""]}}]}`)
	f.Fuzz(func(t *testing.T, schemaText, rulesText string) {
		var extra []*Rules
		if rules, err := ParseRules([]byte(rulesText)); err == nil {
			extra = append(extra, rules)
		}
		s, err := Parse([]byte(schemaText), extra...)
		if err != nil {
			return
		}
		model, _ := document.ParseString(`{"A":[{"B":"x"},"y"]}`)
		if _, _ = s.Validate(model); !s.Root().Mask(model).Exists() {
			t.Error("masking lost the model")
		}
	})
}
