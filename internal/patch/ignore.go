package patch

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Ignored reports whether one of the patterns of Request.Ignore covers the place at path in model.
func Ignored(s *schema.Schema, patterns []document.Path, model document.Value, path document.Path) bool {
	names, n := map[int]string{}, s.Root()
	for depth, segment := range path {
		if model.Kind() == document.Array {
			names[depth] = itemName(n, model.Child(segment))
		}
		n, model = n.Inside(model, segment), model.Child(segment)
	}
	return slices.ContainsFunc(patterns, func(pattern document.Path) bool { return coversByName(pattern, path, names, 0) })
}

// itemName returns the text by which a path can name an item: its key or name, or a scalar's own text.
func itemName(list *schema.Node, item document.Value) string {
	if item.IsScalar() {
		return item.Text()
	}
	return item.Get(ItemKey(list, item)).Text()
}

// coversByName reports whether path, from depth on, is at or under a pattern. A key or
// an item's name may hold dots or slashes, and so may take several of the pattern's segments.
func coversByName(pattern, path document.Path, itemNames map[int]string, depth int) bool {
	if len(pattern) == 0 || depth == len(path) {
		return len(pattern) == 0
	}
	name, isItem := itemNames[depth]
	if !isItem {
		name = path[depth]
	} else if pattern[0] == path[depth] && coversByName(pattern[1:], path, itemNames, depth+1) {
		return true
	}
	for length := 1; length <= len(pattern); length++ {
		fits := func(separator string) bool {
			return document.MatchesGlob(strings.Join(pattern[:length], separator), name)
		}
		if slices.ContainsFunc([]string{".", "/"}, fits) && coversByName(pattern[length:], path, itemNames, depth+1) {
			return true
		}
	}
	return false
}

// enterItem is enter for an item of a list, which an ignored path may name.
func (p *planner) enterItem(list *schema.Node, index int, item document.Value) {
	if len(p.Ignore) > 0 {
		if p.itemNames == nil {
			p.itemNames = map[int]string{}
		}
		p.itemNames[len(p.path)] = itemName(list, item)
	}
	p.enter(strconv.Itoa(index))
}

func (p *planner) leaveItem() {
	p.leave()
	delete(p.itemNames, len(p.path))
}

// isIgnored reports whether the current place is ignored. What the user types is not.
func (p *planner) isIgnored() bool {
	return p.matchesIgnore() && !slices.ContainsFunc(p.typed, p.path.Overlaps)
}

func (p *planner) matchesIgnore() bool {
	return slices.ContainsFunc(p.Ignore, func(pattern document.Path) bool { return coversByName(pattern, p.path, p.itemNames, 0) })
}

// typedItems returns the names of the items in a desired list that an edit reaches into. An edit's
// index counts in that list, so it says nothing of the item that the resource has at the same index.
func (p *planner) typedItems(n *schema.Node, desired document.Value) map[string]bool {
	names := map[string]bool{}
	for _, typed := range p.typed {
		if len(typed) > len(p.path) && p.path.Covers(typed) {
			names[itemName(n, desired.Child(typed[len(p.path)]))] = true
		}
	}
	return names
}

// mergeAroundIgnored is merge for a request that ignores some paths.
func (p *planner) mergeAroundIgnored(n *schema.Node, v sides) document.Value {
	switch {
	case p.isIgnored():
		return p.ignoredValue(n, v)
	case isDocument(n, schema.EmbeddedJSON(v.desired)) || v.desired.Kind() == document.String:
		v.desired = p.withIgnoredPartsOf(n, v.current, v.desired)
		return p.mergeValue(n, v)
	}
	typed := p.typedItems(n, v.desired)
	current, ignored := p.splitIgnoredItems(n, v.current, typed)
	desired, _ := p.splitIgnoredItems(n, v.desired, typed)
	prior, _ := p.splitIgnoredItems(n, v.prior, typed)
	target := p.mergeValue(n, sides{current, prior, desired})
	switch {
	case document.Same(target, current):
		return v.current
	case len(ignored) == 0, target.Exists() && target.Kind() != document.Array:
		return target
	}
	var items []document.Value
	for _, item := range target.Items() {
		items = append(items, item)
	}
	return document.NewArray(append(items, ignored...)...)
}

// ignoredValue returns what stays at an ignored place. A value that cannot be read must still be sent, so a declaration supplies it.
func (p *planner) ignoredValue(n *schema.Node, v sides) document.Value {
	declared := v.prior
	if !declared.IsSet() {
		declared = v.desired
	}
	if !n.Holds(schema.WriteOnly) || !declared.IsSet() {
		return v.current
	}
	if n.Is(schema.WriteOnly) {
		if p.isUnreadable(n, v) {
			return written(n, declared)
		}
		return v.current
	}
	return p.withUnreadableOf(n, v.current, declared)
}

// withUnreadableOf returns a current container with the unreadable values that a declaration has in it.
func (p *planner) withUnreadableOf(n *schema.Node, current, declared document.Value) document.Value {
	if declared.Kind() == document.Array {
		partner := PairItems(n, declared, current)
		for i, j := range partner {
			if j != unpaired && SameItem(n, n.Item().Without(declared.Index(i), schema.WriteOnly), current.Index(j)) {
				p.enter(strconv.Itoa(j))
				current = current.WithAt(document.Path{strconv.Itoa(j)}, p.ignoredValue(n.Item(), sides{current: current.Index(j), prior: declared.Index(i)}))
				p.leave()
			}
		}
		return current
	}
	for _, member := range declared.Members() {
		p.enter(member.Key)
		current = current.WithAt(document.Path{member.Key}, p.ignoredValue(n.Member(member.Key), sides{current: current.Get(member.Key), prior: member.Value}))
		p.leave()
	}
	return current
}

// splitIgnoredItems returns a list without its ignored items, and those items. Any other value is returned as it is.
func (p *planner) splitIgnoredItems(n *schema.Node, list document.Value, typed map[string]bool) (rest document.Value, ignored []document.Value) {
	if list.Kind() != document.Array {
		return list, nil
	}
	rest = list.Map(func(i int, _ string, item document.Value) document.Value {
		p.enterItem(n, i, item)
		defer p.leaveItem()
		if p.matchesIgnore() && !typed[itemName(n, item)] {
			ignored = append(ignored, item)
			return document.Value{}
		}
		return item
	})
	return rest, ignored
}

// withIgnoredPartsOf returns a declared JSON document with its ignored members as the current one has them.
func (p *planner) withIgnoredPartsOf(n *schema.Node, current, declared document.Value) document.Value {
	have, want := schema.EmbeddedJSON(current), schema.EmbeddedJSON(declared)
	if !want.IsContainer() || have.Kind() != want.Kind() {
		return declared
	}
	part := func(child *schema.Node, held, wanted document.Value) document.Value {
		if p.isIgnored() {
			return held
		}
		return p.withIgnoredPartsOf(child, held, wanted)
	}
	merged := want
	for i, item := range want.Items() {
		p.enterItem(n, i, item)
		if kept := part(n.Item(), have.Index(i), item); kept.Exists() && !document.Same(kept, item) {
			merged = merged.WithAt(document.Path{strconv.Itoa(i)}, kept)
		}
		p.leaveItem()
	}
	for pair := range document.Zip(have, want) {
		p.enter(pair.Key)
		if kept := part(n.Member(pair.Key), pair.Left, pair.Right); !document.Same(kept, pair.Right) {
			merged = merged.With(pair.Key, kept)
		}
		p.leave()
	}
	return inFormOf(declared, want, merged)
}
