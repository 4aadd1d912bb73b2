package repair

import (
	"slices"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// refreshPrior brings a stored state up to date, as awscc does before it makes a patch: readable values
// come from the resource, and write-only values stay. Each list keeps the state's order where the tool
// is certain to have kept it too, and is otherwise noted in refreshedLists.
func (in *interpreter) refreshPrior() (mismatch *patch.Finding) {
	read := in.asRead(nil, in.Live)
	in.drift = map[string][]patch.Change{}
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
	isDocument := n.Is(schema.Whole) || !n.Typed() || patch.IsPolicy(read)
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
	if stored.Kind() != document.Array || stored.Len() != read.Len() {
		in.refreshedLists = append(in.refreshedLists, path.Pattern())
		return read
	}
	partners, inPlace, identified := patch.PairItems(n, stored, read), true, true
	for i, j := range partners {
		inPlace = inPlace && i == j
		identified = identified && patch.SameItem(n, stored.Index(i), read.Index(j))
	}
	allPaired := !slices.ContainsFunc(partners, func(j int) bool { return j < 0 })
	var orderIsCertain bool
	if inPlace {
		orderIsCertain = identified || !in.hasDrifted(path)
	} else {
		// The tool keeps its own order of a set for as long as the items are the same.
		orderIsCertain = readsMayReorder(n) && !in.hasDrifted(path)
	}
	if !orderIsCertain || !allPaired {
		in.refreshedLists = append(in.refreshedLists, path.Pattern())
		return read
	}
	return stored.Map(func(i int, _ string, item document.Value) document.Value {
		return in.refresh(n.Item(), path.Child(stored.Segment(i)), item, read.Index(partners[i]))
	})
}

// hasDrifted reports whether the resource differs from the stored state at or under path.
func (in *interpreter) hasDrifted(path document.Path) bool {
	property := path[0]
	changes, compared := in.drift[property]
	if !compared {
		stored := in.asRead(nil, document.NewObject().With(property, in.Prior.Get(property)))
		plan, err := patch.Make(patch.Request{Schema: in.Schema, Live: in.asRead(nil, in.Live), Prior: stored, Desired: stored})
		changes = plan.Changes
		if err != nil {
			changes = []patch.Change{{Path: path[:1]}}
		}
		in.drift[property] = changes
	}
	return slices.ContainsFunc(changes, func(change patch.Change) bool { return path.Overlaps(change.Path) })
}
