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
	// MaxValues is nearly four times what the largest model can hold. A parsed value takes some hundred bytes, however short its text.
	MaxValues = 500_000
)

// The errors for a document past a limit.
var (
	ErrTooLarge = fmt.Errorf("larger than the limit of %d MiB", MaxSize>>20)
	ErrTooDeep  = fmt.Errorf("nested deeper than the limit of %d levels", MaxDepth)
	// ErrTooMany is for a document of more than MaxValues.
	ErrTooMany = fmt.Errorf("larger than the limit of %d values", MaxValues)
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
	case hasMoreValues(text, MaxValues):
		return Value{}, ErrTooMany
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

// CheckDensity refuses a file of many documents, such as a Terraform state, that would take far more memory than its size suggests.
// It may hold MaxValues, and one more for every eight bytes. A member with a name takes more than that.
func CheckDensity[Text string | []byte](text Text) error {
	const bytesForValue = 8
	if most := MaxValues + len(text)/bytesForValue; hasMoreValues(text, most) {
		return fmt.Errorf("larger than the limit of %d values for a file of its size", most)
	}
	return nil
}

// hasMoreValues reports whether JSON text, valid or not, has more than a number of members and items.
// Those of JSON in a string count too, since that is parsed as well.
func hasMoreValues[Text string | []byte](text Text, most int) bool {
	if len(text) <= most {
		return false
	}
	count, inString, inProse := 0, false, false
	for i := 0; i < len(text) && count <= most; i++ {
		switch c := text[i]; c {
		case '\\':
			i++
		case '"':
			inString = !inString
			inProse = inString && !startsContainer(text[i+1:])
		case ',', '{', '[':
			isEmpty := c != ',' && i+1 < len(text) && (text[i+1] == '}' || text[i+1] == ']')
			if !inProse && !isEmpty {
				count++
			}
		}
	}
	return count > most
}

// startsContainer reports whether the content of a JSON string starts as an object or an array does.
func startsContainer[Text string | []byte](content Text) bool {
	for i := 0; i < len(content); i++ {
		switch c := content[i]; {
		case c == '\\' && i+1 < len(content) && strings.IndexByte("nrt", content[i+1]) >= 0:
			i++
		case c != ' ':
			return c == '{' || c == '['
		}
	}
	return false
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
