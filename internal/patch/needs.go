package patch

import (
	"slices"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/selector"
)

// Needs returns the write-only patterns that are worth reading now. Once they are
// known the answer may grow, since an update sends some again, and checks that the others survive it.
func Needs(r Request) ([]document.Path, error) {
	current := r.Current()
	unread := r.Unread(current)
	var edited []document.Path
	for _, edit := range r.Edits {
		path, err := edit.Resolve(r.Schema, current)
		if err != nil {
			return nil, err
		}
		edited = append(append(edited, path.Pattern), path.Tested...)
	}
	var compared, sent []document.Path
	editsHidden := false
	for _, pattern := range unread {
		isEdited := slices.ContainsFunc(edited, pattern.Overlaps)
		isUnknown := slices.ContainsFunc(r.Unknown, func(path selector.Resolved) bool { return pattern.Overlaps(path.Pattern) })
		isMentioned := r.Prune || r.Desired.Count(pattern) > 0 || r.Prior.Has(pattern) || isUnknown
		isCompared := isEdited || isMentioned && r.Desired.Exists()
		if isCompared {
			compared = append(compared, pattern)
		}
		if isCompared || !r.Schema.At(pattern).Is(schema.CreateOnly) {
			sent = append(sent, pattern)
		}
		editsHidden = editsHidden || isEdited
	}
	// An edit inside a value cannot be followed before the value is read.
	if editsHidden || len(sent) == 0 {
		return sent, nil
	}
	f, err := gather(r)
	if err != nil {
		return nil, err
	}
	d := decide(f)
	d.changes = slices.DeleteFunc(d.changes, func(c Change) bool { return document.AnyCovers(unread, c.Path) })
	switch {
	case len(d.changes) == 0:
		return compared, nil
	case d.reportReplacement():
		return nil, nil
	}
	return sent, nil
}

// RefreshNeeds returns the write-only patterns that have not been read and that can show in the result of Refresh.
func RefreshNeeds(r Request) []document.Path {
	return slices.DeleteFunc(r.Unread(r.Current()), func(pattern document.Path) bool {
		return !r.Desired.Has(pattern) && !showsUndeclared(&r, r.Schema.At(pattern))
	})
}
