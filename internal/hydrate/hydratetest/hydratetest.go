// Package hydratetest compares the whole of an SDK struct with a schema.
package hydratetest

import (
	"reflect"
	"slices"
	"time"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Fill sets every unset field of the struct that output points to, at any depth. It leaves
// out page tokens, unions, and a struct inside another of its type.
func Fill(output any) { fill(reflect.ValueOf(output), nil) }

func fill(v reflect.Value, around []reflect.Type) {
	switch {
	case v.Kind() == reflect.Pointer && !slices.Contains(around, v.Type().Elem()):
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		fill(v.Elem(), around)
	case v.Kind() == reflect.Slice && !slices.Contains(around, v.Type().Elem()):
		if v.Len() == 0 {
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		}
		for i := range v.Len() {
			fill(v.Index(i), around)
		}
	case v.Kind() == reflect.Struct && v.Type() != reflect.TypeFor[time.Time]():
		for i := range v.NumField() {
			if field := v.Type().Field(i); field.IsExported() && field.Name != "NextToken" {
				fill(v.Field(i), append(around, v.Type()))
			}
		}
	case v.IsValid() && v.IsZero():
		fillLeaf(v, around)
	}
}

func fillLeaf(v reflect.Value, around []reflect.Type) {
	switch {
	case v.Kind() == reflect.Map:
		entry := reflect.New(v.Type().Elem()).Elem()
		fill(entry, around)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf("key").Convert(v.Type().Key()), entry)
	case v.Kind() == reflect.Struct:
		v.Set(reflect.ValueOf(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)))
	case v.Kind() == reflect.String:
		v.SetString("text")
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(1)
	case v.CanFloat():
		v.SetFloat(1.5)
	}
}

// Missing returns the paths of the properties that the objects in a value lack.
func Missing(n *schema.Node, value document.Value, path document.Path) []document.Path {
	var missing []document.Path
	for _, property := range n.Properties() {
		if value.Kind() == document.Object && !value.Get(property).Exists() {
			missing = append(missing, path.Child(property))
		}
	}
	for i, member := range value.Members() {
		missing = append(missing, Missing(n.Inside(value, member.Key), member.Value, path.Child(value.Segment(i)))...)
	}
	return missing
}
