package framework

import (
	"math/big"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/ccpatch/ccpatch/internal/document"
)

// numberPrecision is that of Terraform's numbers, in bits.
const numberPrecision = 512

// decode returns a document's value in the type of an old one. Wherever the two mean the same it keeps the old one,
// with its empty lists and the spelling of its JSON. What the type has no place for is left out.
func (c *converter) decode(at *tftypes.AttributePath, old tftypes.Value, value document.Value) tftypes.Value {
	kind := old.Type()
	switch {
	case document.Equal(c.encode(at, old, false), value), c.keepsUncomputed && old.IsNull() && !c.isComputed(at):
		return old
	case document.Same(value, unknown):
		return tftypes.NewValue(kind, tftypes.UnknownValue)
	case !value.IsSet():
		return tftypes.NewValue(kind, nil)
	case isSequence(kind) && value.Kind() == document.Array:
		return c.decodeItems(at, old, value)
	case isMapping(kind) && value.Kind() == document.Object:
		return c.decodeMembers(at, old, value)
	}
	return c.decodeScalar(at, kind, value)
}

// isComputed reports whether a place is a computed attribute, or is no attribute at all.
func (c *converter) isComputed(at *tftypes.AttributePath) bool {
	attribute, err := c.state.Schema.AttributeAtTerraformPath(c.ctx, at)
	return err != nil || attribute.IsComputed()
}

func isPresent(value tftypes.Value) bool { return value.IsKnown() && !value.IsNull() }

func (c *converter) decodeItems(at *tftypes.AttributePath, old tftypes.Value, list document.Value) tftypes.Value {
	var oldItems []part
	if isPresent(old) {
		// An item with nothing in it has no place in the document.
		oldItems = slices.DeleteFunc(c.parts(at, old), func(p part) bool { return !c.encode(p.at, p.value, false).Exists() })
	}
	items := []tftypes.Value{}
	for i, item := range list.Items() {
		oldItem := tftypes.NewValue(elementType(old.Type()), nil)
		if i < len(oldItems) {
			oldItem = oldItems[i].value
		}
		decoded := c.decode(itemPath(at, old.Type(), i), oldItem, item)
		if isRepeat := old.Type().Is(tftypes.Set{}) && decoded.IsFullyKnown() && slices.ContainsFunc(items, decoded.Equal); !isRepeat && !decoded.IsNull() {
			items = append(items, decoded)
		}
	}
	if len(items) == 0 {
		return c.decode(at, old, document.Value{})
	}
	return tftypes.NewValue(old.Type(), items)
}

func elementType(kind tftypes.Type) tftypes.Type {
	switch kind := kind.(type) {
	case tftypes.List:
		return kind.ElementType
	case tftypes.Set:
		return kind.ElementType
	case tftypes.Map:
		return kind.ElementType
	}
	return nil
}

func (c *converter) decodeMembers(at *tftypes.AttributePath, old tftypes.Value, object document.Value) tftypes.Value {
	oldMembers, members := map[string]tftypes.Value{}, map[string]tftypes.Value{}
	if isPresent(old) {
		_ = old.As(&oldMembers) // The type has been checked.
	}
	oldOr := func(name string, kind tftypes.Type) tftypes.Value {
		if member, isHeld := oldMembers[name]; isHeld {
			return member
		}
		return tftypes.NewValue(kind, nil)
	}
	if kind, isObject := old.Type().(tftypes.Object); isObject {
		for name, memberType := range kind.AttributeTypes {
			members[name] = oldOr(name, memberType)
			if property := c.propertyOf(at, name); property != "" {
				members[name] = c.decode(at.WithAttributeName(name), members[name], object.Get(property))
			}
		}
		return tftypes.NewValue(kind, members)
	}
	for _, entry := range object.Members() {
		members[entry.Key] = c.decode(at.WithElementKeyString(entry.Key), oldOr(entry.Key, elementType(old.Type())), entry.Value)
	}
	return tftypes.NewValue(old.Type(), members)
}

// decodeScalar takes a number or a boolean from its text too, since handlers return either.
func (c *converter) decodeScalar(at *tftypes.AttributePath, kind tftypes.Type, value document.Value) tftypes.Value {
	switch {
	case kind.Is(tftypes.String) && (value.IsContainer() || c.holdsJSON(at) && !isJSON(value.Text())):
		return tftypes.NewValue(kind, string(value.JSON()))
	case kind.Is(tftypes.String):
		return tftypes.NewValue(kind, value.Text())
	case kind.Is(tftypes.Bool):
		if flag, err := strconv.ParseBool(value.Text()); err == nil {
			return tftypes.NewValue(kind, flag)
		}
	case kind.Is(tftypes.Number):
		if number, _, err := big.ParseFloat(value.Text(), 10, numberPrecision, big.ToNearestEven); err == nil {
			return tftypes.NewValue(kind, number)
		}
	}
	return tftypes.NewValue(kind, nil)
}

func isJSON(text string) bool {
	_, err := document.Parse([]byte(text))
	return err == nil
}

// takeFitting takes the first item that has every known value of a planned one out of a list. A read may lack an item, so an index proves nothing.
func takeFitting(items []document.Value, planned document.Value) (item document.Value, rest []document.Value) {
	i := slices.IndexFunc(items, func(item document.Value) bool { return document.IsPartOf(planned, item, unknown) })
	if i < 0 {
		return document.Value{}, items
	}
	item = items[i]
	return item, slices.Delete(items, i, i+1)
}

// fill takes a planned value's unknown parts from a read, which has the planned spellings. Terraform requires all else to stay as planned.
func (c *converter) fill(at *tftypes.AttributePath, planned tftypes.Value, read document.Value) tftypes.Value {
	switch {
	case planned.IsFullyKnown():
		return planned
	case !planned.IsKnown():
		return c.decode(at, tftypes.NewValue(planned.Type(), nil), read)
	}
	items, members := []tftypes.Value{}, map[string]tftypes.Value{}
	unpaired := read.Slice()
	for _, p := range c.parts(at, planned) {
		if isSequence(planned.Type()) {
			var item document.Value
			item, unpaired = takeFitting(unpaired, c.encode(p.at, p.value, false))
			items = append(items, c.fill(p.at, p.value, item))
		} else {
			members[p.attribute] = c.fill(p.at, p.value, read.Get(p.property))
		}
	}
	if isSequence(planned.Type()) {
		return tftypes.NewValue(planned.Type(), items)
	}
	return tftypes.NewValue(planned.Type(), members)
}
