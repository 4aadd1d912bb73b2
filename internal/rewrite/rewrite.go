// Package rewrite repairs UpdateResource calls on their way to Cloud Control.
// It is what the SDK middleware and the proxy share.
package rewrite

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/retry"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/store"
	"github.com/ccpatch/ccpatch/live"
)

// Rewriter rewrites the updates of one account and region. It is safe for concurrent use once its fields are set.
type Rewriter struct {
	Live      *live.Client
	AllowLoss []string
	// Review, if set, is called with each repair before anything is written, even one that is refused.
	// An error from it refuses the update.
	Review func(context.Context, *live.Planned) error
	// Failed, if set, is told of each update that the rewriter started itself and that then failed.
	Failed func(Update, error)
	// Patience is how long Rewrite waits for an update that it makes itself. After that, it answers that
	// the update is in progress and lets it go on. With zero, it waits until the update ends.
	Patience time.Duration

	// decisions are by client token and request, and answered by request token.
	decisions, answered memory
	running             sync.WaitGroup
}

// Update is an UpdateResource call as its caller made it.
type Update struct {
	live.Resource
	ClientToken string
	Tool        Tool
	// Request holds the patch and what is known of its author. The rewriter fills in the rest.
	Request ccpatch.RepairRequest
}

// key is the same for a retry. Another request under the same token is left for Cloud Control to refuse.
func (u *Update) key() string {
	return store.Key(u.ClientToken, u.Type, u.Identifier, u.TypeVersionID, u.RoleArn, u.Request.Patch)
}

// Decision says what to do with an update.
type Decision struct {
	// Patch is the PatchDocument to send. If it is empty, the rewriter has taken the update over, and Answer is the reply.
	Patch string
	// Warnings are the findings that the caller's user should see.
	Warnings []ccpatch.Finding

	key      string
	resource live.Resource
	// mayHaveStarted says that Cloud Control may have taken the patch, so that every retry must repeat it.
	mayHaveStarted atomic.Bool

	requestToken string
	// ended is closed once result is set.
	ended  chan struct{}
	result result
}

// Rewrite decides what to send for an update. A retry gets the same decision, with no call:
// repairing it afresh after the first attempt took effect would give another request under the same token.
func (r *Rewriter) Rewrite(ctx context.Context, update Update) (*Decision, error) {
	update.Request.AllowLoss = r.AllowLoss
	update.Request.ResendsWriteOnly = update.Request.ResendsWriteOnly || update.Tool.ResendsWriteOnly()
	update.Request.IndexesDeclared = update.Request.IndexesDeclared || update.Tool.IndexesDeclared()
	if update.ClientToken == "" {
		return r.decide(ctx, &update)
	}
	return r.decisions.once(ctx, update.key(), func() (*Decision, error) { return r.decide(ctx, &update) })
}

func (r *Rewriter) decide(ctx context.Context, update *Update) (*Decision, error) {
	planned, err := r.repair(ctx, update)
	if err != nil {
		return nil, err
	}
	decision := &Decision{Warnings: Warnings(planned.Findings), key: update.key(), resource: update.Resource}
	if planned.IsOnePatch() && !planned.WritesContainer() {
		decision.Patch = planned.Patch.Document()
		return decision, nil
	}
	return decision, r.takeOver(ctx, update, planned, decision)
}

// repair returns a plan that may be applied, or the reason why there is none.
func (r *Rewriter) repair(ctx context.Context, update *Update) (*live.Planned, error) {
	planned, err := r.Live.Repair(ctx, update.Resource, update.Request)
	if err != nil {
		return nil, fmt.Errorf("cc-patch did not send the update: %w", err)
	}
	var objection error
	if r.Review != nil {
		objection = r.Review(ctx, planned)
	}
	if planned.Stopped() {
		refused := &live.RefusedError{Resource: update.Resource}
		for _, finding := range planned.Findings {
			// A denied read is why a value could be lost, and names the permission that is missing.
			if finding.Severity == ccpatch.SeverityError || finding.Code == codes.NotRead {
				refused.Findings = append(refused.Findings, finding)
			}
		}
		return nil, refused
	}
	if objection != nil {
		return nil, fmt.Errorf("cc-patch did not send the update of %s: %w", update.Resource, objection)
	}
	return planned, nil
}

// About returns a message that names its resource, since a tool updates many at once. An empty message stays so.
func About(resource live.Resource, message string) string {
	if message == "" || strings.Contains(message, resource.String()) {
		return message
	}
	return resource.String() + ": " + strings.TrimPrefix(message, "cc-patch ")
}

// Warnings returns the findings that a user should see although the update goes ahead.
func Warnings(findings []ccpatch.Finding) (warnings []ccpatch.Finding) {
	for _, finding := range findings {
		if finding.Severity == ccpatch.SeverityWarning {
			warnings = append(warnings, finding)
		}
	}
	return warnings
}

// Attempted notes how attempts to send the decision's patch ended: each with Cloud Control's error code,
// or with "" for any other end. If every attempt so far was turned away for the time being, the
// next is repaired afresh, since the resource may change before it comes.
func (r *Rewriter) Attempted(decision *Decision, errorCodes ...string) {
	for _, code := range errorCodes {
		_, isThrottled := retry.DefaultThrottleErrorCodes[code]
		if !isThrottled && code != "ConcurrentOperationException" {
			decision.mayHaveStarted.Store(true)
		}
	}
	if len(errorCodes) > 0 && !decision.mayHaveStarted.Load() {
		r.decisions.forget(decision.key)
	}
}
