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

// isTransient reports whether the handler met something that passes by itself, as Cloud Control's contract for handlers has it.
func (e *UpdateError) isTransient() bool {
	return slices.Contains([]string{"Throttling", "ResourceConflict", "ResourceConflictException"}, e.Code)
}

// TestFailed reports whether a test operation of the patch did not hold.
func (e *UpdateError) TestFailed() bool { return strings.Contains(e.Message, "TEST Operation") }

// isPatchRefused reports whether Cloud Control refused the patch itself, before anything changed.
func (e *UpdateError) isPatchRefused() bool {
	return e.RequestToken == "" && slices.Contains([]string{"ValidationException", "NotUpdatableException"}, e.Code)
}

// runningError says that waiting ended while the update may still be running.
type runningError struct {
	Resource     Resource
	RequestToken string
	Cause        error

	// hasEnded is set once a rollback has waited for the update after all.
	hasEnded bool
}

func (e *runningError) Error() string {
	cause := e.Cause.Error()
	if errors.Is(e.Cause, context.Canceled) {
		cause = "interrupted"
	}
	if e.hasEnded {
		return fmt.Sprintf("stopped waiting for the update of %s (%s); it has ended since", e.Resource, cause)
	}
	if e.RequestToken == "" {
		return fmt.Sprintf("the update of %s got no clear answer (%s), and may be running; it is safe to run the command again", e.Resource, cause)
	}
	return fmt.Sprintf("stopped waiting (%s); request %s on %s is still running. Follow it with: aws cloudcontrol get-resource-request-status --request-token %[2]s",
		cause, e.RequestToken, e.Resource)
}

func (e *runningError) Unwrap() error { return e.Cause }

// Send writes a patch with one client token and waits for the result. It returns the request token.
// It neither reads first nor verifies; [Client.Apply] does. AWS's messages pass through redact.
func (c *Client) Send(ctx context.Context, resource Resource, patch ccpatch.Patch, redact func(string) string) (string, error) {
	return c.send(ctx, &request{Resource: resource, patch: patch, redact: redact})
}

// request is one patch on its way to Cloud Control.
type request struct {
	Resource
	patch ccpatch.Patch
	// planToken, if set, is what the client token is made from. Otherwise that is random.
	planToken string
	redact    func(string) string
	meanwhile func(context.Context)
	// isReplay is set if an earlier run had sent the request, so that Cloud Control only repeated its answer.
	isReplay bool
}

func (c *Client) send(ctx context.Context, update *request) (requestToken string, err error) {
	if len(update.patch) == 0 {
		return "", errors.New("an empty patch is never sent: Cloud Control would not finish it")
	}
	if update.planToken == "" {
		requestToken, _, err = c.sendAs(ctx, update, rand.Text())
		return requestToken, err
	}
	// A token that an earlier attempt failed under only repeats that failure, so every run tries the same tokens in the same order.
	const mostAttempts = 100
	for attempt := 1; ; attempt++ {
		requestToken, wasSentBefore, err := c.sendAs(ctx, update, fmt.Sprint(update.planToken, "-", attempt))
		if !wasSentBefore || !errors.As(err, new(*UpdateError)) || attempt == mostAttempts {
			return requestToken, err
		}
	}
}

// sendAs sends under one client token, and reports whether an earlier call had used it.
func (c *Client) sendAs(ctx context.Context, update *request, clientToken string) (requestToken string, wasSentBefore bool, err error) {
	event, wasRetried, err := c.start(ctx, update.Resource, update.patch, clientToken)
	wasSentBefore = err == nil && isFinal(event.OperationStatus)
	update.isReplay = wasSentBefore && !wasRetried && update.planToken != ""
	var answer smithy.APIError
	var status interface{ HTTPStatusCode() int }
	isRefused := errors.As(err, &answer) && errors.As(err, &status) && status.HTTPStatusCode() < 500
	// The token is ours alone, so the operation that it conflicts with is this very update, perhaps from the SDK's own retry.
	isOwnConflict := isRefused && answer.ErrorCode() == "ClientTokenConflictException"
	if isOwnConflict {
		event, wasSentBefore = requestNamedIn(answer.ErrorMessage()), true
	}
	switch {
	case event != nil:
	case isRefused && !isOwnConflict:
		return "", false, &UpdateError{Resource: update.Resource, Code: answer.ErrorCode(), Message: update.redact(answer.ErrorMessage())}
	case ctx.Err() == nil:
		return "", false, &runningError{Resource: update.Resource, Cause: redactError(err, update.redact)}
	default:
		return "", false, &runningError{Resource: update.Resource, Cause: ctx.Err()}
	}
	return aws.ToString(event.RequestToken), wasSentBefore, c.finish(ctx, update, event)
}

// finish waits for an update, and returns its failure.
func (c *Client) finish(ctx context.Context, update *request, event *types.ProgressEvent) error {
	token := aws.ToString(event.RequestToken)
	if !update.isReplay {
		c.pacer().Report("Updating %s (request %s)", update.Resource, token)
	}
	event, hooks, err := c.wait(ctx, event, update.meanwhile)
	if err != nil {
		return &runningError{Resource: update.Resource, RequestToken: token, Cause: redactError(err, update.redact)}
	}
	if event.OperationStatus != types.OperationStatusSuccess {
		code, message := failureOf(event, hooks)
		return &UpdateError{update.Resource, code, update.redact(message), token}
	}
	// A hook in warning mode fails without stopping the update.
	for _, message := range hookFailures(hooks) {
		c.pacer().Report("%s", update.redact(message))
	}
	return nil
}

func failureOf(event *types.ProgressEvent, hooks []types.HookProgressEvent) (code, message string) {
	message = strings.Join(append([]string{aws.ToString(event.StatusMessage)}, hookFailures(hooks)...), " ")
	return cmp.Or(string(event.ErrorCode), string(event.OperationStatus)), strings.TrimSpace(message)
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

func (c *Client) start(ctx context.Context, resource Resource, patch ccpatch.Patch, clientToken string) (_ *types.ProgressEvent, wasRetried bool, _ error) {
	if err := ctx.Err(); err != nil {
		return nil, false, err
	}
	writing, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(sendGrace, cancel) })()
	output, err := c.CloudControl.UpdateResource(writing, &cloudcontrol.UpdateResourceInput{
		TypeName: &resource.Type, Identifier: &resource.Identifier, PatchDocument: aws.String(patch.Document()),
		ClientToken: &clientToken, TypeVersionId: optional(resource.TypeVersionID), RoleArn: optional(resource.RoleArn),
	})
	if err != nil {
		return nil, false, err
	}
	if output.ProgressEvent == nil || output.ProgressEvent.RequestToken == nil {
		return nil, false, errors.New("the answer holds no request token")
	}
	attempts, _ := retry.GetAttemptResults(output.ResultMetadata)
	return output.ProgressEvent, len(attempts.Results) > 1, nil
}
