package render

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// TextDiffs writes the lines that a plan changes in user data, unmasked, and in any other text of several lines that is no secret.
// Each heading ends with headingEnd.
func (p *Printer) TextDiffs(s *ccpatch.Schema, plan *ccpatch.Plan, headingEnd string) {
	masked := p.Pick(plan.Changes, plan.MaskedChanges())
	for i, change := range plan.Changes {
		isUserData := schema.Of(s).At(document.ParsePointer(change.Path)).Is(schema.Base64)
		isSecret := !bytes.Equal(masked[i].Before, change.Before) || !bytes.Equal(masked[i].After, change.After)
		before, beforeIsText := plainText(s, change.Path, change.Before)
		after, afterIsText := plainText(s, change.Path, change.After)
		isText := beforeIsText && afterIsText
		hasLines := isText && strings.Contains(before+after, "\n")
		switch {
		case isUserData && !isText:
			p.Heading("Lines of " + Dotted(change.Path) + headingEnd)
			p.Line(Plain, "  They cannot be shown, because the old or the new value is compressed or is not text.")
		case isUserData, hasLines && !isSecret:
			p.Heading("Lines of " + Dotted(change.Path) + headingEnd)
			p.lineDiff(before, after)
		}
	}
}

// plainText takes a missing value for an empty text.
func plainText(s *ccpatch.Schema, pointer string, value json.RawMessage) (string, bool) {
	if value == nil {
		return "", true
	}
	return s.PlainText(pointer, value)
}

func (p *Printer) lineDiff(before, after string) {
	styles := map[byte]Style{'-': Red, '+': Green, '@': Faint}
	unified := string(diff.Diff("old", []byte(before), "new", []byte(after)))
	// What comes before the first hunk only names the two sides.
	for line := range strings.Lines(unified[strings.Index(unified, "\n@@")+1:]) {
		p.Line(styles[line[0]], "  %s", strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    "))
	}
}
