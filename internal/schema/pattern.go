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
	text    string
	matcher func() func(string) bool
}

func newPattern(text string) *pattern {
	return &pattern{text, sync.OnceValue(func() func(string) bool {
		if linear, err := regexp.Compile(text); err == nil {
			return linear.MatchString
		}
		backtracking, err := regexp2.Compile(text, regexp2.None)
		if err != nil {
			return func(string) bool { return true }
		}
		backtracking.MatchTimeout = matchTimeout
		return func(value string) bool {
			matched, err := backtracking.MatchString(value)
			return matched || err != nil
		}
	})}
}

func (p *pattern) MatchString(value string) bool { return p.matcher()(value) }

func (p *pattern) String() string { return p.text }

// dialectSyntax finds what regular expression engines read differently: flags and special
// groups, nested or combined classes, and every escape of a letter or digit but \d, \w and \s.
var dialectSyntax = regexp.MustCompile(`\(\?[^:]|\[[^\]]*\[|&&|\[\^?\]|\{,|\\[^dwsDWS[:punct:]]`)

// readAlike reports whether every engine gives the same answer for this pattern and value.
func readAlike(text, value string) bool {
	_, err := regexp.Compile(text)
	unprintable := func(r rune) bool { return r < ' ' || r > '~' }
	return err == nil && !dialectSyntax.MatchString(text) && !strings.ContainsFunc(value, unprintable)
}
