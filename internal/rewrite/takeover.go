package rewrite

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"
	"github.com/aws/smithy-go"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators"
	"github.com/ccpatch/ccpatch/internal/pace"
	"github.com/ccpatch/ccpatch/live"
)

// Some updates take more than one patch: a launch template's tags go through EC2, its new version,
// a group's move and any list that is written whole are guarded and read back, and no change takes no call. The rewriter makes those
// itself, with live.Client.Apply, and answers in Cloud Control's stead.

// The starts of the request tokens that Cloud Control does not know. Each says how its update
// stood when it was given out, so that another process never takes a failure for a success.
const (
	localPrefix   = "cc-patch-"
	failedPrefix  = localPrefix + "failed-"
	runningPrefix = localPrefix + "running-"
)

// maxRepairs is how often an update is repaired while others keep changing the resource.
const maxRepairs = 3

// result is how an update ended.
type result struct {
	// requestToken is Cloud Control's, if that reports the same end.
	requestToken string
	err          error
	// untouched says that nothing was written.
	untouched bool
}

// takeOver makes an update, and gives the decision its answer. It returns
// an error if the update was turned away at once, with nothing written.
func (r *Rewriter) takeOver(ctx context.Context, update *Update, planned *live.Planned, decision *Decision) error {
	decision.ended = make(chan struct{})
	r.running.Go(func() {
		defer close(decision.ended)
		decision.result = r.apply(ctx, update, planned)
	})
	var impatient <-chan time.Time
	if r.Patience > 0 {
		impatient = time.After(r.Patience)
	}
	select {
	case <-impatient:
		decision.requestToken = runningPrefix + rand.Text()
		r.running.Go(func() { r.reportFailure(update, decision) })
	case <-decision.ended:
		switch result := decision.result; {
		case result.err == nil:
			decision.requestToken = cmp.Or(result.requestToken, localPrefix+rand.Text())
		case result.untouched || ctx.Err() != nil:
			return asCloudControlError(result.err)
		default:
			decision.requestToken = cmp.Or(result.requestToken, failedPrefix+rand.Text())
			r.reportFailure(update, decision)
		}
	}
	r.answered.put(decision.requestToken, decision)
	return nil
}

func (r *Rewriter) reportFailure(update *Update, decision *Decision) {
	<-decision.ended
	if decision.result.err != nil && r.Failed != nil {
		r.Failed(*update, decision.result.err)
	}
}

// apply carries a plan out. If someone changes the resource first, the patch is repaired again on top of their change.
func (r *Rewriter) apply(ctx context.Context, update *Update, planned *live.Planned) result {
	client := *r.Live
	if r.Live.Progress != nil {
		client.Progress = func(message string) { r.Live.Progress(About(update.Resource, message)) }
	}
	untouched := true
	for repairs := 1; ; repairs++ {
		outcome, err := client.Apply(ctx, planned)
		if errors.As(err, new(*live.NotAppliedError)) && planned.IsOnePatch() {
			// Only the guard was ours to add. Cloud Control's answer stands, and the tool reads the resource back itself.
			pace.Pacer{Progress: client.Progress}.Report("warning: %v", err)
			err = nil
		}
		if err == nil {
			return result{requestToken: outcome.RequestToken}
		}
		var failure *live.UpdateError
		if errors.As(err, &failure) && failure.RequestToken != "" {
			return result{requestToken: failure.RequestToken, err: err}
		}
		isStale := errors.Is(err, live.ErrStale)
		wroteNothing := isStale || failure != nil
		stepDone := slices.ContainsFunc(outcome.Steps, func(step live.Step) bool { return step.Status == live.StepDone })
		untouched = untouched && wroteNothing && !stepDone
		// Without a prior, a patch that inserts an item would insert it again.
		isRepeatable := untouched || planned.Repaired.UsedPrior
		if !isStale || !isRepeatable || repairs == maxRepairs {
			return result{err: err, untouched: untouched}
		}
		planned, err = r.repair(ctx, update)
		if err != nil {
			return result{err: err, untouched: untouched}
		}
		if planned.Action == ccpatch.ActionNone {
			return result{}
		}
	}
}

// asCloudControlError gives a refusal of Cloud Control's its own code back, so that the caller's SDK knows whether to retry.
func asCloudControlError(err error) error {
	var refusal *live.UpdateError
	if errors.As(err, &refusal) {
		return &smithy.GenericAPIError{Code: refusal.Code, Message: refusal.Message}
	}
	return err
}

// Wait returns once the updates that went on after Patience have ended.
func (r *Rewriter) Wait() { r.running.Wait() }

// Answer returns the present state of an update that the rewriter has taken over.
func (d *Decision) Answer() *types.ProgressEvent {
	event := newEvent(d.requestToken, types.OperationStatusInProgress)
	event.TypeName, event.Identifier = aws.String(d.resource.Type), aws.String(d.resource.Identifier)
	select {
	case <-d.ended:
		event.OperationStatus = types.OperationStatusSuccess
		if err := d.result.err; err != nil {
			event.OperationStatus = types.OperationStatusFailed
			event.ErrorCode, event.StatusMessage = describeFailure(err)
		}
	default:
	}
	return event
}

func describeFailure(err error) (types.HandlerErrorCode, *string) {
	code := types.HandlerErrorCodeGeneralServiceException
	var failure *live.UpdateError
	switch {
	case errors.As(err, &failure) && failure.RequestToken != "":
		return types.HandlerErrorCode(failure.Code), &failure.Message
	case errors.As(err, new(*live.NotAppliedError)):
		code = types.HandlerErrorCodeNotStabilized
	case errors.As(err, new(*hydrators.DeniedError)):
		code = types.HandlerErrorCodeAccessDenied
	}
	return code, aws.String("cc-patch: " + err.Error())
}

func newEvent(requestToken string, status types.OperationStatus) *types.ProgressEvent {
	return &types.ProgressEvent{RequestToken: &requestToken, Operation: types.OperationUpdate, OperationStatus: status, EventTime: aws.Time(time.Now())}
}

// IsLocal reports whether a request token is one that a rewriter made up.
func IsLocal(requestToken string) bool { return strings.HasPrefix(requestToken, localPrefix) }

// LocalStatus answers a poll for an update that a rewriter took over, even in an earlier run. For any other it returns nil.
func (r *Rewriter) LocalStatus(requestToken string) *types.ProgressEvent {
	if decision := r.answered.get(requestToken); decision != nil {
		return decision.Answer()
	}
	if !IsLocal(requestToken) {
		return nil
	}
	event := newEvent(requestToken, types.OperationStatusFailed)
	event.ErrorCode = types.HandlerErrorCodeGeneralServiceException
	switch {
	case strings.HasPrefix(requestToken, failedPrefix):
		event.StatusMessage = aws.String("cc-patch: this update failed in an earlier run, which reported the reason.")
	case strings.HasPrefix(requestToken, runningPrefix):
		event.StatusMessage = aws.String("cc-patch: this update was started by an earlier run, so its result is not known here. Read the resource to find out.")
	default:
		return newEvent(requestToken, types.OperationStatusSuccess)
	}
	return event
}
