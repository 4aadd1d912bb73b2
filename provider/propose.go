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
}

func (c *call) root() spot {
	return spot{node: c.schema.Root(), state: c.state, configured: c.configuration, planned: c.planned, carried: c.state}
}

// mapInside returns the planned value with each part replaced. An object's parts include those that only the state has.
func (s spot) mapInside(replace func(spot) document.Value) document.Value {
	state, configured, index := partsOf(s.node, s.state), partsOf(s.node, s.configured), 0
	if s.configured.Exists() && !configured.Exists() {
		// Nothing says what the user has written of each part.
		return s.planned
	}
	inside := func(name string, n *schema.Node, planned document.Value) document.Value {
		carried := s.carried.Get(name)
		if s.planned.Kind() == document.Array {
			carried, index = s.carried.Index(index), index+1
		}
		return replace(spot{n, s.path.Child(name), state.Get(name), configured.Get(name), planned, carried})
	}
	result := mapParts(s.node, s.planned, inside)
	if s.planned.Kind() == document.Object && s.state.Kind() == document.Object {
		for _, member := range state.Members() {
			if !s.planned.Get(member.Key).Exists() {
				result = result.With(member.Key, inside(member.Key, s.node.Member(member.Key), document.Value{}))
			}
		}
	}
	return result
}

// propose corrects what a provider has planned for the values that are not configured.
func (c *call) propose(s spot) document.Value {
	if s.configured.Exists() {
		return s.mapInside(c.propose)
	}
	isFromOtherItem := !document.Equal(s.carried, s.state) && document.Equal(s.planned, s.carried)
	switch {
	case isFromOtherItem && s.state.Exists():
		s.planned, s.carried = s.state, s.state
	case isFromOtherItem:
		return leftToService(s.node)
	}
	isKept := s.state.Exists() && document.Equal(s.planned, s.state)
	switch {
	case !isKept:
		return s.planned
	case slices.Contains(c.private.Outside, s.path.String()):
		return document.Value{}
	case c.options.RemovesUnconfigured && c.private.wasConfigured(s.path) && c.canGo(s):
		return leftToService(s.node)
	}
	return s.mapInside(c.propose)
}

// leftToService is what to plan for a value that the update does not send.
func leftToService(n *schema.Node) document.Value {
	if n.Is(schema.Verbatim) {
		return document.Value{}
	}
	return unknown
}

// canGo reports whether an update can take a value out of the resource, with no risk of replacing it.
func (c *call) canGo(s spot) bool {
	const immutable = schema.CreateOnly | schema.Fixed | schema.ReadOnly
	return !c.schema.Immutable() && !s.node.Is(immutable) && !s.node.Contains(s.state, immutable)
}

// desire returns what the planner should reach for a planned value. One that is left to the service stays as it is, unless the user
// has taken it out of the configuration. One that waits for another resource is still [Unknown].
func (c *call) desire(s spot) document.Value {
	switch {
	case s.configured.Exists() && isUnknown(s.planned):
		return s.planned
	case isUnknown(s.planned) && (c.private.isFilledIn(s.path) || !c.canGo(s)):
		return s.state
	case isUnknown(s.planned):
		return document.Value{}
	}
	desired := s.mapInside(c.desire)
	if !partsOf(s.node, s.planned).Exists() || !partsOf(s.node, s.configured).Exists() && s.configured.Exists() {
		return withoutComputed(desired, s.configured)
	}
	if desired.IsEmpty() && !s.planned.IsEmpty() && len(s.path) > 0 {
		return document.Value{}
	}
	return desired
}

// withoutComputed leaves out the unknown values of a list with no keys, unless one of them waits for another resource.
func withoutComputed(planned, configured document.Value) document.Value {
	if len(unknownPaths(configured, nil)) > 0 && planned.Exists() {
		return unknown
	}
	return without(planned, isUnknown)
}

func unknownPaths(value document.Value, path document.Path) (paths []document.Path) {
	if isUnknown(value) {
		return []document.Path{path}
	}
	for i, part := range value.Members() {
		paths = append(paths, unknownPaths(part.Value, path.Child(value.Segment(i)))...)
	}
	return paths
}
