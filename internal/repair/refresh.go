package repair

import (
	"github.com/ccpatch/ccpatch/internal/compare"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/finding"
	"github.com/ccpatch/ccpatch/internal/policy"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// refreshPrior brings a stored state up to date, as awscc does before it makes a patch: readable values
// come from the resource, and write-only values stay. Each list keeps the state's order where the tool
// is certain to have kept it too, and is otherwise noted in refreshedLists.
func (in *interpreter) refreshPrior() (mismatch *finding.Finding) {
	read := in.asRead(nil, in.Live)
	refreshed := read
	for pair := range document.Zip(in.Prior, read) {
		n, path := in.Schema.Root().Member(pair.Key), document.Path{pair.Key}
		if !n.Holds(schema.WriteOnly|schema.Unread) && !in.addresses(path) {
			continue
		}
		refreshed = refreshed.With(pair.Key, in.refresh(n, path, pair.Left, pair.Right))
	}
	for _, list := range in.refreshedLists {
		for _, pattern := range in.Schema.WriteOnly() {
			if list.Covers(pattern) && in.Prior.Has(pattern) {
				return priorMismatch(list, "This list holds write-only values, and has changed since the tool's state was saved.")
			}
		}
	}
	in.start = refreshed
	return nil
}

func (in *interpreter) refresh(n *schema.Node, path document.Path, stored, read document.Value) document.Value {
	leftOutOfRead := n.Is(schema.Unread) && !read.IsSet()
	holdsHidden := stored.Kind() == document.Object && n.Holds(schema.WriteOnly)
	isDocument := n.Is(schema.Whole) || !n.Typed() || policy.Is(read)
	switch {
	case n.Is(schema.WriteOnly) || leftOutOfRead:
		return stored
	case read.IsContainer() && isDocument && !n.Holds(schema.WriteOnly):
		return read
	case read.Kind() == document.Array:
		return in.refreshList(n, path, stored, read)
	case read.Kind() != document.Object && !holdsHidden:
		return read
	}
	var members []document.Member
	for pair := range document.Zip(stored, read) {
		member := in.refresh(n.Member(pair.Key), path.Child(pair.Key), pair.Left, pair.Right)
		members = append(members, document.Member{Key: pair.Key, Value: member})
	}
	if object := document.NewObject(members...); object.Len() > 0 {
		return object
	}
	return read
}

func (in *interpreter) refreshList(n *schema.Node, path document.Path, stored, read document.Value) document.Value {
	if stored.Kind() == document.Array && stored.Len() == read.Len() {
		if list := compare.AsDeclared(n, read, stored); keepsItsOrder(list) {
			items := list.Items()
			return stored.Map(func(i int, _ string, item document.Value) document.Value {
				return in.refresh(n.Item(), path.Child(stored.Segment(i)), item, items[i].Current)
			})
		}
	}
	in.refreshedLists = append(in.refreshedLists, path.Pattern())
	return read
}

// keepsItsOrder reports whether a tool that refreshes a stored list is certain to count its items as before.
func keepsItsOrder(list *compare.Place) bool {
	inPlace, areKnown := true, true
	for _, item := range list.Items() {
		inPlace = inPlace && item.Item.Current == item.Item.Desired
		areKnown = areKnown && (item.Item.Pairing == compare.ByKey || item.Item.Pairing == compare.ByValue)
	}
	if inPlace {
		return areKnown
	}
	// The tool keeps its own order of a set for as long as the items are the same.
	return areKnown && readsMayReorder(list.Node) && list.Verdict != compare.Different
}
