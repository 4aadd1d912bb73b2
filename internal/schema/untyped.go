package schema

import "github.com/ccpatch/ccpatch/internal/document"

// Untyped returns the node of a value of which no schema says anything. Every name in it counts as one that the user chose.
func Untyped() *Node { return (&Schema{}).newNode(nil, "", nil, nil) }

// IsTextForObject reports whether text stands where the schema wants an object.
func (n *Node) IsTextForObject(value document.Value) bool {
	return value.Kind() == document.String && !n.Allows(document.String) && n.takes(document.Object)
}
