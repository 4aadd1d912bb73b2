package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-jsontypes/jsontypes"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// maxAttributes bounds a type whose definitions hold themselves, or expand almost without end.
const maxAttributes = 2000

// resourceType is what awscc generates from a CloudFormation schema.
type resourceType struct {
	name, typeName string
	root           *attribute
	// names has the property's name for each attribute's name, at whatever depth.
	names map[string]string
	// writeOnly has paths of attribute names. As in awscc, those inside a collection are not known.
	writeOnly [][]string
}

// definition is the part of JSON Schema that shapes an attribute.
type definition struct {
	Ref                           string `json:"$ref"`
	Type, Default                 any
	Properties, PatternProperties map[string]*definition
	OneOf                         []*definition
	Items                         *definition
	Required                      []string
	InsertionOrder                *bool
	UniqueItems                   bool
}

// typeSchema is a CloudFormation schema, and the resourceType that is being made from it.
type typeSchema struct {
	TypeName                                                      string
	Properties, Definitions                                       map[string]*definition
	Required                                                      []string
	ReadOnlyProperties, WriteOnlyProperties, CreateOnlyProperties []string

	kind       resourceType
	attributes int
}

func loadType(schemas fs.FS, file string) (*resourceType, error) {
	var s typeSchema
	data, err := fs.ReadFile(schemas, file)
	if err == nil {
		err = json.Unmarshal(data, &s)
	}
	if err != nil {
		return nil, err
	}
	parts := strings.Split(s.TypeName, "::")
	if len(parts) != 3 {
		return nil, fmt.Errorf("%q is not the name of a type", s.TypeName)
	}
	s.kind = resourceType{name: strings.ToLower(parts[1]) + "_" + snakeCase(parts[2]), typeName: s.TypeName, names: map[string]string{}}
	root := &attribute{required: true}
	if err := s.shape(root, &definition{Properties: s.Properties, Required: s.Required}, "/properties"); err != nil {
		return nil, err
	}
	s.kind.root, s.kind.names["id"] = root, cmp.Or(s.kind.names["id"], "ID")
	for _, pointer := range s.WriteOnlyProperties {
		if names := root.namesAt(strings.Split(strings.TrimPrefix(pointer, "/properties/"), "/")); names != nil {
			s.kind.writeOnly = append(s.kind.writeOnly, names)
		}
	}
	return &s.kind, nil
}

// resolve follows references, and takes alternatives for one object that has the properties of them all.
func (s *typeSchema) resolve(d *definition) definition {
	var initial any
	for hops := 0; d != nil && d.Ref != "" && hops <= len(s.Definitions); hops++ {
		if initial == nil {
			initial = d.Default
		}
		if name, isProperty := strings.CutPrefix(d.Ref, "#/properties/"); isProperty {
			d = s.Properties[name]
		} else {
			d = s.Definitions[strings.TrimPrefix(d.Ref, "#/definitions/")]
		}
	}
	resolved := *cmp.Or(d, &definition{})
	if initial != nil {
		resolved.Default = initial
	}
	if len(resolved.Properties) == 0 {
		resolved.Properties = map[string]*definition{}
		for _, alternative := range resolved.OneOf {
			maps.Copy(resolved.Properties, alternative.Properties)
		}
	}
	return resolved
}

// shape gives an attribute its type, and its members or its element.
func (s *typeSchema) shape(a *attribute, source *definition, pointer string) (err error) {
	if s.attributes++; s.attributes > maxAttributes {
		return fmt.Errorf("it has more than %d attributes", maxAttributes)
	}
	d := s.resolve(source)
	kind, _ := d.Type.(string)
	switch {
	case scalarTypes[kind] != nil:
		a.valueType = scalarTypes[kind]
	case kind == "array":
		err = s.shapeElement(a, d.Items, pointer)
		a.unordered = d.InsertionOrder != nil && !*d.InsertionOrder
		a.valueType = types.ListType{ElemType: a.element.valueType}
		if a.unordered && d.UniqueItems {
			a.valueType = types.SetType{ElemType: a.element.valueType}
		}
	case len(d.Properties) > 0:
		err = s.shapeMembers(a, d, pointer)
	case len(d.PatternProperties) > 0:
		err = s.shapeElement(a, d.PatternProperties[slices.Min(slices.Collect(maps.Keys(d.PatternProperties)))], pointer)
		a.valueType = types.MapType{ElemType: a.element.valueType}
	default:
		a.valueType = jsontypes.NormalizedType{}
	}
	if err == nil {
		a.rawType = a.valueType.TerraformType(context.Background())
	}
	return err
}

var scalarTypes = map[string]attr.Type{"string": types.StringType, "boolean": types.BoolType, "integer": types.Int64Type, "number": types.Float64Type}

func (s *typeSchema) shapeElement(a *attribute, d *definition, pointer string) error {
	a.element = &attribute{required: a.required, readOnly: a.readOnly}
	// The pointer gains no "*", so that, as in awscc, what a schema says of the items' members is missed.
	return s.shape(a.element, d, pointer)
}

func (s *typeSchema) shapeMembers(a *attribute, d definition, pointer string) error {
	a.members = map[string]*attribute{}
	isRoot := pointer == "/properties"
	if isRoot {
		a.members["id"] = &attribute{property: "ID", readOnly: true}
		_ = s.shape(a.members["id"], &definition{Type: "string"}, "") // The first string is within the bound.
	}
	for property, source := range d.Properties {
		name, pointer, initial := snakeCase(property), pointer+"/"+property, s.resolve(source).Default
		if isRoot {
			name = s.topLevelName(name)
		}
		if other := cmp.Or(s.kind.names[name], property); other != property || a.members[name] != nil {
			return fmt.Errorf("%s and %s would both be named %s", property, other, name)
		}
		member := &attribute{property: property, createOnly: slices.Contains(s.CreateOnlyProperties, pointer)}
		member.readOnly = a.readOnly || slices.Contains(s.ReadOnlyProperties, pointer)
		member.required = a.required && !member.readOnly && initial == nil && slices.Contains(d.Required, property)
		s.kind.names[name], a.members[name] = property, member
		if err := s.shape(member, source, pointer); err != nil {
			return err
		}
		member.setDefault(initial)
	}
	memberTypes := map[string]attr.Type{}
	for name, member := range a.members {
		memberTypes[name] = member.valueType
	}
	a.valueType = types.ObjectType{AttrTypes: memberTypes}
	return nil
}

// topLevelName avoids the names that Terraform keeps for itself.
func (s *typeSchema) topLevelName(name string) string {
	_, resource, _ := strings.Cut(s.kind.name, "_")
	switch name {
	case "provider":
		return "provider_name"
	case "id", "connection", "count", "depends_on", "for_each", "lifecycle", "provisioner":
		return resource + "_" + name
	}
	return name
}

var (
	wordStart  = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	acronymEnd = regexp.MustCompile(`([A-Z])([A-Z][a-z]{2})`)
	notInAName = regexp.MustCompile(`[^a-z0-9_]|^[0-9]`)
)

func snakeCase(name string) string {
	name = acronymEnd.ReplaceAllString(wordStart.ReplaceAllString(name, "${1}_${2}"), "${1}_${2}")
	return notInAName.ReplaceAllString(strings.ToLower(name), "_")
}
