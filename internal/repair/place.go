package repair

import (
	"slices"

	"github.com/ccpatch/ccpatch/internal/document"
)

// endOfList is the segment that names the place past a list's last item.
const endOfList = "-"

// place is a value under edit. It is opened only where an operation goes,
// so that a patch costs what it touches. A nil place holds nothing.
type place struct {
	// value is what the place held before any edit inside it.
	value   document.Value
	members map[string]*place
	items   []*place
	opened  bool
	// edited says that an operation wrote at or under the place, and own that the value is the patch's.
	edited, own bool

	// position is the index that an item had before any edit.
	position int
	// located marks an item that the caller is known to mean by its index, and gone one taken out of its list.
	located, gone bool
	// unlocated counts a list's items that are not located.
	unlocated int
	ambiguity *ambiguity
	// reported marks an item whose index has been noted for the findings.
	reported bool
}

func (p *place) isList() bool { return p.value.Kind() == document.Array }

// open readies a container for edits, and reports whether the place is one.
func (p *place) open() bool {
	if p == nil || p.opened || !p.value.IsContainer() {
		return p != nil && p.opened
	}
	p.opened = true
	children := make([]place, p.value.Len())
	if p.isList() {
		p.unlocated = len(children)
	} else {
		p.members = make(map[string]*place, len(children))
	}
	for i, member := range p.value.Members() {
		children[i] = place{value: member.Value, own: p.own, position: i}
		if p.isList() {
			p.items = append(p.items, &children[i])
		} else {
			p.members[member.Key] = &children[i]
		}
	}
	return true
}

func (p *place) child(segment string) *place {
	if !p.open() {
		return nil
	}
	if !p.isList() {
		return p.members[segment]
	}
	if index, ok := document.ParseIndex(segment); ok && index < len(p.items) {
		return p.items[index]
	}
	return nil
}

func (p *place) at(path document.Path) *place {
	for _, segment := range path {
		p = p.child(segment)
	}
	return p
}

// add sets a member or inserts an item, and reports whether the open container has such a place.
func (p *place) add(segment string, child *place) bool {
	child.edited, child.located = true, true
	if !p.isList() {
		p.members[segment] = child
		return true
	}
	index, ok := document.ParseIndex(segment)
	if segment == endOfList {
		index, ok = len(p.items), true
	}
	if !ok || index > len(p.items) {
		return false
	}
	p.items = slices.Insert(p.items, index, child)
	return true
}

// remove takes a member or an item out, and reports whether it was there.
func (p *place) remove(segment string) bool {
	child := p.child(segment)
	if child == nil {
		return false
	}
	child.gone = true
	if !p.isList() {
		delete(p.members, segment)
		return true
	}
	if !child.located {
		p.unlocated--
	}
	index, _ := document.ParseIndex(segment)
	p.items = slices.Delete(p.items, index, index+1)
	return true
}

// markEdited notes an edit inside each container on the way to path.
func (p *place) markEdited(path document.Path) {
	for _, segment := range path {
		if !p.open() {
			return
		}
		p.edited, p = true, p.child(segment)
	}
}

// current returns the value with its edits.
func (p *place) current() document.Value {
	switch {
	case p == nil:
		return document.Value{}
	case !p.opened || !p.edited:
		return p.value
	case p.isList():
		items := make([]document.Value, len(p.items))
		for i, item := range p.items {
			items[i] = item.current()
		}
		return document.NewArray(items...)
	}
	members := make([]document.Member, 0, len(p.members))
	for key, member := range p.members {
		members = append(members, document.Member{Key: key, Value: member.current()})
	}
	return document.NewObject(members...)
}

// maxCarried bounds the bytes that a patch may move and copy, since each copy can double the model.
const maxCarried = 1 << 20

// allowance counts the bytes that a patch has moved and copied.
type allowance int

func (a *allowance) admits(value document.Value) bool {
	if *a <= maxCarried {
		*a += allowance(len(value.JSON()))
	}
	return *a <= maxCarried
}
