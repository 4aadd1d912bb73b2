package patch

import (
	"slices"

	"github.com/ccpatch/ccpatch/internal/compare"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// This file holds a plan against a later read of its resource, to carry the plan out or to undo it.

// asRead returns a later read with what the plan knew beside the resource itself.
func (plan *Plan) asRead(read compare.Resource) *compare.Resource {
	read.Schema = read.Schema.For(plan.Target, plan.Current)
	read.Derive(plan.Target)
	read.Account, read.Region = plan.Account, plan.Region
	if read.Aliases == nil {
		read.Aliases = plan.Aliases
	}
	return &read
}

// shows reports whether a read can show that a change was made.
func (plan *Plan) shows(c Change) bool {
	return !c.Unreadable && !plan.IsUnread(c.Path.Pattern()) && !plan.Schema.At(c.Path).Is(schema.Directive)
}

// HasUnseenChanges reports whether the plan changes a value that no read returns.
func (plan *Plan) HasUnseenChanges() bool {
	return len(plan.Unconfirmable(plan.Resource)) > 0 || slices.ContainsFunc(plan.Changes, func(c Change) bool { return !plan.shows(c) })
}

// Unconfirmable returns the write-only patterns that the plan changes and a read does not show.
func (plan *Plan) Unconfirmable(read *compare.Resource) (patterns []document.Path) {
	read = plan.asRead(*read)
	for _, place := range slices.Concat(plan.Schema.WriteOnly(), read.Hidden) {
		isChanged := func(c Change) bool {
			return place.Covers(c.Path) || place.Overlaps(c.Path) && c.After.Has(place[len(c.Path):])
		}
		if !read.WasRead(place) && slices.ContainsFunc(plan.Changes, isChanged) {
			patterns = append(patterns, place)
		}
	}
	return patterns
}

// HasLanded reports whether a read proves that every change which reads can show has been made, and that there is one.
// Verify asks less, since it knows that the update has just been sent.
func (plan *Plan) HasLanded(read compare.Resource) bool {
	canShow := slices.ContainsFunc(plan.Changes, func(c Change) bool { return plan.shows(c) && !c.Implied })
	// A list that differs from before may do so through someone else's items, and still hold what the plan takes out.
	current := plan.asRead(read).Current()
	carried, conflicts := Carry(plan.Schema.Root(), plan.Current, plan.Target, current)
	isLeftToRemove := slices.ContainsFunc(plan.Changes, func(c Change) bool {
		isEditedSince := slices.ContainsFunc(conflicts, func(path document.Path) bool { return path.Overlaps(c.Path) && current.At(path).IsContainer() })
		isStillThere := c.Before.IsContainer() && lastIndex(c.Path) < len(c.Path)-1 && !document.Equal(carried.At(c.Path), current.At(c.Path))
		return plan.shows(c) && !c.Implied && !c.After.Exists() && (isEditedSince || isStillThere)
	})
	return canShow && !isLeftToRemove && len(plan.verify(read, true)) == 0
}

// HasBegun reports whether a read shows any part of the plan's changes.
func (plan *Plan) HasBegun(read compare.Resource) bool {
	current := plan.asRead(read).Current()
	reverted, _ := Carry(plan.Schema.Root(), plan.Target, plan.Current, current)
	return !document.Equal(reverted, current)
}

// Onto returns the plan with these operations as it stands against a later read. It makes the same changes and no
// others: an operation that writes a list or an object whole keeps what others have changed in it since.
// If there are conflicts, the plan no longer fits the resource.
func (plan *Plan) Onto(read compare.Resource, operations []Operation) (_ *Plan, conflicts []document.Path) {
	moved := *plan
	moved.Resource, moved.Operations = plan.asRead(read), nil
	moved.Current = moved.Resource.Current()
	moved.Target, conflicts = Carry(moved.Schema.Root(), plan.Current, plan.Target, moved.Current)
	var written []document.Path
	for _, op := range operations {
		value, clashes := Carry(moved.Schema.At(op.Path), plan.Current.At(op.Path), op.Value, moved.Current.At(op.Path))
		if isSame(moved.Schema.At(op.Path), plan.Current.At(op.Path), moved.Current.At(op.Path)) {
			value, clashes = op.Value, nil
		}
		parent := op.Path[:max(len(op.Path)-1, 0)]
		if len(clashes) > 0 || value.Exists() && !moved.Live.At(parent).IsContainer() {
			conflicts = append(conflicts, op.Path)
		}
		if value.Exists() || moved.Live.At(op.Path).Exists() {
			moved.Operations = append(moved.Operations, Operation{Path: op.Path, Value: value})
		}
		written = append(written, op.Path)
	}
	return &moved, append(conflicts, plan.newlyAtStake(&moved, written)...)
}

// newlyAtStake returns the write-only values that someone has set since the plan, and that its patch would wipe by leaving them out.
func (plan *Plan) newlyAtStake(moved *Plan, written []document.Path) (paths []document.Path) {
	for _, pattern := range moved.Schema.Losable() {
		for path, value := range moved.Target.Select(pattern) {
			if !document.AnyCovers(written, path) && !isSame(moved.Schema.At(path), plan.Target.At(path), value) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// Undoing is the pair of declarations that takes a resource back from a plan, and keeps what has changed since.
type Undoing struct {
	Prior, Desired document.Value
	// Conflicts are the values that someone has changed since. Unknown are those whose old state was never read.
	Conflicts, Unknown []document.Path
	// Waiting are those that read as before, while AWS may hold their change for a maintenance window.
	Waiting []document.Path
}

// Undo returns what reverts the plan on a later read. A change that has not been made needs no reverting.
func (plan *Plan) Undo(read compare.Resource) Undoing {
	resource := plan.asRead(read)
	current := resource.Current()
	reverted, conflicts := revert(resource.Schema.Root(), plan.Target, plan.Current, current)
	undoing := Undoing{Prior: modelOf(resource, current), Desired: modelOf(resource, reverted), Conflicts: conflicts}
	for _, pattern := range resource.Schema.WriteOnly() {
		// What the plan's declaration had and no read shows is declared again, so that it is not lost.
		declared := plan.Target.At(pattern)
		if declared.IsSet() && resource.IsUnread(pattern) && undoing.Desired.At(pattern[:len(pattern)-1]).IsContainer() {
			undoing.Prior, undoing.Desired = undoing.Prior.WithAt(pattern, declared), undoing.Desired.WithAt(pattern, declared)
		}
	}
	for _, change := range plan.Changes {
		n := plan.Schema.At(change.Path)
		if isOption := n.Is(schema.Directive) && !n.Is(schema.SentIfChanged); !plan.shows(change) && !isOption {
			undoing.Unknown = append(undoing.Unknown, change.Path)
		}
		if n.Is(schema.Deferred) && isSame(n, change.Before, current.At(change.Path)) {
			undoing.Waiting = append(undoing.Waiting, change.Path)
		}
	}
	return undoing
}
