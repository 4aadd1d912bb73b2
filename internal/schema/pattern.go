package schema

import (
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/dlclark/regexp2"
)

// matchTimeout bounds a backtracking match.
const matchTimeout = 100 * time.Millisecond

// pattern is a schema's regular expression, compiled on first use. AWS reads
// patterns as Java does, so one that no engine here can read admits everything.
type pattern struct {
	text string
	// compile returns the matcher, and whether every engine reads the pattern alike.
	compile func() (func(string) bool, bool)
}

// dialectSyntax finds what regular expression engines read differently: flags and special
// groups, nested or combined classes, and every escape of a letter or digit but \d, \w and \s.
var dialectSyntax = regexp.MustCompile(`\(\?[^:]|\[[^\]]*\[|&&|\[\^?\]|\{,|\\[^dwsDWS[:punct:]]`)

func newPattern(text string) *pattern {
	return &pattern{text, sync.OnceValues(func() (func(string) bool, bool) {
		if linear, err := regexp.Compile(text); err == nil {
			return linear.MatchString, !dialectSyntax.MatchString(text)
		}
		backtracking, err := regexp2.Compile(text, regexp2.None)
		if err != nil {
			return func(string) bool { return true }, false
		}
		backtracking.MatchTimeout = matchTimeout
		return func(value string) bool {
			matched, err := backtracking.MatchString(value)
			return matched || err != nil
		}, false
	})}
}

func (p *pattern) MatchString(value string) bool {
	matches, _ := p.compile()
	return matches(value)
}

func (p *pattern) String() string { return p.text }

// isCertain reports whether every engine gives the same answer for this pattern and value.
func (p *pattern) isCertain(value string) bool {
	_, portable := p.compile()
	isBeyondASCII := func(r rune) bool { return r < ' ' || r > '~' }
	return portable && !strings.ContainsFunc(value, isBeyondASCII)
}
