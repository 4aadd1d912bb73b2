package provider

import (
	"slices"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// spot is one place in each of a resource's documents.
type spot struct {
	node *schema.Node
	// path names list items by their keys.
	path                       document.Path
	state, configured, planned document.Value
	// carried is the part of the state that stands at the same indexes as planned. A provider carries unconfigured values over from it.
	carried document.Value
	// isUnsettled is for a place in an item that cannot be told from the others until a value is known. The state is then that of any item.
	isUnsettled bool
	// isByIndex is for an item that has only its index in common with the state's, and isDisplaced for a member of it that a configured one excludes.
	isByIndex, isDisplaced bool
}

func (c *call) root() spot {
	return spot{node: c.schema.Root(), state: c.state, configured: c.configuration, planned: c.planned, carried: c.state}
}

// mapInside returns the planned value with each of its members or items replaced.
func (s spot) mapInside(replace func(spot) document.Value) document.Value {
	switch {
	case s.planned.Kind() == document.Object:
		return s.mapMembers(replace)
	case s.planned.Index(0).Kind() == document.Object:
		return s.mapItems(replace)
	}
	return s.planned
}

// mapMembers also visits the members that only the state has.
func (s spot) mapMembers(replace func(spot) document.Value) document.Value {
	var members []document.Member
	state := s.state
	if state.Kind() != document.Object {
		state = document.Value{}
	}
	for pair := range document.Zip(s.planned, state) {
		name := pair.Key
		members = append(members, document.Member{Key: name, Value: replace(spot{
			node: s.node.Member(name), path: s.path.Child(name),
			state: pair.Right, configured: s.configured.Get(name), planned: pair.Left, carried: s.carried.Get(name),
			isUnsettled: s.isUnsettled, isDisplaced: s.isByIndex && s.configured.FirstSet(s.node.DisplacedBy(name)) != "",
		})})
	}
	return document.NewObject(members...)
}

func (s spot) mapItems(replace func(spot) document.Value) document.Value {
	key, planned := s.node.ItemKey(s.planned), s.planned.Slice()
	// A set's items need not stand in the configuration's order.
	configured, _ := pairItems(planned, s.configured, func(planned, configured document.Value) bool { return isPartOf(configured, planned) })
	identities := configured
	if !s.configured.Exists() {
		identities = planned
	}
	state, isTaken := pairItems(identities, s.state, func(item, held document.Value) bool {
		if name := key.Of(item); name != "" {
			return name == key.Of(held)
		}
		return item.Exists() && isPartOf(item, held)
	})
	var anyHeld document.Value
	isUnsettled := s.isUnsettled || s.hasUnsettledItems()
	if isUnsettled {
		for _, held := range s.state.Items() {
			anyHeld = document.Overlay(anyHeld, held)
		}
	}
	return s.planned.Map(func(i int, _ string, item document.Value) document.Value {
		inside := spot{
			node: s.node.Item(), path: s.path.Child(key.Of(item)),
			state: state[i], configured: configured[i], planned: item, carried: s.carried.Index(i), isUnsettled: isUnsettled,
		}
		switch {
		case s.configured.Exists() && !inside.configured.Exists():
			return item
		case isUnsettled:
			inside.state = anyHeld
		case !inside.state.Exists() && i < len(isTaken) && !isTaken[i]:
			// The user has edited or renamed the item that stood here.
			inside.state, inside.isByIndex = s.state.Index(i), true
		}
		return replace(inside)
	})
}

// isBlankDefault reports whether only the provider's schema has put a value here, and that is an empty string.
func (s spot) isBlankDefault() bool {
	return !s.configured.Exists() && !s.state.Exists() && s.planned.Kind() == document.String && s.planned.IsEmpty()
}

// hasUnsettledItems reports whether a value that tells a list's objects apart is not known yet.
func (s spot) hasUnsettledItems() bool {
	key := s.node.ItemKey(s.configured)
	return slices.ContainsFunc(s.configured.Slice(), func(item document.Value) bool {
		if len(key) > 0 {
			return isUnknown(item) || slices.ContainsFunc(key, func(member string) bool { return isUnknown(item.Get(member)) })
		}
		return len(unknownPaths(item, nil)) > 0
	})
}

// pairItems returns, for each item, the one of a list that matches it, and says which of the list's are taken. One at the same index comes first.
func pairItems(items []document.Value, list document.Value, matches func(item, other document.Value) bool) (paired []document.Value, isTaken []bool) {
	others := list.Slice()
	paired, isTaken = make([]document.Value, len(items)), make([]bool, len(others))
	for i, item := range items {
		if i < len(others) && matches(item, others[i]) {
			paired[i], isTaken[i] = others[i], true
		}
	}
	for i, item := range items {
		for j := 0; j < len(others) && !paired[i].Exists(); j++ {
			if !isTaken[j] && matches(item, others[j]) {
				paired[i], isTaken[j] = others[j], true
			}
		}
	}
	return paired, isTaken
}

func isPartOf(part, whole document.Value) bool { return document.IsPartOf(part, whole, unknown) }
