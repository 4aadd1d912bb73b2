package dialect

import (
	"errors"

	"github.com/tidwall/gjson"

	"github.com/ccpatch/ccpatch/internal/document"
)

// MaxFileSize is the limit of a plan or a state. Each resource in it is also held to [document.MaxSize].
const MaxFileSize = 1 << 30

// Sections returns the top-level members of a JSON file, unparsed. Most of a
// plan is never needed, and the whole may be too large for one document.
func Sections(text string) (map[string]gjson.Result, error) {
	switch {
	case document.TooDeep(text):
		return nil, document.ErrTooDeep
	case gjson.Valid(text):
		return gjson.Parse(text).Map(), nil
	case len(text) > document.MaxSize:
		return nil, errors.New("not valid JSON; it may have been cut short")
	}
	_, err := document.ParseString(text)
	return nil, err
}
