package sample

import (
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// ItemKey returns the key or name that tells an item of a list from the others, or "" if it is nameless.
func ItemKey(list *schema.Node, item document.Value) string {
	return list.ItemKey(document.NewArray(item)).Of(item)
}

// hasTwin reports whether one of the items is like the given one, or has its key.
func hasTwin(list *schema.Node, items []document.Value, item document.Value) bool {
	key := ItemKey(list, item)
	return slices.ContainsFunc(items, func(other document.Value) bool {
		return alike(other, item) || key != "" && strings.EqualFold(ItemKey(list, other), key)
	})
}
