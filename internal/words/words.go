// Package words puts counts and lists of names into sentences.
package words

import (
	"fmt"
	"strings"
)

// Count returns "1 group" or "2 groups".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Some joins the first few names, and says how many more there are.
func Some(names []string) string {
	const few = 5
	if len(names) > few+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
	}
	return strings.Join(names, ", ")
}
