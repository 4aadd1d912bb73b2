package main

import (
	"cmp"
	"fmt"
	"slices"
)

// orderLike puts a read's lists of tags and of plain values in the order that the state has them. New
// items come last, sorted. As in awscc, the schema has no say in this.
func orderLike(read, state any) {
	switch read := read.(type) {
	case document:
		held, _ := state.(document)
		for name, member := range read {
			if _, isObject := member.(document); !isObject || held[name] != nil {
				orderLike(member, held[name])
			}
		}
	case []any:
		held, _ := state.([]any)
		if !areTags(read) && !arePlain(read) {
			held = nil
		} else {
			sortItems(read, mapItems(held, labelOf))
		}
		for i, item := range read {
			if i < len(held) {
				orderLike(item, held[i])
			} else {
				orderLike(item, nil)
			}
		}
	}
}

// sortByKeys sorts each list of tags in a read.
func sortByKeys(read any) {
	switch read := read.(type) {
	case document:
		for _, member := range read {
			sortByKeys(member)
		}
	case []any:
		if areTags(read) {
			sortItems(read, nil)
		}
		for _, item := range read {
			sortByKeys(item)
		}
	}
}

// sortItems sorts by label, with the given labels first and in their order.
func sortItems(items []any, first []string) {
	order := slices.Concat(first, slices.Sorted(slices.Values(mapItems(items, labelOf))))
	slices.SortStableFunc(items, func(a, b any) int { return slices.Index(order, labelOf(a)) - slices.Index(order, labelOf(b)) })
}

// labelOf returns a tag's key, or the text of a plain value.
func labelOf(item any) string {
	if key := tagKey(item); key != "" {
		return key
	}
	return fmt.Sprint(item)
}

func tagKey(item any) string {
	members, _ := item.(document)
	upper, _ := members["Key"].(string)
	lower, _ := members["key"].(string)
	return cmp.Or(upper, lower)
}

func areTags(items []any) bool { return !slices.Contains(mapItems(items, tagKey), "") }

func arePlain(items []any) bool {
	return !slices.ContainsFunc(items, func(item any) bool {
		switch item.(type) {
		case string, float64:
			return false
		}
		return true
	})
}
