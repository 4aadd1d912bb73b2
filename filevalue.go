package ccpatch

import (
	"encoding/json"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/selector"
)

// FileEdit returns the edit that sets a value to the contents of a file.
//
// Where AWS wants base64, as for user data, the contents are the plain text or a gzip of it, and
// are encoded here; a script, a cloud-config or a MIME multipart document gets Unix line ends first,
// except in its binary parts. Elsewhere they are taken as [Edit.Value] is, and a single line loses its line end.
func (s *Schema) FileEdit(path string, contents []byte) (Edit, error) {
	if schema.Of(s) == nil {
		return Edit{}, errNoSchema
	}
	resolved, err := selector.ResolveText(s.compiled(), path, document.Value{})
	if err != nil {
		return Edit{}, err
	}
	value, err := resolved.Node.FileValue(contents)
	return Edit{Path: path, Value: value}, err
}

// PlainText returns the string at a JSON Pointer as its author wrote it: user data is decoded from
// base64. It reports false for a value that is not text. The result is not masked.
func (s *Schema) PlainText(pointer string, value json.RawMessage) (string, bool) {
	parsed, err := document.Parse(value)
	if err != nil || schema.Of(s) == nil {
		return "", false
	}
	return s.compiled().At(document.ParsePointer(pointer)).PlainText(parsed)
}
