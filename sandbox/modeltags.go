package sandbox

import (
	"cmp"
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// A stored model keeps its tags as a list of objects with a Key and a Value, or as a map.

// tagShape returns the schema of the property that holds the tags, or nil if the type has none of either kind.
func (s *resourceSchema) tagShape() *jsonschema.Schema {
	node, err := s.validator()
	if err != nil {
		return nil
	}
	for _, name := range s.tags {
		node = property(node, name)
	}
	if node = resolved(node); node != nil && len(node.Properties) > 0 {
		return nil
	}
	return node
}

// heldTags returns the list or the map in a model, or else an empty one of the kind that the schema asks for.
func (s *resourceSchema) heldTags(model object) any {
	if held := s.tags.find(model); len(held) == 1 && !isScalar(held[0]) {
		return held[0]
	}
	if shape := s.tagShape(); shape != nil && shape.Types != nil && slices.Contains(shape.Types.ToStrings(), "array") {
		return []any{}
	}
	return object{}
}

// tagMap returns a map, or a list of objects with a Value and a Key or a Name, as a new map.
func tagMap(held any) object {
	if tags, isMap := held.(object); isMap {
		return cloneObject(tags)
	}
	tags := object{}
	for _, tag := range (pointer{"*"}).objects(held) {
		if key := cmp.Or(text(tag, "Key"), text(tag, "Name")); key != "" {
			tags[key] = tag["Value"]
		}
	}
	return tags
}

func (s *resourceSchema) setTag(model object, key string, value any) {
	switch held := s.heldTags(model).(type) {
	case object:
		held[key] = value
		s.tags.set(model, held)
	case []any:
		for _, tag := range (pointer{"*"}).objects(held) {
			if text(tag, "Key") == key {
				tag["Value"] = value
				return
			}
		}
		s.tags.set(model, append(held, object{"Key": key, "Value": value}))
	}
}

func (s *resourceSchema) deleteTag(model object, key string) {
	switch held := s.heldTags(model).(type) {
	case object:
		delete(held, key)
	case []any:
		for i, item := range held {
			if tag, _ := item.(object); text(tag, "Key") == key {
				s.tags.set(model, slices.Delete(held, i, i+1))
				return
			}
		}
	}
}

// keepSystemTags gives desired the aws: tags that are stored, which no caller can change or remove.
func (s *resourceSchema) keepSystemTags(stored, desired object) {
	held := tagMap(s.heldTags(stored))
	for _, key := range slices.Sorted(maps.Keys(held)) {
		if isSystemTag(key) && s.tagShape() != nil {
			s.setTag(desired, key, held[key])
		}
	}
}
