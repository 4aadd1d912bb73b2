package patch

import (
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// isDocument reports whether a value is a JSON document, which is compared and written in one piece.
func isDocument(n *schema.Node, value document.Value) bool {
	return value.IsContainer() && (n.Is(schema.Whole) || len(n.Properties()) == 0 && isPolicy(value))
}

// sameDocument reports whether the current and the declared value, either of
// which may be held in a string, are the same JSON document.
func (p *planner) sameDocument(n *schema.Node, current document.Value, v sides) bool {
	if current.IsScalar() && v.desired.IsScalar() && (p.literal(n) || n.Sensitive() || n.Is(schema.Verbatim)) {
		return false
	}
	arena := document.NewArena()
	defer arena.Release()
	want := schema.EmbeddedJSONIn(arena, v.desired)
	if !want.IsContainer() {
		return false
	}
	have := schema.EmbeddedJSONIn(arena, current)
	if p.literal(n) {
		return document.Equal(have, want)
	}
	if sameMeaning(have, want) {
		return true
	}
	if rule := n.Rule(schema.KindExpands); rule != nil {
		short, err := document.ParseString(rule.Pattern.ReplaceAllLiteralString(string(have.JSON()), rule.Value.Text()))
		if err == nil && sameMeaning(short, want) {
			return true
		}
	}
	return !n.Is(schema.FreeText) && v.settled() && resembles(have, want, n.Is(schema.Extended))
}

func sameMeaning(have, want document.Value) bool {
	return document.Equal(have, want) || isPolicy(have) && isPolicy(want) && document.Equal(canonicalPolicy(have), canonicalPolicy(want))
}

// resembles reports whether have is want with scalars quoted or unquoted and, if extended, with more members.
func resembles(have, want document.Value, extended bool) bool {
	if !want.IsContainer() || have.Kind() != want.Kind() {
		return document.Equal(have, want) || want.IsScalar() && have.IsScalar() && have.Text() == want.Text()
	}
	for i, member := range want.Members() {
		if !resembles(have.Child(want.Segment(i)), member.Value, extended) {
			return false
		}
	}
	return have.Len() == want.Len() || extended && want.Kind() == document.Object
}
