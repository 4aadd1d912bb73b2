package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/ccpatch/ccpatch/internal/awscall"
	"github.com/ccpatch/ccpatch/internal/render"
)

// logCalls is the API option behind --debug, which writes a line for each attempt of each AWS call.
// It shows no body, header, path or error message, since any of them can hold a secret.
func (a *app) logCalls(stack *middleware.Stack) error {
	attempts := 0
	logAttempt := func(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (middleware.DeserializeOutput, middleware.Metadata, error) {
		attempts++
		start := time.Now()
		out, metadata, err := next.HandleDeserialize(ctx, in)
		line := fmt.Sprintf("debug: %s %s", cmp.Or(awsmiddleware.GetServiceID(ctx), "credentials"), awsmiddleware.GetOperationName(ctx))
		if request, isHTTP := in.Request.(*smithyhttp.Request); isHTTP {
			line += " at " + request.URL.Host
		}
		line += fmt.Sprintf(": %s in %s", attemptOutcome(out, err), time.Since(start).Round(time.Millisecond))
		if attempts > 1 {
			line += fmt.Sprintf(", attempt %d", attempts)
		}
		if id, _ := awsmiddleware.GetRequestIDMetadata(metadata); id != "" {
			line += ", request ID " + id
		}
		// Calls run side by side, and a printer is not for sharing.
		render.NewPrinter(a.stderr).Line(render.Faint, "%s", line)
		return out, metadata, err
	}
	return stack.Deserialize.Add(middleware.DeserializeMiddlewareFunc("CCPatchDebug", logAttempt), middleware.Before)
}

func attemptOutcome(out middleware.DeserializeOutput, err error) string {
	response, _ := out.RawResponse.(*smithyhttp.Response)
	var refusal smithy.APIError
	switch {
	case response == nil || response.StatusCode == 0 || errors.As(err, new(*awscall.NoAnswerError)):
		return "no answer"
	case errors.As(err, &refusal):
		return fmt.Sprintf("HTTP %d %s", response.StatusCode, refusal.ErrorCode())
	case err != nil:
		return fmt.Sprintf("HTTP %d with an unreadable reply", response.StatusCode)
	}
	return fmt.Sprintf("HTTP %d", response.StatusCode)
}
