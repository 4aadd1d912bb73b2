package main

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// operation is one step of a JSON Patch.
type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value,omitempty"`
}

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

// diff returns the patch that awscc would send. It knows no schema and no read, so it takes an item to be
// where the state has it.
func diff(pointer string, before, after any) []operation {
	patch := []operation{}
	oldMembers, wasObject := before.(document)
	newMembers, isObject := after.(document)
	oldItems, wasList := before.([]any)
	newItems, isList := after.([]any)
	switch {
	case reflect.DeepEqual(before, after):
	case after == nil:
		patch = append(patch, operation{"remove", pointer, nil})
	case before == nil:
		patch = append(patch, operation{"add", pointer, after})
	case wasObject && isObject:
		either := maps.Clone(oldMembers)
		maps.Copy(either, newMembers)
		for _, name := range slices.Sorted(maps.Keys(either)) {
			patch = append(patch, diff(pointer+"/"+pointerEscaper.Replace(name), oldMembers[name], newMembers[name])...)
		}
	case wasList && isList && len(oldItems) == len(newItems):
		for i := range oldItems {
			patch = append(patch, diff(fmt.Sprint(pointer, "/", i), oldItems[i], newItems[i])...)
		}
	case wasList && isList && !areTags(newItems) && len(missingFrom(oldItems, newItems)) > 0:
		for _, i := range slices.Backward(missingFrom(newItems, oldItems)) {
			patch = append(patch, operation{"remove", fmt.Sprint(pointer, "/", i), nil})
		}
		for _, i := range missingFrom(oldItems, newItems) {
			patch = append(patch, operation{"add", fmt.Sprint(pointer, "/", i), newItems[i]})
		}
	default:
		patch = append(patch, operation{"replace", pointer, after})
	}
	return patch
}

// missingFrom returns the indexes of the items that a list lacks.
func missingFrom(list, items []any) (indexes []int) {
	for i, item := range items {
		if !slices.ContainsFunc(list, func(other any) bool { return reflect.DeepEqual(item, other) }) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
