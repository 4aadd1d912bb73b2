package sandbox

import (
	"regexp"
	"sync"
)

// lazyPattern compiles an expression on first use. One with a long counted repeat would slow the start of every command.
func lazyPattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
