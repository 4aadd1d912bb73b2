package registry

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/textfile"
)

// bundle is a set of schema files.
type bundle struct {
	name string
	// files is keyed by lower-case base name. AWS names the file of AWS::SQS::Queue aws-sqs-queue.json.
	files map[string][]opener
	// byType reads every file, for those that are named otherwise.
	byType func() (map[string]opener, error)
}

type opener struct {
	name string
	open func() (io.ReadCloser, error)
}

func newBundle(name string, openers []opener) bundle {
	files := make(map[string][]opener, len(openers))
	for _, file := range openers {
		base := strings.ToLower(path.Base(filepath.ToSlash(file.name)))
		files[base] = append(files[base], file)
	}
	return bundle{name, files, sync.OnceValues(func() (map[string]opener, error) { return indexByType(openers) })}
}

// indexByType returns the files that hold a schema, and an error for each of the others.
func indexByType(files []opener) (map[string]opener, error) {
	index := map[string]opener{}
	var errs []error
	for _, file := range files {
		data, err := file.read()
		if err != nil {
			errs = append(errs, err)
			continue
		}
		typeName, err := typeNameIn(data)
		if err != nil {
			errs = append(errs, textfile.Named(file.name, err))
			continue
		}
		index[typeName] = file
	}
	return index, errors.Join(errs...)
}

func typeNameIn(data []byte) (string, error) {
	if typeName := gjson.GetBytes(data, "typeName").Str; typeName != "" {
		return typeName, nil
	}
	if _, err := document.Parse(data); err != nil {
		return "", err
	}
	return "", errors.New("not a CloudFormation resource schema: it has no typeName")
}

// read returns the schema in a file, which may be the whole output of describe-type.
func (o opener) read() ([]byte, error) {
	file, err := o.open()
	if err != nil {
		return nil, textfile.Named(o.name, err)
	}
	defer file.Close()
	data, err := textfile.ReadAll(file, document.MaxSize)
	if err != nil {
		return nil, textfile.Named(o.name, err)
	}
	if !bytes.Contains(data, []byte(`"typeName"`)) {
		for _, wrapped := range []gjson.Result{gjson.GetBytes(data, "Schema"), gjson.ParseBytes(data)} {
			if wrapped.Type == gjson.String {
				return []byte(wrapped.Str), nil
			}
		}
	}
	return data, nil
}

func openLocal(name string) (bundle, error) {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return bundle{}, textfile.Named(name, err)
	case info.IsDir():
		return openFS(name, os.DirFS(name), func(file string) string { return filepath.Join(name, file) })
	case strings.EqualFold(filepath.Ext(name), ".zip"):
		data, err := readZipFile(name, info)
		if err != nil {
			return bundle{}, textfile.Named(name, err)
		}
		return openZip(name, data)
	}
	// The file is read once, since it may be a pipe.
	data, err := textfile.ReadFile(name, document.MaxSize)
	if err != nil {
		return bundle{}, err
	}
	return newBundle(name, []opener{{name, func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }}}), nil
}

// readZipFile refuses a regular file by its size. A pipe or a device has none, and is refused as it is read.
func readZipFile(name string, info fs.FileInfo) ([]byte, error) {
	switch {
	case info.Size() > maxZipSize:
		return nil, errZipTooLarge
	case info.Mode().IsRegular():
		return os.ReadFile(name)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readZip(file)
}

var errZipTooLarge = fmt.Errorf("larger than the limit of %d MiB", maxZipSize>>20)

// readZip reads a stream of up to maxZipSize bytes.
func readZip(r io.Reader) ([]byte, error) {
	var pieces textfile.Pieces
	switch length, err := io.Copy(&pieces, io.LimitReader(r, maxZipSize+1)); {
	case err != nil:
		return nil, err
	case length > maxZipSize:
		return nil, errZipTooLarge
	}
	var data bytes.Buffer
	pieces.MoveTo(&data)
	return data.Bytes(), nil
}

// openFS finds the schema files at any depth. label gives the name by which errors call a file.
func openFS(name string, files fs.FS, label func(file string) string) (bundle, error) {
	var openers []opener
	err := fs.WalkDir(files, ".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && isSchemaFile(file) {
			openers = append(openers, opener{label(file), func() (io.ReadCloser, error) { return files.Open(file) }})
		}
		return err
	})
	if err != nil {
		return bundle{}, textfile.Named(name, err)
	}
	return newBundle(name, openers), nil
}

func isSchemaFile(name string) bool {
	return strings.EqualFold(path.Ext(name), ".json") && !strings.HasPrefix(path.Base(name), ".")
}

func openZip(name string, data []byte) (bundle, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return bundle{}, textfile.Named(name, err)
	}
	var openers []opener
	for _, file := range archive.File {
		if isSchemaFile(file.Name) {
			openers = append(openers, opener{file.Name, file.Open})
		}
	}
	return newBundle(name, openers), nil
}

func (b bundle) document(typeName string) ([]byte, error) {
	switch named := b.files[strings.ToLower(strings.ReplaceAll(typeName, "::", "-"))+".json"]; len(named) {
	case 0:
	case 1:
		return named[0].read()
	default:
		return nil, fmt.Errorf("the schema of %[2]s is in %[1]s more than once: as %[3]s and as %[4]s", b.name, typeName, named[0].name, named[1].name)
	}
	index, err := b.byType()
	if file, found := index[typeName]; found {
		return file.read()
	}
	if len(index) == 0 && err != nil {
		return nil, err
	}
	hint := ""
	if nearest := schema.Nearest(typeName, b.typeNames()); nearest != "" {
		hint = "; did you mean " + nearest + "?"
	}
	return nil, fmt.Errorf("%w %s: it is not in %s%s", ErrUnknownType, typeName, b.name, hint)
}

func (b bundle) typeNames() []string {
	index, _ := b.byType()
	return slices.Sorted(maps.Keys(index))
}
