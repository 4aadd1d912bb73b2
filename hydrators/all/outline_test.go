package all_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch/hydrators/all"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/golden"
	"github.com/ccpatch/ccpatch/internal/render"
	"github.com/ccpatch/ccpatch/internal/selector"
)

// outlinesDir holds a small schema for each type that has a case, so that the cases run without the registry.
// An outline has only the names, types and flags of the properties that the cases use.
const outlinesDir = "testdata/outlines"

// TestOutlinesAgreeWithTheRegistry derives the outlines, which -update writes.
func TestOutlinesAgreeWithTheRegistry(t *testing.T) {
	schemas := snapshot(t)
	for typeName, used := range usedPaths(t) {
		data, err := schemas.Document(t.Context(), typeName)
		must(t, err)
		file := strings.ToLower(strings.ReplaceAll(typeName, "::", "-")) + ".json"
		golden.Check(t, filepath.Join(outlinesDir, file), compact(outline(parse(t, string(data)), used), "")+"\n")
	}
}

// usedPaths returns the patterns that the cases and the reads of each type name.
func usedPaths(t *testing.T) map[string][]document.Path {
	used := map[string][]document.Path{}
	for _, c := range loadCases(t) {
		paths := leaves(parse(t, c.model), nil)
		for pointer, value := range c.Respelt {
			paths = append(paths, leaves(parse(t, string(value)), document.ParsePointer(pointer))...)
		}
		typed, _, _ := strings.Cut(c.Set, "=")
		edited, err := selector.Parse(typed)
		must(t, err)
		paths = append(paths, edited.Literal())
		used[c.Type] = slices.Concat(used[c.Type], paths, document.ParsePointers(slices.Concat(c.Unreadable, c.Kept)))
	}
	for _, read := range all.New(aws.Config{}).Reads() {
		if used[read.Type] != nil {
			used[read.Type] = slices.Concat(used[read.Type], document.ParsePointers(read.Paths), document.ParsePointers(read.Hidden))
		}
	}
	return used
}

func leaves(value document.Value, path document.Path) []document.Path {
	paths := []document.Path{path}
	for i, member := range value.Members() {
		paths = append(paths, leaves(member.Value, path.Child(value.Segment(i)))...)
	}
	return paths
}

func outline(source document.Value, used []document.Path) document.Value {
	modelPath := func(pointer string) document.Path {
		return document.ParsePointer(strings.TrimPrefix(pointer, "/properties"))
	}
	for _, pointer := range source.Get("primaryIdentifier").Texts() {
		used = append(used, modelPath(pointer))
	}
	isUsed := func(pointer string) bool { return slices.ContainsFunc(used, modelPath(pointer).Covers) }
	result := outlinePlace(source, source, used).With("typeName", source.Get("typeName"))
	noPermissions := document.NewObject().With("permissions", document.NewArray())
	for _, handler := range []string{"read", "update"} {
		result = result.WithAt(document.Path{"handlers", handler}, noPermissions)
	}
	for _, list := range []string{"primaryIdentifier", "readOnlyProperties", "writeOnlyProperties", "createOnlyProperties", "conditionalCreateOnlyProperties"} {
		result = withAny(result, list, keep(source.Get(list), func(_ string, pointer document.Value) bool { return isUsed(pointer.Text()) }))
	}
	return result
}

// outlinePlace outlines one subschema, given the used paths from there down.
func outlinePlace(source, subschema document.Value, used []document.Path) document.Value {
	subschema = flatten(source, subschema)
	result := keep(subschema, func(keyword string, _ document.Value) bool {
		return slices.Contains([]string{"type", "insertionOrder", "uniqueItems", "default"}, keyword)
	})
	below := func(name string) (paths []document.Path) {
		for _, path := range used {
			if len(path) > 0 && (document.Path{name}).Overlaps(path) {
				paths = append(paths, path[1:])
			}
		}
		return paths
	}
	properties := subschema.Get("properties").Map(func(_ int, name string, property document.Value) document.Value {
		if paths := below(name); paths != nil {
			return outlinePlace(source, property, paths)
		}
		return document.Value{}
	})
	result = withAny(result, "properties", properties)
	result = withAny(result, "required", keep(subschema.Get("required"), func(_ string, name document.Value) bool { return properties.Get(name.Text()).Exists() }))
	inside := below(document.Wildcard)
	switch patterns := subschema.Get("patternProperties"); {
	case subschema.Get("items").Exists() && inside != nil:
		return result.With("items", outlinePlace(source, subschema.Get("items"), inside))
	case patterns.Len() > 0:
		return result.With("additionalProperties", outlinePlace(source, patterns.Members()[0].Value, inside))
	case subschema.Get("properties").Len() > 0:
		return result.With("additionalProperties", document.NewBool(false))
	}
	return result
}

// flatten lays a subschema over what it refers to and over the properties of its alternatives.
func flatten(source, subschema document.Value) document.Value {
	if reference := subschema.Get("$ref"); reference.Exists() {
		target := source.At(document.ParsePointer(strings.TrimPrefix(reference.Text(), "#")))
		subschema = document.Overlay(flatten(source, target), subschema.With("$ref", document.Value{}))
	}
	for _, keyword := range []string{"oneOf", "anyOf", "allOf"} {
		for _, branch := range subschema.Get(keyword).Items() {
			subschema = document.Overlay(flatten(source, branch).With("required", document.Value{}), subschema)
		}
	}
	return subschema
}

func keep(container document.Value, wanted func(key string, member document.Value) bool) document.Value {
	return container.Map(func(_ int, key string, member document.Value) document.Value {
		if wanted(key, member) {
			return member
		}
		return document.Value{}
	})
}

func withAny(object document.Value, key string, container document.Value) document.Value {
	if container.Len() == 0 {
		return object
	}
	return object.With(key, container)
}

// compact writes a value on one line if it fits, and otherwise each of its members on a line.
func compact(value document.Value, indent string) string {
	const width = 160
	if len(indent)+len(value.JSON()) <= width || !value.IsContainer() {
		return string(value.JSON())
	}
	if value.Kind() == document.Array {
		return strings.ReplaceAll(render.Indented(value.JSON()), "\n", "\n"+indent)
	}
	var lines []string
	for _, member := range value.Members() {
		lines = append(lines, indent+`  "`+member.Key+`": `+compact(member.Value, indent+"  "))
	}
	return "{\n" + strings.Join(lines, ",\n") + "\n" + indent + "}"
}
