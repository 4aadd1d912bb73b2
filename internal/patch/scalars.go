package patch

import "github.com/ccpatch/ccpatch/internal/document"

// scalarIndex remembers the texts that one model has at each pattern,
// so that asking about every item of a list reads the list once.
type scalarIndex map[string]map[string]bool

// holds reports whether model has the scalar at path, in any item. The model must be the same on every call.
func (index *scalarIndex) holds(model document.Value, path document.Path, scalar document.Value) bool {
	pattern := path.Pattern()
	texts, listed := (*index)[pattern.String()]
	if !listed {
		texts = map[string]bool{}
		for _, held := range model.Select(pattern) {
			texts[held.Text()] = true
		}
		if *index == nil {
			*index = scalarIndex{}
		}
		(*index)[pattern.String()] = texts
	}
	return texts[scalar.Text()]
}
