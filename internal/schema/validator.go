package schema

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/ccpatch/ccpatch/internal/document"
)

// validator is a schema as the JSON Schema library has compiled it.
type validator struct {
	compiled *jsonschema.Schema
	// patterns maps a pattern's text to its *pattern.
	patterns sync.Map
}

func (v *validator) pattern(text string) *pattern {
	known, found := v.patterns.Load(text)
	if !found {
		known, _ = v.patterns.LoadOrStore(text, newPattern(text))
	}
	compiled, _ := known.(*pattern)
	return compiled
}

func newValidator(source document.Value) (*validator, error) {
	const location = "schema:resource"
	v, compiler := &validator{}, jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft7)
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	compiler.UseRegexpEngine(func(text string) (jsonschema.Regexp, error) { return v.pattern(text), nil })
	if err := compiler.AddResource(location, document.Generic(assertions(source), boundedNumber)); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(location)
	if err != nil {
		return nil, err
	}
	v.compiled = skipReferences(compiled, map[*jsonschema.Schema]bool{})
	return v, nil
}

// annotations are the keywords that say nothing about what is valid. Without $schema and $id nothing is loaded.
var annotations = []string{"$schema", "$id", "$comment", "description", "markdownDescription", "title", "examples", "default", "handlers", "tagging"}

// assertions returns a schema without its annotations, which take most of the time to compile.
func assertions(subschema document.Value) document.Value {
	return subschema.Map(func(_ int, keyword string, value document.Value) document.Value {
		switch {
		case slices.Contains(annotations, keyword):
			return document.Value{}
		case keyword == "properties" || keyword == "definitions" || keyword == "patternProperties":
			return value.Map(func(_ int, _ string, member document.Value) document.Value { return assertions(member) })
		case keyword == "items":
			return assertions(value)
		}
		return value
	})
}

// skipReferences links members and items straight to what their $ref names, which halves
// the validator's steps. In this draft of JSON Schema, whatever stands beside a $ref is ignored.
func skipReferences(compiled *jsonschema.Schema, seen map[*jsonschema.Schema]bool) *jsonschema.Schema {
	if compiled.Ref != nil && compiled.Ref.Ref == nil {
		compiled = compiled.Ref
	}
	if !seen[compiled] {
		seen[compiled] = true
		for name, property := range compiled.Properties {
			compiled.Properties[name] = skipReferences(property, seen)
		}
		if items, single := compiled.Items.(*jsonschema.Schema); single {
			compiled.Items = skipReferences(items, seen)
		}
	}
	return compiled
}

// boundedNumber keeps a number such as 1e999999999 from the validator's exact arithmetic.
func boundedNumber(digits string) json.Number {
	const longest = 64
	if len(digits) > longest || strings.ContainsAny(digits, "eE") {
		digits = strconv.FormatFloat(max(-math.MaxFloat64, min(toFloat(digits), math.MaxFloat64)), 'g', -1, 64)
	}
	return json.Number(digits)
}
