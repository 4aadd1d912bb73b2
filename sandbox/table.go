package sandbox

import "slices"

// table is a map that lists its values in the order in which they were added.
type table[T any] struct {
	byKey map[string]*T
	rows  []*T
}

func (t *table[T]) get(key string) *T { return t.byKey[key] }

// add stores a row under a key, in the place of any row that had the key.
func (t *table[T]) add(key string, row *T) {
	if old := t.byKey[key]; old != nil {
		*old = *row
		return
	}
	if t.byKey == nil {
		t.byKey = map[string]*T{}
	}
	t.byKey[key] = row
	t.rows = append(t.rows, row)
}

func (t *table[T]) delete(key string) {
	t.rows = slices.DeleteFunc(t.rows, func(row *T) bool { return row == t.byKey[key] })
	delete(t.byKey, key)
}

// named returns the rows that exist among keys, or every row if there are no keys.
func (t *table[T]) named(keys []string) []*T {
	if len(keys) == 0 {
		return t.rows
	}
	var rows []*T
	for _, key := range keys {
		if row := t.byKey[key]; row != nil {
			rows = append(rows, row)
		}
	}
	return rows
}

func values[T any](rows []*T) []T {
	return mapSlice(rows, func(row *T) T { return *row })
}

func mapSlice[From, To any](items []From, f func(From) To) []To {
	out := make([]To, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}
