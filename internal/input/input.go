// Package input reads the files that people give to commands: JSON or YAML,
// from a file or standard input, and in the wrappers that other tools put around a model.
package input

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/textfile"
)

// Stdin is the file name that stands for standard input.
const Stdin = "-"

// Files opens the files that one command names.
type Files struct {
	Stdin io.Reader
	// Context, if set, ends a wait for standard input or a pipe.
	Context   context.Context
	stdinUsed bool
}

// Label returns how messages name a file.
func Label(name string) string {
	if name == Stdin {
		return "standard input"
	}
	return name
}

// StdinUsed reports whether a file was read from standard input.
func (f *Files) StdinUsed() bool { return f.stdinUsed }

// Open returns a file's bytes as they are; textfile decodes them.
func (f *Files) Open(name string) (io.ReadCloser, error) {
	if name != Stdin {
		path := strings.TrimPrefix(name, "file://")
		if info, err := os.Stat(path); err == nil && info.Mode()&(os.ModeNamedPipe|os.ModeCharDevice) != 0 {
			return f.interruptible(func() (io.ReadCloser, error) { return os.Open(path) }), nil
		}
		file, err := os.Open(path)
		if err != nil && strings.ContainsAny(name, "{\"\n") {
			return nil, errors.New("a document was given in place of a file's name; put it in a file, or pipe it in and give -")
		}
		return file, textfile.Named(name, err)
	}
	if f.stdinUsed {
		return nil, errors.New("only one input can come from standard input")
	}
	f.stdinUsed = true
	if file, isFile := f.Stdin.(*os.File); isFile {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return unclosedFile{file}, nil
		}
	}
	return f.interruptible(func() (io.ReadCloser, error) { return io.NopCloser(f.Stdin), nil }), nil
}

// unclosedFile is a file that was redirected to standard input. Unlike a pipe, it has a size.
type unclosedFile struct{ fs.File }

func (unclosedFile) Close() error { return nil }

// interruptible opens and reads a stream in the background, since nothing can break off a read of a terminal or a pipe.
func (f *Files) interruptible(open func() (io.ReadCloser, error)) io.ReadCloser {
	reader, writer := io.Pipe()
	stop := func() bool { return false }
	if ctx := f.Context; ctx != nil {
		stop = context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	}
	go func() {
		defer stop()
		stream, err := open()
		if err == nil {
			defer stream.Close()
			_, err = io.Copy(writer, stream)
		}
		writer.CloseWithError(err)
	}()
	return reader
}

// Read returns a file's text as UTF-8, refusing more than limit bytes.
func (f *Files) Read(name string, limit int64) ([]byte, error) {
	file, err := f.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := textfile.ReadAll(file, limit)
	return data, textfile.Named(Label(name), err)
}

// ReadJSON is Read for a plan or a state, which holds many documents and can be very large.
func (f *Files) ReadJSON(to textfile.Buffer, name string, limit int64) error {
	file, err := f.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return textfile.Named(Label(name), textfile.ReadJSON(to, file, limit))
}

// Document reads a JSON or YAML file. The schema says which YAML scalars are strings, and may be nil.
func (f *Files) Document(name string, s *ccpatch.Schema) (document.Value, error) {
	data, err := f.Read(name, document.MaxSize)
	if err != nil {
		return document.Value{}, err
	}
	value, err := Parse(name, data, s)
	return value, textfile.Named(Label(name), err)
}

// Parse reads text as JSON if it starts like JSON and the name does not say YAML, and otherwise as YAML.
func Parse(name string, data []byte, s *ccpatch.Schema) (document.Value, error) {
	text, extension := bytes.TrimSpace(data), strings.ToLower(filepath.Ext(name))
	if len(text) == 0 {
		return document.Value{}, errors.New("is empty")
	}
	namedAsYAML := extension == ".yaml" || extension == ".yml"
	// A slash starts a comment, which JSON's error explains better than YAML's.
	startsAsJSON := text[0] == '{' || text[0] == '[' || text[0] == '/'
	switch {
	case bytes.IndexByte(text, 0) >= 0:
		return document.Value{}, errors.New("is not text in UTF-8, or in UTF-16 with a byte-order mark")
	case startsAsJSON && !namedAsYAML:
		return document.Parse(data)
	}
	return parseYAML(data, schema.Of(s))
}

// Model reads a resource's properties from a file, whatever they are wrapped in.
// It returns nil for an empty name.
func (f *Files) Model(name string, s *ccpatch.Schema) (json.RawMessage, error) {
	if name == "" {
		return nil, nil
	}
	value, err := f.Document(name, s)
	if err != nil {
		return nil, err
	}
	model, err := Unwrap(value, s)
	return model.JSON(), textfile.Named(Label(name), err)
}
