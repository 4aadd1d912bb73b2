package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/option"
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
	// Unattended says that nobody will look at the plan before it is applied. See live.Planned.Unattended.
	Unattended bool
}

// Plan is one change, planned for each selected resource. Nothing changes it once it is made.
type Plan struct {
	Type string `json:"type"`
	// Action is blocked or replace if any member's is, and the plan then cannot be applied.
	// Otherwise it is update if any member has something to write, and none if not.
	Action ccpatch.Action `json:"action"`
	// Members are in the order in which they start.
	Members []Member `json:"resources"`
	// Skipped names the templates and groups that meet the conditions and belong to a service, which are left alone.
	Skipped []string `json:"skipped,omitempty"`
	// Findings say which listed resources were not tested against the conditions.
	Findings []ccpatch.Finding `json:"findings,omitempty"`
	// Selection is what the plan was made for.
	Selection Selection `json:"-"`

	skipsBlocked bool
}

// Member is one resource of a plan.
type Member struct {
	Identifier string `json:"identifier"`
	// Name is what people call the resource. For most types it is the identifier.
	Name   string `json:"name"`
	Canary bool   `json:"canary,omitempty"`
	*live.Planned
}

// Stopped reports whether the plan cannot be applied.
func (p *Plan) Stopped() bool {
	return p.Action == ccpatch.ActionBlocked || p.Action == ccpatch.ActionReplace
}

// SkippingBlocked returns the plan as one that leaves out the members that are blocked or need a replacement, and updates the others.
func (p *Plan) SkippingBlocked() *Plan {
	skipping := *p
	skipping.skipsBlocked = true
	skipping.settleAction()
	return &skipping
}

// RollingBackOnFailure returns the plan as one that reverts each member whose run fails.
func (p *Plan) RollingBackOnFailure() *Plan {
	rolling := *p
	rolling.Members = slices.Clone(p.Members)
	for i := range rolling.Members {
		planned := *rolling.Members[i].Planned
		planned.RollsBackOnFailure, rolling.Members[i].Planned = true, &planned
	}
	return &rolling
}

func (p *Plan) settleAction() {
	p.Action = ccpatch.ActionNone
	for _, action := range []ccpatch.Action{ccpatch.ActionUpdate, ccpatch.ActionReplace, ccpatch.ActionBlocked} {
		if p.Count(action) > 0 && (action == ccpatch.ActionUpdate || !p.skipsBlocked) {
			p.Action = action
		}
	}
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
		return nil, errors.New("no resources are selected: give identifiers or " + option.Condition)
	case !change.Rollout.ApplyTo(selection.Type):
		return nil, errNoVersions
	case change.Canaries < 0:
		return nil, errors.New(option.Canaries + " cannot be negative")
	}
	ctx = c.paced(ctx)
	s, err := c.newSelector(ctx, selection)
	if err != nil {
		return nil, err
	}
	plan := &Plan{Type: selection.Type, Selection: selection}
	if s.inBulk() {
		err = s.planTemplates(ctx, &change, plan)
	} else {
		err = s.planAnyType(ctx, &change, plan)
	}
	if err != nil {
		return nil, err
	}
	if len(selection.Where) > 0 {
		s.warnOfStacks(plan)
	}
	plan.finish(&change)
	return plan, nil
}

var errNoVersions = fmt.Errorf("only %s has versions to roll out or back", launchtemplate.TemplateType)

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
	_, plan.Findings = s.leftOut()
	states = slices.DeleteFunc(distinct(states), func(state *live.State) bool { return s.leavesToOwner(state, plan) })
	return s.client.planEach(ctx, plan, states, func(ctx context.Context, i int) (*live.Planned, error) {
		return s.client.live.PlanState(ctx, states[i], change.Request)
	})
}

// distinct returns the states that are not nil, and only the first of a resource that was given under two names.
func distinct(states []*live.State) []*live.State {
	seen := map[string]bool{}
	return slices.DeleteFunc(states, func(state *live.State) bool {
		isNew := state != nil && !seen[state.Identifier]
		if isNew {
			seen[state.Identifier] = true
		}
		return !isNew
	})
}

// planEach gives a plan a member for each state for which planOne returns a plan. The resources that fail alike share one error.
func (c *Client) planEach(ctx context.Context, plan *Plan, states []*live.State, planOne func(ctx context.Context, i int) (*live.Planned, error)) error {
	plans, errs := make([]*live.Planned, len(states)), make([]error, len(states))
	err := c.forEach(ctx, len(states), func(ctx context.Context, i int) error {
		plans[i], errs[i] = planOne(ctx, i)
		return nil
	})
	if err != nil {
		return err
	}
	plan.Members = []Member{}
	var failures []error
	names := map[string][]string{}
	for i, state := range states {
		switch {
		case errs[i] != nil:
			if names[errs[i].Error()] == nil {
				failures = append(failures, errs[i])
			}
			names[errs[i].Error()] = append(names[errs[i].Error()], state.Label())
		case plans[i] != nil:
			plan.Members = append(plan.Members, newMember(plans[i]))
		}
	}
	for i, err := range failures {
		failures[i] = plan.naming(words.Some(names[err.Error()]), err)
	}
	return errors.Join(failures...)
}

// naming puts a name before an error, unless the plan is for just that resource.
func (p *Plan) naming(name string, err error) error {
	if p.Selection.IsSingle() {
		return err
	}
	return fmt.Errorf("%s: %w", name, err)
}

func newMember(planned *live.Planned) Member {
	return Member{Identifier: planned.State.Identifier, Name: planned.State.Label(), Planned: planned}
}

// groups names the groups that the member's steps write.
func (m *Member) groups() (names []string) {
	for _, step := range m.Steps {
		if step.Kind == launchtemplate.StepGroup || step.Kind == launchtemplate.StepRefresh {
			names = append(names, step.Target)
		}
	}
	return names
}

// finish settles the plan's action, and puts the canaries first. What an earlier run left unfinished is tried before anything new. Then come
// the resources in the caller's order or, if the caller named none, those whose groups the run writes, since only they can show a fault.
func (p *Plan) finish(change *Change) {
	for i := 0; change.Unattended && i < len(p.Members); i++ {
		p.Members[i].Planned = p.Members[i].Unattended()
	}
	p.settleAction()
	keepsOrder := len(p.Selection.Identifiers) > 0 || change.Canaries == 0
	rank := func(m Member) int {
		switch {
		case m.Action != ccpatch.ActionUpdate:
			return 3
		case m.Unfinished:
			return 0
		case keepsOrder || len(m.groups()) > 0:
			return 1
		}
		return 2
	}
	slices.SortStableFunc(p.Members, func(a, b Member) int { return rank(a) - rank(b) })
	for i := range min(change.Canaries, len(p.Members)) {
		p.Members[i].Canary = p.Members[i].Action == ccpatch.ActionUpdate
	}
}
