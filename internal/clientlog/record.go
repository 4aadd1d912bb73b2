package clientlog

import (
	"bytes"
	"regexp"
	"strings"
)

// A record is one entry of a log, or one error as a tool prints it, with the lines that continue it.

const (
	// recordLines bounds a record in each direction, for text that has no structure.
	recordLines = 200
	// lineHead is enough of a line to tell whether it starts a record.
	lineHead = 160
)

var (
	// recordStart matches the first line of a record: a line of JSON, or one of those below, where a CI system may have put its own timestamp in front.
	recordStart = regexp.MustCompile(`^\{"|^(?:\S+ ){0,3}(?:` + strings.Join([]string{
		`\[(?:TRACE|DEBUG|INFO|WARN|ERROR)\]`, // Terraform's log
		`\{"@`,                                // Terraform's log with TF_LOG=json
		`Error: `,                             // Terraform's own output
		`- \S+ - \S+ - (?:DEBUG|INFO|WARNING) - `, // the aws CLI's log
		`An error occurred \(`,                    // the aws CLI's own output
		`\s*[\w-]+:[\w/-]+:\w+ \([^()\s]+\):\s*$`, // Pulumi's own output
	}, "|") + `)`)
	colour = regexp.MustCompile("\x1b\\[[0-9;]*m")
	// margin is what stands before a line's text: a CI system's timestamp, or Terraform's frame with whatever a CI system puts before it.
	// A message that was pasted on one line has the frame in the middle of its text.
	margin = regexp.MustCompile(`\n[^│╷╵\n]{0,120}[│╷╵]|\n(?:\d{4}-\d\d-\d\dT\S+ )?[ \t]*\|?|[│╷╵]`)
	// unescaper undoes the quoting of a message inside a log's field, which may have been quoted twice.
	unescaper = strings.NewReplacer(`\\\"`, `"`, `\"`, `"`, `\'`, `'`, `\\n`, " ", `\n`, " ", `\/`, "/", `\u0027`, `'`)
)

func startsRecord(line []byte) bool {
	head, _, _ := bytes.Cut(line[:min(len(line), lineHead)], []byte("\n"))
	if _, framed, isFramed := bytes.Cut(head, []byte("│")); isFramed {
		head = bytes.TrimLeft(colour.ReplaceAll(framed, nil), " ")
	}
	return recordStart.Match(colour.ReplaceAll(head, nil))
}

// recordAround returns the bounds of the record that holds an offset. It starts no earlier than earliest.
func recordAround(log []byte, earliest, at int) (start, end int) {
	lineStart := func(at int) int { return earliest + bytes.LastIndexByte(log[earliest:at], '\n') + 1 }
	start = lineStart(at)
	for lines := 0; lines < recordLines && start > earliest && !startsRecord(log[start:]); lines++ {
		start = lineStart(start - 1)
	}
	end = at
	for range recordLines {
		next := bytes.IndexByte(log[end:], '\n')
		if next < 0 {
			return start, len(log)
		}
		end += next + 1
		if startsRecord(log[end:]) {
			break
		}
	}
	return start, end
}

// plainText returns a record on one line, without the colours, frames, quoting and wrapping that differ between copies of a message.
func plainText(record []byte) string {
	text := margin.ReplaceAll(colour.ReplaceAll(record, nil), []byte(" "))
	return strings.Join(strings.Fields(unescaper.Replace(string(text))), " ")
}

// lineCounter gives the line numbers of offsets that never decrease.
type lineCounter struct {
	log           []byte
	offset, lines int
}

func (c *lineCounter) at(offset int) int {
	c.lines += bytes.Count(c.log[c.offset:offset], []byte("\n"))
	c.offset = offset
	return c.lines + 1
}
