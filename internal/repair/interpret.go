package repair

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// interpreter applies a foreign patch to the hydrated model, as its author meant it. Reads
// leave out empty values, so a missing member may be replaced and a missing parent is made.
type interpreter struct {
	*repairer
	root    *place
	carried allowance
	// guards are the tests that AWS can repeat against its own read.
	guards []Operation
	// blind lists the unreadable values that the patch sets or removes.
	blind []document.Path
}

// access is what an operation does at the end of its path.
type access uint8

const (
	testing access = iota
	reading
	inserting
	replacing
	removing
)

// interpret returns the model that the patch means, or the reason why that cannot be told.
func (r *repairer) interpret() (*interpreter, *patch.Finding) {
	in := &interpreter{repairer: r, root: &place{value: r.base}}
	for i := range r.Patch {
		if refusal := in.apply(&r.Patch[i]); refusal != nil {
			return nil, refusal
		}
	}
	return in, settle(r.Schema.Root(), in.root)
}

func (in *interpreter) apply(op *Operation) *patch.Finding {
	switch op.Name {
	case opTest:
		return in.test(op)
	case opRemove:
		return in.write(op.Path, removing, nil)
	case opReplace:
		return in.write(op.Path, replacing, &place{value: op.Value, own: true})
	case opAdd:
		return in.write(op.Path, inserting, &place{value: op.Value, own: true})
	}
	value, refusal := in.read(op.From, reading)
	switch {
	case refusal != nil:
		return refusal
	case !value.Exists():
		return noSuchPath(op.From)
	case !in.carried.admits(value):
		return refuse(codes.PatchTooLarge, op.From, fmt.Sprintf("takes the patch past %d MiB of moved and copied values", maxCarried>>20), "write the values out")
	case in.holdsSecret(op.From, value) && !in.holdsSecret(op.Path, value):
		return refuse(codes.Unreadable, op.From, "is a secret, which is not copied to a place that is shown in the clear", "write the value out")
	case op.Name == opCopy:
	case len(op.Path) > len(op.From) && slices.Equal(op.From, op.Path[:len(op.From)]):
		return refuse(codes.NoSuchPath, op.From, "cannot be moved into itself", "")
	default:
		if refusal := in.write(op.From, removing, nil); refusal != nil {
			return refusal
		}
	}
	return in.write(op.Path, inserting, &place{value: value})
}

func (in *interpreter) holdsSecret(path document.Path, value document.Value) bool {
	return !document.Same(in.Schema.MaskAt(in.base, path, value), value)
}

// descend returns the open container that holds the last segment of path, or nil if there is none.
func (in *interpreter) descend(path document.Path, how access) (*place, *patch.Finding) {
	container, n := in.root, in.Schema.Root()
	for depth, segment := range path {
		if !container.openAs(n, segment, how == inserting || how == replacing) {
			return nil, nil
		}
		child, last := container.child(segment), depth == len(path)-1
		switch {
		case how == testing || last && how == inserting || !container.isAmbiguous(n, child):
		case how == reading:
			return nil, ambiguousIndex(path[:depth])
		default:
			container.noteDoubt(path[:depth])
		}
		if last {
			break
		}
		if n = n.Inside(container.value, segment); in.isUnreadable(n, path[:depth+1], container, child) {
			return nil, refuse(codes.Unreadable, path[:depth+1], "is hidden from reads and could not be rebuilt, so nothing inside it can be addressed",
				"send the whole value with one add")
		}
		switch {
		case child != nil:
		case how == inserting || how == replacing:
			if child = (&place{value: document.NewNull()}); how == replacing && container.isList() || !container.add(segment, child) {
				return nil, noSuchPath(path[:depth+1])
			}
		case how == removing && container.isList():
			return nil, noSuchPath(path[:depth+1])
		default:
			return nil, nil
		}
		container = child
	}
	return container, nil
}

// openAs opens the place as the container that the schema describes, making an empty one if asked.
func (p *place) openAs(n *schema.Node, segment string, create bool) bool {
	switch kind := p.value.Kind(); {
	case kind == document.String && (n.Allows(document.Object) || n.Allows(document.Array)):
		p.value = schema.EmbeddedJSON(p.value)
	case kind != document.Null || !create:
	case n.Child(segment) == n.Item() || !n.Allows(document.Object):
		p.value = document.NewArray()
	default:
		p.value = document.NewObject()
	}
	return p.open()
}

// isUnreadable reports whether the value at path is one that neither the reads nor the patch so far supply.
func (in *interpreter) isUnreadable(n *schema.Node, path document.Path, parent, held *place) bool {
	if held != nil || parent.own {
		return false
	}
	return n.Is(schema.Unread) || n.Is(schema.OutermostWriteOnly) && (n.Is(schema.Directive) || document.AnyCovers(in.unknown, path)) || document.AnyCovers(in.Hidden, path)
}

func (in *interpreter) read(path document.Path, how access) (document.Value, *patch.Finding) {
	if len(path) == 0 {
		return in.root.current(), nil
	}
	parent, refusal := in.descend(path, how)
	if parent == nil {
		return document.Value{}, refusal
	}
	n, held := in.Schema.At(path), parent.child(path[len(path)-1])
	partlyHidden := n.Is(schema.WriteOnly) && held != nil && !held.own && slices.ContainsFunc(slices.Concat(in.Hidden, in.Lossy), path.Overlaps)
	if partlyHidden || in.isUnreadable(n, path, parent, held) {
		return document.Value{}, refuse(codes.Unreadable, path, "is hidden from reads and could not be rebuilt, so it cannot be tested, moved or copied", "")
	}
	return held.current(), nil
}

func (in *interpreter) test(op *Operation) *patch.Finding {
	held, refusal := in.read(op.Path, testing)
	if refusal != nil {
		return refusal
	}
	// A caller that tests a parent of write-only values has seen it without them.
	if !document.Equal(held, op.Value) && !document.Equal(in.asRead(op.Path, held), op.Value) {
		return refuse(codes.TestFailed, op.Path, "does not have the value that the patch tests for", "read the resource again")
	}
	container, n, repeatable := in.root, in.Schema.Root(), true
	for depth, segment := range op.Path {
		child := container.child(segment)
		if container.isAmbiguous(n, child) {
			container.locate(child, op.Path[depth+1:], op.Value)
		}
		repeatable = repeatable && (!container.isList() || !orderUnknown(n))
		container, n = child, n.Inside(container.value, segment)
	}
	if read := in.Live.At(op.Path); repeatable && !n.Is(schema.WriteOnly) && document.Equal(read, op.Value) {
		in.guards = append(in.guards, Operation{Name: opTest, Path: op.Path, Value: read})
	}
	return nil
}

// write puts a value at path or, given none, removes what is there.
func (in *interpreter) write(path document.Path, how access, value *place) *patch.Finding {
	if len(path) == 0 {
		if value.current().Kind() != document.Object {
			return refuse(codes.NoSuchPath, nil, "the whole model can only be replaced by an object", "")
		}
		in.root = value
		return nil
	}
	parent, refusal := in.descend(path, how)
	switch {
	case refusal != nil:
		return refusal
	case how == removing && !in.Schema.Defines(path) && !in.base.At(path).Exists(), how != removing && parent == nil:
		return noSuchPath(path)
	case parent == nil:
		// A read leaves out a parent that holds only write-only values.
		if document.AnyCovers(in.unknown, path) {
			return in.write(path, replacing, &place{value: document.NewNull(), own: true})
		}
		return nil
	}
	n, key := in.Schema.At(path), path[len(path)-1]
	held := parent.child(key)
	if in.isUnreadable(n, path, parent, held) {
		if n.Is(schema.CreateOnly) && how != inserting {
			return refuse(codes.CreateOnly, path, "is create-only, so changing it needs a new resource", "replace the resource")
		}
		if in.blind = append(in.blind, path); how == removing {
			how, value = replacing, &place{value: document.NewNull(), own: true}
		}
	}
	if n.Is(schema.ReadOnly) && value != nil && value.value.IsSet() && !document.Equal(n.Coerce(value.value), n.Coerce(held.current())) {
		return refuse(codes.ReadOnly, path, "is read-only, so no update can set it", "leave the operation out")
	}
	in.root.markEdited(path)
	if how != inserting && !parent.remove(key) && parent.isList() || value != nil && !parent.add(key, value) {
		return noSuchPath(path)
	}
	return nil
}

// settle finishes the edited places. It refuses a list that is still in
// doubt, and drops what a read returned beside a choice that the patch changes.
func settle(n *schema.Node, p *place) *patch.Finding {
	if !p.edited || !p.opened {
		return nil
	}
	if refusal := p.doubt.refusal(); refusal != nil {
		return refusal
	}
	for _, item := range p.items {
		if refusal := settle(n.Item(), item); refusal != nil {
			return refusal
		}
	}
	for _, key := range slices.Sorted(maps.Keys(p.members)) {
		if refusal := settle(n.Member(key), p.members[key]); refusal != nil {
			return refusal
		}
	}
	changed := func(key string) bool {
		value := p.members[key].current()
		return value.IsSet() && !document.Equal(value, p.value.Get(key))
	}
	for _, rule := range n.Rules() {
		if rule.Kind == schema.KindAlternatives && !p.own && slices.ContainsFunc(rule.Members, changed) {
			maps.DeleteFunc(p.members, func(key string, member *place) bool { return !member.edited && slices.Contains(rule.Members, key) })
		}
	}
	return nil
}

func noSuchPath(path document.Path) *patch.Finding {
	return refuse(codes.NoSuchPath, path, "is no place in the resource, even with its write-only values",
		"check the path against cc-patch get; the resource may have changed since the patch was made")
}
