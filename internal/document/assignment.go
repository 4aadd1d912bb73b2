package document

import "strings"

// CutAssignment splits PATH=VALUE at the first = that is outside the path's quotes.
func CutAssignment(text string) (path, value string, found bool) {
	quoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && quoted:
			i++
		case c == '"':
			quoted = !quoted
		case c == '=' && !quoted:
			return strings.TrimSpace(text[:i]), text[i+1:], true
		}
	}
	return text, "", false
}
