package framework

import (
	"context"
	"encoding/json"
	"maps"
	"math/big"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-jsontypes/jsontypes"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/provider"
)

var unknown = document.NewString(provider.Unknown)

// converter turns one request's Terraform values into documents, and back.
type converter struct {
	Resource
	ctx context.Context //nolint:containedctx // It lives for one request.
	// state has the resource's schema and its identifier.
	state       tfsdk.State
	diagnostics *diag.Diagnostics
	// keepsUncomputed has decode leave alone the attributes that a provider may not plan.
	keepsUncomputed bool
}

// model returns a state or a plan as Cloud Control takes it. As in awscc, an empty list or object is the same as none.
func (c *converter) model(value tftypes.Value) json.RawMessage {
	return orEmpty(c.encode(tftypes.NewAttributePath(), value, false)).JSON()
}

// configuration keeps the empty values, since the user has written them.
func (c *converter) configuration(value tftypes.Value) json.RawMessage {
	return orEmpty(c.encode(tftypes.NewAttributePath(), value, true)).JSON()
}

func orEmpty(model document.Value) document.Value {
	if !model.Exists() {
		return document.NewObject()
	}
	return model
}

func (c *converter) parse(data json.RawMessage) document.Value {
	value, _ := document.Parse(data) // Package provider has just encoded it.
	return value
}

// part is a value inside another.
type part struct {
	at    *tftypes.AttributePath
	value tftypes.Value
	// attribute is its name in Terraform, and property its name in a document. Both are empty for an item.
	attribute, property string
}

// parts returns the attributes, entries or items of a value that is known and not null.
func (c *converter) parts(at *tftypes.AttributePath, value tftypes.Value) (parts []part) {
	var items []tftypes.Value
	if isSequence(value.Type()) {
		_ = value.As(&items) // The type has been checked.
	}
	for i, item := range items {
		parts = append(parts, part{at: itemPath(at, value.Type(), i), value: item})
	}
	var members map[string]tftypes.Value
	if isMapping(value.Type()) {
		_ = value.As(&members) // The type has been checked.
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if value.Type().Is(tftypes.Map{}) {
			parts = append(parts, part{at.WithElementKeyString(name), members[name], name, name})
		} else {
			parts = append(parts, part{at.WithAttributeName(name), members[name], name, c.propertyOf(at, name)})
		}
	}
	return parts
}

// propertyOf returns "" for an attribute that is no property.
func (c *converter) propertyOf(parent *tftypes.AttributePath, attribute string) string {
	if attribute == idAttribute && len(parent.Steps()) == 0 {
		return ""
	}
	return c.Names[attribute]
}

func isSequence(kind tftypes.Type) bool { return kind.Is(tftypes.List{}) || kind.Is(tftypes.Set{}) }

func isMapping(kind tftypes.Type) bool { return kind.Is(tftypes.Object{}) || kind.Is(tftypes.Map{}) }

// itemPath returns a path that leads to an item's schema.
func itemPath(at *tftypes.AttributePath, kind tftypes.Type, index int) *tftypes.AttributePath {
	if set, isSet := kind.(tftypes.Set); isSet {
		return at.WithElementKeyValue(tftypes.NewValue(set.ElementType, nil))
	}
	return at.WithElementKeyInt(index)
}

// holdsJSON reports whether a string attribute stands for a JSON document.
func (c *converter) holdsJSON(at *tftypes.AttributePath) bool {
	kind, err := c.state.Schema.TypeAtTerraformPath(c.ctx, at)
	return err == nil && (kind.Equal(jsontypes.NormalizedType{}) || kind.Equal(jsontypes.ExactType{}))
}

func (c *converter) encode(at *tftypes.AttributePath, value tftypes.Value, keepsEmpty bool) document.Value {
	switch {
	case !value.IsKnown():
		return unknown
	case value.IsNull():
		return document.Value{}
	case !isSequence(value.Type()) && !isMapping(value.Type()):
		return c.encodeScalar(at, value)
	}
	var items []document.Value
	var members []document.Member
	for _, p := range c.parts(at, value) {
		switch encoded := c.encode(p.at, p.value, keepsEmpty); {
		case !encoded.Exists():
		case isSequence(value.Type()):
			items = append(items, encoded)
		case p.property != "" || value.Type().Is(tftypes.Map{}):
			members = append(members, document.Member{Key: p.property, Value: encoded})
		}
	}
	switch {
	case len(items)+len(members) == 0 && !keepsEmpty:
		return document.Value{}
	case isSequence(value.Type()):
		return document.NewArray(items...)
	}
	return document.NewObject(members...)
}

func (c *converter) encodeScalar(at *tftypes.AttributePath, value tftypes.Value) document.Value {
	var (
		text   string
		flag   bool
		number big.Float
	)
	switch {
	case value.Type().Is(tftypes.Bool) && value.As(&flag) == nil:
		return document.NewBool(flag)
	case value.Type().Is(tftypes.Number) && value.As(&number) == nil:
		return c.parse([]byte(number.Text('f', -1)))
	case value.As(&text) != nil:
		c.diagnostics.AddError("The provider has an attribute that cc-patch cannot convert", at.String()+" has the type "+value.Type().String()+".")
		return document.Value{}
	case c.holdsJSON(at):
		if parsed, err := document.Parse([]byte(text)); err == nil {
			return parsed
		}
	}
	return document.NewString(text)
}
