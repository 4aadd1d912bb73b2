package repair

import (
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/finding"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// A patch can expect another shape than the resource has: an object where a read has JSON
// text or nothing at all, or a list where an IAM policy has a single value.

// isIndex reports whether a segment reads as a position in a list.
func isIndex(segment string) bool {
	_, isNumber := document.ParseIndex(segment)
	return isNumber || segment == endOfList
}

// openAs opens the place as the container that the schema describes, making an empty one if asked.
func (p *place) openAs(n *schema.Node, segment string, create bool) bool {
	switch kind := p.value.Kind(); {
	case kind == document.String:
		if n.Allows(document.Object) || n.Allows(document.Array) {
			p.value = schema.EmbeddedJSON(p.value)
		}
	case kind != document.Null || !create:
	case n.Child(segment) == n.Item() || !n.Allows(document.Object):
		p.value = document.NewArray()
	default:
		p.value = document.NewObject()
	}
	return p.open()
}

// wrapInList makes the place a list that holds what the place held.
func (p *place) wrapInList() {
	item := *p
	*p = place{value: document.NewArray(item.value), items: []*place{&item}, opened: true, edited: item.edited, own: item.own, unlocated: 1}
}

// mistakesForList reports whether a segment is an index that would become the name of a new member of an open object.
func (p *place) mistakesForList(n *schema.Node, segment string) bool {
	if p.isList() || !isIndex(segment) || p.members[segment] != nil || n.IsMap() {
		return false
	}
	// Some free-form objects have numbers for names, such as HTTP status codes.
	for key := range p.members {
		if isIndex(key) {
			return false
		}
	}
	// An object with no source text is a missing parent that the patch has just made.
	wasEmpty := len(p.members) == 0 && p.value.Source() != ""
	return segment == endOfList || !wasEmpty
}

func notAList(path document.Path) *finding.Finding {
	return refuse(codes.NoSuchPath, path, "The patch picks an item of this value by its index, but the resource does not have a list here.", "Send the whole value with one add operation.")
}
