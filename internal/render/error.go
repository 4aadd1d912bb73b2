package render

import (
	"errors"
	"strings"
)

// Error writes an error after a prefix, with a line for each of the errors that it joins.
func (p *Printer) Error(style Style, prefix string, err error) {
	for _, line := range ErrorLines(err) {
		p.Line(style, "%s%s", prefix, p.Flags.InError(line))
	}
}

// ErrorLines splits an error's text only where [errors.Join] has joined two. Any other line
// break came from a name or from a service, and stays inside its line, where Line escapes it.
func ErrorLines(err error) []string {
	text := err.Error()
	if !strings.Contains(text, "\n") {
		return []string{text}
	}
	causes := []error{errors.Unwrap(err)}
	if several, ok := err.(interface{ Unwrap() []error }); ok {
		causes = several.Unwrap()
	}
	lines := []string{""}
	for i, cause := range causes {
		if cause == nil {
			continue
		}
		before, after, quoted := strings.Cut(text, cause.Error())
		if !quoted {
			continue
		}
		if i > 0 && before == "\n" {
			lines, before = append(lines, ""), ""
		}
		inner := ErrorLines(cause)
		lines[len(lines)-1] += before + inner[0]
		lines, text = append(lines, inner[1:]...), after
	}
	lines[len(lines)-1] += text
	return lines
}
