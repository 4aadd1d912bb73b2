package proxy

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go"

	"github.com/ccpatch/ccpatch/hydrators"
	"github.com/ccpatch/ccpatch/internal/rewrite"
)

// refusal is an error of the proxy's own, in Cloud Control's shape.
type refusal struct {
	status        int
	code, message string
}

func (r *refusal) Error() string { return r.message }

func refuse(status int, code, format string, args ...any) error {
	return &refusal{status, code, "cc-patch " + fmt.Sprintf(format, args...)}
}

func deny(format string, args ...any) error {
	return refuse(http.StatusForbidden, "AccessDeniedException", format, args...)
}

// unsentError says that a tool's update was not sent.
type unsentError struct {
	*rewrite.Update
	cause error
}

func (e *unsentError) Error() string { return e.cause.Error() }

func (e *unsentError) Unwrap() error { return e.cause }

// advice says what the error does to the state of the tool that gets it, unless the tool will just try again.
func (e *unsentError) advice(refused *refusal) string {
	_, isThrottled := retry.DefaultThrottleErrorCodes[refused.code]
	if isThrottled || refused.status >= http.StatusInternalServerError {
		return ""
	}
	return e.Tool.AfterFailure()
}

// notFound matches the words that make Terraform take a resource for deleted.
var notFound = regexp.MustCompile(`(?i)not\s+found`)

// asRefusal gives any error the status that tells the caller's SDK whether to retry.
func asRefusal(err error) *refusal {
	r := &refusal{http.StatusBadRequest, "ValidationException", err.Error()}
	var passedOn *smithy.GenericAPIError
	switch {
	case errors.As(err, &r):
	case errors.As(err, &passedOn) && !errors.As(err, new(*smithy.OperationError)):
		r.code, r.message = passedOn.Code, passedOn.Message
	case errors.As(hydrators.NameDenied(err), new(*hydrators.DeniedError)):
		r.code = "AccessDeniedException"
	case retry.IsErrorRetryables(retry.DefaultRetryables).IsErrorRetryable(err) == aws.TrueTernary:
		r.status, r.code = http.StatusServiceUnavailable, "ServiceUnavailable"
	}
	return &refusal{r.status, r.code, notFound.ReplaceAllString(r.message, "missing")}
}

func (r *refusal) reply() *reply {
	body, _ := json.Marshal(map[string]string{"__type": r.code, "Message": r.message})
	return newReply(r.status, body)
}
