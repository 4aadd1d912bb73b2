package declare

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/compare"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/finding"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/selector"
)

// Edit is ccpatch.Edit, which documents the fields.
type Edit struct {
	Path        string
	Value       string
	Unset       bool
	Add, Remove bool
}

// Resolve checks the edit's path. The read may show a property that the schema lacks.
func (edit Edit) Resolve(s *schema.Schema, read document.Value) (selector.Resolved, error) {
	if edit.Unset && edit.changesItems() || edit.Add && edit.Remove {
		return selector.Resolved{}, edit.failure(errors.New("an edit can be only one of Unset, Add and Remove"))
	}
	path, err := selector.Parse(edit.Path)
	if err != nil {
		return selector.Resolved{}, edit.failure(err)
	}
	if edit.Unset {
		path = path.OfTags()
	}
	resolved, err := selector.Resolve(s, path, read)
	return resolved, edit.failure(err)
}

// failure says which edit an error is about.
func (edit Edit) failure(err error) error {
	verb := "set"
	switch {
	case err == nil:
		return nil
	case edit.Unset:
		verb = "unset"
	case edit.Add:
		verb = "add to"
	case edit.Remove:
		verb = "remove from"
	}
	return fmt.Errorf("cannot %s %s: %w", verb, edit.Path, err)
}

// takesAway reports whether the edit has nothing to do where its path leads to no value.
func (edit Edit) takesAway() bool { return edit.Unset || edit.Remove }

// changesItems reports whether the edit's path names a list, of which it adds or removes an item.
func (edit Edit) changesItems() bool { return edit.Add || edit.Remove }

// editor makes one edit in the declarations.
type editor struct {
	*Declarations
	Edit
	resource *compare.Resource
	// hasFailedCondition says that a condition in the path did not hold somewhere.
	hasFailedCondition bool
	// shownPath is the path as findings name it: as typed, unless a condition in it tests a secret.
	shownPath string
}

// gap takes the place of an item, or a part of a document, that an edit removes. Until the
// gaps are closed after the last edit, every index means the list as the user saw it.
var gap = document.NewPending()

// errNothingThere says that a path leads to nothing that the edit could change.
var errNothingThere = errors.New("nothing is there")

func (d *Declarations) applyEdits(resource *compare.Resource, current document.Value, edits []Edit) (err error) {
	for _, edit := range edits {
		e := editor{Declarations: d, Edit: edit, resource: resource}
		err = errors.Join(err, e.apply(current))
	}
	if len(edits) > 0 {
		d.Desired, d.Typed = closeGaps(d.Desired, d.Typed)
	}
	return err
}

func (e *editor) apply(current document.Value) error {
	path, err := e.Resolve(e.Schema, current)
	if err != nil {
		return err
	}
	e.shownPath = e.Path
	for _, tested := range path.Tested {
		if e.Schema.At(tested).Sensitive() {
			e.shownPath = path.Pattern.String()
		}
		if e.resource.IsUnread(tested) {
			return e.failure(fmt.Errorf("%s is write-only and cannot be read, so the condition on it cannot be decided", tested))
		}
	}
	root := spot{Place: selector.Root(e.Schema, document.Value{}), read: current, prior: e.Prior, desired: e.Desired, typed: e.Typed}
	switch root, err = e.follow(root, path.Path); {
	case errors.Is(err, errNothingThere):
		e.reportNothingThere(path.Pattern)
	case err != nil:
		return e.failure(err)
	default:
		e.Prior, e.Desired, e.Typed = root.prior, root.desired, root.typed
	}
	return nil
}

func (e *editor) reportNothingThere(pattern document.Path) {
	severity, reason := finding.Warning, "the * in it stands for no item that has this place"
	switch {
	case e.hasFailedCondition:
		// In a fleet, most resources may fail the condition.
		severity, reason = finding.Info, "nothing meets its condition"
	case e.Remove:
		reason = "no item of the list matches the given value or name"
	case e.Unset:
		severity, reason = finding.Info, "the resource has no such value"
	}
	e.Findings.Add(severity, codes.NotReached, pattern, fmt.Sprintf("The edit of %s changes nothing, because %s.", e.shownPath, reason), "")
}

// withChildren returns a container with some of its members or items replaced. Anything but a list counts as an object.
func withChildren(container document.Value, children map[string]document.Value) document.Value {
	if container.Kind() == document.Array {
		return container.Map(func(i int, _ string, item document.Value) document.Value {
			if child, isReplaced := children[container.Segment(i)]; isReplaced {
				return child
			}
			return item
		})
	}
	var members []document.Member
	for _, key := range slices.Sorted(maps.Keys(children)) {
		if children[key].Exists() {
			members = append(members, document.Member{Key: key, Value: children[key]})
		}
	}
	return container.WithAll(members)
}

// closeGaps takes the gaps out of an edited value, and gives the typed paths the indexes that their items then have.
func closeGaps(value document.Value, typed *document.PathSet) (document.Value, *document.PathSet) {
	if typed == nil {
		return value, nil
	}
	moved, kept := new(document.PathSet).WithChild(compare.TakenItems, typed.Child(compare.TakenItems)), 0
	closed := value.Map(func(i int, key string, member document.Value) document.Value {
		if member.Kind() == gap.Kind() {
			return document.Value{}
		}
		member, inside := closeGaps(member, typed.Child(value.Segment(i)))
		if value.Kind() == document.Array {
			key = strconv.Itoa(kept)
		}
		moved, kept = moved.WithChild(key, inside), kept+1
		return member
	})
	if typed.IsAll() {
		return closed, typed
	}
	return closed, moved
}
