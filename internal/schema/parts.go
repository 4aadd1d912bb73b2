package schema

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
)

// parts hands a schema to the JSON Schema library one subschema at a time, each as a document with a URL of its own.
type parts struct {
	schema *Schema
	// urls is keyed by a subschema's source text, so that equal ones are compiled once.
	urls  map[string]string
	byURL map[string]document.Value
}

func (p *parts) url(subschema document.Value) string {
	url, known := p.urls[subschema.Source()]
	if !known {
		url = "schema:" + strconv.Itoa(len(p.urls))
		p.urls[subschema.Source()], p.byURL[url] = url, subschema
	}
	return url
}

// Load implements jsonschema.URLLoader.
func (p *parts) Load(url string) (any, error) {
	subschema, known := p.byURL[url]
	if !known {
		return nil, errors.New("a reference names nothing inside the schema")
	}
	return document.Generic(p.assertions(subschema), boundedNumber), nil
}

// annotations are the keywords that say nothing about what is valid. Without $schema and $id nothing else is loaded.
var annotations = []string{"$schema", "$id", "$comment", "definitions", "description", "markdownDescription", "title", "examples", "default", "handlers", "tagging"}

// assertions returns a subschema without its annotations, which take most of the time to compile, and with a URL for each reference.
func (p *parts) assertions(subschema document.Value) document.Value {
	// A short definition that refers to no other stands in for its reference, which spares the validator a step for each value.
	// In this draft of JSON Schema, whatever stands beside a $ref is ignored.
	const short = 4 << 10
	target := p.schema.resolve(subschema.Get("$ref").Text())
	if target.Exists() && len(target.Source()) < short && !strings.Contains(target.Source(), "$ref") {
		subschema = target
	}
	return subschema.Map(func(_ int, keyword string, value document.Value) document.Value {
		switch {
		case slices.Contains(annotations, keyword):
			return document.Value{}
		case keyword == "enum" || keyword == "const":
			return value
		case keyword == "$ref" && target.Exists():
			return document.NewString(p.url(target))
		case keyword == "properties" || keyword == "patternProperties" || keyword == "dependencies":
			return value.Map(func(_ int, _ string, member document.Value) document.Value { return p.assertions(member) })
		}
		return p.assertions(value)
	})
}
