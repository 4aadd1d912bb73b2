// Package rewrite repairs UpdateResource calls on their way to Cloud Control.
// It is what the SDK middleware and the proxy share.
package rewrite

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"
	"github.com/aws/smithy-go"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/store"
	"github.com/ccpatch/ccpatch/live"
)

// localPrefix starts the token of a request that never reached Cloud Control.
const localPrefix = "cc-patch-"

// Rewriter rewrites the updates of one account and region. It is safe for concurrent use once its fields are set.
type Rewriter struct {
	Live      *live.Client
	AllowLoss []string
	// Report, if set, is called once for each update, refused or not, before it is sent.
	Report func(live.Resource, *ccpatch.Repaired)

	// decisions are by client token and request, and started by request token.
	decisions, started memory
}

// Update is an UpdateResource call as its caller made it.
type Update struct {
	live.Resource
	ClientToken, Patch string
	ResendsWriteOnly   bool
}

// key is the same for a retry. Another request under the same token is left for Cloud Control to refuse.
func (u *Update) key() string {
	return store.Key(u.ClientToken, u.Type, u.Identifier, u.TypeVersionID, u.RoleArn, u.Patch)
}

// Decision says what to do with an update.
type Decision struct {
	// Patch is the PatchDocument to send. If it is empty, the update is done and Answer is the reply.
	Patch string

	key, requestToken string
	resource          live.Resource
	// failure is set if the update was made here, and failed.
	failure *live.UpdateError
}

// RefusedError says that a patch was not sent, since no repair of it is safe. Nothing has changed.
type RefusedError struct {
	Resource live.Resource
	// Findings are the errors among the repair's findings.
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

// Rewrite decides what to send for an update. A retry gets the same decision, with no call:
// repairing it afresh after the first attempt took effect would give another request under the same token.
func (r *Rewriter) Rewrite(ctx context.Context, update Update) (*Decision, error) {
	if update.ClientToken == "" {
		return r.decide(ctx, &update)
	}
	return r.decisions.once(ctx, update.key(), func() (*Decision, error) { return r.decide(ctx, &update) })
}

func (r *Rewriter) decide(ctx context.Context, update *Update) (*Decision, error) {
	request := ccpatch.RepairRequest{Patch: update.Patch, ResendsWriteOnly: update.ResendsWriteOnly, AllowLoss: r.AllowLoss}
	planned, err := r.Live.Repair(ctx, update.Resource, request)
	if err != nil {
		return nil, fmt.Errorf("cc-patch did not send the update: %w", err)
	}
	if r.Report != nil {
		r.Report(update.Resource, planned.Repaired)
	}
	decision := &Decision{key: update.key(), resource: update.Resource}
	switch {
	case planned.Stopped():
		return nil, refusal(update.Resource, planned.Findings)
	case len(planned.Steps) > 0:
		if decision.failure, err = r.apply(ctx, planned); err != nil {
			return nil, err
		}
	case len(planned.Patch) > 0:
		decision.Patch = planned.Patch.Document()
		return decision, nil
	}
	decision.requestToken = localPrefix + rand.Text()
	r.started.put(decision.requestToken, decision)
	return decision, nil
}

// apply carries out a plan that takes more than its patch. What Cloud Control would report
// as a failed request is the failure, and what it would refuse at once is the error.
func (r *Rewriter) apply(ctx context.Context, planned *live.Planned) (failure *live.UpdateError, err error) {
	_, err = r.Live.Apply(ctx, planned)
	switch {
	case errors.As(err, new(*live.NotAppliedError)):
		return &live.UpdateError{Code: string(types.HandlerErrorCodeNotStabilized), Message: "cc-patch: " + err.Error()}, nil
	case errors.As(err, &failure) && failure.RequestToken != "":
		return failure, nil
	case failure != nil:
		return nil, &smithy.GenericAPIError{Code: failure.Code, Message: failure.Message}
	}
	return nil, err
}

func refusal(resource live.Resource, findings []ccpatch.Finding) error {
	refused := &RefusedError{Resource: resource}
	for _, finding := range findings {
		if finding.Severity == ccpatch.SeverityError {
			refused.Findings = append(refused.Findings, finding)
		}
	}
	return refused
}

// Answer returns the reply to an update that is not to be sent on.
func (d *Decision) Answer() *types.ProgressEvent {
	event := &types.ProgressEvent{
		RequestToken: aws.String(d.requestToken), Operation: types.OperationUpdate, OperationStatus: types.OperationStatusSuccess, EventTime: aws.Time(time.Now()),
	}
	if d.resource.Type != "" {
		event.TypeName, event.Identifier = aws.String(d.resource.Type), aws.String(d.resource.Identifier)
	}
	if d.failure != nil {
		event.OperationStatus, event.ErrorCode, event.StatusMessage = types.OperationStatusFailed, types.HandlerErrorCode(d.failure.Code), &d.failure.Message
	}
	return event
}

// LocalStatus answers a poll for an update that needed no call, even one of an earlier run. For any other it returns nil.
func (r *Rewriter) LocalStatus(requestToken string) *types.ProgressEvent {
	if !strings.HasPrefix(requestToken, localPrefix) {
		return nil
	}
	if decision := r.started.get(requestToken); decision != nil {
		return decision.Answer()
	}
	return (&Decision{requestToken: requestToken}).Answer()
}

// Rejected notes Cloud Control's error for a rewritten update. If another operation held
// the resource, the patch is out of date and was not taken, so a retry is repaired afresh.
func (r *Rewriter) Rejected(decision *Decision, errorCode string) {
	if errorCode == "ConcurrentOperationException" {
		r.decisions.forget(decision.key)
	}
}
