package ccpatch_test

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/sample"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// droppedChange judges the first invariant: what the user added, edited or removed is sent, or a finding says why not.
func (u *sampledUpdate) droppedChange() []breach {
	path := u.change.Path
	n := u.root.At(path)
	var done bool
	if u.change.New.Exists() {
		done = u.copiesOf(u.result, u.after, path) > 0
	} else {
		// An option that steers a call is no part of the resource, so leaving it out of later calls removes it.
		done = n.Is(schema.Directive) || u.isReset(leavesOf(path, u.change.Old)...) || u.copiesOf(u.result, u.before, path) < u.copiesOf(u.actual, u.before, path)
	}
	if done || u.isExplained(path) {
		return nil
	}
	return []breach{{fmt.Sprintf("1: the request to %s is dropped in silence (%s)", u.change.Verb, u.describePlace(path)), path.String()}}
}

// copiesOf counts the places in model that hold what the declaration has at path. An update may reorder a list,
// so any item counts whose plain values do not contradict those of the declared item.
func (u *sampledUpdate) copiesOf(model, declaration document.Value, path document.Path) int {
	var count func(depth int, held, declared document.Value) int
	count = func(depth int, held, declared document.Value) (copies int) {
		held = schema.EmbeddedJSON(held)
		switch {
		case depth == len(path):
			if held.Exists() && len(u.withoutOmissible(leavesOf(path, declared).minus(leavesOf(path, held)), held)) == 0 {
				return 1
			}
		case declared.Kind() != document.Array:
			return count(depth+1, held.Get(path[depth]), declared.Get(path[depth]))
		default:
			for _, item := range held.Items() {
				if !contradicts(item, declared.Child(path[depth])) {
					copies += count(depth+1, item, declared.Child(path[depth]))
				}
			}
		}
		return copies
	}
	return count(0, model, declaration)
}

// withoutOmissible drops the missing leaves that an update leaves out of a container by design: defaults and repairs.
func (u *sampledUpdate) withoutOmissible(missing leaves, container document.Value) leaves {
	return slices.DeleteFunc(missing, func(l leaf) bool {
		return container.IsContainer() && (sample.IsDefault(u.root.At(l.path), l.value) || u.isRepaired(l.path))
	})
}

func contradicts(item, declared document.Value) bool {
	for pair := range document.Zip(item, declared) {
		if pair.Left.IsScalar() && pair.Right.IsScalar() && pair.Left.Text() != pair.Right.Text() {
			return true
		}
	}
	return false
}

// hiddenRemovals judges the first half of the second invariant: no value is removed unless the plan shows it.
func (u *sampledUpdate) hiddenRemovals() []breach {
	lost := leavesOf(nil, u.seen).minus(leavesOf(nil, u.result))
	for _, change := range u.plan.Changes {
		if len(change.Before) > 0 {
			lost = lost.minus(leavesOf(document.ParsePointer(change.Path), must(document.Parse(change.Before))))
		}
	}
	for _, l := range lost {
		if !u.survivesUnsent(l.path) && !u.isRepaired(l.path) && !u.isExplained(l.path) {
			return []breach{{fmt.Sprintf("2: a value is removed and the plan does not show it (%s)", u.describePlace(l.path)), l.String()}}
		}
	}
	return nil
}

// survivesUnsent reports whether a write-only value is one that an update cannot lose by leaving it out.
func (u *sampledUpdate) survivesUnsent(path document.Path) bool {
	n := u.root.At(path)
	return n.Is(schema.WriteOnly) && n.Is(schema.KeptIfOmitted|schema.Directive|schema.CreateOnly|schema.ReadOnly)
}

// isRepaired reports whether a rule says that reads return a value at or above the path, and that updates refuse it
// or take it under another name.
func (u *sampledUpdate) isRepaired(path document.Path) bool {
	for depth, segment := range path {
		parent := u.root.At(path[:depth])
		excludes := func(r *schema.Rule) bool {
			return r.Kind == schema.KindExclusive && slices.Contains(r.Members, segment)
		}
		refuses := func(r *schema.Rule) bool { return u.refusesValueAt(r, path[:depth+1]) }
		isReadAs := func(name string) bool {
			return slices.ContainsFunc(parent.Member(name).Rules(), func(r *schema.Rule) bool { return r.ReadAs == segment })
		}
		if slices.ContainsFunc(parent.Properties(), isReadAs) || slices.ContainsFunc(parent.Rules(), excludes) || slices.ContainsFunc(parent.Child(segment).Rules(), refuses) {
			return true
		}
	}
	return false
}

// refusesValueAt reports whether a rule makes updates refuse, whatever they change, a value that the resource has at a pattern.
func (u *sampledUpdate) refusesValueAt(rule *schema.Rule, pattern document.Path) bool {
	if rule.Kind != schema.KindRefused || len(rule.IfChanged) > 0 || rule.IfEmpty {
		return false
	}
	for path, value := range u.seen.Select(pattern) {
		fits := !rule.Value.Exists() || schema.Fits(rule.Value, value)
		if fits && (rule.Applies(u.result, path) || rule.Applies(u.after, path)) {
			return true
		}
	}
	return false
}

// carriedValues judges the second half of the second invariant: an item of the result has undeclared values only
// from the live item with its key, or from one that is otherwise unchanged, unless a finding names it.
func (u *sampledUpdate) carriedValues(path document.Path, result, live, declared document.Value) (breaches []breach) {
	for i, member := range result.Members() {
		if result.Kind() == document.Object {
			breaches = append(breaches, u.carriedValues(path.Child(member.Key), member.Value, live.Get(member.Key), declared.Get(member.Key))...)
		} else if member.Value.Kind() == document.Object {
			breaches = append(breaches, u.carriedIntoItem(path.Child(strconv.Itoa(i)), member.Value, live, declared)...)
		}
	}
	return breaches
}

func (u *sampledUpdate) carriedIntoItem(path document.Path, item, liveList, declaredList document.Value) []breach {
	list := u.root.At(path[:len(path)-1])
	// beyond returns what the item has beyond another. What cannot be read, or stands for a removal, comes from no live item.
	beyond := func(other document.Value) leaves {
		return slices.DeleteFunc(leavesOf(path, item).minus(leavesOf(path, other)), func(l leaf) bool {
			return u.root.At(l.path).Is(schema.WriteOnly) && !u.seen.Has(l.path) || u.isReset(l) || isResetItem(list, item)
		})
	}
	var declaration document.Value
	undeclared := beyond(declaration)
	for _, candidate := range declaredList.Items() {
		if rest := beyond(candidate); !contradicts(item, candidate) && len(rest) < len(undeclared) {
			declaration, undeclared = candidate, rest
		}
	}
	if len(undeclared) == 0 || u.isExplained(path) {
		return nil
	}
	isChanged := len(u.change.Path) > len(path) && path.Pattern().Covers(u.change.Path) && document.Equal(declaration, u.after.At(u.change.Path[:len(path)]))
	for _, source := range liveList.Items() {
		if hasKeyOf(list, source, declaration) && len(undeclared.minus(leavesOf(path, source))) == 0 {
			return u.carriedValues(path, item, source, declaration)
		}
		dropped := slices.DeleteFunc(leavesOf(path, source).minus(leavesOf(path, item)), func(l leaf) bool { return u.survivesUnsent(l.path) || u.isRepaired(l.path) })
		if len(beyond(source)) == 0 && (len(dropped) == 0 || !isChanged) {
			return nil
		}
	}
	kind := "a changed nameless item"
	if sample.ItemKey(list, declaration) != "" {
		kind = "an item with another key"
	}
	return []breach{{fmt.Sprintf("2: undeclared values are carried into %s (%s)", kind, u.describeRequest()), fmt.Sprint(undeclared)}}
}

// hasKeyOf reports whether a live item has the key or name that a declared one gives.
func hasKeyOf(list *schema.Node, item, declared document.Value) bool {
	declaredPart := item.Map(func(_ int, name string, member document.Value) document.Value {
		if !declared.Get(name).Exists() {
			return document.Value{}
		}
		return member
	})
	key := sample.ItemKey(list, declared)
	return key != "" && key == sample.ItemKey(list, declaredPart)
}

// isResetItem reports whether an item is what an update writes in place of an attribute's removal.
func isResetItem(list *schema.Node, item document.Value) bool {
	rule := list.Rule(schema.KindResetItems)
	if rule == nil {
		return false
	}
	key, value := rule.AttributeMembers()
	reset := rule.Value.Get(item.Get(key).Text())
	return reset.Exists() && reset.Text() == item.Get(value).Text()
}

// isReset reports whether each leaf is part of a default that an update writes in place of a removal.
func (u *sampledUpdate) isReset(all ...leaf) bool {
	for _, l := range all {
		var defaults leaves
		if u.change.Path.Pattern().String() == l.path.Pattern().String() {
			defaults = leavesOf(l.path, u.root.At(l.path).WritableDefault())
		}
		for depth := range l.path {
			if reset := u.root.At(l.path[:depth+1]).Rule(schema.KindReset); reset != nil {
				defaults = append(defaults, leavesOf(l.path[:depth+1], reset.Value)...)
			}
		}
		if len(leaves{l}.minus(defaults)) > 0 {
			return false
		}
	}
	return true
}

// asides are the codes of findings that never say why a value is not sent, is removed or is carried over.
var asides = []string{codes.Effect, codes.GuessedPolicy, codes.Conditional, codes.Caution, codes.LiveInvalid, codes.MaybeInvalid, codes.NotValidated}

// isExplained reports whether a finding is at, above or under a path. Indexes do not count, since an update moves items.
func (u *sampledUpdate) isExplained(path document.Path) bool {
	return slices.ContainsFunc(u.plan.Findings, func(f ccpatch.Finding) bool {
		return !slices.Contains(asides, f.Code) && document.ParsePointer(f.Path).Pattern().Overlaps(path.Pattern())
	})
}

// describePlace names what is special about a place, so that breaches with one cause are reported together.
func (u *sampledUpdate) describePlace(path document.Path) string {
	n := u.root.At(path)
	switch {
	case n.Is(schema.CreateOnly):
		return "create-only"
	case n.Is(schema.Directive):
		return "an option"
	case n.Is(schema.KeptIfOmitted):
		return "write-only, sent on change"
	case n.Is(schema.WriteOnly):
		return "write-only"
	case n.Is(schema.ReadOnly):
		return "read-only"
	default:
		return "readable"
	}
}

func (u *sampledUpdate) describeRequest() string {
	switch {
	case len(u.request.Edits) > 0:
		return "an edit"
	case u.request.OnlyChanges:
		return "only changes"
	default:
		return "a document"
	}
}

// leaf is a scalar, at a path that has a wildcard for each index.
type leaf struct {
	path  document.Path
	value document.Value
}

func (l leaf) String() string { return l.path.String() + "=" + l.value.Text() }

// leaves is a multiset.
type leaves []leaf

// leavesOf returns the scalars in a value that stands at path, and those inside its JSON strings.
func leavesOf(path document.Path, value document.Value) (found leaves) {
	if value = schema.EmbeddedJSON(value); value.IsScalar() {
		return leaves{{path.Pattern(), value}}
	}
	for i, member := range value.Members() {
		found = append(found, leavesOf(path.Child(value.Segment(i)), member.Value)...)
	}
	return found
}

func (all leaves) minus(others leaves) (rest leaves) {
	counts := map[string]int{}
	for _, l := range others {
		counts[l.String()]++
	}
	for _, l := range all {
		if counts[l.String()]--; counts[l.String()] < 0 {
			rest = append(rest, l)
		}
	}
	return rest
}
