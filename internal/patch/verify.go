package patch

import (
	"slices"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Verify compares the read made after an update with the plan, and returns a
// finding for each change that did not land and each write-only value that did not survive.
func (plan *Plan) Verify(after *Request) []Finding {
	p := newPlanner(after)
	p.declared, p.verifying = plan.Declared, true
	var missed []document.Path
	checked := map[string]bool{}
	for _, change := range plan.Changes {
		// Indexes do not outlast an update, so a list is checked whole.
		path := change.Path[:plan.depthOfList(change.Path)]
		if change.Implied || checked[path.String()] {
			continue
		}
		checked[path.String()] = true
		expected := plan.Declared.At(path)
		if !expected.IsSet() && len(path) == len(change.Path) {
			expected = change.After
		}
		if expected.IsSet() {
			missed = append(missed, p.unmet(path, plan.priorFor(path, expected, p.current), expected, false)...)
		} else if p.survives(path, plan.Current.At(path)) {
			missed = append(missed, path)
		}
	}
	for _, pattern := range plan.Schema.WriteOnly() {
		n := plan.Schema.At(pattern)
		if !n.Is(schema.OutermostWriteOnly) || !p.known(pattern) {
			continue
		}
		path := pattern[:plan.depthOfList(pattern)]
		if sent := plan.Target.At(path); sent.IsSet() {
			missed = append(missed, p.unmet(path, sent, sent, n.Is(schema.Verbatim))...)
		}
	}
	slices.SortFunc(missed, slices.Compare)
	p.findings = nil
	for _, path := range slices.CompactFunc(missed, slices.Equal) {
		p.report(Error, codes.NotApplied, path, "does not read back as planned", "look at the resource, and plan again")
	}
	return p.findings
}

// priorFor returns the prior under which a read is judged. With expected itself, the service may respell
// the value. That would also excuse an edit of case or order that never landed, so an edited value that stands still gets the old one.
func (plan *Plan) priorFor(path document.Path, expected, read document.Value) document.Value {
	before, prior := plan.Current.At(path), plan.Prior.At(path)
	if edited := plan.EditsOnly || prior.IsSet() && !document.Equal(prior, expected); edited && before.IsSet() && !plan.Schema.At(path).Holds(schema.WriteOnly) && document.Equal(before, read.At(path)) {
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
	p.path, p.changes, p.Prune = slices.Clone(path), nil, exact
	p.merge(n, sides{current: p.current.At(path), prior: prior, desired: expected})
	var paths []document.Path
	for _, change := range p.changes {
		paths = append(paths, change.Path)
	}
	return paths
}

// survives reports whether a removed value is still there. Reads show false and 0 for much that is unset.
func (p *planner) survives(path document.Path, removed document.Value) bool {
	n, current := p.Schema.At(path), p.current.At(path)
	if n.Is(schema.WriteOnly) && !p.known(path) || !current.IsSet() || isBlank(n, current) || isDefault(n, current) {
		return false
	}
	return n.Is(schema.Verbatim) || document.Equal(current, removed) && !current.IsFalse() && current.Text() != "0"
}
