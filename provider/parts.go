package provider

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

var unknown = document.NewString(Unknown)

func isUnknown(value document.Value) bool { return document.Same(value, unknown) }

// partsOf returns the parts of a value by the names that they keep from one plan to the next: an object's members, or a list's
// items by their keys. A list whose items have no keys has no parts, since nothing says which of them is which. Nor has a secret.
func partsOf(n *schema.Node, value document.Value) document.Value {
	if n.Is(schema.Secret) {
		return document.Value{}
	}
	if value.Kind() == document.Object {
		return value
	}
	key := n.ItemKey(value)
	var items []document.Member
	for _, item := range value.Items() {
		items = append(items, document.Member{Key: key.Of(item), Value: item})
	}
	isUnnamed := func(item document.Member) bool { return item.Key == "" || item.Key == Unknown }
	if len(items) == 0 || slices.ContainsFunc(items, isUnnamed) || !key.TellsApart(value) {
		return document.Value{}
	}
	return document.NewObject(items...)
}

// mapParts returns a value with each of its parts replaced, or left out. A value with no parts stays as it is.
func mapParts(n *schema.Node, value document.Value, replace func(name string, n *schema.Node, part document.Value) document.Value) document.Value {
	if !partsOf(n, value).Exists() {
		return value
	}
	key := n.ItemKey(value)
	return value.Map(func(_ int, name string, part document.Value) document.Value {
		if value.Kind() == document.Array {
			return replace(key.Of(part), n.Item(), part)
		}
		return replace(name, n.Member(name), part)
	})
}

// without returns a value with none of the values that match, at any depth.
func without(value document.Value, matches func(document.Value) bool) document.Value {
	switch {
	case matches(value):
		return document.Value{}
	case !value.IsContainer():
		return value
	}
	return value.Map(func(_ int, _ string, part document.Value) document.Value { return without(part, matches) })
}

// parse reads one of a resource's documents, which may be missing.
func parse(name string, data json.RawMessage) (document.Value, error) {
	if len(data) == 0 {
		return document.Value{}, nil
	}
	value, err := document.Parse(data)
	if err == nil && !value.IsSet() {
		return document.Value{}, nil
	}
	if err == nil && value.Kind() != document.Object {
		err = errors.New("not an object of properties")
	}
	if err != nil {
		return document.Value{}, fmt.Errorf("the %s is %w", name, err)
	}
	return value.Map(func(_ int, _ string, member document.Value) document.Value {
		if !member.IsSet() {
			return document.Value{}
		}
		return member
	}), nil
}
