package live

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
	"github.com/ccpatch/ccpatch/internal/selector"
)

// rollbackLimit bounds the rollback of a run whose own deadline may have passed. Moving a node group back can take most of it.
const rollbackLimit = time.Hour

// Reversal is a plan to revert.
type Reversal struct {
	Planned *Planned
	// AllowLoss lists the paths at and under which values may be lost, or may stay because their old state is unknown.
	AllowLoss []string
	// Failed is set for the rollback of a run that has just failed, and says how far it got. Nobody looks at
	// that rollback's plan, so it takes back what it can, with a warning for the rest, and replaces no instances.
	Failed *Outcome
}

// Revert plans the undoing of as much of a plan as has been carried out. It keeps the changes that were made
// since, as git revert does, and is blocked where one of them touched the same value. It writes nothing.
func (c *Client) Revert(ctx context.Context, reversal Reversal) (*Planned, error) {
	planned := reversal.Planned
	if err := planned.checkApplicable(); err != nil {
		return nil, err
	}
	if err := c.AwaitUpdates(ctx, planned.State.Resource); err != nil {
		return nil, err
	}
	state, err := c.Read(ctx, planned.State.Resource)
	if err != nil {
		return nil, err
	}
	stepper, hasSteps := c.handlers[state.Type].(Stepper)
	if !hasSteps || len(OwnSteps(planned.Steps)) == 0 {
		return c.revertUpdate(ctx, state, reversal)
	}
	reverted, err := stepper.Revert(ctx, c, state, reversal)
	if err != nil {
		return nil, err
	}
	return reverted.of(state), nil
}

func (c *Client) revertUpdate(ctx context.Context, state *State, reversal Reversal) (*Planned, error) {
	planned := reversal.Planned
	read, err := c.hydrateAs(ctx, state, planned.State)
	if err != nil {
		return nil, err
	}
	undoing := patch.Of(planned.Plan).Undo(read)
	reverted, err := c.PlanState(ctx, state, ccpatch.Request{
		Prior: undoing.Prior.JSON(), Desired: undoing.Desired.JSON(), Partial: planned.isPartial,
		AllowLoss: slices.Concat(planned.Request.AllowLoss, reversal.AllowLoss),
	})
	if err != nil {
		return nil, err
	}
	obstacles := ChangedSince(document.Pointers(undoing.Conflicts))
	var mayStay []document.Path
	for _, text := range reversal.AllowLoss {
		paths, _ := selector.LossPaths(read.Schema, text, undoing.Prior) // Planning has checked them.
		mayStay = append(mayStay, paths...)
	}
	refuse := func(paths []document.Path, message, fix string) {
		for _, path := range paths {
			if !document.AnyCovers(mayStay, path) {
				obstacles = append(obstacles, ccpatch.Finding{Code: codes.NotRolledBack, Severity: ccpatch.SeverityError, Path: path.String(), Message: message, Fix: fix})
			}
		}
	}
	refuse(undoing.Unknown, "This value is write-only and was never read, so it cannot be put back.",
		"Allow its loss to leave it as it is and revert the rest, and then set it yourself.")
	refuse(undoing.Waiting, "If the plan was applied, this change is waiting for the next maintenance window, where Cloud Control can neither see nor cancel it.",
		"Cancel it through the service's own API. Then allow the loss of this path to revert the rest.")
	if len(obstacles) > 0 {
		reverted.Plan, reverted.Steps = blockedBy(reverted.Plan, obstacles...), []Step{}
	}
	return reverted, nil
}

// Gone returns the plan that reverts this one if its resource has been deleted: it does nothing, and says so.
func (p *Planned) Gone() *Planned {
	plan := *p.Plan
	plan.Action, plan.Patch, plan.Changes, plan.Recomputed = ccpatch.ActionNone, ccpatch.Patch{}, []ccpatch.Change{}, nil
	plan.Findings = []ccpatch.Finding{{Code: codes.NotRolledBack, Severity: ccpatch.SeverityWarning, Message: "The resource no longer exists, so there is nothing to revert."}}
	details := *patch.Of(p.Plan)
	details.Changes = nil
	patch.Attach(&plan, &details)
	return &Planned{Plan: &plan, Steps: []Step{}, State: p.State}
}

// ChangedSince returns the findings that block a rollback of values which have been changed again.
func ChangedSince(paths []string) (findings []ccpatch.Finding) {
	for _, path := range paths {
		findings = append(findings, ccpatch.Finding{
			Code: codes.ChangedSince, Severity: ccpatch.SeverityError, Path: path,
			Message: "A later change touched this value too, so the rollback cannot undo the one and keep the other.", Fix: "Set the value that you want.",
		})
	}
	return findings
}

// rollBack reverts a run that has failed, and notes in its outcome what was undone and what is left.
func (r *Run) rollBack(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), rollbackLimit)
	defer cancel()
	r.Outcome.RolledBack = true
	r.Client.pacer().Report("Rolling back")
	undone, err := r.undo(ctx)
	for i, step := range r.Outcome.Steps {
		undoes := func(other Step) bool {
			return other.Kind == step.Kind && other.Target == step.Target && other.Status == StepDone
		}
		if step.Status != StepPending && slices.ContainsFunc(undone, undoes) {
			r.Outcome.Steps[i].Status = StepUndone
		}
	}
	if err != nil {
		r.Outcome.Left = append(r.Outcome.Left, ccpatch.Finding{
			Code: codes.NotRolledBack, Severity: ccpatch.SeverityError, Message: "Not everything could be put back: " + r.Planned.Redact(err.Error()),
		})
	}
}

func (r *Run) undo(ctx context.Context) ([]Step, error) {
	if err := r.awaitInFlight(ctx); err != nil {
		return nil, err
	}
	if r.inFlight != nil {
		r.inFlight.hasEnded = true
	}
	reverted, err := r.Client.Revert(ctx, Reversal{Planned: r.Planned, Failed: r.Outcome})
	if err != nil {
		return nil, err
	}
	r.Outcome.Left = slices.DeleteFunc(slices.Clone(reverted.Findings), func(f ccpatch.Finding) bool { return f.Severity == ccpatch.SeverityInfo })
	if reverted.Stopped() {
		return nil, errors.New("the rollback is blocked")
	}
	run := r.Client.newRun(reverted)
	run.undoesOwnWrites = true
	err = run.doSteps(ctx)
	return run.Outcome.Steps, err
}

// awaitInFlight waits for an update that the run stopped waiting for, since it would otherwise land after the rollback.
func (r *Run) awaitInFlight(ctx context.Context) error {
	switch running := r.inFlight; {
	case running == nil:
		return nil
	case running.RequestToken == "":
		return r.Client.AwaitUpdates(ctx, running.Resource)
	default:
		r.Client.pacer().Report("Waiting for request %s to end", running.RequestToken)
		_, _, err := r.Client.wait(ctx, &types.ProgressEvent{RequestToken: &running.RequestToken}, nil)
		return err
	}
}
