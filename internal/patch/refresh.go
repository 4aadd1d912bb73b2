package patch

import (
	"slices"

	"github.com/ccpatch/ccpatch/internal/compare"
	"github.com/ccpatch/ccpatch/internal/declare"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// refresher reads a comparison with a declaration that was applied.
type refresher struct{ *facts }

// Refresh returns the hydrated model as a provider should store it. Wherever a plan would leave the resource
// alone, the result has the declaration's own order and spelling, so that only real drift shows.
func Refresh(r Request) document.Value {
	current := r.Current()
	r.Schema = r.Schema.For(r.Desired, current)
	declared := declare.Normalise(r.Schema, current, r.Desired)
	root := compare.Models(compare.Input{Resource: &r.Resource, Current: current, Prior: declared, Desired: declared})
	return refresher{&facts{Request: &r, root: root}}.refreshObject(root, r.Desired)
}

// refresh returns what to store for one place, which was declared as spelt.
func (r refresher) refresh(p *compare.Place, spelt document.Value) document.Value {
	isDeclared := p.Desired.IsSet()
	// Text that spells an object, or tags in another shape, has no parts to go into.
	hasParts := p.Reason == compare.ByParts && spelt.Kind() == p.Desired.Kind()
	switch {
	case p.Node.Is(schema.ReadOnly):
		return p.Current
	case p.IsUnreadable():
		return spelt
	case !isDeclared && (p.Owner != compare.User || p.Node.Is(schema.WriteOnly) && !showsUndeclared(r.Request, p.Node)):
		return document.Value{}
	case !isDeclared && !p.Current.IsSet() && spelt.IsSet():
		return spelt
	case !isDeclared:
	case r.outcomeAt(p) == leaveMoved, r.outcomeAt(p) != send && (!hasParts || !p.Current.IsSet()):
		return spelt
	case hasParts && spelt.Kind() == document.Array && p.Current.IsSet():
		return r.refreshList(p, spelt)
	case hasParts && (p.Current.IsSet() || p.Node.Holds(schema.WriteOnly)) && spelt.Kind() == document.Object:
		// A read leaves out a parent that holds only write-only values.
		if object := r.refreshObject(p, spelt); object.Len() > 0 || p.Current.IsSet() {
			return object
		}
	}
	return believable(&r.Resource, p.Node, p.CurrentPath(), p.Current)
}

// showsUndeclared reports whether a hydrated value that is not declared belongs in the result. After an
// import all do. Otherwise it may be a default that the service filled in, unless the service fills in nothing there.
func showsUndeclared(r *Request, n *schema.Node) bool {
	root := r.Schema.Root()
	isImport := !slices.ContainsFunc(r.Desired.Members(), func(m document.Member) bool {
		return m.Value.IsSet() && root.HasProperty(m.Key) && !root.Member(m.Key).Is(schema.ReadOnly|schema.CreateOnly)
	})
	return isImport || n.Is(schema.Verbatim)
}

func (r refresher) refreshObject(p *compare.Place, spelt document.Value) document.Value {
	// What is read under another name is stored under the declared one.
	current := p.Container()
	for _, part := range p.Parts {
		if name := part.Node.ReadName(part.Key); name != part.Key && !current.Get(part.Key).Exists() && !spelt.Get(name).Exists() {
			current = current.With(name, document.Value{})
		}
	}
	var members []document.Member
	for pair := range document.Zip(current, spelt) {
		members = append(members, document.Member{Key: pair.Key, Value: r.refresh(p.Member(pair.Key), pair.Right)})
	}
	return document.NewObject(members...)
}

// refreshList puts the items that are declared first, in the declared order unless another order is drift.
func (r refresher) refreshList(list *compare.Place, spelt document.Value) document.Value {
	if spelt.Len() != list.Desired.Len() {
		// The declaration repeats an item of a set.
		if list.Verdict != compare.Different {
			return spelt
		}
		spelt = list.Desired
	}
	var inDeclaredOrder []document.Value
	inCurrentOrder := make([]document.Value, list.Current.Len())
	for _, item := range list.Parts {
		var value document.Value
		switch isOthers := item.Item.Pairing == compare.ByLikeness && list.Node.Is(schema.Additive); {
		case item.Item.Current == compare.NoIndex || isOthers || item.Owner != compare.User:
			continue
		case item.Item.Desired == compare.NoIndex:
			value = believable(&r.Resource, item.Node, item.CurrentPath(), item.Current)
		default:
			value = r.refresh(item, spelt.Index(item.Item.Desired))
		}
		inDeclaredOrder, inCurrentOrder[item.Item.Current] = append(inDeclaredOrder, value), value
	}
	if list.Order == compare.Different || list.Node.Is(schema.Ordered) && !list.Node.Is(schema.Additive) {
		return document.NewArray(inCurrentOrder...)
	}
	return document.NewArray(inDeclaredOrder...)
}
