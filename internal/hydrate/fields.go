package hydrate

import (
	"iter"
	"reflect"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// unknownUnionMember is the SDK's type for a choice that is newer than the SDK.
const unknownUnionMember = "UnknownUnionMember"

// field is one member of an output's struct or map.
type field struct {
	// key is the schema's name for the member or, if it is not placed, the SDK's.
	key string
	// value is not valid if the member is unset.
	value  reflect.Value
	placed bool
	// entry says that the user chose the key.
	entry bool
}

// fields yields the members of a struct or a map, without those that only responses have.
func (c *converter) fields(n *schema.Node, v reflect.Value) iter.Seq[field] {
	return func(yield func(field) bool) {
		switch v.Kind() {
		case reflect.Map:
			entries(n, v, yield)
		case reflect.Struct:
			c.structFields(n, v, yield)
		}
	}
}

func entries(n *schema.Node, v reflect.Value, yield func(field) bool) {
	keys := v.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
	entry := v.Type() != reflect.TypeFor[Object]()
	for _, key := range keys {
		f := field{key: key.String(), value: v.MapIndex(key), entry: entry}
		if !entry {
			f.value = withoutEmptyEnum(f.value.Elem())
		}
		f.value, f.placed = indirect(f.value), n.Accepts(f.key) || n.Is(schema.Tags)
		if !yield(f) {
			return
		}
	}
}

func (c *converter) structFields(n *schema.Node, v reflect.Value, yield func(field) bool) {
	t := v.Type()
	if t.Name() == unknownUnionMember {
		yield(field{key: v.FieldByName("Tag").String(), value: v})
		return
	}
	for _, declared := range reflect.VisibleFields(t) {
		name := fieldName(t, declared)
		if !declared.IsExported() || declared.Anonymous || c.drops(t, name) {
			continue
		}
		f := field{value: v.FieldByIndex(declared.Index)}
		f.key, f.placed = c.place(n, t, name)
		// The value of a union is set even if it is zero.
		if name == declared.Name && !c.isSet(f.value, n.Requires(f.key)) {
			f.value = reflect.Value{}
		}
		f.value = indirect(f.value)
		if !yield(f) {
			return
		}
	}
}

// fieldName returns a field's name in the API. The SDK spells the member Name of the union U as UMemberName.Value.
func fieldName(t reflect.Type, f reflect.StructField) string {
	if f.Name == "Value" && t.NumField() == 2 && t.Field(1).Anonymous {
		if i := strings.LastIndex(t.Name(), "Member"); i > 0 && i+len("Member") < len(t.Name()) {
			return t.Name()[i+len("Member"):]
		}
	}
	return f.Name
}

func (c *converter) drops(t reflect.Type, name string) bool {
	return name == "ResultMetadata" || slices.ContainsFunc(c.Drop, func(dropped string) bool {
		if owner, field, qualified := strings.Cut(dropped, "."); qualified {
			return owner == t.Name() && field == name
		}
		return dropped == name
	})
}

// place returns the property of n that holds a field of t.
func (c *converter) place(n *schema.Node, t reflect.Type, name string) (key string, placed bool) {
	if n.HasProperty(name) {
		return name, true
	}
	for _, candidate := range [...]string{name, c.Renames[t.Name()+"."+name], c.Renames[name]} {
		for _, property := range n.Properties() {
			if strings.EqualFold(property, candidate) {
				return property, true
			}
		}
	}
	// An object that the schema leaves open takes the SDK's names.
	isOpen := len(n.Properties()) == 0 && n.Accepts(name)
	return name, isOpen || !n.Allows(document.Object)
}

// isSet tells an unset field from a zero one. Most are pointers, which settle it;
// a plain false or 0 counts if the reply spelt it out or the schema requires it.
func (c *converter) isSet(v reflect.Value, required bool) bool {
	if !v.IsZero() {
		return true
	}
	zeroCounts := required || c.reply.spelledOut(v)
	return zeroCounts && v.Kind() != reflect.String
}

// member returns the field of v that holds a property. It is not found if v could not have one.
func (c *converter) member(n *schema.Node, v reflect.Value, key string) (value reflect.Value, found bool) {
	for f := range c.fields(n, v) {
		if f.key == key {
			return f.value, true
		}
	}
	return reflect.Value{}, v.Kind() == reflect.Map
}

// indirect follows pointers and interfaces. The result is not valid for nil.
func indirect(v reflect.Value) reflect.Value {
	for v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	isCollection := v.Kind() == reflect.Slice || v.Kind() == reflect.Map
	if isCollection && v.IsNil() {
		return reflect.Value{}
	}
	return v
}

// addressed returns a pointer to v or to a copy of it.
func addressed(v reflect.Value) any {
	if v.CanAddr() {
		return v.Addr().Interface()
	}
	copied := reflect.New(v.Type())
	copied.Elem().Set(v)
	return copied.Interface()
}

// withoutEmptyEnum drops the zero value of an enum, which is how the SDK spells an unset one.
func withoutEmptyEnum(v reflect.Value) reflect.Value {
	if v.Kind() == reflect.String && v.Len() == 0 && v.Type() != reflect.TypeFor[string]() {
		return reflect.Value{}
	}
	return v
}

func isEmptyCollection(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Map:
		return v.Len() == 0
	case reflect.Slice:
		return v.Len() == 0 && v.Type().Elem().Kind() != reflect.Uint8
	}
	return false
}
