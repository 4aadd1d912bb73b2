package patch

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/compare"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/finding"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// listPolicy says how much of a list the declaration speaks for.
type listPolicy struct {
	// keepsOthers says that an item which is not shown to be the user's stays.
	keepsOthers bool
	// keepsDrift says that an item which is declared as before stays as the resource has it, or lacks it.
	keepsDrift bool
}

// policyOf returns the policy for a list. With takesAll, the user has asked for the removal of every item.
func (d *decision) policyOf(list *compare.Place, takesAll bool) listPolicy {
	n := list.Node
	if takesAll || list.Intent == compare.Typed {
		return listPolicy{}
	}
	keepsDrift := d.modeAt(n) == OnlyChanges && !isRewrittenSequence(list)
	return listPolicy{keepsOthers: keepsDrift || n.Is(schema.Additive) || n.Is(schema.Tags) && d.keepsOutsideTags(n), keepsDrift: keepsDrift}
}

// keepsOutsideTags reports whether tags that someone else has put on the resource stay, although a write-only value holds them.
// Tags that are merely settings, such as those for a template's instances, read back verbatim and do not.
func (d *decision) keepsOutsideTags(n *schema.Node) bool {
	return d.Mode == OnlyChanges && n.Is(schema.WriteOnly) && n.Holds(schema.Tags) && !n.Is(schema.Verbatim)
}

// isRewrittenSequence reports whether the user has changed an ordered list of plain values, such as
// a command line, in which others have done more than add. It may mean something only as a whole.
func isRewrittenSequence(list *compare.Place) bool {
	if !list.Node.Is(schema.Ordered) || list.Intent == compare.AsBefore || !list.Desired.IsSet() || list.Current.Index(0).IsContainer() {
		return false
	}
	found := 0
	for _, item := range list.Current.Items() {
		if document.Equal(item, list.Prior.Index(found)) {
			found++
		}
	}
	return found < list.Prior.Len()
}

// slot is one item of the target list.
type slot struct {
	item *compare.Place
	fill fill
}

// fill says where an item of the target comes from.
type fill uint8

const (
	// fromCurrent is the resource's item as it is.
	fromCurrent fill = iota
	// fromBoth is the resource's item with the declared values. It keeps its undeclared ones.
	fromBoth
	// fromDesired is the declared item, in the place of the resource's. It inherits nothing.
	fromDesired
	// asNew is the declared item, beside any that the resource has.
	asNew
	// fromRemoval is what is left of the resource's item once it is removed, which is mostly nothing.
	fromRemoval
)

// fills returns what becomes of one item: of the declared one, and of the resource's if that is another. Either may be absent.
func (d *decision) fills(item *compare.Place, policy listPolicy) (declared, current *slot) {
	isLeftAsItIs := policy.keepsDrift && item.Intent == compare.AsBefore && !item.Node.Contains(item.Desired, schema.WriteOnly)
	if !isLeftAsItIs && item.Owner != compare.Ignored {
		declared = &slot{item, asNew}
	}
	// An item that is exactly the prior one has nothing undeclared. That holds for every item of a list that was copied for an edit.
	hasNothingToInherit := item.Intent != compare.AsBefore && document.Equal(item.Current, item.Prior)
	switch pairing := item.Item.Pairing; {
	case item.Item.Current == compare.NoIndex && item.Item.Desired == compare.NoIndex:
		return nil, nil
	case item.Item.Current == compare.NoIndex:
		return declared, nil
	case item.Item.Desired == compare.NoIndex && isRemovable(item, policy):
		return nil, &slot{item, fromRemoval}
	case item.Item.Desired == compare.NoIndex:
		return nil, &slot{item, fromCurrent}
	case pairing != compare.ByLikeness, hasNothingToInherit, policy.keepsDrift && item.IsPriorItem():
		return &slot{item, fromBoth}, nil
	case policy.keepsOthers && !item.IsPriorItem():
		return declared, &slot{item, fromCurrent}
	}
	return &slot{item, fromDesired}, nil
}

// isRemovable reports whether an item that is not desired is the user's to remove.
func isRemovable(item *compare.Place, policy listPolicy) bool {
	if item.Intent == compare.Undeclared {
		return !policy.keepsOthers && (item.Owner == compare.User || item.Owner == compare.Others)
	}
	return item.Owner == compare.User
}

// decideList returns the target for a list, which is Absent if it is removed with all of its items.
func (d *decision) decideList(list *compare.Place, path document.Path, takesAll bool) document.Value {
	policy, start := d.policyOf(list, takesAll), len(d.changes)
	var declared, rest []slot
	others := 0
	for _, item := range list.Items() {
		desired, current := d.fills(item, policy)
		if desired != nil {
			declared = append(declared, *desired)
		}
		if current != nil {
			rest = append(rest, *current)
		}
		if current != nil && current.fill == fromCurrent && (item.Owner == compare.Others || item.Owner == compare.User) {
			others++
		}
	}
	slices.SortStableFunc(rest, func(a, b slot) int { return a.item.Item.Current - b.item.Item.Current })
	isNewlyEmptied := list.Desired.IsEmpty() && list.Intent != compare.AsBefore
	if others > 0 && (list.Node.Is(schema.Shared) || isNewlyEmptied) {
		d.reportSharedItems(path, others)
	}
	keepsCurrentOrder := policy.keepsDrift && !isReorderedByUser(list)
	slots := slices.Concat(declared, rest)
	if keepsCurrentOrder {
		slots = inCurrentOrder(slots)
	}
	items := d.fillSlots(slots, path)
	switch {
	case !keepsCurrentOrder && d.changesOrder(list, path):
		return d.recordWhole(list, path, document.NewArray(items...), start)
	case len(d.changes) == start:
		return unchangedList(list, slots, items)
	case !list.Current.IsSet():
		return d.recordWhole(list, path, document.NewArray(items...), start)
	}
	return document.NewArray(items...)
}

// fillSlots returns an item for each slot, which is Absent where nothing is left.
func (d *decision) fillSlots(slots []slot, path document.Path) []document.Value {
	items, index := make([]document.Value, len(slots)), 0
	for i, s := range slots {
		item := s.item
		switch s.fill {
		case fromCurrent:
			items[i] = item.Current
			d.reportLeftItem(item, path)
		case fromBoth:
			items[i] = d.decideItem(item, append(path, strconv.Itoa(index)))
		case fromDesired:
			items[i] = d.replaceItem(item, append(path, strconv.Itoa(index)))
		case asNew:
			items[i] = item.Node.Written(item.Desired)
			d.changes = append(d.changes, Change{Path: path.Child(strconv.Itoa(index)), After: items[i]})
		case fromRemoval:
			items[i] = d.removeItem(item, path, index)
		}
		if items[i].Exists() {
			index++
		}
	}
	return items
}

// reportLeftItem says why an item stays, if the user may have expected it to go.
func (d *decision) reportLeftItem(item *compare.Place, list document.Path) {
	switch {
	case item.Owner == compare.AWS:
		d.reportNotTheUsers(item, list)
	case item.Owner == compare.Ignored:
	case item.Item.ResemblesRemoved, item.Intent == compare.Edited:
		d.findings.Add(finding.Warning, codes.ItemNotFound, list,
			"The resource does not have an item that you changed or removed in this list as you had declared it. It has another with no key, which may be someone else's and so stays.",
			fmt.Sprintf("If that is the item, remove it with an edit. It has the index %d.", item.Item.Current))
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
	message := "This item has no key, so it is taken for the resource's item that has its other values."
	if hasKey {
		message = "The resource has an item with this key."
	}
	message += " Whatever you have not changed in it stays as the resource has it."
	switch names := item.Node.MembersBeyond(target, item.Desired, item.Prior); {
	case !hasKey && keepsIgnoredValue(item):
		d.findings.Add(finding.Warning, codes.CarriedOver, path, message+" That includes an ignored value, which is not the declared one.",
			"If this is a new item, plan without ignoring that value.")
	case len(names) > 0:
		d.findings.Add(finding.Info, codes.CarriedOver, path, message+" That includes "+strings.Join(names, ", ")+".", "To remove one of these, set it to null in the item.")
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
			"This item has no key, and nothing shows that it is the resource's item whose place it takes. So it is written as declared, without that item's "+strings.Join(lost, ", ")+".",
			"Declare whatever should stay, or change the item with an edit.")
	}
	return target
}

// changesOrder reports whether the same items in another order are a change.
func (d *decision) changesOrder(list *compare.Place, path document.Path) bool {
	order := *list
	order.Verdict, order.Reason = list.Order, compare.Reordered
	result := d.outcomeAt(&order)
	if result == leaveUnproven {
		d.reportUnproven(list, path, compare.Reordered)
	}
	return list.Order != compare.Same && (result == send || result == sendOverMoved)
}

// unchangedList returns the resource's list with the unreadable values that its items have gained.
func unchangedList(list *compare.Place, slots []slot, items []document.Value) document.Value {
	if !list.Node.Holds(schema.WriteOnly | schema.Unread) {
		return list.Current
	}
	filled := list.Container().Slice()
	for i, s := range slots {
		filled[s.item.Item.Current] = items[i]
	}
	return list.Current.Map(func(j int, _ string, _ document.Value) document.Value { return filled[j] })
}

// isReorderedByUser reports whether the items that both declarations have stand in another order in the two.
func isReorderedByUser(list *compare.Place) bool {
	var indexes []int
	for _, item := range list.Parts {
		isInBoth := item.Intent == compare.AsBefore || item.Item.Key.Of(item.Desired) != "" && item.Prior.Exists()
		if isInBoth {
			indexes = append(indexes, item.Item.Prior)
		}
	}
	return !slices.IsSorted(indexes)
}

// inCurrentOrder leaves the resource's items where they are, and puts each new one after the item that is declared before it.
func inCurrentOrder(slots []slot) []slot {
	type placed struct {
		slot
		position int
	}
	all, position := make([]placed, len(slots)), compare.NoIndex
	for i, s := range slots {
		if s.fill != asNew {
			position = s.item.Item.Current
		}
		all[i] = placed{s, position}
	}
	slices.SortStableFunc(all, func(a, b placed) int { return a.position - b.position })
	for i := range all {
		slots[i] = all[i].slot
	}
	return slots
}
