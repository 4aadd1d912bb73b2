package sandbox

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// This file is the Resource Groups Tagging API, for the types whose models are stored.

const (
	maxTaggedResources = 20
	maxTags            = 50
	maxARNLength       = 1011
	maxTagKeyLength    = 128
	maxTagValueLength  = 256
)

// tagEdit is the input of TagResources or UntagResources.
type tagEdit struct {
	ResourceARNList []string
	Tags            tagSet
	TagKeys         []string
}

func (e tagEdit) keys() []string { return append(slices.Sorted(maps.Keys(e.Tags)), e.TagKeys...) }

func (c *control) serveTagging(r *request) (reply, error) {
	var edit tagEdit
	if err := decodeJSON(r.body, &edit); err != nil {
		return reply{}, refuse("SerializationException", "The request body is not valid: %v", err)
	}
	switch r.Operation {
	case "TagResources":
		edit.TagKeys = nil
	case "UntagResources":
		edit.Tags = nil
	default:
		return reply{}, r.unsupported()
	}
	if err := edit.checkLimits(); err != nil {
		return reply{}, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	failed := object{}
	for _, name := range edit.ResourceARNList {
		if err := c.editTags(name, edit); err != nil {
			e := asAPIError(err)
			failed[name] = object{"ErrorCode": e.code, "ErrorMessage": e.message, "StatusCode": e.status}
		}
	}
	return jsonReply(r.Service, object{"FailedResourcesMap": failed}), nil
}

func (e tagEdit) checkLimits() error {
	outside := func(texts []string, least, most int) bool {
		return slices.ContainsFunc(texts, func(s string) bool { return len(s) < least || utf8.RuneCountInString(s) > most })
	}
	switch arns, keys := e.ResourceARNList, e.keys(); {
	case len(arns) == 0 || len(arns) > maxTaggedResources || outside(arns, 1, maxARNLength):
		return invalidTagging("A request names 1 to %d ARNs, each of 1 to %d characters.", maxTaggedResources, maxARNLength)
	case len(keys) == 0 || len(keys) > maxTags || outside(keys, 1, maxTagKeyLength):
		return invalidTagging("A request names 1 to %d tag keys, each of 1 to %d characters.", maxTags, maxTagKeyLength)
	case outside(slices.Collect(maps.Values(e.Tags)), 0, maxTagValueLength):
		return invalidTagging("A tag value has at most %d characters.", maxTagValueLength)
	}
	return nil
}

func invalidTagging(format string, args ...any) error {
	return refuse("InvalidParameterException", format, args...)
}

// editTags changes the tags of one resource, and runs no handler.
func (c *control) editTags(name string, edit tagEdit) error {
	schema, model := c.findTaggable(name)
	if model == nil || !strings.HasPrefix(name, "arn:") {
		return invalidTagging("The resource %s does not exist, or cannot be tagged.", name)
	}
	if slices.ContainsFunc(edit.keys(), isSystemTag) {
		return invalidTagging("Tag keys starting with 'aws:' are reserved for internal use")
	}
	edited := cloneObject(*model)
	for _, key := range edit.TagKeys {
		schema.deleteTag(edited, key)
	}
	for _, key := range slices.Sorted(maps.Keys(edit.Tags)) {
		schema.setTag(edited, key, edit.Tags[key])
	}
	own := tagMap(schema.heldTags(edited))
	maps.DeleteFunc(own, func(key string, _ any) bool { return isSystemTag(key) })
	if len(edit.Tags) > 0 && len(own) > maxTags {
		return invalidTagging("A resource can have at most %d tags.", maxTags)
	}
	*model = edited
	return nil
}

// findTaggable returns the stored resource whose identifier is an ARN, or else one that has it in a read-only property, or whose identifier it ends in.
func (c *control) findTaggable(name string) (schema *resourceSchema, model *object) {
	for _, typeName := range slices.Sorted(maps.Keys(c.stores)) {
		candidate, err := c.sandbox.schemas.lookup(typeName)
		if err != nil || candidate.tagShape() == nil {
			continue
		}
		if identified := c.stores[typeName].get(name); identified != nil {
			return candidate, identified
		}
		for _, row := range c.stores[typeName].rows {
			holds := func(p pointer) bool { return slices.Contains(p.find(*row), any(name)) }
			if model == nil && (slices.ContainsFunc(candidate.readOnly, holds) || candidate.isNamedByEnd(name, *row)) {
				schema, model = candidate, row
			}
		}
	}
	return schema, model
}

// isNamedByEnd reports whether an ARN of the type's own service ends in the last part of a resource's identifier. Many reads have no ARN.
func (s *resourceSchema) isNamedByEnd(name string, model object) bool {
	parts := strings.Split(strings.ReplaceAll(name, "-", ""), ":")
	service := strings.TrimSuffix(strings.ToLower(strings.Split(s.typeName, "::")[1]), "v2")
	if len(parts) < 6 || !strings.HasPrefix(parts[2], service) || len(s.identifier) == 0 {
		return false
	}
	return slices.ContainsFunc(s.identifier[len(s.identifier)-1].find(model), func(id any) bool {
		end := strings.TrimPrefix(fmt.Sprint(id), "/")
		return strings.HasSuffix(strings.TrimSuffix(name, "/"), "/"+end) || strings.HasSuffix(name, ":"+end)
	})
}
