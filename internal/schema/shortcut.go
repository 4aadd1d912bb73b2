package schema

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
)

// violations returns the violations in a value, with paths from the value down. Most of a schema gives
// only types and names, which the nodes know already, so the validator is asked only about the other places.
func (n *Node) violations(value document.Value) (found []Violation, err error) {
	switch {
	case n.Is(ReadOnly) || len(n.facets) == 0:
		return nil, nil
	case n.needsValidator(value):
		return n.askValidator(value)
	}
	for i, member := range value.Members() {
		inside, insideErr := n.Inside(value, member.Key).violations(member.Value)
		for _, violation := range inside {
			violation.Path = slices.Insert(violation.Path, 0, value.Segment(i))
			found = append(found, violation)
		}
		err = cmp.Or(err, insideErr)
	}
	return found, err
}

// needsValidator reports whether a value may be invalid for any other reason than an invalid member or item.
func (n *Node) needsValidator(value document.Value) bool {
	mayBeFraction := n.integer && strings.ContainsAny(value.Text(), ".eE")
	if n.constrained || !n.Allows(value.Kind()) || mayBeFraction {
		return true
	}
	if value.Kind() != document.Object {
		return false
	}
	isMissing := func(key string) bool { return !value.Get(key).Exists() }
	isUndescribed := func(m document.Member) bool { return !n.HasProperty(m.Key) }
	hasExtraMember := n.closed && slices.ContainsFunc(value.Members(), isUndescribed)
	return hasExtraMember || slices.ContainsFunc(n.required, isMissing)
}

// constrains reports whether a keyword of a subschema says more about what is valid than a Node records.
func (s *Schema) constrains(subschema document.Value, keyword document.Member) bool {
	isNoObject := func(m document.Member) bool { return m.Value.Kind() != document.Object }
	// The validator ignores what stands beside a reference, and a Node does not.
	ignored := func() bool { return subschema.Get("$ref").Exists() }
	switch value := keyword.Value; keyword.Key {
	case "$ref":
		return s.resolve(value.Text()).Kind() != document.Object
	case "type", "required":
		return ignored()
	case "properties":
		return ignored() || slices.ContainsFunc(value.Members(), isNoObject)
	case "items":
		return ignored() || isNoObject(keyword)
	case "additionalProperties":
		return ignored() || value.Kind() != document.Bool
	case "uniqueItems":
		return value.IsTrue()
	case "enum", "const", "format", "pattern", "minLength", "maxLength", "contentEncoding", "contentMediaType",
		"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
		"minItems", "maxItems", "contains",
		"minProperties", "maxProperties", "patternProperties", "propertyNames", "dependencies",
		"allOf", "anyOf", "oneOf", "not", "if":
		return true
	}
	return false
}
