package declare

import (
	"errors"
	"fmt"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// parseTyped reads a typed value: as it is where a string belongs, and otherwise as JSON.
func parseTyped(node *schema.Node, text string, old document.Value) (document.Value, error) {
	asText := document.NewString(text)
	if node.Typed() && node.Allows(document.String) {
		return asText, nil
	}
	parsed, err := document.ParseString(text)
	switch {
	case !node.Typed() && isMeantAsText(parsed, old):
		return asText, nil
	case err == nil:
		return parsed, nil
	case node.Allows(document.Object) || node.Allows(document.Array):
		return parsed, fmt.Errorf(`the value must be JSON, such as ["a","b"] or {"Key":"a"}, and is %w`, err)
	}
	if coerced := node.Coerce(asText); coerced.Kind() != document.String {
		return coerced, nil
	}
	if node.Allows(document.Bool) {
		return parsed, errors.New("the value must be true or false")
	}
	return parsed, errors.New("the value must be a number")
}

// isMeantAsText decides for a place that the schema gives no type. There, 5 is a number only if it takes the place of something that is no string.
func isMeantAsText(parsed, old document.Value) bool {
	if parsed.IsContainer() {
		return false
	}
	return !parsed.Exists() || old.Kind() == document.String || !old.IsSet()
}
