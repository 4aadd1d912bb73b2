package patch

import "github.com/ccpatch/ccpatch/internal/document"

// Severity says how much a finding matters.
type Severity string

// The severities.
const (
	Info    Severity = "info"
	Warning Severity = "warning"
	Error   Severity = "error"
)

// The codes of the planner's findings. They are a contract: docs/findings.md lists them.
const (
	CodeCreateOnly         = "create-only"
	CodeConditional        = "conditionally-create-only"
	CodeCreateOnlyDiffers  = "create-only-differs"
	CodeCreateOnlyUnread   = "create-only-unreadable"
	CodeDefault            = "default-value"
	CodeRespelt            = "respelt"
	CodeReadOnly           = "read-only-ignored"
	CodeKept               = "kept"
	CodeNotRemovable       = "not-removable"
	CodeNotSent            = "not-sent"
	CodeWouldLose          = "would-lose"
	CodeLossy              = "lossy-setting"
	CodeRequiredWriteOnly  = "required-write-only"
	CodeRequiredCreateOnly = "required-create-only"
	CodeInvalid            = "invalid"
	CodeMaybeInvalid       = "maybe-invalid"
	CodeLiveInvalid        = "live-invalid"
	CodeNotValidated       = "not-validated"
	CodeForbidden          = "forbidden"
	CodePatchTooLarge      = "patch-too-large"
	CodeNothingToSend      = "nothing-to-send"
	CodeUnknownValue       = "unknown-value"
	CodeNotApplied         = "not-applied"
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
	return Finding{CodeNotRemovable, Warning, path.String(), "is left out as asked, but the service keeps it until another value takes its place", ""}
}
