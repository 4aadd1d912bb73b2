package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/big"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// document is a resource's values under CloudFormation's names.
type document = map[string]any

// document returns a state or a plan as Cloud Control takes it. It has the identifier, if that is known, as ID.
func (t *resourceType) document(value tftypes.Value) document {
	if values, isObject := t.root.fromTerraform(value).(document); isObject {
		return values
	}
	return document{}
}

// fromTerraform returns nil for what is null or unknown and, as awscc does, for what ends up empty.
func (a *attribute) fromTerraform(value tftypes.Value) any {
	switch {
	case value.IsNull() || !value.IsKnown():
		return nil
	case a.members != nil || a.isMap():
		values := document{}
		for name, member := range membersOf(value) {
			if converted := a.child(name).fromTerraform(member); converted != nil {
				values[a.keyOf(name)] = converted
			}
		}
		return unlessEmpty(values, len(values))
	case a.element != nil:
		var items []any
		for _, item := range itemsOf(value) {
			if converted := a.element.fromTerraform(item); converted != nil {
				items = append(items, converted)
			}
		}
		return unlessEmpty(items, len(items))
	case a.isJSON():
		var parsed any
		_ = json.Unmarshal([]byte(as[string](value)), &parsed) // The attribute's type has checked it.
		return parsed
	case a.rawType.Is(tftypes.Number):
		number, _ := as[*big.Float](value).Float64()
		return number
	case a.rawType.Is(tftypes.Bool):
		return as[bool](value)
	}
	return as[string](value)
}

func unlessEmpty(collection any, size int) any {
	if size == 0 {
		return nil
	}
	return collection
}

// toTerraform converts what a read returned. An empty list is null, and a property that the schema lacks is dropped.
func (a *attribute) toTerraform(value any) (tftypes.Value, error) {
	items, isList := value.([]any)
	values, isObject := value.(document)
	text, isText := value.(string)
	var err error
	convert := func(child *attribute, value any) tftypes.Value {
		converted, problem := child.toTerraform(value)
		if problem != nil {
			err = problem
		}
		return converted
	}
	switch {
	case value == nil || isList && len(items) == 0:
		return a.null(), nil
	case a.isJSON() && (!isText || !json.Valid([]byte(text))):
		value = encode(value)
	case isObject && a.members != nil:
		members := map[string]tftypes.Value{}
		for name, member := range a.members {
			members[name] = convert(member, values[member.property])
		}
		value = members
	case isObject && a.isMap():
		members := map[string]tftypes.Value{}
		for key, member := range values {
			members[key] = convert(a.element, member)
		}
		value = members
	case isList && a.element != nil:
		value = mapItems(items, func(item any) tftypes.Value { return convert(a.element, item) })
	}
	if err == nil && tftypes.ValidateValue(a.rawType, value) != nil {
		err = fmt.Errorf("a value of %s does not have the type that the schema gives it", a.property)
	}
	if err != nil {
		return a.null(), err
	}
	return tftypes.NewValue(a.rawType, value), nil
}

// copyAt returns an object with the value that another has at a path. As in awscc, the objects on the
// way come into being even if the value is null.
func (a *attribute) copyAt(names []string, into, from tftypes.Value) tftypes.Value {
	if len(names) == 0 {
		return from
	}
	members := map[string]tftypes.Value{}
	for name := range a.members {
		members[name] = a.member(into, name)
	}
	members[names[0]] = a.members[names[0]].copyAt(names[1:], members[names[0]], a.member(from, names[0]))
	return tftypes.NewValue(a.rawType, members)
}

// fill takes each unknown value from the same place in a read: by index in a list, and a set as a whole.
func (a *attribute) fill(planned, read tftypes.Value) tftypes.Value {
	switch {
	case planned.IsFullyKnown():
		return planned
	case !planned.IsKnown() || a.isSet():
		return read
	case a.members != nil || a.isMap():
		members := maps.Clone(membersOf(planned))
		for name, member := range members {
			members[name] = a.child(name).fill(member, a.member(read, name))
		}
		return tftypes.NewValue(a.rawType, members)
	}
	var items []tftypes.Value
	for i, item := range itemsOf(planned) {
		items = append(items, a.element.fill(item, a.item(read, i)))
	}
	return tftypes.NewValue(a.rawType, items)
}

// child returns the attribute of an object's member, or of a map's elements.
func (a *attribute) child(name string) *attribute {
	if a.members == nil {
		return a.element
	}
	return a.members[name]
}

// keyOf returns the key that a member of an object or a map has in a document.
func (a *attribute) keyOf(name string) string {
	if a.members == nil {
		return name
	}
	return a.members[name].property
}

// member returns a member of an object or a map, or null.
func (a *attribute) member(value tftypes.Value, name string) tftypes.Value {
	if member, exists := membersOf(value)[name]; exists {
		return member
	}
	return a.child(name).null()
}

// item returns an item of a list, or null.
func (a *attribute) item(list tftypes.Value, i int) tftypes.Value {
	if items := itemsOf(list); i < len(items) {
		return items[i]
	}
	return a.element.null()
}

func membersOf(value tftypes.Value) map[string]tftypes.Value {
	return as[map[string]tftypes.Value](value)
}

func itemsOf(value tftypes.Value) []tftypes.Value { return as[[]tftypes.Value](value) }

// as returns the zero T for a value that is unknown or of another type.
func as[T any](value tftypes.Value) (converted T) {
	_ = value.As(&converted)
	return converted
}

func encode(value any) string {
	data, _ := json.Marshal(value) // It is given only JSON's own types.
	return string(data)
}

func mapItems[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
