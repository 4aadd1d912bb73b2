package testenv

import (
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
)

// Unordered returns text that two values share exactly if they differ only in the order of their lists.
func Unordered(v document.Value) string {
	if !v.IsContainer() {
		return string(v.JSON())
	}
	parts := make([]string, v.Len())
	for i, member := range v.Members() {
		parts[i] = string(document.AppendString(nil, member.Key)) + ":" + Unordered(member.Value)
	}
	slices.Sort(parts)
	return v.Kind().String() + "(" + strings.Join(parts, ",") + ")"
}
