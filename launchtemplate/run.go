package launchtemplate

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/live"
)

// run is one attempt at a rollout. It has its own copy, so that the plan stays as it was shown.
type run struct {
	rollout
	outcome *live.Outcome
	// seen is the template as it was last read.
	seen  ec2.Template
	watch tagWatch
}

// run carries out the steps in order, and stops at the first that fails.
func (r *rollout) run(ctx context.Context, client *live.Client) (*live.Outcome, error) {
	attempt := &run{rollout: *r, outcome: &live.Outcome{Steps: r.pendingSteps()}, seen: r.template}
	attempt.client, attempt.versions = r.client.through(client), maps.Clone(r.versions)
	err := attempt.doSteps(ctx)
	attempt.outcome.Version = attempt.version
	// An interrupt, or a refresh that we only lost sight of, is no verdict on the version.
	hasFailed := err != nil && ctx.Err() == nil && !errors.Is(err, errStillRefreshing)
	if hasFailed && r.options.RollbackOnFailure {
		err = errors.Join(err, attempt.putBack(ctx))
	}
	if err != nil {
		return attempt.outcome, err
	}
	attempt.journal.close()
	attempt.outcome.State, err = attempt.finalState()
	return attempt.outcome, err
}

func (r *run) doSteps(ctx context.Context) error {
	if err := r.begin(ctx); err != nil {
		return err
	}
	firstRefresh := slices.IndexFunc(r.steps, func(s step) bool { return s.Kind == StepRefresh })
	for i, step := range r.steps {
		if err := ctx.Err(); err != nil {
			return err
		}
		if i == firstRefresh {
			if err := r.checkGroupsFollowed(ctx); err != nil {
				return err
			}
		}
		r.client.pacer().Report("[%d/%d] %s", i+1, len(r.steps), step.Description)
		err := step.do(r, ctx)
		switch status := &r.outcome.Steps[i].Status; {
		case err == nil:
			*status = live.StepDone
			continue
		case ctx.Err() != nil:
			*status = live.StepInterrupted
		default:
			*status = live.StepFailed
		}
		return err
	}
	if firstRefresh >= 0 || len(r.steps) == 0 {
		return nil
	}
	return r.checkGroupsFollowed(ctx)
}

// finalState returns the template as the run's reads have shown it.
func (r *run) finalState() (*live.State, error) {
	if len(r.steps) == 0 {
		return r.state, nil
	}
	return stateAt(r.state.Resource, r.state.Schema, r.seen, r.versions[r.seen.Latest])
}
