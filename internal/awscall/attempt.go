package awscall

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

const (
	// firstDeadline is how long a call's first attempt may take, its reply included. Each later attempt gets twice as long.
	firstDeadline = 15 * time.Second
	// MaxReply is far above the few megabytes of the largest page that AWS sends.
	MaxReply = 64 << 20
	// metadataService answers some requests with a web page, which the SDK expects.
	metadataService = "ec2imds"
)

// NoAnswerError is an attempt that an endpoint did not answer in time. The SDK tries again after one.
type NoAnswerError struct {
	Endpoint string
	Waited   time.Duration
}

func (e *NoAnswerError) Error() string {
	return fmt.Sprintf("%s did not answer within %s", e.Endpoint, e.Waited)
}

// Timeout marks the error as one that the SDK retries.
func (e *NoAnswerError) Timeout() bool { return true }

// WebPageError is a reply in HTML, which comes from a proxy, a login page or a wrong address, and never from an AWS API.
type WebPageError struct {
	Endpoint string
	Status   int
}

func (e *WebPageError) Error() string {
	return fmt.Sprintf("%s answered with a web page (HTTP status %d), which is not what an AWS API sends", e.Endpoint, e.Status)
}

// BoundAttempts is an API option that gives each attempt of a call a deadline, and refuses a web page as a reply.
// Adding it twice does no harm.
func BoundAttempts(stack *middleware.Stack) error { return boundAttempts(stack, firstDeadline) }

func boundAttempts(stack *middleware.Stack, deadline time.Duration) error {
	bound := &attemptBound{first: deadline}
	if _, present := stack.Deserialize.Get(bound.ID()); present {
		return nil
	}
	return stack.Deserialize.Add(bound, middleware.After)
}

// attemptBound serves one call, since the SDK builds a new stack for each.
type attemptBound struct {
	first    time.Duration
	attempts int
}

func (*attemptBound) ID() string { return "CCPatchBoundAttempt" }

func (b *attemptBound) HandleDeserialize(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (
	middleware.DeserializeOutput, middleware.Metadata, error,
) {
	request, isHTTP := in.Request.(*smithyhttp.Request)
	if !isHTTP {
		return next.HandleDeserialize(ctx, in)
	}
	endpoint, deadline := request.URL.Scheme+"://"+request.URL.Host, b.first
	if b.attempts > 0 {
		deadline *= 2
	}
	b.attempts++
	attempt, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	out, metadata, err := next.HandleDeserialize(attempt, in)
	if response, answered := out.RawResponse.(*smithyhttp.Response); answered && err == nil {
		err = readReply(ctx, response, endpoint)
	}
	if err != nil && attempt.Err() != nil && ctx.Err() == nil {
		err = &NoAnswerError{endpoint, deadline}
	}
	return out, metadata, err
}

// readReply reads the whole body while the deadline holds, and leaves it for the SDK to read again.
func readReply(ctx context.Context, response *smithyhttp.Response, endpoint string) error {
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, MaxReply))
	_ = response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(body))
	switch {
	case errors.As(err, new(*http.MaxBytesError)):
		return fmt.Errorf("the reply from %s is larger than the limit of %d MiB", endpoint, MaxReply>>20)
	case err != nil:
		return &smithyhttp.RequestSendError{Err: fmt.Errorf("the reply from %s broke off: %w", endpoint, err)}
	case isWebPage(body) && awsmiddleware.GetServiceID(ctx) != metadataService:
		return &WebPageError{endpoint, response.StatusCode}
	}
	return nil
}

// isWebPage goes by the body, since some emulators label their XML as HTML.
func isWebPage(body []byte) bool { return http.DetectContentType(body) == "text/html; charset=utf-8" }
