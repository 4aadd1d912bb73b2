package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/aws/smithy-go"
)

const requestID = "00000000-0000-4000-8000-000000000000"

// apiError is a service's refusal. From a resource handler, its code is a handler error code.
type apiError struct {
	status  int
	code    string
	message string
}

func (e *apiError) Error() string { return e.code + ": " + e.message }

func refuse(code, format string, args ...any) error {
	return &apiError{http.StatusBadRequest, code, fmt.Sprintf(format, args...)}
}

func asAPIError(err error) *apiError {
	var known *apiError
	if errors.As(err, &known) {
		return known
	}
	return &apiError{http.StatusInternalServerError, "InternalFailure", err.Error()}
}

func (s Service) speaksJSON() bool {
	return !slices.Contains([]Service{EC2, AutoScaling, CloudFormation, STS, elastiCacheService, s3Service}, s)
}

// errorReply writes an error in the shape of the service's protocol.
func errorReply(service Service, err error) reply {
	e := asAPIError(err)
	if service.speaksJSON() {
		messageKey := "message"
		if service == CloudControl {
			messageKey = "Message"
		}
		out := jsonReply(service, object{"__type": e.code, messageKey: e.message})
		out.status = e.status
		out.header.Set("X-Amzn-Errortype", e.code)
		return out
	}
	var detail bytes.Buffer
	writeElement(&detail, "Code", e.code)
	writeElement(&detail, "Message", e.message)
	layout := "<ErrorResponse><Error><Type>Sender</Type>%s</Error><RequestId>%s</RequestId></ErrorResponse>"
	switch service {
	case EC2:
		layout = "<Response><Errors><Error>%s</Error></Errors><RequestID>%s</RequestID></Response>"
	case s3Service:
		layout = "<Error>%s<RequestId>%s</RequestId></Error>"
	}
	return newReply(e.status, "text/xml", fmt.Appendf(nil, layout, &detail, requestID))
}

func jsonReply(service Service, body object) reply {
	contentType := "application/json"
	if service == CloudControl {
		contentType = "application/x-amz-json-1.0"
	}
	out := newReply(http.StatusOK, contentType, encodeJSON(body))
	out.tree = body
	return out
}

// handlerFailure words a service's refusal as a resource handler passes it on.
func handlerFailure(service string, err error) error {
	// Go's SDK itself refuses a missing required member, which the service would refuse otherwise.
	var incomplete smithy.InvalidParamsError
	if errors.As(err, &incomplete) {
		return refuse("InvalidRequest", "Invalid request provided: %v", incomplete)
	}
	var refusal smithy.APIError
	if !errors.As(err, &refusal) {
		return err
	}
	code := "InvalidRequest"
	switch from := refusal.ErrorCode(); {
	case strings.Contains(from, ".NotFound"):
		code = "NotFound"
	case strings.Contains(from, "AlreadyExists"):
		code = "AlreadyExists"
	case from == "InternalFailure":
		code = "ServiceInternalError"
	case from == "RequestLimitExceeded":
		code = "Throttling"
	}
	return refuse(code, "%s%s", refusal.ErrorMessage(), failureSource(service))
}

func isHandlerThrottled(err error) bool { return err != nil && asAPIError(err).code == "Throttling" }

func failureSource(service string) string {
	return " (Service: " + service + ", Status Code: 400, Request ID: " + requestID + ")"
}

func notFound(typeName, id string) error {
	return refuse("NotFound", "Resource of type '%s' with identifier '%s' was not found.", typeName, id)
}
