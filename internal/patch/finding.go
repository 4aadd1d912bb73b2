package patch

import (
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
)

// Severity says how much a finding matters.
type Severity string

// The severities.
const (
	Info    Severity = "info"
	Warning Severity = "warning"
	Error   Severity = "error"
)

// Finding is ccpatch.Finding, which documents the fields.
type Finding struct {
	Code     string
	Severity Severity
	Path     string
	Message  string
	Fix      string
}

func (p *planner) report(severity Severity, code string, path document.Path, message, fix string) {
	p.findings = append(p.findings, Finding{code, severity, path.String(), message, fix})
}

// NotRemovable returns the finding for removing a value that the service keeps.
func NotRemovable(path document.Path) Finding {
	return Finding{
		codes.NotRemovable, Warning, path.String(),
		"No update can remove this value: the service keeps it until another takes its place.", "Declare the value that you want instead.",
	}
}
