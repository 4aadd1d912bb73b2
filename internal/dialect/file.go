package dialect

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/input"
	"github.com/ccpatch/ccpatch/internal/textfile"
)

// MaxFileSize is the limit of a plan or a state. Each resource in it is also held to [document.MaxSize].
const MaxFileSize = 1 << 30

var errTooLarge = fmt.Errorf("larger than the limit of %d MiB", MaxFileSize>>20)

// ReadFile returns the text of a plan or a state. These can be so large that it makes no second copy.
func ReadFile(files *input.Files, name string) (string, error) {
	file, err := files.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	var text strings.Builder
	if info, err := os.Stat(name); err == nil && name != input.Stdin {
		if info.Size() > MaxFileSize {
			return "", textfile.Named(name, errTooLarge)
		}
		text.Grow(int(info.Size()))
	}
	_, err = io.Copy(&text, io.LimitReader(textfile.NewReader(file), MaxFileSize+1))
	if text.Len() > MaxFileSize {
		err = errTooLarge
	}
	return text.String(), textfile.Named(input.Label(name), err)
}

// Sections returns the top-level members of a JSON file, unparsed. Most of a
// plan is never needed, and the whole may be too large for one document.
func Sections(text string) (map[string]gjson.Result, error) {
	switch err := document.CheckSyntax(text); {
	case errors.Is(err, document.ErrTooLarge):
		return nil, errors.New("not valid JSON; it may have been cut short")
	case err != nil:
		return nil, err
	}
	return gjson.Parse(text).Map(), nil
}
