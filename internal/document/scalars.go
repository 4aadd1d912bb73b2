package document

// ScalarIndex remembers the texts that one model has at each pattern,
// so that asking about every item of a list reads the list once.
type ScalarIndex map[string]map[string]bool

// Holds reports whether model has the scalar at path, in any item. The model must be the same on every call.
func (index *ScalarIndex) Holds(model Value, path Path, scalar Value) bool {
	pattern := path.Pattern()
	texts, listed := (*index)[pattern.String()]
	if !listed {
		texts = map[string]bool{}
		for _, held := range model.Select(pattern) {
			texts[held.Text()] = true
		}
		if *index == nil {
			*index = ScalarIndex{}
		}
		(*index)[pattern.String()] = texts
	}
	return texts[scalar.Text()]
}
