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

// NotRemovable returns the finding for dropping a value that survives being left out.
func NotRemovable(path document.Path) Finding {
	return Finding{codes.NotRemovable, Warning, path.String(), "is left out as asked, but the service keeps it until another value takes its place", ""}
}
