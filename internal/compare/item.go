package compare

import (
	"slices"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// This file compares the items that were lined up, and finds what shows that they are one item.

// compareItem compares the items that were lined up. If the resource's is plainly another item
// than the desired one, the place is that of the desired item alone, and other is what is left.
func (p *Place) compareItem(current document.Value, item Item) (place *Place, other *Item) {
	place = &Place{
		Node: p.Node.Item(), Parent: p, Item: &item,
		Current: current.Index(item.Current), Prior: p.Prior.Index(item.Prior), Desired: p.Desired.Index(item.Desired),
		comparer: p.comparer, marks: p.marks.item(item.Current, item.Desired), isStandIn: p.isStandIn,
	}
	switch {
	case item.Desired == NoIndex:
		place.compareUndesiredItem()
	case item.Current == NoIndex:
		place.compareMissingItem()
	case !place.comparePair():
		item.Current, other = NoIndex, &Item{Current: item.Current, Prior: NoIndex, Desired: NoIndex, Key: item.Key}
		if hasLastingKey := item.Key.Of(place.Desired) != "" && item.Key.Of(place.Prior) != ""; place.Intent != AsBefore && !hasLastingKey {
			item.Prior, other.Prior = NoIndex, item.Prior
		}
		place, _ = p.compareItem(current, item)
	}
	return place, other
}

// comparePair compares a desired item with a current one, and reports whether the two can be one item.
func (p *Place) comparePair() bool {
	hasKey, keyMatches := p.matchKey(p.Desired)
	if hasKey && !keyMatches {
		return false
	}
	p.compare()
	switch {
	case hasKey:
		p.Item.Pairing = ByKey
	case p.Owner == Ignored && !p.meets(p.Desired), p.Verdict == Different && p.Desired.Kind() != document.Object:
		return false
	case p.Verdict == Different && p.Intent == Edited && keepsItsShape(p.Prior, p.Desired) && p.hasPriorValues():
		p.Item.Pairing = ByPrior
	case p.Verdict == Different:
		p.Item.Pairing = ByLikeness
	default:
		p.Item.Pairing = ByValue
	}
	return true
}

// matchKey reports whether a declared item has a key, and whether the current item has that key in any spelling.
func (p *Place) matchKey(declared document.Value) (hasKey, matches bool) {
	for _, name := range p.Item.Key {
		want, have := declared.Get(name), p.Current.Get(name)
		if !want.IsScalar() {
			continue
		}
		hasKey = true
		member := Place{Node: p.Node.Member(name), Parent: p, Key: name, Current: have, comparer: p.comparer, isStandIn: p.isStandIn}
		if !member.Has(want) {
			return true, false
		}
	}
	return hasKey, hasKey
}

// compareMissingItem handles a desired item that the resource lacks. No item says nothing, whatever it holds.
func (p *Place) compareMissingItem() {
	p.Intent = p.intent()
	p.judge(NoReason)
	p.settleIgnored()
}

// compareUndesiredItem handles an item that the desired list lacks. It is the user's removal only if it is shown to be the prior item.
func (p *Place) compareUndesiredItem() {
	if p.Item.Current == NoIndex {
		p.Intent = Removed
		p.judge(Empty)
		return
	}
	if p.Prior.Exists() {
		pairing, hasKey := p.pairWithPrior()
		if p.Item.Pairing = pairing; pairing == Unpaired {
			p.Item.ResemblesRemoved = !hasKey && p.Prior.Kind() == document.Object
			p.Prior, p.Item.Prior = document.Value{}, NoIndex
		}
	}
	p.marks.typed = nil
	if p.Prior.Exists() {
		p.Intent, p.marks.typed = Removed, p.Parent.marks.typed.Child(TakenItems)
	}
	if p.Prior.Kind() == document.Object {
		p.compareMembers()
	}
	p.judge(NoReason)
	p.settleIgnored()
	if p.Owner == User {
		p.settleOwner(document.Member{Value: p.Current}, p.Current)
	}
}

// IsPriorItem reports whether the resource's item is shown to be the one that the prior declaration has.
func (p *Place) IsPriorItem() bool {
	if !p.Prior.Exists() || !p.Current.Exists() {
		return false
	}
	pairing, _ := p.pairWithPrior()
	return pairing != Unpaired
}

// pairWithPrior returns the evidence that the resource's item is the prior one, and whether that has a key.
func (p *Place) pairWithPrior() (_ Pairing, hasKey bool) {
	hasKey, keyMatches := p.matchKey(p.Prior)
	switch {
	case keyMatches:
		return ByKey, hasKey
	case !hasKey && p.meets(p.Prior):
		return ByValue, hasKey
	case !hasKey && p.isTheOnlyObject():
		return ByLikeness, hasKey
	}
	return Unpaired, hasKey
}

// keepsItsShape reports whether an item with no key can be an edit of the prior one. One that has
// both lost and gained members, as a listener's action does when it changes its type, is another item.
func keepsItsShape(prior, desired document.Value) bool {
	var hasLost, hasGained bool
	for pair := range document.Zip(prior, desired) {
		hasLost, hasGained = hasLost || pair.Left.IsSet() && !pair.Right.IsSet(), hasGained || pair.Right.IsSet() && !pair.Left.IsSet()
	}
	return prior.Kind() == document.Object && (!hasLost || !hasGained)
}

// meets reports whether the resource's item has every value of a declared one, even if the item is ignored. Others may have added to it.
func (p *Place) meets(declared document.Value) bool {
	if document.Same(p.Current, declared) {
		return true
	}
	trial := p.against(p.Current, declared, declared)
	if trial.marks.typed = nil; trial.marks.isIgnored() {
		trial.marks = marks{}
	}
	return !trial.compare().lacksDeclared()
}

func (p *Place) lacksDeclared() bool {
	if p.Verdict != Different || p.Reason != ByParts {
		return p.Verdict == Different && p.Intent != Undeclared
	}
	return slices.ContainsFunc(p.Parts, func(part *Place) bool { return part.Key != description && part.lacksDeclared() })
}

// description names the member that says nothing of which item it is on.
const description = "Description"

// hasPriorValues is meets for the prior value of a place that has been compared.
// It reads the parts, since comparing again at each level of nested lists would take quadratic time.
func (p *Place) hasPriorValues() bool {
	switch {
	case !p.Prior.IsSet(), p.Key == description, p.Owner == Ignored, p.Item != nil && p.Item.Pairing == ByPrior:
		return true
	case p.Intent == AsBefore:
		return !p.lacksDeclared()
	case p.Reason != ByParts:
		return p.meets(p.Prior)
	}
	priorItems := 0
	for _, part := range p.Parts {
		if !part.hasPriorValues() {
			return false
		}
		if part.Item != nil && part.Prior.Exists() {
			priorItems++
		}
	}
	return p.Prior.Kind() != document.Array || priorItems == p.Prior.Len()
}

// isTheOnlyObject reports whether the list only wraps one object, to which nobody else is known to add.
func (p *Place) isTheOnlyObject() bool {
	list := p.Parent
	return list.Prior.Len() == 1 && list.Current.Len() == 1 && p.Prior.Kind() == document.Object && !list.Node.Is(schema.Additive)
}
