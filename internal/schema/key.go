package schema

import (
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
)

// ItemKey is the members that say which item of a list an item is, such as a tag's Key or a disk's DeviceName.
// It is empty for a list whose items have no names.
type ItemKey []string

// keyNames are the members that name an item wherever they occur, best first.
var keyNames = append(slices.Clip(tagKeyNames), "Id", "Name", "name", "Sid")

// ItemKey returns the key of the list here: the one that a rule gives, or else one of keyNames,
// or else the only name that the schema requires. It must be one that an item of the given lists has.
func (n *Node) ItemKey(lists ...document.Value) ItemKey {
	isUsed := func(member string) bool {
		hasMember := func(item document.Member) bool { return item.Value.Get(member).IsScalar() }
		return slices.ContainsFunc(lists, func(list document.Value) bool { return slices.ContainsFunc(list.Members(), hasMember) })
	}
	if slices.ContainsFunc(n.identity, isUsed) {
		return n.identity
	}
	item := n.Item()
	for i, name := range keyNames {
		if isUsed(name) && !item.Member(name).Is(ReadOnly|OutermostWriteOnly) {
			return keyNames[i : i+1]
		}
	}
	names := slices.DeleteFunc(slices.Clone(item.required), func(name string) bool { return !strings.HasSuffix(name, "Name") })
	if len(names) == 1 && isUsed(names[0]) {
		return names
	}
	return nil
}

// Of returns a text that two items share exactly if they have the same key, or "" for an item that has none.
func (k ItemKey) Of(item document.Value) string {
	if len(k) == 1 {
		return item.Get(k[0]).Text()
	}
	var key strings.Builder
	for _, member := range k {
		if value := item.Get(member); value.IsScalar() {
			key.WriteString(member + "=" + value.Text() + "\x00")
		}
	}
	return key.String()
}

// Name returns the value by which people name an item: that of the key's first member, or a scalar itself.
func (k ItemKey) Name(item document.Value) document.Value {
	switch {
	case item.IsScalar():
		return item
	case len(k) == 0 || !item.Get(k[0]).IsScalar():
		return document.Value{}
	}
	return item.Get(k[0])
}

// TellsApart reports whether no two items of a list have the same key.
func (k ItemKey) TellsApart(list document.Value) bool {
	if len(k) == 0 || list.Len() < 2 {
		return true
	}
	keys := make([]string, 0, list.Len())
	for _, item := range list.Items() {
		if key := k.Of(item); key != "" {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return len(slices.Compact(keys)) == len(keys)
}
