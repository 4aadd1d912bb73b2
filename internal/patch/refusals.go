package patch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/finding"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// This file blocks the updates that the schema allows and that a rule says the handler refuses.

// checkFixed blocks a change that no update can make. It is not a replacement, since nobody expects the edit to delete the resource.
func (u *update) checkFixed() {
	var paths []document.Path
	for rule := range u.Schema.RulesOf(schema.KindFixed) {
		if u.Schema.At(rule.Path).Is(schema.Updatable) {
			continue
		}
		if rule.OnlyUp {
			u.checkNotLowered(rule.Path)
			continue
		}
		// A value in an item is fixed only while the item stays. The item itself can be added or removed.
		itemDepth := firstWildcard(rule.Path) + 1
		inItemsThatStay := slices.DeleteFunc(slices.Clone(u.changes), func(c Change) bool { return itemDepth <= len(rule.Path) && len(c.Path) <= itemDepth })
		paths = append(paths, inItemsThatStay.at([]document.Path{rule.Path})...)
	}
	for _, path := range paths {
		u.findings.Add(u.refusalSeverity(), codes.CannotChange, path, "AWS refuses to change this property once the resource exists, although the schema does not call it create-only.",
			"Declare the value that the resource has. For another value, create a new resource and move to it.")
	}
}

// refusalSeverity is that of a change which a rule says that the handler refuses.
func (u *update) refusalSeverity() finding.Severity {
	if u.TriesRefused {
		return finding.Warning
	}
	return finding.Error
}

func (u *update) checkNotLowered(pattern document.Path) {
	for _, change := range u.changes {
		if pattern.Covers(change.Path) && isHigher(change.Before, change.After) {
			u.findings.Add(u.refusalSeverity(), codes.CannotChange, change.Path, "AWS can raise this value once the resource exists, but refuses to lower it.",
				"Declare at least the value that the resource has. For a lower one, create a new resource and move to it.")
		}
	}
}

// checkChangedAlone blocks a change that the handler takes only in an update of its own.
func (u *update) checkChangedAlone() {
	for rule := range u.Schema.RulesOf(schema.KindAlone) {
		together := slices.Concat(rule.At[u.Schema.TypeName()], rule.At[schema.AnyType])
		isOwn := func(c Change) bool { return !c.Implied && !u.Schema.At(c.Path).Is(schema.Directive) }
		alone := slices.IndexFunc(u.changes, func(c Change) bool { return isOwn(c) && rule.Path.Overlaps(c.Path) })
		other := slices.IndexFunc(u.changes, func(c Change) bool {
			conflicts := len(rule.IfChanged) == 0 || slices.ContainsFunc(rule.IfChanged, c.Path.Overlaps)
			return isOwn(c) && conflicts && !slices.ContainsFunc(together, c.Path.Overlaps)
		})
		if alone >= 0 && other >= 0 {
			first, second := u.changes[alone].Path, u.changes[other].Path
			u.findings.Add(u.refusalSeverity(), codes.SeparateUpdates, first, fmt.Sprintf("AWS refuses to change this property in the same update as %s.", second[0]),
				cmp.Or(rule.Message, fmt.Sprintf("Change %s first, and then %s.", first[0], second[0])))
			return
		}
	}
}

// checkOneAtATime blocks an update that adds or removes several items of a list in which the handler takes one.
func (u *update) checkOneAtATime() {
	for rule := range u.Schema.RulesOf(schema.KindOneAtATime) {
		var steps []string
		var list document.Path
		for _, change := range u.changes {
			for _, step := range u.itemSteps(rule.Path, change) {
				steps, list = append(steps, step), change.Path[:min(len(change.Path), len(rule.Path))]
			}
		}
		if len(steps) > 1 {
			// A removal comes first, since it may free a name or a quota that an addition needs.
			slices.SortStableFunc(steps, func(a, b string) int { return strings.Compare(b[:1], a[:1]) })
			u.findings.Add(u.refusalSeverity(), codes.SeparateUpdates, list, fmt.Sprintf("AWS adds or removes only one item of this list in an update, and this one has %d.", len(steps)),
				strings.TrimSpace("Make an update for each, in this order: "+strings.Join(steps, ", then ")+". "+rule.Message))
		}
	}
}

// itemSteps describes each item that a change adds to, or removes from, the lists at a pattern.
func (u *update) itemSteps(pattern document.Path, change Change) (steps []string) {
	if !pattern.Overlaps(change.Path) || len(change.Path) > len(pattern)+1 {
		return nil
	}
	list, items := u.Schema.At(pattern), pattern.Child(document.Wildcard)[len(change.Path):]
	names := func(value document.Value) (found []string) {
		for _, item := range value.Select(items) {
			found = append(found, cmp.Or(list.ItemKey(document.NewArray(item)).Name(list.Item().Mask(item)).Text(), "an item"))
		}
		return found
	}
	before, after := names(change.Before), names(change.After)
	for _, name := range before {
		if i := slices.Index(after, name); i >= 0 {
			after = slices.Delete(after, i, i+1)
		} else {
			steps = append(steps, "remove "+name)
		}
	}
	for _, name := range after {
		steps = append(steps, "add "+name)
	}
	return steps
}

// checkForbidden blocks the written values that a rule says the service cannot take.
func (u *update) checkForbidden(n *schema.Node, path document.Path, value document.Value) {
	for _, rule := range n.Rules() {
		if rule.Kind == schema.KindForbidden && u.isForbidden(rule, path, value) {
			u.findings.Add(finding.Error, codes.Forbidden, path, rule.Message, "")
		}
	}
	for i, member := range value.Members() {
		if len(path) > 0 || !document.Same(member.Value, u.Live.Get(member.Key)) {
			u.checkForbidden(n.Inside(value, member.Key), append(path, value.Segment(i)), member.Value)
		}
	}
}

// isForbidden reports whether a rule forbids a value. A rule with no pattern forbids any update of it.
func (u *update) isForbidden(rule *schema.Rule, path document.Path, value document.Value) bool {
	if rule.Pattern == nil {
		return rule.Applies(u.sent, path)
	}
	fits := value.IsScalar() && rule.Pattern.MatchString(value.Text())
	return fits && rule.Applies(u.sent, path) && !u.liveScalars.Holds(u.Live, path, value)
}
