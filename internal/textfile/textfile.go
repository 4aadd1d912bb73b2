// Package textfile reads text as editors and shells save it.
package textfile

import (
	"bufio"
	"bytes"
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

// The limits that apply where a reader's own is higher.
const (
	// MaxStream is that of a pipe or a device, whose size shows only once all of it is in memory.
	MaxStream = 256 << 20
	// maxOtherKind is that of an input whose start shows that it is not what the higher limit is for.
	maxOtherKind = 16 << 20
)

// A Buffer takes the text of a file. [bytes.Buffer] and [strings.Builder] are such.
type Buffer interface {
	io.Writer
	Grow(n int)
}

// ReadAll returns all of r as UTF-8, or an error as soon as it is known to pass limit bytes.
func ReadAll(r io.Reader, limit int64) ([]byte, error) {
	var text bytes.Buffer
	err := read(&text, r, limit, "text", func(start []byte) bool { return bytes.IndexByte(start, 0) < 0 })
	return text.Bytes(), err
}

// ReadJSON is ReadAll for an input that can be very large if it starts as a JSON object does.
func ReadJSON(to Buffer, r io.Reader, limit int64) error {
	return read(to, r, limit, "a JSON object", func(start []byte) bool {
		return bytes.HasPrefix(bytes.TrimSpace(start), []byte("{")) && bytes.IndexByte(start, 0) < 0
	})
}

// read takes no more memory than the size of a regular file, and no more than the limit of a stream that it refuses.
func read(to Buffer, r io.Reader, limit int64, kind string, isOfKind func(start []byte) bool) error {
	size, isRegular := sizeOf(r)
	tooLarge := fmt.Errorf("larger than the limit of %d MiB", limit>>20)
	if size > limit {
		return tooLarge
	}
	text := bufio.NewReader(NewReader(r))
	start, err := text.Peek(text.Size())
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case limit > maxOtherKind && !isOfKind(start):
		limit, tooLarge = maxOtherKind, fmt.Errorf("larger than the limit of %d MiB for an input that is not %s", maxOtherKind>>20, kind)
	case limit > MaxStream && !isRegular:
		limit, tooLarge = MaxStream, fmt.Errorf("larger than the limit of %d MiB for a pipe; a file may have %d MiB", MaxStream>>20, limit>>20)
	}
	if size > limit {
		return tooLarge
	}
	var pieces Pieces
	destination := io.Writer(&pieces)
	if isRegular {
		destination = to
		to.Grow(int(size) + bytes.MinRead)
	}
	switch length, err := io.Copy(destination, io.LimitReader(text, limit+1)); {
	case err != nil:
		return err
	case length > limit:
		return tooLarge
	}
	pieces.MoveTo(to)
	return nil
}

// sizeOf returns the size of a regular file.
func sizeOf(r io.Reader) (size int64, isRegular bool) {
	// The size that an archive states for one of its files may be false, but it too is held to the limit.
	if file, isFile := r.(fs.File); isFile {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return max(info.Size(), 0), true
		}
	}
	return 0, false
}

// Pieces holds text whose length is not known yet. A slice that grew with the text would take several times as much memory.
type Pieces struct {
	pieces [][]byte
	length int
}

// Write appends a copy of data.
func (p *Pieces) Write(data []byte) (int, error) {
	p.pieces, p.length = append(p.pieces, bytes.Clone(data)), p.length+len(data)
	return len(data), nil
}

// MoveTo writes the text to a buffer, and leaves p empty.
func (p *Pieces) MoveTo(to Buffer) {
	to.Grow(p.length)
	for _, piece := range p.pieces {
		_, _ = to.Write(piece) // A Buffer never fails.
	}
	*p = Pieces{}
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
