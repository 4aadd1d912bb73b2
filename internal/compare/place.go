// Package compare compares a resource with its prior and desired declarations, once, into a value.
//
// The comparison has no modes and decides nothing. At each place that is not plainly equal it records
// the verdict and its reason, what the user did there, whether the value could be read, how a list
// item was paired, and who owns it. Planning, drift, refresh, verification and repair read that.
package compare

import (
	"strconv"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Place is the comparison at one place of a model. Its readers must not change it.
type Place struct {
	Node   *schema.Node
	Parent *Place
	// Key is the name of a member. Item is set instead for an item of a list.
	Key  string
	Item *Item

	// Current is the resource's value, hydrated if it is write-only. In a JSON document, Desired
	// has gained the parts of Current that are ignored or that are not the user's.
	Current, Prior, Desired document.Value

	// Verdict says whether the resource has what Desired asks for. For a container it is the worst of its parts'.
	Verdict Verdict
	Reason  Reason
	Intent  Intent
	Owner   Owner
	// Order is the verdict on the order of a list's items.
	Order Verdict
	// OthersStatements counts the statements that Desired has gained.
	OthersStatements int

	// Parts are all items of a list: the desired ones in order, and then the rest. For an object they are
	// the members that either declaration has and that are not plainly equal. Members yields the undeclared ones too.
	Parts []*Place
	// StandIn is, for a value that cannot be read, the comparison with Prior in the place of Current. It is nil if there is no Prior.
	StandIn *Place

	comparer *comparer
	marks    marks
	// isStandIn says that Current is a declaration, which no service has respelt.
	isStandIn bool
}

// Intent is what the user did at a place.
type Intent uint8

// The intents.
const (
	// Undeclared is for a value that neither declaration has.
	Undeclared Intent = iota
	// AsBefore is for a value that both declarations have alike.
	AsBefore
	// Stated is for a declared value with no prior declaration to say whether it is new.
	Stated
	// Added is for a declared value that the prior declaration lacks.
	Added
	// Edited is for a value that the two declarations have differently, or that an edit reaches into.
	Edited
	// Removed is for a value that only the prior declaration has, or that is newly set to null.
	Removed
	// Typed is for a value that an edit sets or unsets, whatever was declared before.
	Typed
)

// Owner says whose a value is.
type Owner uint8

// The owners.
const (
	User Owner = iota
	// AWS owns read-only values and its own tags, which no update can change.
	AWS
	// Service owns the undeclared items and entries that a rule describes as its own.
	Service
	// Others may own any undeclared item or entry of a place that the service or other resources add to.
	Others
	// Ignored values are nobody's concern here, since the request says to leave them alone.
	Ignored
)

// NoIndex stands for the index of an item in a list that lacks it.
const NoIndex = -1

// Item says where one item stands in each of the three lists, and why those were taken for one item.
type Item struct {
	Current, Prior, Desired int
	Pairing                 Pairing
	// ResemblesRemoved marks an undeclared item with no key that is the most like one which the user removed, and which was not found.
	ResemblesRemoved bool
	// Key is the list's.
	Key schema.ItemKey
}

// Pairing is the evidence that the resource's item is the declared one.
type Pairing uint8

// The pairings.
const (
	// Unpaired items are only declared, or only in the resource.
	Unpaired Pairing = iota
	// ByKey items have the same key.
	ByKey
	// ByValue items have every declared value.
	ByValue
	// ByPrior items have every value of the prior item, which the user has edited.
	ByPrior
	// ByLikeness items are merely the most alike. That is no evidence.
	ByLikeness
)

// IsUnreadable reports whether this is the outermost place of a value whose current state is unknown.
func (p *Place) IsUnreadable() bool { return p.Reason == Unreadable }

// IsReadBack reports whether Current comes from the resource, and not from a prior declaration that stands in for it.
func (p *Place) IsReadBack() bool { return !p.isStandIn }

// IsEditedInside reports whether an edit names this place, or one above or under it.
func (p *Place) IsEditedInside() bool { return p.marks.typed != nil }

// HoldsIgnored reports whether the request ignores something at or under the place.
func (p *Place) HoldsIgnored() bool {
	return p.marks.ignoredCurrent != nil || p.marks.ignoredDesired != nil
}

// IsStray reports whether the place is an entry that someone has added to a declared map.
func (p *Place) IsStray() bool {
	isInDeclaredMap := p.Item == nil && len(p.Parent.Node.Properties()) == 0 && p.Parent.Desired.IsSet()
	return isInDeclaredMap && p.Intent == Undeclared && p.Owner == User && !p.Node.ReadsAsUnset(p.Current)
}

// Path returns the path of the place. An item has its desired index or, if it is not desired, its current one.
func (p *Place) Path() document.Path {
	return p.path(0, func(item *Item) int { return firstIndex(item.Desired, item.Current, item.Prior) })
}

// CurrentPath is Path with the indexes that the items have in the resource.
func (p *Place) CurrentPath() document.Path {
	return p.path(0, func(item *Item) int { return firstIndex(item.Current, item.Desired, item.Prior) })
}

// path returns the path with room for the segments below it.
func (p *Place) path(below int, index func(*Item) int) document.Path {
	switch {
	case p.Parent == nil:
		return make(document.Path, 0, below)
	case p.Item != nil:
		return append(p.Parent.path(below+1, index), strconv.Itoa(index(p.Item)))
	}
	return append(p.Parent.path(below+1, index), p.Key)
}

func firstIndex(indexes ...int) int {
	for _, index := range indexes {
		if index != NoIndex {
			return index
		}
	}
	return NoIndex
}
