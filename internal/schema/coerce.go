package schema

import (
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
)

// Coerce returns the value in the type that the schema asks for, where the
// meaning is certain, and otherwise as it is. It does not descend.
func (n *Node) Coerce(value document.Value) document.Value {
	kind := value.Kind()
	switch {
	case kind == document.Number && n.integer:
		if whole, ok := document.ParseNumber(document.CanonicalNumber(value.Text())); ok && !strings.Contains(whole.Text(), "e") {
			return whole
		}
	case n.Allows(kind) || !value.IsSet() || kind == document.Pending:
	case kind == document.String:
		return n.fromText(value)
	case value.IsScalar() && n.takes(document.String):
		return document.NewString(value.Text())
	case value.IsContainer():
		return n.reshapeTags(value)
	}
	return value
}

func (n *Node) fromText(value document.Value) document.Value {
	text := value.Text()
	if number, ok := document.ParseNumber(text); ok && n.takes(document.Number) {
		return n.Coerce(number)
	}
	isTrue := strings.EqualFold(text, "true")
	isBoolean := isTrue || strings.EqualFold(text, "false")
	if isBoolean && n.takes(document.Bool) {
		return document.NewBool(isTrue)
	}
	if parsed := EmbeddedJSON(value); parsed.IsContainer() && n.takes(parsed.Kind()) {
		return parsed
	}
	return value
}

// EmbeddedJSON returns the object or array that a string spells, or else the value itself.
func EmbeddedJSON(value document.Value) document.Value {
	if text := strings.TrimSpace(value.Text()); strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[") {
		if parsed, err := document.ParseString(text); err == nil {
			return parsed
		}
	}
	return value
}
