// Package textfile reads text as editors and shells save it.
package textfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader returns r as UTF-8: a byte-order mark is dropped, and says whether r is UTF-16.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// ReadAll returns all of r as UTF-8, or an error as soon as it passes limit bytes.
func ReadAll(r io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(NewReader(r), limit+1))
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("larger than the limit of %d MiB", limit>>20)
	}
	return data, err
}

// ReadFile is ReadAll for a file. Its errors begin with the file's name.
func ReadFile(name string, limit int64) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, Named(name, err)
	}
	defer file.Close()
	data, err := ReadAll(file, limit)
	return data, Named(name, err)
}

// Named puts a file's name before an error, once. It returns nil for nil.
func Named(name string, err error) error {
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}
