package sandbox

import (
	"strconv"
	"strings"
)

// pointer is a path into a model. In one from a schema, "*" stands for every item of an array.
type pointer []string

// parsePointers reads a schema's list of "/properties/..." paths, skipping malformed ones.
func parsePointers(paths []string) []pointer {
	var pointers []pointer
	for _, path := range paths {
		if rest, ok := strings.CutPrefix(path, "/properties/"); ok {
			pointers = append(pointers, strings.Split(rest, "/"))
		}
	}
	return pointers
}

func (p pointer) String() string {
	var out strings.Builder
	for _, segment := range p {
		out.WriteString("/" + strings.ReplaceAll(strings.ReplaceAll(segment, "~", "~0"), "/", "~1"))
	}
	return out.String()
}

func (p pointer) parent() pointer { return p[:len(p)-1] }
func (p pointer) last() string    { return p[len(p)-1] }

// covers reports whether path is at or below p.
func (p pointer) covers(path pointer) bool {
	if len(path) < len(p) {
		return false
	}
	for i, segment := range p {
		if segment != "*" && segment != path[i] {
			return false
		}
	}
	return true
}

// find returns every value at p.
func (p pointer) find(value any) []any {
	if len(p) == 0 {
		return []any{value}
	}
	var found []any
	switch value := value.(type) {
	case object:
		if member, ok := value[p[0]]; ok {
			return p[1:].find(member)
		}
	case []any:
		if i, err := strconv.Atoi(p[0]); err == nil && i >= 0 && i < len(value) {
			return p[1:].find(value[i])
		}
		if p[0] == "*" {
			for _, item := range value {
				found = append(found, p[1:].find(item)...)
			}
		}
	}
	return found
}

// objects returns the values at p that are objects.
func (p pointer) objects(value any) []object {
	var objects []object
	for _, found := range p.find(value) {
		if o, ok := found.(object); ok {
			objects = append(objects, o)
		}
	}
	return objects
}

// remove deletes the values at p. Removing every item of an array removes the array.
func (p pointer) remove(model object) {
	for len(p) > 1 && p.last() == "*" {
		p = p.parent()
	}
	for _, holder := range p.parent().objects(model) {
		delete(holder, p.last())
	}
}

// set writes one value, making the objects above it.
func (p pointer) set(model object, value any) {
	for _, segment := range p.parent() {
		next, ok := model[segment].(object)
		if !ok {
			next = object{}
			model[segment] = next
		}
		model = next
	}
	model[p.last()] = value
}
