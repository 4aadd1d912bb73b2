package sample

import (
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Items returns the items of a list, and nothing for any other value.
func Items(list document.Value) (items []document.Value) {
	for _, item := range list.Items() {
		items = append(items, item)
	}
	return items
}

// Append returns the list with more items at its end.
func Append(list document.Value, items ...document.Value) document.Value {
	return document.NewArray(append(Items(list), items...)...)
}

// ItemKey returns the key or name that tells an item of a list from the others, or "" if it is nameless.
func ItemKey(list *schema.Node, item document.Value) string {
	var parts []string
	for _, name := range list.Identity() {
		if value := item.Get(name); value.IsScalar() {
			parts = append(parts, name+"="+value.Text())
		}
	}
	if len(parts) > 0 {
		return strings.Join(parts, " ")
	}
	names := []string{"Key", "key", "TagKey", "Id", "Name", "name"}
	for _, name := range list.Item().Properties() {
		if strings.HasSuffix(name, "Name") && list.Item().Requires(name) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		if value := item.Get(name); value.IsScalar() && !list.Item().Member(name).Is(schema.ReadOnly|schema.OutermostWriteOnly) {
			return name + "=" + value.Text()
		}
	}
	return ""
}

// hasTwin reports whether one of the items is like the given one, or has its key.
func hasTwin(list *schema.Node, items []document.Value, item document.Value) bool {
	key := ItemKey(list, item)
	return slices.ContainsFunc(items, func(other document.Value) bool {
		return alike(other, item) || key != "" && strings.EqualFold(ItemKey(list, other), key)
	})
}

// AttributeMembers returns the members that hold an item's key and its value, by a rule of kind resetItems.
func AttributeMembers(rule *schema.Rule) (key, value string) {
	if len(rule.Members) == 0 {
		return "Key", "Value"
	}
	return rule.Members[0], rule.Members[1]
}
