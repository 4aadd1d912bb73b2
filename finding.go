package ccpatch

import (
	"fmt"

	"github.com/ccpatch/ccpatch/internal/finding"
)

// Severity says how much a finding matters.
type Severity string

// The severities. An error blocks a plan or forces a replacement.
const (
	SeverityInfo    Severity = "info"
	SeverityWarning Severity = "warning"
	SeverityError   Severity = "error"
)

// Finding is something that the user should know. It never holds a secret value.
type Finding struct {
	// Code is stable; package codes lists them all.
	Code     string   `json:"code"`
	Severity Severity `json:"severity"`
	// Path is a JSON Pointer into the model, or empty for the whole resource.
	Path string `json:"path"`
	// Message says what is wrong.
	Message string `json:"message"`
	// Fix says what to do about it, where anything needs doing.
	Fix string `json:"fix,omitempty"`
}

// String returns the finding on one line.
func (f Finding) String() string {
	text := f.Message
	if f.Path != "" {
		text = f.Path + ": " + text
	}
	if f.Fix != "" {
		text += " " + f.Fix
	}
	return fmt.Sprintf("%s [%s] %s", f.Severity, f.Code, text)
}

func exportFindings(findings []finding.Finding) []Finding {
	exported := make([]Finding, len(findings))
	for i, f := range findings {
		exported[i] = Finding{Code: f.Code, Severity: Severity(f.Severity), Path: f.Path, Message: f.Message, Fix: f.Fix}
	}
	return exported
}
