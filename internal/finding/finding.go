// Package finding holds what the planner and its neighbours tell the user.
package finding

import "github.com/ccpatch/ccpatch/internal/document"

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

// List is findings in the order in which they were made.
type List []Finding

// Add appends a finding about the value at path.
func (l *List) Add(severity Severity, code string, path document.Path, message, fix string) {
	*l = append(*l, Finding{code, severity, path.String(), message, fix})
}
