// Package userdata prepares the user data that people save in files for the instances that will run it.
package userdata

import (
	"mime"
	"regexp"
	"strings"
	"unicode/utf8"
)

// deepestPart bounds the nesting of multipart documents, each level of which is one more pass over the text.
const deepestPart = 8

var (
	// headerBlock matches the headers of a MIME document or part, with the empty line that ends them. Python starts a document with a From line.
	headerBlock = regexp.MustCompile(`^(From .*\n)?([\w-]+:.*\n([ \t].*\n)*)*\r?\n`)
	headerField = regexp.MustCompile(`(?m)^([\w-]+):(.*(?:\n[ \t].*)*)`)
	// windowsScript matches the tags by which EC2's agents for Windows find a script.
	windowsScript = regexp.MustCompile(`^\s*<(?i:script|powershell)>`)
)

// IsText reports whether data is text in UTF-8.
func IsText(data string) bool { return utf8.ValidString(data) && !strings.Contains(data, "\x00") }

// WithUnixLineEnds returns a shell script, a cloud-config or a MIME document as it would be had it been saved on Linux,
// where a line that ends in CR fails. cloud-init reads MIME with either line end, but passes each part on as it is.
// Anything else stays as it is: a script for Windows, compressed data, and the parts of a MIME document that are such.
func WithUnixLineEnds(data string) string {
	text := data
	if IsText(text) && !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	headers := headerBlock.FindString(strings.TrimLeft(text, "\r\n"))
	switch {
	case IsText(text) && strings.HasPrefix(text, "#"):
		return withoutCRs(text)
	case header(headers, "Content-Type") != "":
		start := strings.Index(text, headers)
		return withoutCRs(text[:start]) + convertPart(text[start:], 0)
	}
	return data
}

func withoutCRs(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// header returns the value of a header on one line, or "".
func header(headers, name string) string {
	for _, field := range headerField.FindAllStringSubmatch(headers, -1) {
		if strings.EqualFold(field[1], name) {
			return strings.Join(strings.Fields(field[2]), " ")
		}
	}
	return ""
}

// convertPart converts a MIME document, or a part of one.
func convertPart(part string, depth int) string {
	headers := headerBlock.FindString(part)
	body := part[len(headers):]
	mediaType, parameters, _ := mime.ParseMediaType(header(headers, "Content-Type")) // A part without a valid type is judged by its body.
	isDeclaredBinary := strings.EqualFold(header(headers, "Content-Transfer-Encoding"), "binary") && !strings.HasPrefix(mediaType, "text/")
	switch {
	case parameters["boundary"] != "" && depth < deepestPart:
		body = convertParts(body, "--"+parameters["boundary"], depth+1)
	case IsText(body) && !isDeclaredBinary && !windowsScript.MatchString(body):
		body = withoutCRs(body)
	}
	return withoutCRs(headers) + body
}

// convertParts converts the body of a multipart document. The line end before a delimiter belongs to the delimiter, and not to the part.
func convertParts(body, delimiter string, depth int) string {
	var converted strings.Builder
	start, end, lineEnd := 0, 0, "\n"
	for line := range strings.Lines(body) {
		if trimmed := strings.TrimRight(line, " \t\r\n"); trimmed != delimiter && trimmed != delimiter+"--" {
			end += len(line)
			continue
		}
		if strings.HasSuffix(line, "\n") {
			lineEnd = line[len(strings.TrimRight(line, "\r\n")):]
		}
		part := convertPart(body[start:end], depth)
		// A binary part that ends in CR needs the whole CRLF after it, or a reader would take its last byte for half of one.
		if content, hasLineEnd := strings.CutSuffix(part, lineEnd); hasLineEnd && !strings.HasSuffix(content, "\r") {
			part = content + "\n"
		}
		converted.WriteString(part)
		converted.WriteString(withoutCRs(line))
		end += len(line)
		start = end
	}
	return converted.String() + convertPart(body[start:], depth)
}
