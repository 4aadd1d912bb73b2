package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// document is a resource's values under CloudFormation's names, with no nulls. As in awscc, it also has
// the identifier under the name ID, which no CloudFormation schema has.
type document = map[string]any

// unknown stands, in a document, for a value that is known only after apply.
type unknown struct{}

// fromTerraform converts a value into what a document holds. A null becomes nil.
func (a attribute) fromTerraform(value tftypes.Value) any {
	// Each As is called for the value's own type, so none can fail.
	switch kind := value.Type(); {
	case !value.IsKnown():
		return unknown{}
	case value.IsNull():
		return nil
	case kind.Is(tftypes.Object{}):
		var members map[string]tftypes.Value
		_ = value.As(&members)
		converted := document{}
		for name, member := range a.members {
			setUnlessNil(converted, name, member.fromTerraform(members[snakeCase(name)]))
		}
		return converted
	case kind.Is(tftypes.List{}):
		var items []tftypes.Value
		_ = value.As(&items)
		return mapItems(items, a.fromTerraform)
	case kind.Is(tftypes.Number):
		var n big.Float
		_ = value.As(&n)
		return json.Number(n.Text('f', -1))
	case kind.Is(tftypes.Bool):
		var b bool
		_ = value.As(&b)
		return b
	}
	var s string
	_ = value.As(&s)
	return s
}

// toTerraform is the reverse of fromTerraform. It leaves out the properties that the provider does not have.
func (a attribute) toTerraform(kind tftypes.Type, value any) tftypes.Value {
	switch value := value.(type) {
	case unknown:
		return tftypes.NewValue(kind, tftypes.UnknownValue)
	case document:
		members := map[string]tftypes.Value{}
		for name, member := range a.members {
			members[snakeCase(name)] = member.toTerraform(kind.(tftypes.Object).AttributeTypes[snakeCase(name)], value[name])
		}
		return tftypes.NewValue(kind, members)
	case []any:
		itemKind := kind.(tftypes.List).ElementType
		return tftypes.NewValue(kind, mapItems(value, func(item any) tftypes.Value { return a.toTerraform(itemKind, item) }))
	case json.Number:
		n, _, _ := big.ParseFloat(string(value), 10, 512, big.ToNearestEven) // The decoder has checked it.
		return tftypes.NewValue(kind, n)
	}
	return tftypes.NewValue(kind, value)
}

// encode returns a document as Cloud Control takes it. As in awscc, objects that end up empty are left out.
func encode(values document) json.RawMessage {
	values = maps.Clone(values)
	delete(values, "ID")
	known := knownPart(values)
	if known == nil {
		known = document{}
	}
	data, _ := json.Marshal(known) // A document holds only JSON's own types.
	return data
}

func knownPart(value any) any {
	switch value := value.(type) {
	case unknown:
		return nil
	case []any:
		return slices.DeleteFunc(mapItems(value, knownPart), func(item any) bool { return item == nil })
	case document:
		known := document{}
		for name, member := range value {
			setUnlessNil(known, name, knownPart(member))
		}
		if len(known) == 0 {
			return nil
		}
		return known
	}
	return value
}

func decode(data []byte) (values document, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err = decoder.Decode(&values)
	return values, err
}

// unknownPaths returns the JSON Pointers of the unknown values at and under path. A list that
// has an unknown item, or an item with an unknown value, counts as unknown.
func unknownPaths(value any, path string) (paths []string) {
	switch value := value.(type) {
	case unknown:
		return []string{path}
	case []any:
		if slices.ContainsFunc(value, func(item any) bool { return len(unknownPaths(item, path)) > 0 }) {
			return []string{path}
		}
	case document:
		for name, member := range value {
			paths = append(paths, unknownPaths(member, fmt.Sprint(path, "/", name))...)
		}
	}
	return paths
}

func setUnlessNil(values document, name string, value any) {
	if value != nil {
		values[name] = value
	}
}

func mapItems[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
