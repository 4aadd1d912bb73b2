package document

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// The limits of one document. Cloud Control's own limit on a model is 262,144 characters.
const (
	MaxSize  = 16 << 20
	MaxDepth = 512
)

// The errors for a document past a limit.
var (
	ErrTooLarge = fmt.Errorf("larger than the limit of %d MiB", MaxSize>>20)
	ErrTooDeep  = fmt.Errorf("nested deeper than the limit of %d levels", MaxDepth)
)

// Parse reads one JSON value. It refuses duplicate keys, and its errors give
// a place but never quote a value.
func Parse(data []byte) (Value, error) {
	if len(data) > MaxSize {
		return Value{}, ErrTooLarge
	}
	return ParseString(string(data))
}

// ParseString is Parse for a string.
func ParseString(text string) (Value, error) {
	switch {
	case len(text) > MaxSize:
		return Value{}, ErrTooLarge
	case TooDeep(text):
		return Value{}, ErrTooDeep
	case !utf8.ValidString(text):
		return Value{}, errors.New("not valid UTF-8")
	case !gjson.Valid(text):
		return Value{}, syntaxError(text)
	}
	var open [48]Member
	p := parser{text: text}
	value, _ := p.value(open[:0])
	if p.duplicate != nil {
		slices.Reverse(p.duplicate)
		return Value{}, fmt.Errorf("duplicate key at %s", p.duplicate)
	}
	return value, nil
}

// TooDeep reports whether JSON text, valid or not, nests deeper than MaxDepth.
// Call it before gjson, which recurses without a limit.
func TooDeep(text string) bool {
	if len(text) <= MaxDepth || strings.Count(text, "{")+strings.Count(text, "[") <= MaxDepth {
		return false
	}
	depth := 0
	for i := 0; i < len(text) && depth <= MaxDepth; i++ {
		switch text[i] {
		case '"':
			i = closingQuote(text, i)
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
	}
	return depth > MaxDepth
}

// closingQuote returns the index of the quote that ends the string opened at start, or len(text).
func closingQuote(text string, start int) int {
	for end := start; ; {
		next := strings.IndexByte(text[end+1:], '"')
		if next < 0 {
			return len(text)
		}
		end += next + 1
		escapes := 0
		for text[end-1-escapes] == '\\' {
			escapes++
		}
		if escapes%2 == 0 {
			return end
		}
	}
}

func syntaxError(text string) error {
	if strings.TrimSpace(text) == "" {
		return errors.New("empty, where JSON was expected")
	}
	var syntax *json.SyntaxError
	if !errors.As(json.Unmarshal([]byte(text), new(json.RawMessage)), &syntax) {
		return errors.New("not valid JSON")
	}
	read := text[:syntax.Offset]
	line, column := strings.Count(read, "\n")+1, utf8.RuneCountInString(read[strings.LastIndexByte(read, '\n')+1:])
	return fmt.Errorf("not valid JSON at line %d, column %d: %w", line, column, syntax)
}

// parser builds the tree of text that gjson has validated, in one pass.
// Descending with gjson itself would scan a value once for each of its ancestors.
type parser struct {
	text string
	at   int
	// spare is memory for the members of containers still to come.
	spare []Member
	// duplicate is the path of the first duplicate key, innermost segment first.
	duplicate Path
}

// value reads the next value. The members of all open containers wait on the stack.
func (p *parser) value(stack []Member) (Value, []Member) {
	first := p.next()
	start := p.at
	switch first {
	case '{':
		return p.container(Object, stack)
	case '[':
		return p.container(Array, stack)
	case '"':
		return Value{kind: String, text: p.string()}, stack
	}
	for p.at < len(p.text) && p.text[p.at] > ' ' && p.text[p.at] != ',' && p.text[p.at] != '}' && p.text[p.at] != ']' {
		p.at++
	}
	kind := Number
	switch first {
	case 'n':
		kind = Null
	case 't', 'f':
		kind = Bool
	}
	return Value{kind: kind, text: p.text[start:p.at]}, stack
}

// next skips space and separators, and returns the byte that follows.
func (p *parser) next() byte {
	for ; ; p.at++ {
		if c := p.text[p.at]; c > ' ' && c != ',' && c != ':' {
			return c
		}
	}
}

func (p *parser) string() string {
	start := p.at
	p.at = closingQuote(p.text, start) + 1
	content := p.text[start+1 : p.at-1]
	if strings.IndexByte(content, '\\') >= 0 {
		return gjson.Parse(p.text[start:p.at]).Str
	}
	return content
}

func (p *parser) container(kind Kind, stack []Member) (Value, []Member) {
	start, base := p.at, len(stack)
	p.at++
	for c := p.next(); c != '}' && c != ']'; c = p.next() {
		var member Member
		if kind == Object {
			member.Key = p.string()
		}
		member.Value, stack = p.value(stack)
		if p.duplicate != nil {
			if kind == Array {
				member.Key = strconv.Itoa(len(stack) - base)
			}
			p.duplicate = append(p.duplicate, member.Key)
			return Value{}, stack
		}
		stack = append(stack, member)
	}
	p.at++
	members := p.allocate(len(stack) - base)
	if kind == Object {
		p.sortInto(members, stack[base:])
	} else {
		copy(members, stack[base:])
	}
	return Value{kind: kind, text: p.text[start:p.at], members: members}, stack[:base]
}

// allocate cuts members from a shared block, sized for the text that is left.
func (p *parser) allocate(n int) []Member {
	const bytesPerMember, maxBlock = 40, 1024
	if n > len(p.spare) {
		p.spare = make([]Member, n+min((len(p.text)-p.at)/bytesPerMember, maxBlock))
	}
	members := p.spare[:n:n]
	p.spare = p.spare[n:]
	return members
}

// sortInto copies members into sorted in key order, and notes a duplicate key.
func (p *parser) sortInto(sorted, members []Member) {
	var small [32]int32
	order := small[:0]
	for i := range members {
		order = append(order, int32(i))
	}
	slices.SortFunc(order, func(a, b int32) int { return strings.Compare(members[a].Key, members[b].Key) })
	for i, from := range order {
		sorted[i] = members[from]
		if i > 0 && sorted[i].Key == sorted[i-1].Key {
			p.duplicate = Path{sorted[i].Key}
		}
	}
}
