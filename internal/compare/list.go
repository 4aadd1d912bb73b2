package compare

import (
	"slices"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Items returns the items of a list. Those of an undeclared list are compared only now.
func (p *Place) Items() []*Place {
	if p.Parts != nil {
		return p.Parts
	}
	list := p.against(p.Current, p.Prior, p.Desired)
	list.Intent = p.Intent
	list.compareItems()
	return list.Parts
}

// compareItems takes a declared list whole: an item that it lacks is a difference, unless the item is not the user's.
func (p *Place) compareItems() {
	p.Reason, p.Verdict = ByParts, Same
	current := p.Container()
	key := p.Node.ItemKey(p.Desired, p.Prior)
	if !key.TellsApart(p.Desired) || !key.TellsApart(p.Prior) {
		key = nil
	}
	items := lineUp(p.Node, key, current, p.Prior, p.Desired)
	p.Parts = make([]*Place, 0, len(items))
	isClaimed := make([]bool, current.Len())
	// An item that turns out to be two is appended, and so is reached later in this loop.
	for i := 0; i < len(items); i++ {
		place, other := p.compareItem(current, items[i])
		if other != nil {
			items = append(items, *other)
		}
		if place.Item.Current != NoIndex {
			isClaimed[place.Item.Current] = true
		}
		p.addPart(place)
	}
	for j, claimed := range isClaimed {
		if !claimed {
			place, _ := p.compareItem(current, Item{Current: j, Prior: NoIndex, Desired: NoIndex, Key: key})
			p.addPart(place)
		}
	}
	p.Order = p.compareOrder()
	p.Verdict = max(p.Verdict, p.Order)
}

// lineUp proposes which items of the three lists are one item. It returns the desired items, and then those that only prior has.
//
// What the user did is read from the two declarations alone. Each item is then sought in the resource
// as it was last declared, since that is what the resource should have.
func lineUp(n *schema.Node, key schema.ItemKey, current, prior, desired document.Value) []Item {
	priors, sought := prior.Slice(), desired.Slice()
	items, isKept := make([]Item, len(sought), len(sought)+1), make([]bool, len(priors))
	var changed []int
	edits := pairOnce(n, key, desired, prior)
	if len(edits.tied) > 0 && !document.Equal(current, prior) {
		// An object that could as well be the edit of another is new, so that it takes on no values of the wrong one.
		for _, i := range edits.tied {
			if sought[i].Kind() == document.Object && key.Of(sought[i]) == "" {
				edits.partner[i] = NoIndex
			}
		}
	}
	for i, k := range edits.partner {
		items[i] = Item{Prior: k, Desired: i, Key: key}
		if k == NoIndex {
			continue
		}
		isKept[k] = true
		hasLastingKey := key.Of(sought[i]) != "" && key.Of(priors[k]) != ""
		if !hasLastingKey && !document.Equal(sought[i], priors[k]) {
			sought[i], changed = priors[k], append(changed, i)
		}
	}
	for k, item := range priors {
		if !isKept[k] {
			items, sought = append(items, Item{Prior: k, Desired: NoIndex, Key: key}), append(sought, item)
		}
	}
	found := newPairing(n, key, sought, current.Slice()).pairExactly()
	inNewForm := found.pairRestExactly(desired, changed)
	found.pairLoosely()
	for i := range items {
		items[i].Current = found.partner[i]
	}
	for c, j := range inNewForm {
		item := &items[changed[c]]
		switch {
		case j == NoIndex:
		case item.Current == NoIndex:
			item.Current = j
		default:
			// The resource may have a changed item in both its old and its new form. Those are two items.
			old := Item{Current: item.Current, Prior: item.Prior, Desired: NoIndex, Key: key}
			item.Current = j
			items = append(items, old)
		}
	}
	return items
}

// compareOrder judges the order of the items that stay. Many schemas leave a set unmarked, so another order there is unproven.
func (p *Place) compareOrder() Verdict {
	var indexes []int
	if !p.Node.Is(schema.Unordered | schema.Additive) {
		for _, part := range p.Parts {
			stays := part.Item.Pairing == ByKey || part.Item.Pairing == ByValue
			if stays && part.Item.Desired != NoIndex && part.Owner != Ignored {
				indexes = append(indexes, part.Item.Current)
			}
		}
	}
	switch {
	case slices.IsSorted(indexes):
		return Same
	case p.Node.Is(schema.Ordered | schema.Verbatim):
		return Different
	}
	return Unproven
}
