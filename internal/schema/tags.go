package schema

import (
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
)

// IsSystemTag reports whether a tag key is AWS's own, which no update may set or drop.
func IsSystemTag(key string) bool { return strings.HasPrefix(key, "aws:") }

// reshapeTags turns a map of tags into a list, or a list into a map.
func (n *Node) reshapeTags(tags document.Value) document.Value {
	if tags.Kind() == document.Object && n.IsPairList() {
		var items []document.Value
		for _, tag := range tags.Members() {
			isOneTag := tag.Key == "Key" && tags.Get("Value").Exists()
			if !tag.Value.IsScalar() || isOneTag {
				return tags
			}
			items = append(items, document.NewObject().With("Key", document.NewString(tag.Key)).With("Value", tag.Value))
		}
		return document.NewArray(items...)
	}
	if tags.Kind() != document.Array || !n.takes(document.Object) || len(n.names) > 0 {
		return tags
	}
	var members []document.Member
	seen := map[string]bool{}
	for _, tag := range tags.Items() {
		key := tag.Get("Key").Text()
		if key == "" || seen[key] || tag.Len() != 2 || !tag.Get("Value").IsScalar() {
			return tags
		}
		seen[key] = true
		members = append(members, document.Member{Key: key, Value: tag.Get("Value")})
	}
	return document.NewObject(members...)
}
