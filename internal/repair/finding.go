package repair

import (
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
)

func refuse(code string, path document.Path, message, fix string) *patch.Finding {
	return &patch.Finding{Code: code, Severity: patch.Error, Path: path.String(), Message: message, Fix: fix}
}

func warning(code string, path document.Path, message, fix string) patch.Finding {
	return patch.Finding{Code: code, Severity: patch.Warning, Path: path.String(), Message: message, Fix: fix}
}
