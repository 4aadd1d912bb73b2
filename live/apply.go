package live

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/patch"
)

var (
	// ErrStale is in the error for a step whose resource changed after it was planned. That step wrote nothing.
	ErrStale = errors.New("changed since it was planned, and was left as it is; plan again")
	// ErrDeselected is the error of [Client.ApplyIf] for a resource that is no longer wanted. Nothing was written.
	ErrDeselected = errors.New("it no longer meets the conditions")
)

// Outcome says what an update did, whether or not it succeeded.
type Outcome struct {
	// RequestToken is Cloud Control's name for the last update, or empty if none was started.
	RequestToken string
	// State is the resource as it was read after a success.
	State *State
	// Steps are the plan's, each with the status that it reached.
	Steps []Step
	// Version is the launch template version that the steps led to, or 0.
	Version int64
	// Wrote says that some step was not done already.
	Wrote bool
	// Unverified has a finding for each change that reading back could not confirm after a success:
	// one that waits for a maintenance window, or a write-only value that no read returns.
	Unverified []ccpatch.Finding
	// RolledBack says that the failure was followed by a rollback, and Left has a finding for each thing that it did not take back.
	RolledBack bool
	Left       []ccpatch.Finding
}

// NotAppliedError says that Cloud Control reported a success which reading back does not bear out.
type NotAppliedError struct {
	Resource Resource
	Findings []ccpatch.Finding
}

func (e *NotAppliedError) Error() string {
	var paths []string
	for _, finding := range e.Findings {
		paths = append(paths, finding.Path)
	}
	return fmt.Sprintf("the update of %s was reported as a success, but these do not read back as planned: %s", e.Resource, strings.Join(paths, ", "))
}

// Apply carries a plan out, and stops at the first step that fails. Before each step it reads: a step that is done
// already is passed over, so a plan can be applied again to finish it, and one that has gone stale is refused.
// Otherwise it writes, waits, and fails unless every change reads back.
//
// It returns an outcome even with an error. The error's text holds none of the plan's secrets, whichever service quoted them.
func (c *Client) Apply(ctx context.Context, planned *Planned) (*Outcome, error) {
	return c.ApplyIf(ctx, planned, nil)
}

// Condition says whether a resource is still one that a plan is meant for.
type Condition func(ctx context.Context, now *State) (bool, error)

// ApplyIf is Apply for a resource that was selected by a condition. If no part of the plan has been carried
// out yet, and the condition no longer holds or the resource is gone, the error is [ErrDeselected].
func (c *Client) ApplyIf(ctx context.Context, planned *Planned, holds Condition) (*Outcome, error) {
	run := c.newRun(planned)
	run.condition = holds
	err := planned.checkApplicable()
	if err == nil && planned.wasSaved && len(planned.Steps) > 1 {
		// A plan that is known not to reach its end is better not begun.
		ahead, stale := c.InspectIf(ctx, planned, holds)
		if ahead != nil && stale != nil && !slices.ContainsFunc(ahead.Steps, func(step Step) bool { return step.Status == StepDone }) {
			return ahead, stale
		}
	}
	if err == nil {
		err = run.doSteps(ctx)
	}
	// An interrupt is no verdict on the change, but a deadline is.
	wasInterrupted := errors.Is(ctx.Err(), context.Canceled)
	if err != nil && planned.RollsBackOnFailure && run.isUnderWay && !wasInterrupted {
		run.rollBack(ctx)
	}
	return run.Outcome, redactError(err, planned.Redact)
}

// Inspect says how far a plan has got, by reading alone. Each step of the outcome is done, pending or stale,
// and the error joins the reasons why any are stale. After any other failure there is no outcome.
func (c *Client) Inspect(ctx context.Context, planned *Planned) (*Outcome, error) {
	return c.InspectIf(ctx, planned, nil)
}

// InspectIf is Inspect for a resource that was selected by a condition. The error is [ErrDeselected] if that of [Client.ApplyIf] would be.
func (c *Client) InspectIf(ctx context.Context, planned *Planned, holds Condition) (*Outcome, error) {
	if err := planned.checkApplicable(); err != nil && !planned.Stopped() {
		return nil, err
	}
	run := c.newRun(planned)
	run.condition = holds
	var stale []error
	for i, step := range planned.Steps {
		write, err := run.prepare(ctx, step)
		switch err = redactError(err, planned.Redact); {
		case errors.Is(err, ErrDeselected):
			return run.Outcome, err
		case errors.Is(err, ErrStale), errors.Is(err, ErrNoResource):
			run.Outcome.Steps[i].Status, stale = StepStale, append(stale, err)
		case err != nil:
			return nil, err
		case write == nil:
			run.Outcome.Steps[i].Status = StepDone
		}
	}
	return run.Outcome, errors.Join(stale...)
}

// Update is Apply for a change that nobody reviews first: it reads, plans and writes in one go.
func (c *Client) Update(ctx context.Context, resource Resource, change Change) (*Outcome, error) {
	state, err := c.Read(ctx, resource)
	if err != nil {
		return &Outcome{}, err
	}
	planned, err := c.planChange(ctx, state, change)
	if err != nil {
		return &Outcome{}, err
	}
	return c.Apply(ctx, planned)
}

func (p *Planned) checkApplicable() error {
	lacksWork := slices.ContainsFunc(p.Steps, func(step Step) bool { return step.Work == nil })
	switch {
	case p.Stopped():
		return stoppedError(p.Plan)
	case p.State == nil || p.State.Offline || patch.Of(p.Plan) == nil || lacksWork:
		return errors.New("only a plan that was made by reading the resource from AWS can be applied")
	}
	return nil
}

// stoppedError says why a plan cannot be applied, with a line for each of its errors and warnings.
func stoppedError(plan *ccpatch.Plan) error {
	lines := []string{fmt.Sprintf("a plan whose action is %s cannot be applied", plan.Action)}
	for _, finding := range plan.Findings {
		if finding.Severity != ccpatch.SeverityInfo {
			lines = append(lines, finding.String())
		}
	}
	return errors.New(strings.Join(lines, "\n"))
}
