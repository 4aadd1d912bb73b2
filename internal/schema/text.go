package schema

import (
	"bytes"
	"encoding/base64"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/ccpatch/ccpatch/internal/document"
)

// This file turns the text that people write into a place's value, and back.

var gzipMagic = []byte{0x1f, 0x8b}

// FileValue returns what a user would type to give a place the contents of a file.
func (n *Node) FileValue(contents []byte) (string, error) {
	if len(bytes.TrimSpace(contents)) == 0 {
		return "", errors.New("the file is empty")
	}
	text, isText := string(contents), isText(contents)
	if !n.Is(Base64) {
		if !isText {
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
	if isText && strings.HasPrefix(text, "#") {
		// A shell script or a cloud-config is for Linux, where a line that ends in CR fails.
		text = strings.ReplaceAll(text, "\r\n", "\n")
		if !strings.Contains(text, "\n") {
			text = strings.ReplaceAll(text, "\r", "\n")
		}
	}
	return base64.StdEncoding.EncodeToString([]byte(text)), nil
}

func isText(data []byte) bool { return utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 }

// isEncodedAlready reports whether text is the base64 of a script, or of a compressed one.
func isEncodedAlready(text string) bool {
	decoded, err := base64.StdEncoding.DecodeString(strings.TrimSpace(text))
	if err != nil {
		return false
	}
	return isText(decoded) || bytes.HasPrefix(decoded, gzipMagic)
}

// PlainText returns a string as its author wrote it, which is decoded at a place that holds base64.
// It reports false for what is no text, such as compressed user data.
func (n *Node) PlainText(value document.Value) (string, bool) {
	if !n.Is(Base64) {
		return value.Text(), value.Kind() == document.String
	}
	decoded, err := base64.StdEncoding.DecodeString(value.Text())
	return string(decoded), err == nil && isText(decoded)
}
