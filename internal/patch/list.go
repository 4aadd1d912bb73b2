package patch

import (
	"slices"
	"strconv"

	"github.com/ccpatch/ccpatch/internal/compare"
	"github.com/ccpatch/ccpatch/internal/document"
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
		if item.Desired.Exists() && item.Prior.Exists() {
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
