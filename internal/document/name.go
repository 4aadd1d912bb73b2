package document

import "strings"

// SameName reports whether two names differ only in letter case and separators.
func SameName(a, b string) bool {
	const separators = "_-."
	for {
		a, b = strings.TrimLeft(a, separators), strings.TrimLeft(b, separators)
		if a == "" || b == "" {
			return a == b
		}
		if !strings.EqualFold(a[:1], b[:1]) {
			return false
		}
		a, b = a[1:], b[1:]
	}
}
