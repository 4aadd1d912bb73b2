package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/words"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
)

// Change is what a run does to each selected resource.
type Change struct {
	// Request is planned against each resource, which gives it its Live and Hydration.
	Request ccpatch.Request
	// Rollout is for launch templates. A rollback is one of its options.
	Rollout launchtemplate.Options
	// Canaries is how many resources are finished, with any instance refresh, before the others start.
	Canaries int
}

// Plan is one change, planned for each selected resource. Nothing changes it once it is made.
type Plan struct {
	Type string `json:"type"`
	// Action is blocked or replace if any member's is, and the plan then cannot be applied.
	// Otherwise it is update if any member has something to write, and none if not.
	Action ccpatch.Action `json:"action"`
	// Members are in the order in which they start.
	Members []Member `json:"resources"`
	// Skipped names the launch templates that meet the conditions and belong to an AWS service, which are left alone.
	Skipped []string `json:"skipped,omitempty"`

	notes notes
}

// Member is one resource of a plan.
type Member struct {
	Identifier string `json:"identifier"`
	// Name is what people call the resource. For most types it is the identifier.
	Name   string `json:"name"`
	Canary bool   `json:"canary,omitempty"`
	// Unfinished says that an earlier run of the same change stopped part of the way through
	// this resource. It is selected for that reason, even if it no longer meets the conditions.
	Unfinished bool `json:"unfinished,omitempty"`
	*live.Planned

	// writes names the other resources that the member's steps write, such as its groups.
	writes []string
}

// Stopped reports whether the plan cannot be applied.
func (p *Plan) Stopped() bool {
	return p.Action == ccpatch.ActionBlocked || p.Action == ccpatch.ActionReplace
}

// Count returns how many members have the action.
func (p *Plan) Count(action ccpatch.Action) (n int) {
	for i := range p.Members {
		if p.Members[i].Action == action {
			n++
		}
	}
	return n
}

// Plan selects the resources and plans the change for each. It writes nothing.
// If any of them cannot be read or planned, there is no plan, and the error names them all.
func (c *Client) Plan(ctx context.Context, selection Selection, change Change) (*Plan, error) {
	switch {
	case len(selection.Identifiers) == 0 && len(selection.Where) == 0:
		return nil, errors.New("no resources are selected: give identifiers or a condition")
	case !change.Rollout.ApplyTo(selection.Type):
		return nil, fmt.Errorf("only %s has versions to roll out or back", launchtemplate.TemplateType)
	case change.Canaries < 0:
		return nil, errors.New("the number of canaries cannot be negative")
	}
	s, err := c.newSelector(ctx, selection)
	if err != nil {
		return nil, err
	}
	plan := &Plan{Type: selection.Type, Action: ccpatch.ActionNone}
	if s.inBulk() {
		err = s.planTemplates(ctx, &change, plan)
	} else {
		err = s.planAnyType(ctx, &change, plan)
	}
	if err != nil {
		return nil, err
	}
	for _, action := range []ccpatch.Action{ccpatch.ActionUpdate, ccpatch.ActionReplace, ccpatch.ActionBlocked} {
		if plan.Count(action) > 0 {
			plan.Action = action
		}
	}
	plan.chooseCanaries(change.Canaries, len(selection.Identifiers) > 0)
	return plan, nil
}

func (s *selector) planAnyType(ctx context.Context, change *Change, plan *Plan) error {
	candidates, err := s.candidates(ctx)
	if err != nil {
		return err
	}
	states := make([]*live.State, len(candidates))
	err = s.client.forEach(ctx, len(candidates), func(ctx context.Context, i int) error {
		state, match, err := s.readAndMatch(ctx, candidates[i].Resource)
		if match.Holds {
			states[i] = state
		}
		return err
	})
	if err != nil {
		return err
	}
	states = slices.DeleteFunc(states, func(state *live.State) bool { return state == nil })
	plan.Members, err = s.client.planEach(ctx, states, func(ctx context.Context, i int) (*live.Planned, error) {
		return s.client.live.PlanState(ctx, states[i], change.Request)
	})
	return err
}

// planEach returns a member for each state for which plan returns a plan. The resources that fail alike share one error.
func (c *Client) planEach(ctx context.Context, states []*live.State, plan func(ctx context.Context, i int) (*live.Planned, error)) ([]Member, error) {
	plans, errs := make([]*live.Planned, len(states)), make([]error, len(states))
	err := c.forEach(ctx, len(states), func(ctx context.Context, i int) error {
		plans[i], errs[i] = plan(ctx, i)
		return nil
	})
	if err != nil {
		return nil, err
	}
	members := []Member{}
	var distinct []error
	names := map[string][]string{}
	for i, state := range states {
		switch {
		case errs[i] != nil:
			if names[errs[i].Error()] == nil {
				distinct = append(distinct, errs[i])
			}
			names[errs[i].Error()] = append(names[errs[i].Error()], nameOf(state))
		case plans[i] != nil:
			members = append(members, newMember(state, plans[i]))
		}
	}
	for i, err := range distinct {
		distinct[i] = fmt.Errorf("%s: %w", words.Some(names[err.Error()]), err)
	}
	return members, errors.Join(distinct...)
}

func newMember(state *live.State, planned *live.Planned) Member {
	member := Member{Identifier: state.Identifier, Name: nameOf(state), Planned: planned}
	for _, step := range planned.Steps {
		if step.Kind == launchtemplate.StepGroup || step.Kind == launchtemplate.StepRefresh {
			member.writes = append(member.writes, step.Target)
		}
	}
	return member
}

// chooseCanaries puts the canaries first. What an earlier run left unfinished is tried before anything new. Then come the
// resources in the caller's order or, if the caller named none, those whose groups the run writes, since only they can show a fault.
func (p *Plan) chooseCanaries(n int, keepOrder bool) {
	rank := func(m Member) int {
		switch {
		case m.Action == ccpatch.ActionNone:
			return 3
		case m.Unfinished:
			return 0
		case len(m.writes) > 0 || keepOrder || n == 0:
			return 1
		}
		return 2
	}
	slices.SortStableFunc(p.Members, func(a, b Member) int { return rank(a) - rank(b) })
	for i := range p.Members[:min(n, len(p.Members))] {
		p.Members[i].Canary = p.Members[i].Action != ccpatch.ActionNone
	}
}
