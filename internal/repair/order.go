package repair

import (
	"slices"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// A caller counts items in the order that it declared them, which a read need not keep.

// doubt records an edit by index that could mean any of several items.
type doubt struct {
	list       document.Path
	candidates []*place
}

// orderUnknown reports whether a list may read back in another order than it was declared in.
func orderUnknown(n *schema.Node) bool {
	return !n.Is(schema.Verbatim) && (n.Is(schema.Unordered|schema.Additive|schema.Tags) || n.Is(schema.WriteOnly) && !n.Is(schema.Ordered))
}

// isAmbiguous reports whether an index into the list could mean another item than the one that it finds.
func (p *place) isAmbiguous(n *schema.Node, item *place) bool {
	return item != nil && p.isList() && !p.own && !item.located && (p.unlocated > 1 || p.doubt != nil) && orderUnknown(n)
}

func (p *place) noteDoubt(path document.Path) {
	if p.doubt == nil {
		p.doubt = &doubt{list: path, candidates: slices.DeleteFunc(slices.Clone(p.items), func(item *place) bool { return item.located })}
	}
}

// locate takes a test that passed as naming an item, if no other item would pass it.
func (p *place) locate(item *place, inside document.Path, value document.Value) {
	passes := func(other *place) bool {
		return other != item && !other.located && document.Equal(other.value.At(inside), value)
	}
	if p.doubt == nil && !slices.ContainsFunc(p.items, passes) {
		item.located = true
		p.unlocated--
	}
}

// refusal returns nil if nothing is left of any candidate, so that their order made no difference.
func (d *doubt) refusal() *patch.Finding {
	if d == nil || !slices.ContainsFunc(d.candidates, (*place).survives) {
		return nil
	}
	return ambiguousIndex(d.list)
}

func (p *place) survives() bool {
	if p.gone {
		return false
	}
	for _, member := range p.members {
		if !member.own {
			return true
		}
	}
	return p.members == nil
}

func ambiguousIndex(list document.Path) *patch.Finding {
	return refuse(codes.AmbiguousIndex, list,
		"is addressed by index, but reads do not keep its order, so the index may mean another item",
		"send the whole list, put a test of the item's key before the operation, or make the change with cc-patch apply")
}
