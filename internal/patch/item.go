package patch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/compare"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/finding"
	"github.com/ccpatch/ccpatch/internal/option"
)

// This file decides one item of a list, and says what it keeps or loses of the resource's.

// reportLeftItem says why an item stays, if the user may have expected it to go.
func (d *decision) reportLeftItem(item *compare.Place, list document.Path) {
	switch {
	case item.Owner == compare.AWS:
		d.reportNotTheUsers(item, list)
	case item.Owner == compare.Ignored:
	case item.Item.ResemblesRemoved, item.Intent == compare.Edited:
		d.findings.Add(finding.Warning, codes.ItemNotFound, list,
			"You changed or removed an item of this list, but no item on AWS matches what you had declared before. A similar item is left as it is, because it may be someone else's.",
			fmt.Sprintf("If the item at index %d is yours, remove it "+option.WithEdit+".", item.Item.Current))
	}
}

func (d *decision) decideItem(item *compare.Place, path document.Path) document.Value {
	if item.Reason == compare.Equal {
		return item.Current
	}
	start := len(d.changes)
	target := d.decide(item, path)
	isChanged := slices.ContainsFunc(d.changes[start:], func(c Change) bool { return !c.Unreadable })
	if isChanged {
		d.reportCarriedOver(item, path, target)
	}
	return target
}

// reportCarriedOver says what a changed item keeps of the resource's, unless a key shows that the user meant to change only a part of it.
func (d *decision) reportCarriedOver(item *compare.Place, path document.Path, target document.Value) {
	hasKey := item.Item.Pairing == compare.ByKey
	if hasKey && item.Intent != compare.Typed {
		return
	}
	message := "This item has no name or ID, so it was matched to an item on AWS by its values."
	if hasKey {
		message = "This item was matched to the item on AWS that has the same name or ID."
	}
	message += " The values that you have not changed stay as they are on AWS."
	switch names := item.Node.MembersBeyond(target, item.Desired, item.Prior); {
	case !hasKey && keepsIgnoredValue(item):
		d.findings.Add(finding.Warning, codes.CarriedOver, path, message+" That includes an ignored value, although you now declare another.",
			"If this is a new item, plan "+option.NotIgnoring+".")
	case len(names) > 0:
		d.findings.Add(finding.Info, codes.CarriedOver, path, message+" That includes "+strings.Join(names, ", ")+".", "To remove one of these, "+option.UnsetInItem+".")
	case !isInsideItem(item) && !document.Equal(item.Current, item.Prior) && !document.Equal(target, item.Node.Written(item.Desired)):
		d.findings.Add(finding.Info, codes.CarriedOver, path, message, "")
	}
}

// keepsIgnoredValue reports whether something under a place is newly declared otherwise than the resource has it, and is ignored.
func keepsIgnoredValue(p *compare.Place) bool {
	if p.Owner == compare.Ignored {
		return p.Desired.IsSet() && p.Intent != compare.AsBefore
	}
	return p.HoldsIgnored() && slices.ContainsFunc(p.Parts, keepsIgnoredValue)
}

// isInsideItem reports whether an item's list is in another item with no key, whose finding speaks for it too.
func isInsideItem(item *compare.Place) bool {
	outer := item.Parent
	for outer != nil && outer.Item == nil {
		outer = outer.Parent
	}
	return outer != nil && outer.Item.Pairing != compare.ByKey
}

// replaceItem writes a declared item in the place of one that only looks like it. Its changes show all that the old one loses.
func (d *decision) replaceItem(item *compare.Place, path document.Path) document.Value {
	target, from := item.Node.Written(item.Desired), item.CurrentPath()
	for _, change := range (Change{Path: slices.Clone(path), From: from, Before: item.Current, After: target}).parts(item.Node, false) {
		removesMember := !change.After.Exists() && lastIndex(change.From) < len(change.From)-1
		change.Implied = removesMember && !item.Prior.Has(change.From[len(from):].Pattern())
		d.changes = append(d.changes, change)
	}
	if lost := item.Node.MembersBeyond(item.Current, item.Desired, item.Prior); len(lost) > 0 && item.Intent != compare.Typed {
		d.findings.Add(finding.Warning, codes.Unproven, path,
			"This item replaces a similar one on AWS. It has no name or ID to show that the two are the same item, so it is written as you declare it. These properties of the old item are dropped: "+strings.Join(lost, ", ")+".",
			"Declare whatever should stay, or change the item "+option.WithEdit+".")
	}
	return target
}
