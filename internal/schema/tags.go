package schema

import (
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
)

// IsSystemTag reports whether a tag key is AWS's own, which no update may set or drop.
func IsSystemTag(key string) bool { return strings.HasPrefix(key, "aws:") }

// TagPlaces returns the patterns at which the type keeps its tags.
func (s *Schema) TagPlaces() []document.Path {
	var places []document.Path
	if s.root.HasProperty("Tags") {
		places = append(places, document.Path{"Tags"})
	}
	for _, m := range s.anchored {
		isListed := slices.ContainsFunc(places, func(place document.Path) bool { return place.Overlaps(m.rest) })
		if m.rule.trait == Tags && !isListed && s.Defines(m.rest) && !s.At(m.rest).Item().HasProperty("Tags") {
			places = append(places, m.rest)
		}
	}
	return places
}

// OwnTags returns the exact place of the resource's own tags, or nil if it has none or nothing says which of several they are.
func (s *Schema) OwnTags() document.Path {
	for _, m := range s.anchored {
		if m.rule.Own && s.Defines(m.rest) {
			return document.ParsePointer(strings.ReplaceAll(m.rest.String(), document.Wildcard, "0"))
		}
	}
	if places := s.TagPlaces(); len(places) > 0 && (len(places) == 1 || len(places[0]) == 1) && !slices.Contains(places[0], document.Wildcard) {
		return places[0]
	}
	return nil
}

// TagMembers returns the names of the key and the value in each item of a list of pairs, such as tags. They are empty for any other node.
func (n *Node) TagMembers() (key, value string) {
	if !n.takes(document.Array) {
		return "", ""
	}
	for _, names := range [][2]string{{"Key", "Value"}, {"key", "value"}, {"TagKey", "TagValue"}} {
		if n.Item().HasProperty(names[0]) && n.Item().HasProperty(names[1]) && (names[0] == "Key" || n.Is(Tags)) {
			return names[0], names[1]
		}
	}
	return "", ""
}

// IsSystemTagIn reports whether a member or an item of the value here is one of AWS's own tags.
func (n *Node) IsSystemTagIn(tag document.Member) bool {
	if !n.Is(Tags) {
		return false
	}
	return IsSystemTag(tag.Key) || IsSystemTag(tag.Value.Get(tag.Value.FirstSet(tagKeyNames)).Text())
}

// tagKeyNames are the names that schemas give to a tag's key.
var tagKeyNames = []string{"Key", "key", "TagKey"}

// reshapeTags turns a map of tags into a list, or a list into a map.
func (n *Node) reshapeTags(tags document.Value) document.Value {
	if key, value := n.TagMembers(); tags.Kind() == document.Object && key != "" {
		var items []document.Value
		for _, tag := range tags.Members() {
			isOneTag := tag.Key == key && tags.Get(value).Exists()
			if !tag.Value.IsScalar() || isOneTag {
				return tags
			}
			items = append(items, document.NewObject().With(key, document.NewString(tag.Key)).With(value, tag.Value))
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
