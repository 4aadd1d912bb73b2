package render

import (
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
)

// routineCodes are those of the notes that an ordinary plan has, and that call for nothing.
var routineCodes = []string{
	codes.Kept, codes.PicksUp, codes.TagsOnly, codes.ReadOnlyIgnored, codes.Default, codes.Conditional, codes.NotValidated,
}

// Shown returns the findings that a plan shows: all with Verbose, and otherwise all but the routine notes.
func (p *Printer) Shown(findings []ccpatch.Finding) []ccpatch.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f ccpatch.Finding) bool {
		return !p.Verbose && f.Severity == ccpatch.SeverityInfo && slices.Contains(routineCodes, f.Code)
	})
}

// Findings writes each finding, and its fix below it.
func (p *Printer) Findings(findings []ccpatch.Finding) {
	styles := map[ccpatch.Severity]Style{ccpatch.SeverityError: Red, ccpatch.SeverityWarning: Yellow}
	for _, finding := range p.Flags.InFindings(findings) {
		p.Line(styles[finding.Severity], "  %s [%s] %s", finding.Severity, finding.Code, withPath(finding.Path, finding.Message))
		if finding.Fix != "" {
			p.Line(Plain, "    fix: %s", finding.Fix)
		}
	}
}

// withPath puts a path before a message: as its subject if the message starts in lower case, and otherwise as a label.
func withPath(pointer, message string) string {
	switch {
	case pointer == "":
		return message
	case message != "" && message[0] >= 'a' && message[0] <= 'z':
		return Dotted(pointer) + " " + message
	}
	return Dotted(pointer) + ": " + message
}
