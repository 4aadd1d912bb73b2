package sample

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/place"
)

func (g *Generator) scalar(p place.Place) document.Value {
	if constant := p.Keyword("const"); constant.Exists() {
		return constant
	}
	if choices := p.Keyword("enum"); choices.Len() > 0 {
		return pick(g, choices.Members()).Value
	}
	switch p.Kind() {
	case document.Bool:
		return document.NewBool(g.OneIn(2))
	case document.Number:
		const spread = 900
		highest := bound(p, "maximum", max(0, bound(p, "minimum", 0))+spread)
		lowest := bound(p, "minimum", min(1, highest))
		step := max(1, bound(p, "multipleOf", 1))
		return document.NewInt(int64((lowest + g.random.IntN(max(0, min(highest-lowest, spread))+1)) / step * step))
	default:
		return document.NewString(g.text(p))
	}
}

func (g *Generator) text(p place.Place) string {
	const usual = 6
	shortest, longest := max(1, bound(p, "minLength", 0)), bound(p, "maxLength", 2048)
	if pattern := p.Keyword("pattern").Text(); pattern != "" {
		if text, found := g.Matching(pattern, shortest, longest); found {
			return text
		}
	}
	if p.Keyword("format").Text() == "date-time" {
		return fmt.Sprintf("%d-01-02T03:04:05Z", 2000+g.random.IntN(100))
	}
	if p.Node.DescribedAsJSON() && g.OneIn(2) {
		return fmt.Sprintf(`{"a":%q,%q:1}`, g.word(usual), g.word(usual))
	}
	return g.word(min(max(shortest, usual), longest))
}

// word returns consonants in lower case, so that it spells nothing that a rule or a mask looks for.
func (g *Generator) word(length int) string {
	letters := make([]byte, length)
	for i := range letters {
		letters[i] = pick(g, []byte("bcdfghjklmnpqrstvwxz"))
	}
	return string(letters)
}

// Matching returns a text within the given lengths that matches a regular expression, and whether it found one.
// Look-arounds are passed over, so the text may break those.
func (g *Generator) Matching(pattern string, shortest, longest int) (string, bool) {
	expression := parsePattern(pattern)
	for attempt := 0; expression != nil && attempt < 2*attempts; attempt++ {
		var text strings.Builder
		g.spell(&text, expression, []int{5, 2, shortest, 1}[attempt%4])
		if shortest <= text.Len() && text.Len() <= longest {
			return text.String(), true
		}
	}
	return "", false
}

var (
	lookAround     = regexp.MustCompile(`\(\?<?[!=](\\.|[^()\\]|\((\\.|[^()\\])*\))*\)`)
	unicodeEscape  = regexp.MustCompile(`\\u([0-9A-Fa-f]{4})`)
	posixClass     = regexp.MustCompile(`\\p\{(Alnum|Alpha|Graph|Print|ASCII|all)\}`)
	hugeRepetition = regexp.MustCompile(`,\s*\d{3,}\}`)
	parsedPatterns sync.Map
)

// parsePattern reads a pattern in Java's dialect as nearly as Go can. It returns nil if Go cannot.
func parsePattern(pattern string) *syntax.Regexp {
	if parsed, known := parsedPatterns.Load(pattern); known {
		return parsed.(*syntax.Regexp)
	}
	plain := lookAround.ReplaceAllString(pattern, "")
	plain = unicodeEscape.ReplaceAllString(plain, `\x{$1}`)
	plain = posixClass.ReplaceAllString(plain, `\p{Ll}`)
	plain = hugeRepetition.ReplaceAllString(plain, ",}")
	parsed, _ := syntax.Parse(strings.ReplaceAll(plain, `\Z`, "$"), syntax.Perl)
	parsedPatterns.Store(pattern, parsed)
	return parsed
}

// spell writes a text that matches the expression, repeating what may be repeated as nearly stretch times as it allows.
func (g *Generator) spell(text *strings.Builder, expression *syntax.Regexp, stretch int) {
	parts, times := expression.Sub, 1
	switch expression.Op {
	case syntax.OpLiteral:
		text.WriteString(string(expression.Rune))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		text.WriteString(g.word(1))
	case syntax.OpCharClass:
		text.WriteString(g.character(expression.Rune))
	case syntax.OpAlternate:
		parts = []*syntax.Regexp{pick(g, parts)}
	case syntax.OpQuest:
		times = g.random.IntN(2)
	case syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		times = max(stretch, expression.Min)
		if expression.Op == syntax.OpRepeat && expression.Max >= 0 {
			times = min(times, expression.Max)
		}
		stretch = min(stretch, 2)
	default:
	}
	for range times {
		for _, part := range parts {
			g.spell(text, part, stretch)
		}
	}
}

// character returns one of the plainest characters in a class, which is given as pairs of first and last.
func (g *Generator) character(class []rune) string {
	for _, wanted := range [][2]rune{{'a', 'z'}, {'0', '9'}, {'A', 'Z'}, {'!', '~'}, {' ', ' '}, {0, 0xffff}} {
		for i := 0; i < len(class); i += 2 {
			if first, last := max(class[i], wanted[0]), min(class[i+1], wanted[1]); first <= last {
				return string(first + g.random.Int32N(last-first+1))
			}
		}
	}
	return ""
}
