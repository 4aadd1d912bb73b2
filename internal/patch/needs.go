package patch

import (
	"slices"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Needs returns the write-only patterns that are worth reading now. Once they are
// known the answer may grow, since an update sends some again, and checks that the others survive it.
func Needs(r *Request) ([]document.Path, error) {
	p := newPlanner(r)
	unknown := p.unknownPatterns()
	var edited []document.Path
	for _, edit := range r.Edits {
		path, err := document.ParsePath(edit.Path)
		if err != nil {
			return nil, err
		}
		edited = append(edited, path)
	}
	var compared, sent []document.Path
	editsHidden := false
	for _, pattern := range unknown {
		n := r.Schema.At(pattern)
		isEdited := slices.ContainsFunc(edited, pattern.Overlaps)
		editsHidden = editsHidden || isEdited
		isMentioned := r.Prune || r.Desired.Count(pattern) > 0 || r.Prior.Has(pattern) || slices.ContainsFunc(r.Unknown, pattern.Overlaps)
		isDeclared := isMentioned && r.Desired.Exists()
		isCompared := isEdited || isDeclared
		if isCompared {
			compared = append(compared, pattern)
		}
		if isCompared || !n.Is(schema.CreateOnly) {
			sent = append(sent, pattern)
		}
	}
	// An edit inside a value cannot be followed before the value is read.
	if editsHidden || len(sent) == 0 {
		return sent, nil
	}
	if err := p.readDeclarations(); err != nil {
		return nil, err
	}
	p.mergeModel()
	p.changes = slices.DeleteFunc(p.changes, func(c Change) bool { return document.AnyCovers(unknown, c.Path) })
	switch {
	case len(p.changes) == 0:
		return compared, nil
	case p.needsReplacement():
		return nil, nil
	}
	return sent, nil
}

// RefreshNeeds returns the write-only patterns that have not been read and that can show in the result of Refresh.
func RefreshNeeds(r *Request) []document.Path {
	p := newPlanner(r)
	return slices.DeleteFunc(p.unknownPatterns(), func(pattern document.Path) bool {
		return !r.Desired.Has(pattern) && !p.showsUndeclared(r.Schema.At(pattern))
	})
}
