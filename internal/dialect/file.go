package dialect

import (
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/input"
	"github.com/ccpatch/ccpatch/internal/textfile"
)

// MaxFileSize is the limit of a plan or a state. Each resource in it is also held to [document.MaxSize].
const MaxFileSize = 1 << 30

// ReadFile returns the text of a plan or a state. These can be so large that it makes no second copy of a file.
func ReadFile(files *input.Files, name string) (string, error) {
	var text strings.Builder
	if err := files.ReadJSON(&text, name, MaxFileSize); err != nil {
		return "", err
	}
	return text.String(), textfile.Named(input.Label(name), document.CheckDensity(text.String()))
}

// Sections returns the top-level members of a JSON file, unparsed. Most of a
// plan is never needed, and the whole may be too large for one document.
func Sections(text string) (map[string]gjson.Result, error) {
	switch err := document.CheckSyntax(text); {
	case errors.Is(err, document.ErrTooLarge), errors.Is(err, document.ErrTooMany):
		return nil, errors.New("not valid JSON; it may have been cut short")
	case err != nil:
		return nil, err
	}
	return gjson.Parse(text).Map(), nil
}
