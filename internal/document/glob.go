package document

import "strings"

// MatchesGlob reports whether text fits a pattern in which * stands for any text, and nothing else is special.
func MatchesGlob(pattern, text string) bool {
	prefix, rest, hasStar := strings.Cut(pattern, Wildcard)
	if !hasStar {
		return pattern == text
	}
	text, found := strings.CutPrefix(text, prefix)
	for found {
		var part string
		part, rest, hasStar = strings.Cut(rest, Wildcard)
		if !hasStar {
			return strings.HasSuffix(text, part)
		}
		_, text, found = strings.Cut(text, part)
	}
	return false
}
