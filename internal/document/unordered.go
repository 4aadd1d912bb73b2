package document

import (
	"slices"
	"strings"
)

// Unordered returns text that two values share exactly if they differ only in the order of their lists.
func (v Value) Unordered() string {
	if !v.IsContainer() {
		return string(v.JSON())
	}
	parts := make([]string, v.Len())
	for i, member := range v.Members() {
		parts[i] = string(AppendString(nil, member.Key)) + ":" + member.Value.Unordered()
	}
	slices.Sort(parts)
	return v.kind.String() + "(" + strings.Join(parts, ",") + ")"
}
