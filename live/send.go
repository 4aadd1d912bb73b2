package live

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"
	"github.com/aws/smithy-go"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/pace"
)

// sendGrace is how long a write may go on after its caller gives up, so that the request can be named.
const sendGrace = 5 * time.Second

// UpdateError says that Cloud Control refused an update, or that its handler failed.
type UpdateError struct {
	Resource Resource
	// Code and Message are AWS's. The message includes that of each hook that failed, and has its secrets masked.
	Code, Message string
	// RequestToken is empty if the request was refused at once, in which case nothing
	// changed. A handler that fails may have made part of the change.
	RequestToken string
}

func (e *UpdateError) Error() string {
	if e.RequestToken == "" {
		return fmt.Sprintf("Cloud Control refused the update of %s (cloudformation:UpdateResource): %s: %s", e.Resource, e.Code, e.Message)
	}
	return fmt.Sprintf("the update of %s failed (request %s): %s: %s", e.Resource, e.RequestToken, e.Code, e.Message)
}

// Busy reports whether another operation held the resource, so that a later attempt can succeed.
func (e *UpdateError) Busy() bool { return e.Code == "ConcurrentOperationException" }

// TestFailed reports whether a test operation of the patch did not hold.
func (e *UpdateError) TestFailed() bool { return strings.Contains(e.Message, "TEST Operation") }

// PatchRefused reports whether Cloud Control refused the patch itself, before anything changed.
func (e *UpdateError) PatchRefused() bool {
	return e.RequestToken == "" && slices.Contains([]string{"ValidationException", "NotUpdatableException"}, e.Code)
}

// RunningError says that waiting ended while the update may still be running.
type RunningError struct {
	Resource     Resource
	RequestToken string
	Cause        error
}

func (e *RunningError) Error() string {
	cause := e.Cause.Error()
	if errors.Is(e.Cause, context.Canceled) {
		cause = "interrupted"
	}
	if e.RequestToken == "" {
		return fmt.Sprintf("the update of %s got no clear answer (%s), and may be running; it is safe to run the command again", e.Resource, cause)
	}
	return fmt.Sprintf("stopped waiting (%s); request %s on %s is still running. Follow it with: aws cloudcontrol get-resource-request-status --request-token %[2]s",
		cause, e.RequestToken, e.Resource)
}

func (e *RunningError) Unwrap() error { return e.Cause }

// Send writes a patch with one client token and waits for the result. It returns the request token.
// It neither reads first nor verifies; [Client.Apply] does. AWS's messages pass through redact.
func (c *Client) Send(ctx context.Context, resource Resource, patch ccpatch.Patch, redact func(string) string) (string, error) {
	return c.send(ctx, resource, patch, rand.Text(), redact)
}

func (c *Client) send(ctx context.Context, resource Resource, patch ccpatch.Patch, clientToken string, redact func(string) string) (string, error) {
	if len(patch) == 0 {
		return "", errors.New("an empty patch is never sent: Cloud Control would not finish it")
	}
	event, err := c.start(ctx, resource, patch, clientToken)
	var answer smithy.APIError
	var status interface{ HTTPStatusCode() int }
	switch {
	case errors.Is(err, errReplayed):
		return "", err
	case errors.As(err, &answer) && errors.As(err, &status) && status.HTTPStatusCode() < 500:
		return "", &UpdateError{Resource: resource, Code: answer.ErrorCode(), Message: redact(answer.ErrorMessage())}
	case err != nil && ctx.Err() == nil:
		return "", &RunningError{Resource: resource, Cause: redactError(err, redact)}
	case err != nil:
		return "", &RunningError{Resource: resource, Cause: ctx.Err()}
	}
	token := aws.ToString(event.RequestToken)
	c.pacer().Report("Updating %s (request %s)", resource, token)
	event, hooks, err := c.wait(ctx, event)
	if err != nil {
		return token, &RunningError{resource, token, redactError(err, redact)}
	}
	hookMessages := hookFailures(hooks)
	if event.OperationStatus != types.OperationStatusSuccess {
		code := string(event.ErrorCode)
		if code == "" {
			code = string(event.OperationStatus)
		}
		message := strings.Join(append([]string{aws.ToString(event.StatusMessage)}, hookMessages...), " ")
		return token, &UpdateError{resource, code, redact(strings.TrimSpace(message)), token}
	}
	// A hook in warning mode fails without stopping the update.
	for _, message := range hookMessages {
		c.pacer().Report("%s", redact(message))
	}
	return token, nil
}

// hookFailures returns a sentence for each CloudFormation hook that failed. The request's own message only says that one did.
func hookFailures(hooks []types.HookProgressEvent) []string {
	var messages []string
	for _, hook := range hooks {
		if strings.HasSuffix(aws.ToString(hook.HookStatus), "_FAILED") {
			reason := cmp.Or(aws.ToString(hook.HookStatusMessage), "it gave no reason")
			messages = append(messages, fmt.Sprintf("The hook %s failed: %s.", aws.ToString(hook.HookTypeName), strings.TrimSuffix(reason, ".")))
		}
	}
	return messages
}

func (c *Client) start(ctx context.Context, resource Resource, patch ccpatch.Patch, clientToken string) (*types.ProgressEvent, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	writing, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(sendGrace, cancel) })()
	output, err := c.CloudControl.UpdateResource(writing, &cloudcontrol.UpdateResourceInput{
		TypeName: &resource.Type, Identifier: &resource.Identifier, PatchDocument: aws.String(patch.Document()),
		ClientToken: &clientToken, TypeVersionId: optional(resource.TypeVersionID), RoleArn: optional(resource.RoleArn),
	})
	if err != nil {
		return nil, err
	}
	if output.ProgressEvent == nil || output.ProgressEvent.RequestToken == nil {
		return nil, errors.New("the answer holds no request token")
	}
	attempts, _ := retry.GetAttemptResults(output.ResultMetadata)
	if strings.HasPrefix(clientToken, repeatPrefix) && len(attempts.Results) == 1 && isFinal(output.ProgressEvent.OperationStatus) {
		return nil, errReplayed
	}
	return output.ProgressEvent, nil
}

// wait polls until the event is final. The SDK's waiter would sleep 5 s first, and hide why a request failed.
func (c *Client) wait(ctx context.Context, event *types.ProgressEvent) (*types.ProgressEvent, []types.HookProgressEvent, error) {
	const maxRetryAfter = 2 * time.Minute // Against a clock that is set wrong.
	token := event.RequestToken
	var hooks []types.HookProgressEvent
	for waited := time.Duration(0); !isFinal(event.OperationStatus); {
		delay := pace.PollDelay(waited)
		if event.RetryAfter != nil {
			delay = max(delay, min(time.Until(*event.RetryAfter), maxRetryAfter))
		}
		if err := c.pacer().Pause(ctx, delay); err != nil {
			return nil, nil, err
		}
		output, err := c.CloudControl.GetResourceRequestStatus(ctx, &cloudcontrol.GetResourceRequestStatusInput{RequestToken: token})
		if err != nil {
			return nil, nil, fmt.Errorf("cloudformation:GetResourceRequestStatus: %w", err)
		}
		if output.ProgressEvent == nil {
			return nil, nil, errors.New("the reply about the request's status is empty")
		}
		event, hooks, waited = output.ProgressEvent, output.HooksProgressEvent, waited+delay
		if waited > 2*time.Second && !isFinal(event.OperationStatus) {
			c.pacer().Report("Still %s after %s", event.OperationStatus, waited.Round(time.Second))
		}
	}
	return event, hooks, nil
}

func isFinal(status types.OperationStatus) bool {
	return status == types.OperationStatusSuccess || status == types.OperationStatusFailed || status == types.OperationStatusCancelComplete
}
