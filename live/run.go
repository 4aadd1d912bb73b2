package live

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// Run is one attempt at a plan. It is what the plan's steps work through, one at a time.
type Run struct {
	Client  *Client
	Planned *Planned
	// Outcome is for the steps to fill in, apart from their statuses.
	Outcome *Outcome

	condition Condition
	// isUnderWay says that some part of the plan may have been carried out, by this run or by an earlier one.
	isUnderWay bool
	// lastRead is the resource as Read last returned it.
	lastRead *State
	// tries are those of the present step.
	tries tries
	// inFlight is the update that was still running when the run stopped, or nil.
	inFlight *runningError
	// undoesOwnWrites says that the run is the rollback of one that has just failed.
	undoesOwnWrites bool
}

func (c *Client) newRun(planned *Planned) *Run {
	return &Run{Client: c, Planned: planned, Outcome: &Outcome{State: planned.State, Steps: slices.Clone(planned.Steps), Version: planned.Version}}
}

// Read reads the plan's resource afresh.
func (r *Run) Read(ctx context.Context) (state *State, err error) {
	if state, err = r.Client.read(ctx, r.Planned.State.Resource); err != nil {
		return nil, err
	}
	state.Schema, r.lastRead = r.Planned.State.Schema, state
	return state, nil
}

// doSteps is the one loop that runs steps.
func (r *Run) doSteps(ctx context.Context) error {
	var failures []error
	for i, step := range r.Planned.Steps {
		if err := ctx.Err(); err != nil {
			return errors.Join(append(failures, err)...)
		}
		if step.Kind != StepUpdate {
			r.Client.pacer().Report("[%d/%d] %s", i+1, len(r.Planned.Steps), step.Description)
		}
		err := r.do(ctx, step)
		if errors.Is(err, ErrDeselected) {
			return err
		}
		r.Outcome.Steps[i].Status = statusAfter(ctx, err)
		if err != nil && !r.undoesOwnWrites {
			return err
		}
		failures = append(failures, err)
	}
	if err := errors.Join(failures...); err != nil {
		return err
	}
	return r.confirm(ctx)
}

func statusAfter(ctx context.Context, err error) StepStatus {
	switch {
	case err == nil:
		return StepDone
	case errors.Is(err, ErrStale):
		return StepStale
	case ctx.Err() != nil:
		return StepInterrupted
	}
	return StepFailed
}

// do prepares a step and writes, and does both again for as long as the write fails in a way that can pass.
func (r *Run) do(ctx context.Context, step Step) error {
	r.tries = tries{}
	for {
		write, err := r.prepare(ctx, step)
		if err != nil || write == nil {
			return err
		}
		r.Outcome.Wrote = true
		err = write(ctx)
		errors.As(err, &r.inFlight)
		failure := r.tries.passing(err)
		if failure == nil {
			return err
		}
		if err := r.outwait(ctx, failure); err != nil {
			return err
		}
	}
}

func (r *Run) prepare(ctx context.Context, step Step) (write Write, err error) {
	// A read can trail the write that is being undone, and so show the step as done.
	_, err = r.Client.pacer().Eventually(ctx, func() (_ bool, err error) {
		write, err = step.Work.Prepare(ctx, r)
		return write != nil || !r.undoesOwnWrites, err
	})
	isDone := write == nil && err == nil
	isJudged := err == nil || errors.Is(err, ErrStale) || errors.Is(err, ErrNoResource)
	if r.condition != nil && !r.isUnderWay && !isDone && isJudged {
		if err := r.checkCondition(ctx); err != nil {
			return nil, err
		}
	}
	r.isUnderWay = r.isUnderWay || err == nil
	return write, err
}

func (r *Run) checkCondition(ctx context.Context) (err error) {
	if r.lastRead == nil {
		_, err = r.Read(ctx)
	}
	holds := false
	if err == nil {
		holds, err = r.condition(ctx, r.lastRead)
	}
	if errors.Is(err, ErrNoResource) || err == nil && !holds {
		return ErrDeselected
	}
	return err
}

// confirm looks again at the steps that another writer could have undone while the later ones ran.
func (r *Run) confirm(ctx context.Context) error {
	for i, step := range r.Planned.Steps {
		if confirmer, mayBeUndone := step.Work.(Confirmer); mayBeUndone && r.Outcome.Wrote {
			if err := confirmer.Confirm(ctx, r); err != nil {
				r.Outcome.Steps[i].Status = statusAfter(ctx, err)
				return fmt.Errorf("checking step %d again: %w", i+1, err)
			}
		}
	}
	return nil
}
