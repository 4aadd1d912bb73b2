package repair

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/finding"
	"github.com/ccpatch/ccpatch/internal/policy"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// interpreter applies a foreign patch to the prior or the hydrated model, as its author meant it. Reads
// leave out empty values, so a missing member may be replaced and a missing parent is made.
type interpreter struct {
	*repairer
	// start is the model before the patch, and root the same with the operations so far.
	start   document.Value
	root    *place
	carried allowance
	// guards are the tests that AWS can repeat against its own read.
	guards []Operation
	// unreadable lists the values that the patch sets or removes, and whose present state is unknown.
	unreadable []document.Path
	indexes    []indexUse

	// fromPrior says that start is the prior.
	fromPrior bool
	// refreshedLists are the patterns of the lists whose order the tool may have changed since the prior was saved.
	refreshedLists []document.Path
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

// creates reports whether the access writes a value, and so makes any parent that is missing.
func (a access) creates() bool { return a == inserting || a == replacing }

// interpret returns the model that the patch means, or the reason why that cannot be told.
func (r *repairer) interpret() (*interpreter, *finding.Finding) {
	if r.Prior.Exists() {
		in, refusal, mismatch := r.interpretOnPrior()
		if mismatch == nil {
			return in, refusal
		}
		r.mismatch = mismatch
	}
	in := &interpreter{repairer: r, start: r.base, root: &place{value: r.base}}
	for i := range r.Patch {
		if refusal := in.apply(&r.Patch[i]); refusal != nil {
			return nil, refusal
		}
	}
	return in, in.finish(r.Schema.Root(), in.root)
}

func (in *interpreter) apply(op *Operation) *finding.Finding {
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
		return refuse(codes.PatchTooLarge, op.From, fmt.Sprintf("With this value, the patch moves and copies more than the limit of %d MiB.", maxCarried>>20), "Put the values themselves in the patch.")
	case in.holdsSecret(op.From, value) && !in.holdsSecret(op.Path, value):
		return refuse(codes.Unreadable, op.From, "This value is a secret, and the patch would copy it to a property that is not kept secret.", "Put the value itself in the patch.")
	case op.Name == opCopy:
	case len(op.Path) > len(op.From) && slices.Equal(op.From, op.Path[:len(op.From)]):
		return refuse(codes.NoSuchPath, op.From, "The patch moves this value into itself.", "")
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
func (in *interpreter) descend(path document.Path, how access) (*place, *finding.Finding) {
	container, n, inPolicy := in.root, in.Schema.Root(), false
	for depth, segment := range path {
		if inPolicy && isIndex(segment) && container.value.IsSet() && !container.isList() && policy.HoldsList(path[:depth]) {
			container.wrapInList()
		}
		if !container.openAs(n, segment, how.creates()) {
			return nil, nil
		}
		if how.creates() && container.mistakesForList(n, segment) {
			return nil, notAList(path[:depth])
		}
		inPolicy = inPolicy || policy.Is(container.value)
		child, last := container.child(segment), depth == len(path)-1
		insertsHere := last && how == inserting
		if how != testing && !insertsHere {
			if refusal := in.useIndex(n, path[:depth+1], container, child, how); refusal != nil {
				return nil, refusal
			}
		}
		if last {
			break
		}
		n = n.Inside(container.value, segment)
		if in.isUnreadable(n, path[:depth+1], container, child) {
			return nil, refuse(codes.Unreadable, path[:depth+1], "This value is write-only and could not be read, so the patch cannot change a part of it.",
				"Send the whole value with one add operation, or give the declaration that the patch was made from.")
		}
		if child == nil {
			// Only an add can make an item, and no other operation can do without one.
			needsItem := how == replacing || how == removing
			if container.isList() && needsItem {
				return nil, noSuchPath(path[:depth+1])
			}
			if !how.creates() {
				return nil, nil
			}
			child = &place{value: document.NewNull()}
			if !container.add(segment, child) {
				return nil, noSuchPath(path[:depth+1])
			}
		}
		container = child
	}
	return container, nil
}

// useIndex notes that an operation picks a child, if that is an item of a list that the patch did not write.
func (in *interpreter) useIndex(n *schema.Node, path document.Path, container, child *place, how access) *finding.Finding {
	if child == nil || child.own || !container.isList() {
		return nil
	}
	use := indexUse{path: path, list: n, item: child.value, position: child.position}
	switch ambiguous := container.hasOtherCandidates(child) && in.orderUnknown(n, path[:len(path)-1]); {
	case ambiguous && how == reading:
		return in.ambiguousIndex(use)
	case ambiguous:
		container.noteAmbiguity(use)
	case !child.reported:
		child.reported, in.indexes = true, append(in.indexes, use)
	}
	return nil
}

// isUnreadable reports whether the value at path is one that neither the reads, the prior nor the patch so far supply.
func (in *interpreter) isUnreadable(n *schema.Node, path document.Path, parent, held *place) bool {
	switch {
	case held != nil || parent.own || in.fromPrior:
		return false
	case n.Is(schema.Unread) || document.AnyCovers(in.Hidden, path):
		return true
	case n.Is(schema.OutermostWriteOnly):
		return n.Is(schema.Directive) || document.AnyCovers(in.unknown, path)
	}
	return false
}

func (in *interpreter) read(path document.Path, how access) (document.Value, *finding.Finding) {
	if len(path) == 0 {
		return in.root.current(), nil
	}
	parent, refusal := in.descend(path, how)
	if parent == nil {
		return document.Value{}, refusal
	}
	n, held := in.Schema.At(path), parent.child(path[len(path)-1])
	isRebuilt := n.Is(schema.WriteOnly) && held != nil && !held.own && !in.fromPrior
	partlyHidden := isRebuilt && slices.ContainsFunc(slices.Concat(in.Hidden, in.Lossy), path.Overlaps)
	if partlyHidden || in.isUnreadable(n, path, parent, held) {
		return document.Value{}, refuse(codes.Unreadable, path, "This value is write-only and could not be read, so the patch cannot test, move or copy it.", "")
	}
	return held.current(), nil
}

func (in *interpreter) test(op *Operation) *finding.Finding {
	held, refusal := in.read(op.Path, testing)
	if refusal != nil {
		return refusal
	}
	// A caller that tests a parent of write-only values has seen it without them.
	if !document.Equal(held, op.Value) && !document.Equal(in.asRead(op.Path, held), op.Value) {
		return refuse(codes.TestFailed, op.Path, "The resource does not have the value that the patch tests for.", "Read the resource again, and make a new patch.")
	}
	container, n, repeatable := in.root, in.Schema.Root(), true
	for depth, segment := range op.Path {
		child := container.child(segment)
		if container.hasOtherCandidates(child) && in.orderUnknown(n, op.Path[:depth]) {
			container.locate(child, op.Path[depth+1:], op.Value)
		}
		if container.isList() && readsMayReorder(n) {
			repeatable = false
		}
		container, n = child, n.Inside(container.value, segment)
	}
	if read := in.Live.At(op.Path); repeatable && !n.Is(schema.WriteOnly) && document.Equal(read, op.Value) {
		in.guards = append(in.guards, Operation{Name: opTest, Path: op.Path, Value: read})
	}
	return nil
}

// write puts a value at path or, given none, removes what is there.
func (in *interpreter) write(path document.Path, how access, value *place) *finding.Finding {
	if len(path) == 0 {
		if value.current().Kind() != document.Object {
			return refuse(codes.NoSuchPath, nil, "The patch replaces the whole resource with something that is not an object.", "")
		}
		in.root = value
		return nil
	}
	parent, refusal := in.descend(path, how)
	switch {
	case refusal != nil:
		return refusal
	case how == removing && !in.Schema.Defines(path) && !in.start.At(path).Exists():
		return noSuchPath(path)
	case how != removing && parent == nil:
		return noSuchPath(path)
	case parent == nil:
		// A read leaves out a parent that holds only write-only values.
		if !in.fromPrior && document.AnyCovers(in.unknown, path) {
			return in.write(path, replacing, &place{value: document.NewNull(), own: true})
		}
		return nil
	}
	n, key := in.Schema.At(path), path[len(path)-1]
	held := parent.child(key)
	if in.isUnreadable(n, path, parent, held) {
		if n.Is(schema.CreateOnly) && how != inserting {
			return refuse(codes.CreateOnly, path, "This property can be set only when the resource is created.", "Replace the resource to change it.")
		}
		in.unreadable = append(in.unreadable, path)
		if how == removing {
			how, value = replacing, &place{value: document.NewNull(), own: true}
		}
	}
	setsReadOnly := n.Is(schema.ReadOnly) && value.current().IsSet()
	if setsReadOnly && !document.Equal(n.Coerce(value.current()), n.Coerce(held.current())) {
		return refuse(codes.ReadOnly, path, "This property is read-only, so no update can set it.", "Take the operation out of the patch.")
	}
	in.root.markEdited(path)
	if how != inserting && !parent.remove(key) && parent.isList() {
		return noSuchPath(path)
	}
	if value != nil && !parent.add(key, value) {
		return noSuchPath(path)
	}
	return nil
}

// finish goes over the edited places once all operations are made. It refuses an index that could
// still mean several items, and drops what a read returned beside a choice that the patch changes.
func (in *interpreter) finish(n *schema.Node, p *place) *finding.Finding {
	if !p.edited || !p.opened {
		return nil
	}
	if p.ambiguity.matters() {
		return in.ambiguousIndex(p.ambiguity.use)
	}
	for _, item := range p.items {
		if refusal := in.finish(n.Item(), item); refusal != nil {
			return refusal
		}
	}
	for _, key := range slices.Sorted(maps.Keys(p.members)) {
		if refusal := in.finish(n.Member(key), p.members[key]); refusal != nil {
			return refusal
		}
	}
	if in.fromPrior {
		return nil // The planner compares the two declarations, and so knows which choice is new.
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

func noSuchPath(path document.Path) *finding.Finding {
	return refuse(codes.NoSuchPath, path, "The resource has nothing at this path, even among its write-only values.",
		"Check the path against the resource, which may have changed since the patch was made.")
}
