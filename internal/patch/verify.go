package patch

import (
	"slices"
	"strconv"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Verify compares the read made after an update with the plan, and returns a
// finding for each change that did not land and each write-only value that did not survive.
func (plan *Plan) Verify(after *Request) []Finding {
	p := newPlanner(after)
	p.Schema = p.Schema.For(plan.Target, plan.Current)
	p.declared, p.verifying = plan.Declared, true
	var missed []document.Path
	checked := map[string]bool{}
	for _, change := range plan.Changes {
		// Indexes do not outlast an update, so a list is checked whole.
		path := change.Path[:plan.depthOfList(change.Path)]
		if len(path) == 0 || change.Implied || checked[path.String()] {
			continue
		}
		checked[path.String()] = true
		missed = append(missed, p.unmetChange(plan, path, change)...)
	}
	for _, pattern := range p.Schema.WriteOnly() {
		n := p.Schema.At(pattern)
		if !n.Is(schema.OutermostWriteOnly) || !p.known(pattern) {
			continue
		}
		path := pattern[:plan.depthOfList(pattern)]
		if sent := plan.Target.At(path); sent.IsSet() && len(path) > 0 {
			missed = append(missed, p.unmet(path, sent, sent, n.Is(schema.Verbatim))...)
		}
	}
	slices.SortFunc(missed, slices.Compare)
	p.findings = nil
	for _, path := range slices.CompactFunc(missed, slices.Equal) {
		if p.Schema.At(path).Is(schema.Deferred) {
			p.report(Warning, codes.Pending, path, "AWS has accepted this change and will make it in the next maintenance window, so it cannot be read back yet.", "")
		} else {
			p.report(Error, codes.NotApplied, path, "The resource does not have the planned value after the update.", "Look at the resource, and plan again.")
		}
	}
	return p.findings
}

// priorFor returns the prior under which a read is judged. With expected itself, the service may respell
// the value. That would also excuse an edit of case or order that never landed, so an edited value that stands still gets the old one.
func (plan *Plan) priorFor(path document.Path, expected, read document.Value) document.Value {
	before, prior := plan.Current.At(path), plan.Prior.At(path)
	differsFromPrior := prior.IsSet() && !document.Equal(prior, expected)
	wasEdited := plan.EditsOnly || differsFromPrior
	standsStill := before.IsSet() && document.Equal(before, read.At(path))
	if wasEdited && standsStill && !plan.Schema.At(path).Holds(schema.WriteOnly) {
		return before
	}
	return expected
}

// depthOfList returns how many segments of path lead to its first list, or all of them.
func (plan *Plan) depthOfList(path document.Path) int {
	before, after := plan.Current, plan.Target
	for depth, segment := range path {
		if before.Kind() == document.Array || after.Kind() == document.Array || segment == document.Wildcard {
			return depth
		}
		before, after = before.Get(segment), after.Get(segment)
	}
	return len(path)
}

// unmet returns where the current model falls short of expected or, if exact, holds more.
func (p *planner) unmet(path document.Path, prior, expected document.Value, exact bool) []document.Path {
	n := p.Schema.At(path)
	if n.Is(schema.WriteOnly) && !p.known(path) {
		return nil
	}
	p.path, p.parent, p.changes, p.Prune = slices.Clone(path), p.declared.At(path[:len(path)-1]), nil, exact
	p.merge(n, sides{current: p.current.At(path), prior: prior, desired: expected})
	var paths []document.Path
	for _, change := range p.changes {
		paths = append(paths, change.Path)
	}
	return paths
}

// unmetChange returns where the current model lacks a change, which is at path or inside the list there.
func (p *planner) unmetChange(plan *Plan, path document.Path, change Change) []document.Path {
	expected, isReadable := plan.Declared.At(path), !p.Schema.At(path).Is(schema.WriteOnly)
	switch {
	case isReadable && plan.Target.At(path).Kind() == document.Array:
		return p.unmetList(plan, path)
	case len(path) == len(change.Path):
		expected = change.After
	case isReadable:
		// The list has gone with its last item.
		expected = document.Value{}
	}
	switch {
	case expected.IsSet():
		return p.unmet(path, plan.priorFor(path, expected, p.current), expected, false)
	case p.survives(path, plan.Current.At(path)):
		return []document.Path{path}
	}
	return nil
}

// unmetList checks a readable list against what was written, which may hold other items than the declared ones.
// Of a declared item it expects only the declared members, since the service may fill the rest in anew.
func (p *planner) unmetList(plan *Plan, path document.Path) []document.Path {
	n, written, declared := p.Schema.At(path), plan.Target.At(path), plan.Declared.At(path)
	expected := written
	for i, j := range PairItems(n, declared, written) {
		if j != unpaired && p.meetsAt(path, n, written.Index(j), declared.Index(i)) {
			expected = expected.WithAt(document.Path{strconv.Itoa(j)}, declared.Index(i))
		}
	}
	prior := plan.priorFor(path, expected, p.current)
	if n.Is(schema.Additive) {
		// An undeclared item would pass for someone else's, even the one that was to go.
		prior = plan.Current.At(path)
	}
	return p.unmet(path, prior, expected, false)
}

func (p *planner) meetsAt(path document.Path, list *schema.Node, item, declared document.Value) bool {
	p.path = path.Child(document.Wildcard)
	return p.meets(list.Item(), item, declared)
}

// survives reports whether a removed value is still there. Reads show false and 0 for much that is unset.
func (p *planner) survives(path document.Path, removed document.Value) bool {
	n, current := p.Schema.At(path), p.current.At(path)
	isUnreadable := n.Is(schema.WriteOnly) && !p.known(path)
	if isUnreadable || !current.IsSet() || readsAsUnset(n, current) {
		return false
	}
	mayMeanUnset := current.IsFalse() || current.Text() == "0"
	isAsItWas := document.Equal(current, removed) && !mayMeanUnset
	return isAsItWas || n.Is(schema.Verbatim)
}
