// Package selector reads the paths that people type, and finds what they name in a model.
// Edits, conditions, ignored paths, allowed losses and unknown values all go through it.
package selector

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
)

// Path is a typed path, or what is left of one. docs/reference/edits.md lists the forms.
type Path struct {
	parts []part
	// separator joins the parts that turn out to be one key, such as example.com/pool.
	separator string
	// namesTag says that Tags.team is the whole tag, and not its value.
	namesTag bool
}

// part is a name, an index, a * or a condition in brackets.
type part struct {
	text string
	// isQuoted makes the text a name, whatever it looks like. isBracketed only says where the text ends.
	isQuoted, isBracketed bool
	condition             *Condition
}

func (p part) isStar() bool { return p.text == document.Wildcard && !p.isQuoted }

func (p part) index() (int, bool) {
	index, isIndex := document.ParseIndex(p.text)
	return index, isIndex && !p.isQuoted
}

func (p part) isName() bool {
	_, isIndex := p.index()
	return p.condition == nil && !isIndex && !p.isStar()
}

func (p part) isGlob() bool { return !p.isQuoted && strings.Contains(p.text, document.Wildcard) }

// Parse reads A.B.0.C, A.B[0].C, A["dotted.key"], A[B=pattern].C or a JSON Pointer. It does not look at a schema.
func Parse(text string) (Path, error) {
	path, err := parse(text, 0)
	switch {
	case errors.Is(err, document.ErrTooDeep):
		return path, fmt.Errorf("the path is %w", err)
	case err != nil:
		return path, fmt.Errorf("path %q %w", text, err)
	}
	return path, nil
}

func parse(text string, depth int) (Path, error) {
	path := Path{separator: "."}
	if strings.HasPrefix(text, "/") {
		path.separator = "/"
		for _, segment := range document.ParsePointer(text) {
			path.parts = append(path.parts, part{text: segment})
		}
		text = ""
	} else if text == "" {
		return path, errEmptyPart
	}
	for text != "" && len(path.parts)+depth <= document.MaxDepth {
		next, rest, err := cutPart(text, len(path.parts)+depth)
		if err != nil {
			return path, err
		}
		if rest == "." {
			return path, errEmptyPart
		}
		path.parts, text = append(path.parts, next), strings.TrimPrefix(rest, ".")
	}
	if len(path.parts)+depth > document.MaxDepth {
		return path, document.ErrTooDeep
	}
	return path, nil
}

var errEmptyPart = errors.New("has an empty part")

func cutPart(text string, depth int) (next part, rest string, err error) {
	inner, isBracketed := strings.CutPrefix(text, "[")
	end := strings.IndexAny(inner+".", ".[")
	if quoted, notQuoted := strconv.QuotedPrefix(inner); notQuoted == nil {
		end = len(quoted)
	}
	if isBracketed {
		end = indexOutside(inner, ']')
		if end < 0 {
			return next, "", errors.New("lacks a closing ]")
		}
	}
	next, rest = part{text: inner[:end], isBracketed: isBracketed}, inner[end:]
	if isBracketed {
		rest = rest[1:]
	}
	switch unquoted, notQuoted := strconv.Unquote(next.text); {
	case next.text == "":
		err = errEmptyPart
	case notQuoted == nil:
		next.text, next.isQuoted = unquoted, true
	case isBracketed && indexOutside(next.text, '=') >= 0:
		next.condition, err = parseBracketed(next.text, depth+1)
	case isBracketed && strings.ContainsAny(next.text, "<>"):
		err = errors.New("has < or > in brackets; a condition has = or !=, and a name with these signs stands in double quotes")
	}
	return next, rest, err
}

// indexOutside returns the index of the first byte that is neither in quotes nor in brackets, or -1.
func indexOutside(text string, wanted byte) int {
	isQuoted, depth := false, 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case isQuoted && c == '\\':
			i++
		case c == '"':
			isQuoted = !isQuoted
		case isQuoted:
		case c == wanted && depth == 0:
			return i
		case c == '[':
			depth++
		case c == ']' && depth > 0:
			depth--
		}
	}
	return -1
}

// CutAssignment splits PATH=VALUE at the first = that is outside the path's quotes and brackets.
func CutAssignment(text string) (path, value string, found bool) {
	i := indexOutside(text, '=')
	if i < 0 && strings.Count(text, "[") > strings.Count(text, "]") {
		// The path's own error then says that a bracket is not closed.
		i = strings.IndexByte(text, '=')
	}
	if i < 0 {
		return text, "", false
	}
	return strings.TrimSpace(text[:i]), text[i+1:], true
}

// IsEnd reports whether nothing is left of the path.
func (p Path) IsEnd() bool { return len(p.parts) == 0 }

// OfTags returns the path with Tags.team standing for the whole tag, as it does for what is removed or ignored.
func (p Path) OfTags() Path {
	p.namesTag = true
	return p
}

// Literal returns the parts as they were typed, with a wildcard for each condition.
func (p Path) Literal() document.Path {
	literal := make(document.Path, len(p.parts))
	for i, part := range p.parts {
		literal[i] = part.text
		if part.condition != nil {
			literal[i] = document.Wildcard
		}
	}
	return literal
}

// EndsInIndex reports whether the path's last part picks an item by its position.
func (p Path) EndsInIndex() bool {
	if p.IsEnd() {
		return false
	}
	_, isIndex := p.parts[len(p.parts)-1].index()
	return isIndex
}

// Parent returns the path without its last part.
func (p Path) Parent() Path { return p.with(p.parts[:max(len(p.parts)-1, 0)]) }

func (p Path) with(parts []part) Path {
	p.parts = parts
	return p
}

// throughInnerCondition returns the path as far as the last condition after which it goes on. That is empty if there is none.
func (p Path) throughInnerCondition() Path {
	end := 0
	for i := 1; i < len(p.parts); i++ {
		if p.parts[i-1].condition != nil && p.parts[i].condition == nil {
			end = i
		}
	}
	return p.with(p.parts[:end])
}
