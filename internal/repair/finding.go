package repair

import (
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
)

// The codes that repairs add to the planner's. They are a contract: docs/repair.md lists them.
const (
	CodeAmbiguousIndex = "ambiguous-index"
	CodeUnreadable     = "unreadable"
	CodeNoSuchPath     = "no-such-path"
	CodeTestFailed     = "test-failed"
	CodeReadOnly       = "read-only"
	CodeDropped        = "dropped"
	CodeOmitted        = "omitted"
	CodeEmptyPatch     = "empty-patch"
	CodeExclusive      = "exclusive"
)

func refuse(code string, path document.Path, message, fix string) *patch.Finding {
	return &patch.Finding{Code: code, Severity: patch.Error, Path: path.String(), Message: message, Fix: fix}
}

func warning(code string, path document.Path, message, fix string) patch.Finding {
	return patch.Finding{Code: code, Severity: patch.Warning, Path: path.String(), Message: message, Fix: fix}
}
