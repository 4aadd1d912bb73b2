package live

import (
	"fmt"
	"strings"

	"github.com/aws/smithy-go"

	"github.com/ccpatch/ccpatch"
)

// RefusedError says that another tool's patch was not sent, since no repair of it is safe. Nothing has changed.
type RefusedError struct {
	Resource Resource
	// Findings are the errors among the repair's findings, and the warning about any read that was denied.
	Findings []ccpatch.Finding
}

func (e *RefusedError) Error() string { return e.ErrorMessage() }

// ErrorCode makes the error a smithy.APIError, with the code that AWS gives a patch that it refuses.
func (e *RefusedError) ErrorCode() string { return "ValidationException" }

// ErrorFault blames the request, so that nothing retries it.
func (e *RefusedError) ErrorFault() smithy.ErrorFault { return smithy.FaultClient }

// ErrorMessage gives each reason and its fix, and no value.
func (e *RefusedError) ErrorMessage() string {
	var reasons []string
	for _, finding := range e.Findings {
		reasons = append(reasons, finding.String())
	}
	return fmt.Sprintf("cc-patch did not send the update of %s: %s", e.Resource, strings.Join(reasons, "\n"))
}
