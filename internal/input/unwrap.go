package input

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/selector"
)

// Unwrap returns the properties in a value: the value itself, or what is inside the output of
// get-resource, a CloudFormation resource block, or a template with one resource of the type.
// A blank value among them is an error: a template with an empty variable leaves one, and it must not remove the value.
func Unwrap(value document.Value, s *ccpatch.Schema) (document.Value, error) {
	model, err := unwrap(value, s)
	if path := firstBlank(model); err == nil && path != nil {
		return model, blankError(schema.Of(s), path)
	}
	return model, err
}

// firstBlank returns the path of a blank value, or nil if there is none.
func firstBlank(value document.Value) document.Path {
	if value.IsBlank() {
		return document.Path{}
	}
	for i, member := range value.Members() {
		if inside := firstBlank(member.Value); inside != nil {
			return slices.Insert(inside, 0, value.Segment(i))
		}
	}
	return nil
}

func blankError(s *schema.Schema, path document.Path) error {
	// A slip such as Password:hunter2 makes a key of a secret, which this error leaves out.
	for depth, segment := range path {
		if parent := s.At(path[:depth]); strings.ContainsAny(segment, ":=") && len(parent.Properties()) > 0 {
			return selector.UnknownProperty(s, parent, path[:depth+1])
		}
	}
	return fmt.Errorf(`%s is blank; write null to remove the value, "" for empty text, or take the line out to leave the value as it is`, path)
}

func unwrap(value document.Value, s *ccpatch.Schema) (document.Value, error) {
	root := schema.Of(s).Root()
	wraps := func(key string) bool { return value.Get(key).Exists() && !root.HasProperty(key) }
	// A resource can have a property named Type, as a record set has.
	typeNamesResource := value.Get("Type").Text() == s.TypeName() || !root.HasProperty("Type")
	switch {
	case value.Kind() == document.String && strings.HasPrefix(strings.TrimSpace(value.Text()), "{"):
		return document.ParseString(value.Text())
	case value.Kind() != document.Object:
		return value, fmt.Errorf("must hold an object of properties, not a single %s", value.Kind())
	case wraps("ResourceDescription"):
		return properties(value.Get("ResourceDescription"), value.Get("TypeName").Text(), s)
	case value.Len() == 2 && value.Get("Identifier").Exists() && wraps("Properties"):
		return properties(value, "", s)
	case isBlock(value) && typeNamesResource:
		return properties(value, value.Get("Type").Text(), s)
	case allBlocks(value.Get("Resources")):
		return onlyBlock(value.Get("Resources"), s)
	case allBlocks(value) && wraps(value.Members()[0].Key):
		return onlyBlock(value, s)
	}
	return value, nil
}

func isBlock(value document.Value) bool { return strings.Count(value.Get("Type").Text(), "::") >= 1 }

func allBlocks(value document.Value) bool {
	for _, member := range value.Members() {
		if !isBlock(member.Value) {
			return false
		}
	}
	return value.Kind() == document.Object && value.Len() > 0
}

func properties(wrapper document.Value, typeName string, s *ccpatch.Schema) (document.Value, error) {
	inside := wrapper.Get("Properties")
	switch {
	case typeName != "" && typeName != s.TypeName():
		return inside, fmt.Errorf("describes %s, not %s", typeName, s.TypeName())
	case inside.Kind() == document.String:
		return document.ParseString(inside.Text())
	case inside.Kind() != document.Object:
		return inside, fmt.Errorf("wraps %s, but has no Properties", s.TypeName())
	}
	return inside, nil
}

func onlyBlock(blocks document.Value, s *ccpatch.Schema) (document.Value, error) {
	var names []string
	for _, block := range blocks.Members() {
		if block.Value.Get("Type").Text() == s.TypeName() {
			names = append(names, block.Key)
		}
	}
	if len(names) != 1 {
		return blocks, fmt.Errorf("holds %d resources of type %s %v; give a file that holds exactly one", len(names), s.TypeName(), names)
	}
	return properties(blocks.Get(names[0]), "", s)
}
