package repair

import (
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/finding"
)

func refuse(code string, path document.Path, message, fix string) *finding.Finding {
	return &finding.Finding{Code: code, Severity: finding.Error, Path: path.String(), Message: message, Fix: fix}
}

func warning(code string, path document.Path, message, fix string) finding.Finding {
	return finding.Finding{Code: code, Severity: finding.Warning, Path: path.String(), Message: message, Fix: fix}
}
