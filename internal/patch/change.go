package patch

import (
	"slices"
	"strconv"

	"github.com/ccpatch/ccpatch/internal/compare"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/policy"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Change is one value that differs between the current model and the target.
type Change struct {
	// Path is the value's place in the target, but a removed item has the index that it had. From is its place in the current model.
	Path, From    document.Path
	Before, After document.Value
	// Unreadable says that the old value could not be had.
	Unreadable bool
	// Implied marks the removal of a value only because of another change. A read may bring it back.
	Implied bool
	// Item names the list item that the change is inside. Only a masked change has it.
	Item string
}

type changeList []Change

// touch reports whether any change is at, under or above one of the paths.
func (changes changeList) touch(paths ...document.Path) bool {
	return slices.ContainsFunc(paths, func(path document.Path) bool {
		return slices.ContainsFunc(changes, func(c Change) bool { return path.Overlaps(c.Path) })
	})
}

// write reports whether a change puts a value at, under or above a place in the target.
// A removal above it is of another item, which had that index before.
func (changes changeList) write(path document.Path) bool {
	return slices.ContainsFunc(changes, func(c Change) bool {
		removesOuterValue := !c.After.Exists() && len(c.Path) <= len(path)
		return path.Overlaps(c.Path) && !removesOuterValue
	})
}

// withImplied adds a removal that another change calls for. It takes the place of a default that was to be written there.
func (changes changeList) withImplied(removal Change) changeList {
	if i := slices.IndexFunc(changes, func(c Change) bool { return slices.Equal(c.Path, removal.Path) }); i >= 0 {
		changes[i].After, changes[i].Implied = document.Value{}, true
		return changes
	}
	removal.Implied = true
	return append(changes, removal)
}

// InDetail returns changes as people read them: a change to a JSON document becomes one for each part of it that differs.
// A secret document stays whole, since even its keys are not shown.
func InDetail(s *schema.Schema, changes []Change) []Change {
	detailed := make([]Change, 0, len(changes))
	for _, change := range changes {
		inside, n := change.detached(), s.At(change.Path)
		inside.Before, inside.After = schema.EmbeddedJSON(change.Before), schema.EmbeddedJSON(change.After)
		isText := change.Before.Kind() == document.String || change.After.Kind() == document.String
		isDocument := (isText || n.IsDocument(inside.After)) && inside.Before.IsContainer() && inside.After.Kind() == inside.Before.Kind()
		var parts []Change
		if isDocument && !n.Sensitive() {
			parts = inside.parts(schema.Untyped(), false)
		}
		if len(parts) == 0 {
			parts = []Change{change}
		}
		detailed = append(detailed, parts...)
	}
	return detailed
}

// parts returns the smallest changes that lead from the old value to the new one. In a policy, another spelling is none.
func (c Change) parts(n *schema.Node, inPolicy bool) (parts []Change) {
	before, after := c.Before, c.After
	if inPolicy && policy.HoldsList(c.Path) && before.IsSet() && after.IsSet() {
		if document.Equal(policy.Canonical(c.Path, before), policy.Canonical(c.Path, after)) {
			return nil
		}
		if before.Kind() == document.Array || after.Kind() == document.Array {
			before, after = policy.AsList(before), policy.AsList(after)
		}
	}
	inPolicy = inPolicy || policy.Is(before) && policy.Is(after)
	switch {
	case before.Kind() != after.Kind() || !after.IsContainer():
		if document.Equal(before, after) {
			return nil
		}
		return []Change{c.detached()}
	case after.Kind() == document.Array:
		return Change{Path: c.Path, From: c.From, Before: before, After: after}.itemParts(n, inPolicy)
	}
	for pair := range document.Zip(before, after) {
		saysNothing := !pair.Right.Exists() && n.HasProperty(pair.Key) && n.Member(pair.Key).IsBlank(pair.Left)
		if !document.Same(pair.Left, pair.Right) && !saysNothing && !n.IsSpeltOtherwise(pair.Key, after) {
			member := Change{Path: append(c.Path, pair.Key), From: append(c.From, pair.Key), Before: pair.Left, After: pair.Right}
			parts = append(parts, member.parts(n.Member(pair.Key), inPolicy)...)
		}
	}
	return parts
}

// detached returns the change with paths of its own. On the way down, each level's paths share their memory with the next.
func (c Change) detached() Change {
	c.Path, c.From = slices.Clone(c.Path), slices.Clone(c.From)
	return c
}

func (c Change) itemParts(n *schema.Node, inPolicy bool) (parts []Change) {
	isSame := document.Same
	if inPolicy {
		isSame = func(a, b document.Value) bool {
			return document.Equal(policy.Canonical(c.Path, a), policy.Canonical(c.Path, b))
		}
	}
	isPaired, stays := make([]bool, c.Before.Len()), []int(nil)
	for i, j := range compare.Pair(n, c.After, c.Before) {
		item := Change{Path: append(c.Path, strconv.Itoa(i)), From: append(c.From, strconv.Itoa(max(j, 0))), Before: c.Before.Index(j), After: c.After.Index(i)}
		if j != compare.NoIndex {
			isPaired[j], stays = true, append(stays, j)
		}
		if j == compare.NoIndex || !isSame(item.Before, item.After) {
			parts = append(parts, item.parts(n.Item(), inPolicy)...)
		}
	}
	if !slices.IsSorted(stays) && !inPolicy && !n.Is(schema.Unordered) {
		return []Change{c.detached()}
	}
	for j, item := range c.Before.Items() {
		if index := strconv.Itoa(j); !isPaired[j] {
			parts = append(parts, Change{Path: c.Path.Child(index), From: c.From.Child(index), Before: item})
		}
	}
	return parts
}
