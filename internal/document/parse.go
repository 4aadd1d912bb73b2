package document

import (
	"encoding/json"
	"errors"
	"fmt"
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
	return buildTree(text)
}

// CheckSyntax returns nil for JSON of any size that is not too deep, without parsing it, and otherwise says why it cannot be parsed.
func CheckSyntax(text string) error {
	if TooDeep(text) {
		return ErrTooDeep
	}
	if gjson.Valid(text) {
		return nil
	}
	_, err := ParseString(text)
	return err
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
	for i := start + 1; i < len(text); i++ {
		switch text[i] {
		case '"':
			return i
		case '\\':
			i++
		}
	}
	return len(text)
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
