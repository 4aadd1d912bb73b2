package schema

// Untyped returns the node of a value of which no schema says anything. Every name in it counts as one that the user chose.
func Untyped() *Node { return (&Schema{}).newNode(nil, "", nil, nil) }
