package repair

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// The planner forgives what may be a service's spelling: letter case, defaults, version
// prefixes. A patch is an order, not a declaration, so what it changes must be sent.

// planExactly plans, and plans again if the target falls short of the patch's words.
// The second time, the values concerned are hidden from the planner, which then cannot find them equal.
func (in *interpreter) planExactly(request *patch.Request, sent []document.Path) (*patch.Plan, error) {
	first, err := patch.Make(request)
	if err != nil || first.Action == patch.Replace || first.Action == patch.Blocked {
		return first, err
	}
	missed := newTally(request, first.Target)
	// AWS refuses these values when they are sent unchanged.
	sent = slices.DeleteFunc(slices.Clone(sent), func(path document.Path) bool {
		return in.Schema.At(path).Is(schema.CreateOnly | schema.SentIfChanged)
	})
	unsent := func(path document.Path) bool {
		return first.Action == patch.None && slices.ContainsFunc(in.blind, path.Covers) ||
			first.Action == patch.Update && !document.Equal(first.Target.At(path), request.Desired.At(path))
	}
	if !missed.prune() && !slices.ContainsFunc(sent, unsent) {
		return first, nil
	}
	again, root := *request, in.Schema.Root()
	again.Hidden = slices.Concat(request.Hidden, sent)
	again.Prior = without(missed.blur(root, request.Prior), sent...)
	again.Hydrated = without(missed.blur(root, in.hydrated), sent...)
	second, err := patch.Make(&again)
	if err != nil || second.Action == patch.None {
		return first, err
	}
	if isBlurred(second.Target) {
		return nil, errors.New("the patch changes only how an item of a list is spelt, and the item cannot be told from the others; send it with another change")
	}
	second.Current, second.Changes = first.Current, missed.changes(first, second)
	return second, nil
}

// tally counts, for each place in the schema and each text, the leaves of three models.
// Counting needs no pairing of list items.
type tally struct {
	// leaves are by text, and then by the items that lead to them.
	leaves map[string]*map[string]*counts
	below  map[string]*tally
	// lacking says that the target lacks a leaf, here or below, that the patch adds.
	lacking bool
}

type counts struct{ prior, desired, target int }

func newTally(request *patch.Request, target document.Value) *tally {
	t := &tally{}
	// What no declaration can hold, such as read-only values and AWS's own tags, does not count.
	add := func(model document.Value, counter func(*counts)) {
		declarable := patch.Model(&patch.Request{Schema: request.Schema, Live: model, Known: []document.Path{{}}})
		t.add(request.Schema.Root(), declarable, "", counter)
	}
	add(request.Prior, func(c *counts) { c.prior++ })
	add(request.Desired, func(c *counts) { c.desired++ })
	add(target.Map(func(_ int, key string, member document.Value) document.Value {
		if !request.Prior.Get(key).Exists() && !request.Desired.Get(key).Exists() {
			return document.Value{}
		}
		return member
	}), func(c *counts) { c.target++ })
	return t
}

func (t *tally) add(n *schema.Node, value document.Value, items string, counter func(*counts)) {
	if n.Is(schema.CreateOnly|schema.SentIfChanged) || !value.IsSet() {
		return
	}
	value = n.Coerce(value)
	if text, isLeaf := leafText(n, value); isLeaf {
		counter(entry(entry(&t.leaves, text), items))
		return
	}
	for i, member := range value.Members() {
		inside := items
		if value.Kind() == document.Array {
			inside += "/" + itemLabel(n, i, member.Value)
		}
		// Of two spellings, the planner sends the one that changed.
		if !slices.ContainsFunc(n.Rules(), func(r *schema.Rule) bool {
			return r.Kind == schema.KindExclusive && slices.Contains(r.Members, member.Key)
		}) {
			entry(&t.below, member.Key).add(n.Inside(value, member.Key), member.Value, inside, counter)
		}
	}
}

// itemLabel tells the items of a list apart, so that a value taken from one and given to another still counts.
func itemLabel(list *schema.Node, index int, item document.Value) string {
	if !list.Is(schema.Unordered | schema.Additive) {
		return strconv.Itoa(index)
	}
	var label string
	for _, key := range slices.Concat(list.Identity(), []string{"Key", "Name", "Id"}) {
		label += strings.ToLower(item.Get(key).Text())
	}
	return label
}

func entry[T any](entries *map[string]*T, key string) *T {
	if *entries == nil {
		*entries = map[string]*T{}
	}
	if (*entries)[key] == nil {
		(*entries)[key] = new(T)
	}
	return (*entries)[key]
}

// leafText returns the text of a scalar, or of a JSON document that is written in one piece.
func leafText(n *schema.Node, value document.Value) (string, bool) {
	switch {
	case value.Kind() == document.Number:
		return document.CanonicalNumber(value.Text()), true
	case value.IsContainer() && (n.Is(schema.Whole) || !n.Allows(value.Kind())):
		return string(value.JSON()), true
	}
	return value.Text(), value.IsScalar()
}

// prune keeps only the leaves in which the target differs from the patch's model, and reports whether any are left.
func (t *tally) prune() bool {
	for text, byItem := range t.leaves {
		var lacking, surplus, removable bool
		for _, c := range *byItem {
			lacking, surplus, removable = lacking || c.target < c.desired, surplus || c.target > c.desired, removable || c.prior > 0
		}
		if t.lacking = t.lacking || lacking; !lacking && (!surplus || !removable) {
			delete(t.leaves, text)
		}
	}
	for key, child := range t.below {
		if !child.prune() {
			delete(t.below, key)
		}
		t.lacking = t.lacking || child.lacking
	}
	return len(t.leaves)+len(t.below) > 0
}

// blur returns the model with a pending value, which equals nothing, wherever a pruned tally has a leaf.
func (t *tally) blur(n *schema.Node, value document.Value) document.Value {
	if t == nil {
		return value
	}
	if text, isLeaf := leafText(n, n.Coerce(value)); isLeaf && t.leaves[text] != nil || !value.IsSet() && t.lacking {
		return document.NewPending()
	}
	if value.Kind() == document.Array {
		return value.Map(func(_ int, _ string, item document.Value) document.Value { return t.below[""].blur(n.Item(), item) })
	}
	for key, child := range t.below {
		if value.Kind() == document.Object {
			value = value.With(key, child.blur(n.Member(key), value.Get(key)))
		}
	}
	return value
}

// has reports whether the tally has a leaf at or under a path that leads through no list.
func (t *tally) has(path document.Path) bool {
	return t != nil && (len(path) == 0 || t.below[path[0]].has(path[1:]))
}

func isBlurred(value document.Value) bool {
	return value.Kind() == document.Pending || slices.ContainsFunc(value.Members(), func(m document.Member) bool { return isBlurred(m.Value) })
}

// changes returns the first plan's changes and those that it missed, with the values that the second was not shown.
func (t *tally) changes(first, second *patch.Plan) []patch.Change {
	changes, seen := first.Changes, map[string]bool{}
	for _, change := range changes {
		seen[change.Path.String()] = true
	}
	for _, change := range second.Changes {
		path := change.Path
		if !isBlurred(change.Before) && (!change.Unreadable || !t.has(path)) {
			continue
		}
		// An index into the target need not name the same item in the current model.
		for depth := range path {
			if first.Current.At(path[:depth]).Kind() == document.Array {
				path = path[:depth]
				break
			}
		}
		if before, after := first.Current.At(path), second.Target.At(path); !seen[path.String()] && !document.Equal(before, after) {
			changes = append(changes, patch.Change{Path: path, Before: before, After: after})
		}
		seen[path.String()] = true
	}
	return changes
}
