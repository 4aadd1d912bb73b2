package document

// Same reports, without descending, whether a and b are certainly equal:
// equal scalars, one shared container, or containers parsed from the same text.
func Same(a, b Value) bool {
	if a.kind != b.kind || a.Len() != b.Len() || a.kind == Pending {
		return false
	}
	hasSameSource := a.text != "" && a.text == b.text
	return hasSameSource || identical(a, b)
}

func identical(a, b Value) bool {
	if a.kind != b.kind || a.Len() != b.Len() {
		return false
	}
	if a.IsContainer() || a.kind == Null {
		return a.members == b.members
	}
	return a.text == b.text
}

// Equal reports whether a and b are the same JSON value. Numbers are compared
// exactly by value, so 1 equals 1.0; the order of an array counts.
func Equal(a, b Value) bool { return Same(a, b) || equalParts(a, b) }

func equalParts(a, b Value) bool {
	// Comparing a long source text again at each level would take time that grows with the square of the depth.
	const shortSource = 512
	switch {
	case a.kind == Pending:
		return false
	case identical(a, b), len(a.text) <= shortSource && Same(a, b):
		return true
	case a.kind != b.kind || a.Len() != b.Len():
		return false
	case a.kind == Number:
		return CanonicalNumber(a.text) == CanonicalNumber(b.text)
	case !a.IsContainer():
		return false
	}
	left, right := a.Members(), b.Members()
	for i := range left {
		if left[i].Key != right[i].Key || !equalParts(left[i].Value, right[i].Value) {
			return false
		}
	}
	return true
}

// IsPartOf reports whether a whole has every value of a part, at the same paths. The wildcard in the part stands for any value, or none.
func IsPartOf(part, whole, wildcard Value) bool {
	if !part.IsContainer() {
		return Same(part, wildcard) || part.Exists() && Equal(part, whole)
	}
	for i, inside := range part.Members() {
		if !IsPartOf(inside.Value, whole.Child(part.Segment(i)), wildcard) {
			return false
		}
	}
	return true
}
