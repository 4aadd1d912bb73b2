package schema

import (
	"bytes"
	"encoding/base64"
	"errors"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/userdata"
)

// This file turns the text that people write into a place's value, and back.

var gzipMagic = []byte{0x1f, 0x8b}

// FileValue returns what a user would type to give a place the contents of a file.
func (n *Node) FileValue(contents []byte) (string, error) {
	if len(bytes.TrimSpace(contents)) == 0 {
		return "", errors.New("the file is empty")
	}
	text := string(contents)
	if !n.Is(Base64) {
		if !userdata.IsText(text) {
			return "", errors.New("the file is not text in UTF-8, or in UTF-16 with a byte-order mark")
		}
		if line := strings.TrimRight(text, "\r\n"); !strings.Contains(line, "\n") {
			return line, nil
		}
		return text, nil
	}
	if isEncodedAlready(text) {
		return "", errors.New("the file holds base64, which would be encoded a second time; give the plain text, or set the base64 as an ordinary value")
	}
	return base64.StdEncoding.EncodeToString([]byte(userdata.WithUnixLineEnds(text))), nil
}

// isEncodedAlready reports whether text is the base64 of a script, or of a compressed one.
func isEncodedAlready(text string) bool {
	decoded, err := base64.StdEncoding.DecodeString(strings.TrimSpace(text))
	if err != nil {
		return false
	}
	return userdata.IsText(string(decoded)) || bytes.HasPrefix(decoded, gzipMagic)
}

// PlainText returns a string as its author wrote it, which is decoded at a place that holds base64.
// It reports false for what is no text, such as compressed user data.
func (n *Node) PlainText(value document.Value) (string, bool) {
	if !n.Is(Base64) {
		return value.Text(), value.Kind() == document.String
	}
	decoded, err := base64.StdEncoding.DecodeString(value.Text())
	return string(decoded), err == nil && userdata.IsText(string(decoded))
}
