package live

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/compare"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
)

// tokenLife is how long Cloud Control remembers a client token.
const tokenLife = 36 * time.Hour

// updateWork sends a plan's patch. It needs the values that the plan changes to be as they were, and leaves them as planned.
type updateWork struct {
	Procedure
	// Token is set if the plan changes a value that no read returns, such as a password. Reading cannot
	// then show that the step is done, so every run sends it under this token, which Cloud Control acts on once.
	Token     string    `json:"token,omitempty"`
	PlannedAt time.Time `json:"plannedAt,omitzero"`
}

func updateStep(planned *Planned) Step {
	work := &updateWork{Procedure: planned.Procedure}
	if details := patch.Of(planned.Plan); details != nil && !planned.State.Offline && details.HasUnseenChanges() {
		work.Token, work.PlannedAt = rand.Text(), time.Now().UTC()
	}
	return Step{Kind: StepUpdate, Target: planned.State.Label(), Description: "send the patch to Cloud Control", Status: StepPending, Work: work}
}

func (w *updateWork) Prepare(ctx context.Context, run *Run) (Write, error) {
	planned := run.Planned
	state, read, err := run.readSettled(ctx)
	if err != nil {
		return nil, err
	}
	details := patch.Of(planned.Plan)
	isTokenKnown := w.Token != "" && time.Since(w.PlannedAt) < tokenLife
	if details.HasLanded(read) && !isTokenKnown {
		run.Outcome.State, run.Outcome.Unverified = state, unconfirmed(details, &read)
		return nil, nil
	}
	run.isUnderWay = run.isUnderWay || details.HasBegun(read)
	plan, err := onto(planned, state, read)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context) error {
		outcome, err := run.write(ctx, state, plan, w.Procedure, w.Token)
		isMissing := errors.As(err, new(*NotAppliedError))
		run.Outcome.Wrote = !run.tries.wasReplay
		switch {
		case err == nil:
			run.Outcome.State, run.Outcome.Unverified = outcome.State, outcome.Unverified
		case isMissing && run.tries.wasReplay:
			return fmt.Errorf("the plan has been applied before, but its change is gone: %s %w", state.Resource, ErrStale)
		case isMissing && w.Token == "" && addsContainer(plan) && !run.tries.wasOverwritten:
			return w.addAgain(ctx, run, redactError(err, plan.Redact))
		}
		return redactError(err, plan.Redact)
	}, nil
}

// addAgain is for a list or an object that was added and does not read back. If the resource has one now,
// another writer added theirs at the same moment, and the change is made on top of it. Otherwise the failure stands.
func (w *updateWork) addAgain(ctx context.Context, run *Run, failure error) error {
	run.tries.wasOverwritten = true
	state, read, err := run.readSettled(ctx)
	if err != nil {
		return failure
	}
	if plan, err := onto(run.Planned, state, read); err != nil || addsContainer(plan) {
		return failure
	}
	write, err := w.Prepare(ctx, run)
	if write == nil {
		return err
	}
	return write(ctx)
}

// readSettled reads the plan's resource, with the write-only values that the plan knew. If the patch cannot be
// guarded, it reads only once any other update has ended, and has had time to show.
func (r *Run) readSettled(ctx context.Context) (state *State, read compare.Resource, err error) {
	planned := r.Planned
	isExposed := addsContainer(planned.Plan)
	if isExposed {
		if err := r.Client.AwaitUpdates(ctx, planned.State.Resource); err != nil {
			return nil, read, err
		}
	}
	_, err = r.Client.pacer().Eventually(ctx, func() (_ bool, err error) {
		if state, err = r.Read(ctx); err == nil {
			read, err = r.Client.hydrateAs(ctx, state, planned.State)
		}
		mayTrail := isExposed && r.tries.waitedForOthers > 0 && document.Equal(read.Live, patch.Of(planned.Plan).Live)
		return !mayTrail, err
	})
	return state, read, err
}

// hydrateAs rebuilds in a later read the write-only values that an earlier one had, and returns it parsed.
func (c *Client) hydrateAs(ctx context.Context, later, earlier *State) (compare.Resource, error) {
	if err := c.Hydrate(ctx, later, earlier.Hydration.Known); err != nil {
		return compare.Resource{}, err
	}
	return later.parse()
}

// onto returns a plan as it stands against a later read.
func onto(planned *Planned, state *State, read compare.Resource) (*ccpatch.Plan, error) {
	operations := make([]patch.Operation, len(planned.Patch))
	for i, op := range planned.Patch {
		value, err := parseOptional(op.Value)
		if err != nil {
			return nil, fmt.Errorf("the patch's value for %s: %w", op.Path, err)
		}
		operations[i] = patch.Operation{Path: document.ParsePointer(op.Path), Value: value}
	}
	moved, conflicts := patch.Of(planned.Plan).Onto(read, operations)
	changed := document.Pointers(conflicts)
	for _, path := range state.Hydration.Lossy {
		if !slices.Contains(planned.State.Hydration.Lossy, path) {
			changed = append(changed, path)
		}
	}
	if len(changed) > 0 || len(moved.Operations) == 0 {
		slices.Sort(changed)
		return nil, fmt.Errorf("%s %w", strings.TrimPrefix(strings.Join(slices.Compact(changed), ", ")+" of "+state.String(), " of "), ErrStale)
	}
	plan := *planned.Plan
	plan.Patch = nil
	for _, op := range moved.Operations {
		plan.Patch = append(plan.Patch, ccpatch.Operation{Op: op.Name(), Path: op.Path.String(), Value: op.Value.JSON()})
	}
	patch.Attach(&plan, moved)
	return &plan, nil
}

// Update is the write of a step that changes another resource. It sends a plan that has just
// been made from the state, with guards, waits, and fails unless every change reads back.
func (r *Run) Update(ctx context.Context, state *State, plan *ccpatch.Plan, procedure Procedure) error {
	if plan.Stopped() {
		return fmt.Errorf("%s: %w", state.Resource, stoppedError(plan))
	}
	_, err := r.write(ctx, state, plan, procedure, "")
	return redactError(err, plan.Redact)
}

func (r *Run) write(ctx context.Context, state *State, plan *ccpatch.Plan, procedure Procedure, token string) (*Outcome, error) {
	err := r.send(ctx, request{Resource: state.Resource, patch: plan.Patch, planToken: token, redact: plan.Redact}, r.tries.guards(plan, procedure.Guarded))
	var failure *UpdateError
	recoverer, canRecover := r.Client.handlers[state.Type].(Recoverer)
	if errors.As(err, &failure) && r.tries.passing(err) == nil && procedure.Recovers && canRecover {
		// The request has failed for good, so its token says nothing of what comes next.
		r.Outcome.RequestToken = ""
		err = recoverer.Recover(ctx, r.Client, plan, failure)
	}
	if err != nil {
		return nil, err
	}
	return r.Client.verify(ctx, state, plan)
}

// Send sends a patch for the plan's resource, after its guards, and waits for the result.
// Meanwhile, which may be nil, is called beside each wait between two polls.
func (r *Run) Send(ctx context.Context, guards, operations ccpatch.Patch, meanwhile func(context.Context)) error {
	return r.send(ctx, request{Resource: r.Planned.State.Resource, patch: operations, redact: r.Planned.Redact, meanwhile: meanwhile}, guards)
}

func (r *Run) send(ctx context.Context, update request, guards ccpatch.Patch) (err error) {
	if r.tries.wasGuarded = len(guards) > 0 && r.IsGuarded(); r.tries.wasGuarded {
		update.patch = slices.Concat(guards, update.patch)
	}
	r.Outcome.RequestToken, err = r.Client.send(ctx, &update)
	r.tries.wasReplay = update.isReplay
	return err
}

// verify reads a resource until it shows what was planned, since reads can lag a write.
// If it never does, the error is a *NotAppliedError.
func (c *Client) verify(ctx context.Context, before *State, plan *ccpatch.Plan) (*Outcome, error) {
	var state *State
	var read compare.Resource
	var findings []ccpatch.Finding
	_, err := c.pacer().Eventually(ctx, func() (_ bool, err error) {
		if state, err = c.Read(ctx, before.Resource); err != nil {
			return false, err
		}
		if read, err = c.hydrateAs(ctx, state, before); err != nil {
			return false, err
		}
		findings, err = plan.Verify(state.Schema, state.Live, state.Hydration)
		return !slices.ContainsFunc(findings, isError), err
	})
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s was updated, but could not be read back: %w", before.Resource, err)
	case slices.ContainsFunc(findings, isError):
		return nil, &NotAppliedError{before.Resource, slices.DeleteFunc(findings, func(f ccpatch.Finding) bool { return !isError(f) })}
	}
	return &Outcome{State: state, Unverified: slices.Concat(findings, unconfirmed(patch.Of(plan), &read))}, nil
}

func isError(f ccpatch.Finding) bool { return f.Severity == ccpatch.SeverityError }

// unconfirmed returns a finding for each write-only property that a plan changes and a read does not show.
func unconfirmed(plan *patch.Plan, read *compare.Resource) (findings []ccpatch.Finding) {
	for _, path := range plan.Unconfirmable(read) {
		message := "This value is write-only, so it was sent but cannot be read back."
		if !plan.Target.Has(path) {
			message = "This value was left out of the update. It is write-only, so no read shows whether that removed it."
		}
		findings = append(findings, ccpatch.Finding{Code: codes.Unchecked, Severity: ccpatch.SeverityInfo, Path: path.String(), Message: message})
	}
	return findings
}
