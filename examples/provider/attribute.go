package main

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-jsontypes/jsontypes"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/boolplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/defaults"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/float64default"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/float64planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64default"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/listplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/mapplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/objectplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/setplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// attribute is a property, or the element of a collection, as Terraform sees it. One that is not
// required is computed, since the service may fill it in.
type attribute struct {
	property  string
	valueType attr.Type
	rawType   tftypes.Type
	// members are those of an object, by their attribute names.
	members map[string]*attribute
	// element is that of a list, a set or a map.
	element *attribute

	required, readOnly, createOnly, unordered bool

	stringDefault  defaults.String
	boolDefault    defaults.Bool
	int64Default   defaults.Int64
	float64Default defaults.Float64
}

// isJSON reports whether the value is free-form, which a configuration writes with jsonencode.
func (a *attribute) isJSON() bool { return a.valueType == jsontypes.NormalizedType{} }

func (a *attribute) isSet() bool { return a.rawType.Is(tftypes.Set{}) }

func (a *attribute) isMap() bool { return a.rawType.Is(tftypes.Map{}) }

func (a *attribute) null() tftypes.Value { return tftypes.NewValue(a.rawType, nil) }

// setDefault takes the default of a string, a boolean or a number. Each type uses only its own.
func (a *attribute) setDefault(value any) {
	if a.readOnly || a.isJSON() {
		return
	}
	switch value := value.(type) {
	case string:
		a.stringDefault = stringdefault.StaticString(value)
	case bool:
		a.boolDefault = booldefault.StaticBool(value)
	case float64:
		a.int64Default, a.float64Default = int64default.StaticInt64(int64(value)), float64default.StaticFloat64(value)
	}
}

// namesAt turns a path of properties into one of attribute names. It is nil unless the path leads through objects.
func (a *attribute) namesAt(properties []string) []string {
	if len(properties) == 0 {
		return []string{}
	}
	for name, member := range a.members {
		if member.property != properties[0] {
			continue
		}
		if rest := member.namesAt(properties[1:]); rest != nil {
			return append([]string{name}, rest...)
		}
	}
	return nil
}

func (a *attribute) memberSchemas() map[string]schema.Attribute {
	schemas := map[string]schema.Attribute{}
	for name, member := range a.members {
		schemas[name] = member.schema()
	}
	return schemas
}

func (a *attribute) schema() schema.Attribute {
	required, optional, computed := a.required, !a.required && !a.readOnly, !a.required
	switch {
	case a.element != nil:
		return a.collectionSchema(required, optional, computed)
	case a.members != nil:
		return schema.SingleNestedAttribute{Required: required, Optional: optional, Computed: computed, Attributes: a.memberSchemas(),
			PlanModifiers: modifiers(a, objectplanmodifier.UseStateForUnknown, objectplanmodifier.RequiresReplaceIfConfigured)}
	case a.valueType == types.BoolType:
		return schema.BoolAttribute{Required: required, Optional: optional, Computed: computed, Default: a.boolDefault,
			PlanModifiers: modifiers(a, boolplanmodifier.UseStateForUnknown, boolplanmodifier.RequiresReplaceIfConfigured)}
	case a.valueType == types.Int64Type:
		return schema.Int64Attribute{Required: required, Optional: optional, Computed: computed, Default: a.int64Default,
			PlanModifiers: modifiers(a, int64planmodifier.UseStateForUnknown, int64planmodifier.RequiresReplaceIfConfigured)}
	case a.valueType == types.Float64Type:
		return schema.Float64Attribute{Required: required, Optional: optional, Computed: computed, Default: a.float64Default,
			PlanModifiers: modifiers(a, float64planmodifier.UseStateForUnknown, float64planmodifier.RequiresReplaceIfConfigured)}
	}
	text := schema.StringAttribute{Required: required, Optional: optional, Computed: computed, Default: a.stringDefault,
		PlanModifiers: modifiers(a, stringplanmodifier.UseStateForUnknown, stringplanmodifier.RequiresReplaceIfConfigured)}
	if a.isJSON() {
		text.CustomType = jsontypes.NormalizedType{}
	}
	return text
}

func (a *attribute) collectionSchema(required, optional, computed bool) schema.Attribute {
	nested := schema.NestedAttributeObject{Attributes: a.element.memberSchemas()}
	ofObjects := a.element.members != nil
	switch {
	case a.isSet():
		plan := modifiers(a, setplanmodifier.UseStateForUnknown, setplanmodifier.RequiresReplaceIfConfigured)
		if ofObjects {
			return schema.SetNestedAttribute{Required: required, Optional: optional, Computed: computed, PlanModifiers: plan, NestedObject: nested}
		}
		return schema.SetAttribute{Required: required, Optional: optional, Computed: computed, PlanModifiers: plan, ElementType: a.element.valueType}
	case a.isMap():
		plan := modifiers(a, mapplanmodifier.UseStateForUnknown, mapplanmodifier.RequiresReplaceIfConfigured)
		if ofObjects {
			return schema.MapNestedAttribute{Required: required, Optional: optional, Computed: computed, PlanModifiers: plan, NestedObject: nested}
		}
		return schema.MapAttribute{Required: required, Optional: optional, Computed: computed, PlanModifiers: plan, ElementType: a.element.valueType}
	}
	plan := modifiers(a, listplanmodifier.UseStateForUnknown, listplanmodifier.RequiresReplaceIfConfigured)
	if a.unordered {
		plan = append([]planmodifier.List{anyOrder{}}, plan...)
	}
	if ofObjects {
		return schema.ListNestedAttribute{Required: required, Optional: optional, Computed: computed, PlanModifiers: plan, NestedObject: nested}
	}
	return schema.ListAttribute{Required: required, Optional: optional, Computed: computed, PlanModifiers: plan, ElementType: a.element.valueType}
}

func modifiers[Modifier any](a *attribute, useState, replace func() Modifier) (list []Modifier) {
	if !a.required {
		list = append(list, useState())
	}
	if a.createOnly {
		list = append(list, replace())
	}
	return list
}

// anyOrder plans no change to a list whose items have only moved.
type anyOrder struct{}

func (anyOrder) Description(context.Context) string { return "The order of the items does not matter." }

func (m anyOrder) MarkdownDescription(ctx context.Context) string { return m.Description(ctx) }

func (anyOrder) PlanModifyList(_ context.Context, request planmodifier.ListRequest, response *planmodifier.ListResponse) {
	unmatched := request.StateValue.Elements()
	for _, item := range request.PlanValue.Elements() {
		i := slices.IndexFunc(unmatched, item.Equal)
		if i < 0 {
			return
		}
		unmatched = slices.Delete(unmatched, i, i+1)
	}
	if len(unmatched) == 0 && !request.StateValue.IsNull() {
		response.PlanValue = request.StateValue
	}
}
