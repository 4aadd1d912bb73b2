package document

// Same reports, without descending, whether a and b are certainly equal:
// equal scalars, one shared container, or containers parsed from the same text.
func Same(a, b Value) bool {
	if a.kind != b.kind || len(a.members) != len(b.members) || a.kind == Pending {
		return false
	}
	return identical(a, b) || a.text != "" && a.text == b.text
}

func identical(a, b Value) bool {
	if a.kind != b.kind || len(a.members) != len(b.members) {
		return false
	}
	if a.IsContainer() {
		return len(a.members) == 0 || &a.members[0] == &b.members[0]
	}
	return a.text == b.text
}

// Equal reports whether a and b are the same JSON value. Numbers are compared
// exactly by value, so 1 equals 1.0; the order of an array counts.
func Equal(a, b Value) bool {
	switch {
	case Same(a, b):
		return true
	case a.kind != b.kind || len(a.members) != len(b.members):
		return false
	case a.kind == Number:
		return CanonicalNumber(a.text) == CanonicalNumber(b.text)
	case !a.IsContainer():
		return false
	}
	for i := range a.members {
		if a.members[i].Key != b.members[i].Key || !Equal(a.members[i].Value, b.members[i].Value) {
			return false
		}
	}
	return true
}
