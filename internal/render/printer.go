// Package render writes plans, findings and models for people. Text that came
// from a user or from AWS is escaped, so it cannot steer the terminal.
package render

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// Style is an ANSI text attribute.
type Style string

// The styles.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Faint  Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
)

// Printer writes lines, coloured if its writer is a terminal.
type Printer struct {
	Out   io.Writer
	Color bool
	// Verbose asks for the details that a plan leaves out by default.
	Verbose bool
	// ShowSecrets turns masking off.
	ShowSecrets bool
	// Flags are those that a fix may name.
	Flags Flags
	// Err is the first write that failed.
	Err error
}

// NewPrinter returns a printer that respects NO_COLOR and pipes.
func NewPrinter(out io.Writer) *Printer {
	return &Printer{Out: out, Color: IsTerminal(out) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// IsTerminal reports whether a reader or writer is a terminal.
func IsTerminal[Stream any](stream Stream) bool {
	file, isFile := any(stream).(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

// Line writes one line in a style. All that it formats is escaped, line breaks included.
func (p *Printer) Line(style Style, format string, args ...any) {
	text := Escape(fmt.Sprintf(format, args...))
	if p.Color && style != Plain && text != "" {
		text = "\x1b[" + string(style) + "m" + text + "\x1b[0m"
	}
	if _, err := io.WriteString(p.Out, text+"\n"); err != nil && p.Err == nil {
		p.Err = err
	}
}

// Lines writes each line of text after a prefix.
func (p *Printer) Lines(style Style, prefix, text string) {
	for line := range strings.SplitSeq(text, "\n") {
		p.Line(style, "%s%s", prefix, line)
	}
}

// Table writes rows in aligned columns, the first row as a heading.
func (p *Printer) Table(rows [][]string) {
	var widths []int
	for _, row := range rows {
		for column, cell := range row {
			if column == len(widths) {
				widths = append(widths, 0)
			}
			widths[column] = max(widths[column], len([]rune(Escape(cell))))
		}
	}
	for i, row := range rows {
		var line strings.Builder
		for column, cell := range row {
			fmt.Fprintf(&line, "%-*s  ", widths[column], Escape(cell))
		}
		style := Plain
		if i == 0 {
			style = Bold
		}
		p.Line(style, "%s", strings.TrimRight(line.String(), " "))
	}
}

// Escape spells out control characters, line separators and the characters that reorder text.
func Escape(text string) string {
	steers := func(r rune) bool {
		return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || r == unicode.ReplacementChar
	}
	if !strings.ContainsFunc(text, steers) {
		return text
	}
	var escaped strings.Builder
	for _, r := range text {
		if steers(r) {
			escaped.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}
