package provider

import (
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// propose corrects what a provider has planned for the values that are not configured.
func (c *call) propose(s spot) document.Value {
	if s.configured.Exists() {
		return s.mapInside(c.propose)
	}
	if s.isUnsettled && (s.state.Exists() || s.planned.Exists()) {
		return unknown
	}
	if s.node.Is(schema.CreateOnly) && s.state.Exists() && s.planned.Exists() && !isUnknown(s.planned) {
		// A default in the provider's schema is no ground for a replacement.
		return s.state
	}
	if s.isDisplaced && s.planned.Exists() {
		return leftToService(s.node)
	}
	isDefault := s.planned.Exists() && document.Equal(s.planned, s.node.Default())
	isFromOtherItem := !document.Equal(s.carried, s.state) && document.Equal(s.planned, s.carried) && !isDefault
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
	case c.private.Outside.has(s.path):
		return document.Value{}
	case c.options.RemovesUnconfigured && c.private.Configured.has(s.path) && c.canGo(s):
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
	case isUnknown(s.planned), s.isBlankDefault():
		return document.Value{}
	}
	if s.hasUnsettledItems() {
		return unknown
	}
	desired := s.mapInside(c.desire)
	if len(unknownPaths(s.configured, nil)) == 0 {
		desired = without(desired, isUnknown)
	}
	if desired.IsEmpty() && !s.planned.IsEmpty() && len(s.path) > 0 {
		return document.Value{}
	}
	return desired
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
