package place

import (
	"slices"

	"github.com/ccpatch/ccpatch/internal/document"
)

// Form is one of the shapes that a schema's oneOf and anyOf offer for an object.
type Form struct{ Required, Optional []string }

// FormWith returns a form that has the given property, or else the first form.
func (p Place) FormWith(property string) Form {
	var ruledOut []string
	narrowed := Place{source: p.source}
	choose := func(branches document.Value) []document.Member {
		if branches.Len() == 0 {
			return nil
		}
		chosen := max(0, slices.IndexFunc(branches.Members(), func(branch document.Member) bool { return p.mentions(branch.Value, property) }))
		for i, branch := range branches.Items() {
			if i != chosen {
				ruledOut = append(ruledOut, branch.Get("required").Texts()...)
			}
		}
		return branches.Members()[chosen : chosen+1]
	}
	if len(p.facets) > 0 {
		narrowed.addFacet(p.facets[0], choose)
	}
	var form Form
	for _, name := range p.Node.Properties() {
		requires := func(facet document.Value) bool { return slices.Contains(facet.Get("required").Texts(), name) }
		describes := func(facet document.Value) bool { return facet.Get("properties").Get(name).Exists() }
		switch {
		case slices.ContainsFunc(narrowed.facets, requires):
			form.Required = append(form.Required, name)
		case slices.ContainsFunc(narrowed.facets, describes) && !slices.Contains(ruledOut, name):
			form.Optional = append(form.Optional, name)
		}
	}
	return form
}

// mentions reports whether a branch requires or describes a property.
func (p Place) mentions(branch document.Value, property string) bool {
	whole := Place{source: p.source}
	whole.addFacet(branch, document.Value.Members)
	return slices.ContainsFunc(whole.facets, func(facet document.Value) bool {
		return facet.Get("properties").Get(property).Exists() || slices.Contains(facet.Get("required").Texts(), property)
	})
}
