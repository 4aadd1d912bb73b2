package fleet

import (
	"context"
	"errors"
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
)

// A rollout can stop after it has made its version. The template then no longer meets a condition such
// as ImageId=ami-old, although its groups are still to move. A rerun finds it in one of two ways:
// by the note that the earlier run left or, on another machine, by comparing its last two versions.

// reason says why a template is planned.
type reason int

const (
	// meetsConditions is the ordinary reason.
	meetsConditions reason = iota
	// noted means that an earlier run of the same command started it and did not finish.
	noted
	// mayBeUnfinished means that it has the change already, and that its groups or its default may not.
	mayBeUnfinished
)

// templateRun is the planning of one change to many launch templates.
type templateRun struct {
	*selector
	change    *Change
	inventory *launchtemplate.Inventory
	notes     notes
}

func (s *selector) planTemplates(ctx context.Context, change *Change, plan *Plan) error {
	inventory, err := s.inventory(ctx)
	if err != nil {
		return err
	}
	run := &templateRun{selector: s, change: change, inventory: inventory, notes: s.openNotes(change)}
	plan.notes = run.notes
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if inventory.Len() > 0 {
		go inventory.ListGroups(ctx)
	}
	states, reasons, err := run.selectTemplates(ctx, plan)
	if err != nil {
		return err
	}
	planners, err := inventory.Planners(ctx, states, change.Rollout)
	if err != nil {
		return err
	}
	plan.Members, err = s.client.planEach(ctx, states, func(ctx context.Context, i int) (*live.Planned, error) {
		return run.planTemplate(ctx, planners[i], states[i], reasons[states[i].Identifier])
	})
	for i := range plan.Members {
		member := &plan.Members[i]
		member.Unfinished = member.Action != ccpatch.ActionNone && reasons[member.Identifier] != meetsConditions
	}
	return err
}

// selectTemplates returns the templates to plan, and the reason for each by its id.
func (r *templateRun) selectTemplates(ctx context.Context, plan *Plan) ([]*live.State, map[string]reason, error) {
	states, reasons := make([]*live.State, r.inventory.Len()), map[string]reason{}
	err := r.inventory.EachLatest(ctx, func(index int, state *live.State) error {
		match, err := r.match(state)
		switch {
		case err != nil:
			return err
		case launchtemplate.IsOwned(state) && len(r.Identifiers) == 0:
			if match.Holds {
				plan.Skipped = append(plan.Skipped, state.Name)
			}
		case r.notes.has(state.Identifier):
			states[index], reasons[state.Identifier] = state, noted
		case match.Holds:
			states[index], reasons[state.Identifier] = state, meetsConditions
		case r.holdsOn(state, isOwnTags) && launchtemplate.MayBeUnfinished(state, &r.change.Request, &r.change.Rollout):
			states[index], reasons[state.Identifier] = state, mayBeUnfinished
		}
		return nil
	})
	slices.Sort(plan.Skipped)
	return slices.DeleteFunc(states, func(state *live.State) bool { return state == nil }), reasons, err
}

func isOwnTags(path string) bool { return path == ec2.TagsPath }

// holdsOn reports whether no condition fails on the readable values, or on the write-only paths that keep picks.
func (r *templateRun) holdsOn(state *live.State, keep func(path string) bool) bool {
	hydration := state.Hydration
	hydration.Known = slices.DeleteFunc(slices.Clone(hydration.Known), func(path string) bool { return !keep(path) })
	match, err := r.filter.Match(state.Live, hydration)
	return match.Holds || errors.Is(err, ccpatch.ErrUnreadable)
}

// planTemplate returns nil for a template that turns out to be no part of the run.
func (r *templateRun) planTemplate(ctx context.Context, planner *live.Client, state *live.State, why reason) (*live.Planned, error) {
	if why == mayBeUnfinished {
		wasSelected, err := r.metConditionsBefore(ctx, state)
		if err != nil || !wasSelected {
			return nil, err
		}
	}
	planned, err := planner.PlanState(ctx, state, r.change.Request)
	if err != nil || why == meetsConditions {
		return planned, err
	}
	needsVersion := slices.ContainsFunc(planned.Changes, func(c ccpatch.Change) bool { return !document.IsUnder(c.Path, ec2.TagsPath) })
	if why == noted {
		// If the version is still to be made, it must be made from data that meets the conditions.
		isOfVersion := func(path string) bool { return !isOwnTags(path) }
		if needsVersion && !r.holdsOn(state, isOfVersion) {
			return nil, nil
		}
		return planned, nil
	}
	if needsVersion || planned.Action == ccpatch.ActionNone {
		return nil, nil
	}
	return planned, nil
}

// metConditionsBefore reports whether an earlier run of the change made a template's latest version, when it met the conditions.
func (r *templateRun) metConditionsBefore(ctx context.Context, state *live.State) (bool, error) {
	before, err := r.inventory.BeforeEarlierRun(ctx, state, &r.change.Request, &r.change.Rollout)
	if err != nil || before == nil {
		return false, err
	}
	match, err := r.match(before)
	return match.Holds, err
}
