package sample

import (
	"slices"
	"strconv"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/place"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Verb is what a user does to a model.
type Verb string

// The verbs.
const (
	AddValue    Verb = "add a value"
	EditValue   Verb = "edit a value"
	RemoveValue Verb = "remove a value"
	AddItem     Verb = "add an item"
	RemoveItem  Verb = "remove an item"
)

// Verbs lists every Verb.
var Verbs = []Verb{AddValue, EditValue, RemoveValue, AddItem, RemoveItem}

// Change is one thing that a user does to a model. Old is Absent for an addition, and New for a removal.
type Change struct {
	Verb     Verb
	Path     document.Path
	Old, New document.Value
}

// Apply returns the model with the change made.
func (c Change) Apply(model document.Value) document.Value { return model.WithAt(c.Path, c.New) }

// Change returns a change that alters what the model means and adds no fault to it, and whether it found one.
// Most are of values that can be updated, since a replacement shows little of a planner.
func (g *Generator) Change(model document.Value, verb Verb) (Change, bool) {
	paths := shuffle(g, targets(g.Root.Node, model, nil, verb))
	if !g.OneIn(8) {
		updatable := slices.DeleteFunc(slices.Clone(paths), func(path document.Path) bool { return g.schema.At(path).Is(schema.CreateOnly) })
		paths = append(updatable, paths...)
	}
	// The model may bring conditional rules into force, which give other defaults.
	root := place.Root(g.schema.For(model))
	faults := len(g.faults(model))
	for _, path := range paths[:min(len(paths), attempts)] {
		p := root.At(path)
		change := Change{Verb: verb, Path: path, Old: model.At(path)}
		if verb != RemoveValue && verb != RemoveItem {
			change.New = p.Node.Without(g.Other(p, change.Old), schema.ReadOnly)
		}
		if isMeant(root.Node, model, change) && len(g.faults(change.Apply(model))) <= faults {
			return change, true
		}
	}
	return Change{}, false
}

// isMeant reports whether a change says something new, and leaves no two items of a list alike.
func isMeant(root *schema.Node, model document.Value, change Change) bool {
	n := root.At(change.Path)
	switch change.Verb {
	case RemoveValue:
		if IsDefault(n, n.Without(change.Old, schema.ReadOnly)) {
			return false
		}
	case RemoveItem:
		// To empty a list that holds its default is to ask for that default.
		if list := change.Path[:len(change.Path)-1]; IsDefault(root.At(list), model.At(list)) {
			return false
		}
	default:
		if !change.New.Exists() || change.New.IsEmpty() {
			return false
		}
	}
	changed := change.Apply(model)
	for depth, segment := range change.Path {
		list := changed.At(change.Path[:depth])
		index, _ := document.ParseIndex(segment)
		isGone := change.Verb == RemoveItem && depth == len(change.Path)-1
		if list.Kind() == document.Array && !isGone && hasTwin(root.At(change.Path[:depth]), slices.Delete(list.Slice(), index, index+1), list.Index(index)) {
			return false
		}
	}
	return true
}

// targets returns the paths in and under a value at which the verb can be done.
func targets(n *schema.Node, value document.Value, path document.Path, verb Verb) (paths []document.Path) {
	isList := value.Kind() == document.Array
	if verb == AddItem && isList {
		paths = append(paths, path.Child(strconv.Itoa(value.Len())))
	}
	for _, name := range n.Properties() {
		if verb == AddValue && value.Kind() == document.Object && !value.Get(name).Exists() && !n.Member(name).Is(schema.ReadOnly) {
			paths = append(paths, path.Child(name))
		}
	}
	for i, member := range value.Members() {
		child, childPath := n.Inside(value, member.Key), path.Child(value.Segment(i))
		if child.Is(schema.ReadOnly) {
			continue
		}
		if verb == EditValue && member.Value.IsScalar() || verb == RemoveItem && isList || verb == RemoveValue && !isList && !n.Requires(member.Key) {
			paths = append(paths, childPath)
		}
		paths = append(paths, targets(child, member.Value, childPath, verb)...)
	}
	return paths
}
