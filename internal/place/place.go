// Package place walks a resource schema with its JSON Schema keywords in view. The planner needs only what
// schema.Node distils from them; the tools that make sample values or read descriptions need the keywords themselves.
package place

import (
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Place is where a model may hold a value.
type Place struct {
	// Path has a wildcard for each item of a list.
	Path document.Path
	Node *schema.Node

	source document.Value
	// facets are the subschemas that describe the place, with those behind $ref and combinators.
	facets []document.Value
}

// Root returns the place of the whole model.
func Root(s *schema.Schema) Place {
	root := Place{Node: s.Root(), source: s.Source()}
	root.addFacet(s.Source(), document.Value.Members)
	return root
}

// addFacet takes in a subschema, and those branches of its oneOf and anyOf that choose returns.
func (p *Place) addFacet(facet document.Value, choose func(branches document.Value) []document.Member) {
	isKnown := func(known document.Value) bool { return document.Same(known, facet) }
	if facet.Kind() != document.Object || slices.ContainsFunc(p.facets, isKnown) {
		return
	}
	p.facets = append(p.facets, facet)
	if pointer, isLocal := strings.CutPrefix(facet.Get("$ref").Text(), "#"); isLocal {
		p.addFacet(p.source.At(document.ParsePointer(pointer)), choose)
	}
	for _, branch := range slices.Concat(facet.Get("allOf").Members(), choose(facet.Get("oneOf")), choose(facet.Get("anyOf"))) {
		p.addFacet(branch.Value, choose)
	}
}

// Member returns the place of a property, or of a map's entry.
func (p Place) Member(key string) Place {
	child := Place{Path: p.Path.Child(key), Node: p.Node.Member(key), source: p.source}
	for _, facet := range p.facets {
		if p.Node.HasProperty(key) {
			child.addFacet(facet.Get("properties").Get(key), document.Value.Members)
			continue
		}
		for _, entry := range facet.Get("patternProperties").Members() {
			child.addFacet(entry.Value, document.Value.Members)
		}
		child.addFacet(facet.Get("additionalProperties"), document.Value.Members)
	}
	return child
}

// Item returns the place of a list's items.
func (p Place) Item() Place {
	child := Place{Path: p.Path.Child(document.Wildcard), Node: p.Node.Item(), source: p.source}
	for _, facet := range p.facets {
		child.addFacet(facet.Get("items"), document.Value.Members)
	}
	return child
}

// Child returns the place that one segment of a path or pattern leads to.
func (p Place) Child(segment string) Place {
	if p.Kind() == document.Array {
		return p.Item()
	}
	return p.Member(segment)
}

// At returns the place that a path or pattern leads to.
func (p Place) At(path document.Path) Place {
	for _, segment := range path {
		p = p.Child(segment)
	}
	return p
}

// Keyword returns the first value that the place's subschemas give a keyword, or Absent.
func (p Place) Keyword(name string) document.Value {
	for _, facet := range p.facets {
		if value := facet.Get(name); value.Exists() {
			return value
		}
	}
	return document.Value{}
}

// Kind returns the most structured kind of value that the place takes. Where the schema says nothing, that is a string.
func (p Place) Kind() document.Kind {
	if len(p.Node.Properties()) > 0 || p.Node.IsMap() && p.Node.Allows(document.Object) {
		return document.Object
	}
	for _, kind := range []document.Kind{document.Array, document.Object, document.Number, document.Bool} {
		if p.Node.Typed() && p.Node.Allows(kind) {
			return kind
		}
	}
	return document.String
}

// All returns the places below the root, shallowest first. A map's entries have a wildcard for their key.
// Some schemas are recursive, and others reach one definition by millions of paths, so each is entered only a few times.
func All(s *schema.Schema) []Place {
	const maxVisits = 4
	visits := map[string]int{}
	places := []Place{Root(s)}
	for i := 0; i < len(places); i++ {
		p := places[i]
		if reference := p.Keyword("$ref").Text(); reference != "" && (p.Kind() == document.Object || p.Kind() == document.Array) {
			if visits[reference]++; visits[reference] > maxVisits {
				continue
			}
		}
		for _, name := range p.Node.Properties() {
			places = append(places, p.Member(name))
		}
		if p.Kind() == document.Array || p.Node.IsMap() {
			places = append(places, p.Child(document.Wildcard))
		}
	}
	return places[1:]
}
