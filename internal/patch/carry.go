package patch

import (
	"slices"

	"github.com/ccpatch/ccpatch/internal/compare"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Carry makes in current the change that leads from one value to another, and keeps whatever else current has.
// With the two swapped, it reverts that change in values that read back as they were written. A part of the change that current has already is left as it is.
//
// The conflicts are the places at which current has neither value, so that someone else has changed them too.
// Those stay as current has them.
func Carry(n *schema.Node, from, to, current document.Value) (result document.Value, conflicts []document.Path) {
	var c carrier
	result = c.value(n, nil, from, to, current)
	return result, c.conflicts
}

// revert is Carry from the value that an update sent to the one from before. Where either
// has no value, the read may show the service's default, which is nobody's change.
func revert(n *schema.Node, sent, before, current document.Value) (result document.Value, conflicts []document.Path) {
	c := carrier{expectsDefaults: true}
	result = c.value(n, nil, sent, before, current)
	return result, c.conflicts
}

type carrier struct {
	expectsDefaults bool
	conflicts       []document.Path
}

func (c *carrier) conflict(path document.Path, current document.Value) document.Value {
	c.conflicts = append(c.conflicts, slices.Clone(path))
	return current
}

func (c *carrier) value(n *schema.Node, path document.Path, from, to, current document.Value) document.Value {
	hasParts := current.IsContainer() && !n.IsDocument(current)
	isAlike := func(other document.Value) bool { return !other.IsSet() || other.Kind() == current.Kind() }
	isMergeable := hasParts && isAlike(from) && isAlike(to)
	switch {
	case document.Equal(from, to), document.Equal(current, to):
		return current
	case document.Equal(current, from):
		return to
	case isMergeable && current.Kind() == document.Object:
		return withoutLeftover(c.members(n, path, from, to, current), to)
	case isSame(n, current, to), isSame(n, from, to):
		return current
	case isSame(n, current, from):
		return to
	case isMergeable:
		return withoutLeftover(c.items(n, path, from, to, current), to)
	case c.expectsDefaults && n.Is(schema.Tags) && !current.IsSet() && from.IsContainer():
		// A read leaves out the tags once the last one has gone.
		return c.value(n, path, from, to, from.Map(func(int, string, document.Value) document.Value { return document.Value{} }))
	case c.expectsDefaults && mayMeanUnset(n, current) && !from.IsSet():
		return to
	case c.expectsDefaults && mayMeanUnset(n, current) && !to.IsSet():
		return current
	}
	return c.conflict(path, current)
}

// mayMeanUnset reports whether a read may show a value for none. Reads show false and 0 for much that is unset.
func mayMeanUnset(n *schema.Node, value document.Value) bool {
	return n.ReadsAsUnset(value) || value.IsFalse() || value.Text() == "0"
}

func isSame(n *schema.Node, a, b document.Value) bool {
	isUnset := func(value document.Value) bool { return !value.IsSet() || n.IsBlank(value) }
	return isUnset(a) && isUnset(b) || compare.Interchangeable(n, a, b)
}

// withoutLeftover removes a container that the change removes, unless someone else's parts are still in it.
func withoutLeftover(merged, to document.Value) document.Value {
	if merged.Len() == 0 && !to.IsSet() {
		return to
	}
	return merged
}

func (c *carrier) members(n *schema.Node, path document.Path, from, to, current document.Value) document.Value {
	var updates []document.Member
	for pair := range document.Zip(from, to) {
		merged := c.value(n.Member(pair.Key), append(path, pair.Key), pair.Left, pair.Right, current.Get(pair.Key))
		updates = append(updates, document.Member{Key: pair.Key, Value: merged})
	}
	return current.WithAll(updates)
}

// items merges a list. An item is followed through a change only by its key, so the edit of one
// that has none is a removal and an addition. Any conflict is reported for the whole list.
func (c *carrier) items(list *schema.Node, path document.Path, from, to, current document.Value) document.Value {
	inTo, inCurrent := follow(list, from, to), follow(list, from, current)
	if !followEdits(list, from, to, current, inTo, inCurrent) {
		return c.conflict(path, current)
	}
	kept := slices.DeleteFunc(slices.Clone(inTo), func(j int) bool { return j == compare.NoIndex })
	if !slices.IsSorted(kept) && !list.Is(schema.Unordered) {
		return c.conflict(path, current)
	}
	inner := carrier{expectsDefaults: c.expectsDefaults}
	merged, likely := current.Slice(), compare.Pair(list, from, current)
	isAnyGoneAlready := false
	for i, item := range from.Items() {
		at, wanted := inCurrent[i], to.Index(inTo[i])
		switch {
		case wanted.Exists() && at != compare.NoIndex:
			merged[at] = inner.value(list.Item(), nil, item, wanted, merged[at])
		case wanted.Exists() && isSame(list.Item(), item, wanted):
		case wanted.Exists():
			return c.conflict(path, current)
		case likely[i] != compare.NoIndex && compare.MayHold(list.Item(), merged[likely[i]], item):
			merged[likely[i]] = document.Value{}
		case likely[i] != compare.NoIndex && sharesValue(item, merged[likely[i]]) && !isAmong(list, merged[likely[i]], to):
			// The item that the change removes may have been edited.
			return c.conflict(path, current)
		default:
			isAnyGoneAlready = true
		}
	}
	additions, clashes := additionsTo(list, to, current, inTo, inCurrent)
	// Each tag stands alone, so one that is gone says nothing about another.
	wasReplacedOtherwise := isAnyGoneAlready && len(additions) > 0 && !list.Is(schema.Tags)
	if clashes || wasReplacedOtherwise || len(inner.conflicts) > 0 {
		return c.conflict(path, current)
	}
	result := additions[compare.NoIndex]
	for at, item := range merged {
		if item.Exists() {
			result = append(result, item)
		}
		result = append(result, additions[at]...)
	}
	return document.NewArray(result...)
}

// followEdits is for the items with no key that a change replaces by one like them, and that have more members in current.
// Replacing such an item would lose those. If only its values change, it is followed instead. Otherwise the result is false.
func followEdits(list *schema.Node, from, to, current document.Value, inTo, inCurrent []int) bool {
	for i, j := range compare.Pair(list, from, to) {
		item := from.Index(i)
		isReplaced := inTo[i] == compare.NoIndex && j != compare.NoIndex && !slices.Contains(inTo, j)
		if !isReplaced || inCurrent[i] == compare.NoIndex || isSame(list.Item(), item, current.Index(inCurrent[i])) {
			continue
		}
		for pair := range document.Zip(item, to.Index(j)) {
			if pair.Left.IsSet() != pair.Right.IsSet() {
				return false
			}
		}
		inTo[i] = j
	}
	return true
}

// additionsTo returns the items that a change adds and current lacks, each under the index in current of the item
// that it follows. It also reports whether current has another item with the key of one of them.
func additionsTo(list *schema.Node, to, current document.Value, inTo, inCurrent []int) (after map[int][]document.Value, clashes bool) {
	keptAt := map[int]int{}
	for i, j := range inTo {
		keptAt[j] = inCurrent[i]
	}
	after, previous, held := map[int][]document.Value{}, compare.NoIndex, follow(list, to, current)
	for j, item := range to.Items() {
		at, isKept := keptAt[j]
		switch {
		case isKept && at != compare.NoIndex:
			previous = at
		case isKept:
		case held[j] == compare.NoIndex:
			after[previous] = append(after[previous], item)
		case !compare.MayHold(list.Item(), current.Index(held[j]), item):
			clashes = true
		}
	}
	return after, clashes
}

// follow returns, for each item of one list, the index of the item of another that has its key or its value, or NoIndex.
func follow(list *schema.Node, items, other document.Value) []int {
	key, partners := list.ItemKey(items, other), compare.Pair(list, items, other)
	for i, j := range partners {
		item, partner := items.Index(i), other.Index(j)
		hasSameKey := key.Of(item) != "" && key.Of(item) == key.Of(partner)
		if j != compare.NoIndex && !hasSameKey && !compare.MayHold(list.Item(), partner, item) {
			partners[i] = compare.NoIndex
		}
	}
	return partners
}

func sharesValue(a, b document.Value) bool {
	return slices.ContainsFunc(a.Members(), func(member document.Member) bool {
		return a.Kind() == document.Array || document.Equal(member.Value, b.Get(member.Key))
	})
}

func isAmong(list *schema.Node, item, items document.Value) bool {
	return follow(list, document.NewArray(item), items)[0] != compare.NoIndex
}
