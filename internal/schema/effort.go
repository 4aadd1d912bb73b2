package schema

import (
	"errors"

	"github.com/ccpatch/ccpatch/internal/document"
)

var errTooManyAlternatives = errors.New("its alternatives (anyOf, oneOf and the like) nest too deeply to try them all")

// The JSON Schema library tries every branch of every choice, and keeps every failure, so thirty choices
// that refer to each other take gigabytes. The work is therefore counted before the library is asked.
const (
	// baseEffort and effortPerValue limit how many subschemas are applied in all.
	baseEffort, effortPerValue = 2000, 100
	// longestChain limits how many subschemas lead from one to the next for the same value.
	longestChain = 200
)

// affordsValidating reports whether validating a value against a subschema stays within the limits.
func (s *Schema) affordsValidating(subschema, value document.Value) bool {
	e := effort{schema: s, left: baseEffort + effortPerValue*countValues(value)}
	e.apply(subschema, value, 0)
	return e.left >= 0
}

func countValues(value document.Value) int {
	count := 1
	for _, member := range value.Members() {
		count += countValues(member.Value)
	}
	return count
}

// effort follows the validator's way through a schema as if no branch were ever cut short.
type effort struct {
	schema *Schema
	left   int
}

func (e *effort) apply(subschema, value document.Value, chain int) {
	if chain > longestChain {
		e.left = -1
	}
	if e.left < 0 || !subschema.Exists() {
		return
	}
	e.left--
	for _, keyword := range subschema.Members() {
		switch keyword.Key {
		case "$ref":
			e.apply(e.schema.resolve(keyword.Value.Text()), value, chain+1)
		case "not", "if", "then", "else":
			e.apply(keyword.Value, value, chain+1)
		case "allOf", "anyOf", "oneOf", "dependencies":
			for _, branch := range keyword.Value.Members() {
				e.apply(branch.Value, value, chain+1)
			}
		case "properties", "patternProperties", "additionalProperties", "propertyNames", "items", "additionalItems", "contains":
			for i := 0; i < value.Len() && e.left >= 0; i++ {
				e.applyInside(subschema, keyword, value, i)
			}
		}
	}
}

// applyInside applies what a keyword says about the members or items of a container to the one at index i.
func (e *effort) applyInside(subschema document.Value, keyword document.Member, container document.Value, i int) {
	member := container.Members()[i]
	switch keyword.Key {
	case "properties":
		e.apply(keyword.Value.Get(member.Key), member.Value, 0)
	case "patternProperties":
		for _, pattern := range keyword.Value.Members() {
			e.apply(pattern.Value, member.Value, 0)
		}
	case "additionalProperties":
		if !subschema.Get("properties").Get(member.Key).Exists() {
			e.apply(keyword.Value, member.Value, 0)
		}
	case "propertyNames":
		e.apply(keyword.Value, document.NewString(member.Key), 0)
	default:
		if keyword.Value.Kind() == document.Array {
			e.apply(keyword.Value.Index(i), member.Value, 0)
		} else {
			e.apply(keyword.Value, member.Value, 0)
		}
	}
}
