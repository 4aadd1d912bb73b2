package fleet

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
)

// fewTemplates is the most that are read one by one. For more, listing the account takes fewer calls.
const fewTemplates = 10

func (s *selector) planTemplates(ctx context.Context, change *Change, plan *Plan) error {
	if s.client.templates == nil {
		return errNoTemplates
	}
	planner, err := s.client.templates.NewPlanner(s.schema, s.Where, &change.Request, change.Rollout)
	if err == nil && change.Rollout.Rollback != "" {
		err = planner.AwaitUpdates(ctx)
	}
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if !s.IsSingle() {
		go planner.ListGroups(ctx)
	}
	states, err := s.selectTemplates(ctx, planner, plan)
	if err != nil {
		return err
	}
	clients, err := planner.Clients(ctx, states)
	if err != nil {
		return err
	}
	return s.client.planEach(ctx, plan, states, func(ctx context.Context, i int) (*live.Planned, error) {
		planned, err := clients[i].PlanState(ctx, states[i], change.Request)
		if errors.Is(err, launchtemplate.ErrNotSelected) {
			return nil, nil
		}
		return planned, err
	})
}

// selectTemplates returns the templates whose latest version meets the conditions, and those of which an older one in use may.
func (s *selector) selectTemplates(ctx context.Context, planner *launchtemplate.Planner, plan *Plan) ([]*live.State, error) {
	var states []*live.State
	consider := func(index int, state *live.State) error {
		match, err := s.match(state)
		isKept := match.Holds && !s.leavesToOwner(state, plan)
		if !match.Holds && err == nil && (len(s.Identifiers) > 0 || !launchtemplate.IsOwned(state)) {
			isKept, err = planner.MayConcern(ctx, state)
		}
		if isKept {
			states[index] = state
		}
		return err
	}
	if n := len(s.Identifiers); n > 0 && n <= fewTemplates {
		states = make([]*live.State, n)
		err := s.eachNamedTemplate(ctx, consider)
		return distinct(states), err
	}
	inventory, err := s.inventory(ctx)
	if err != nil {
		return nil, err
	}
	states = make([]*live.State, inventory.Len())
	err = inventory.EachLatest(ctx, consider)
	slices.Sort(plan.Skipped)
	return distinct(states), err
}

// eachNamedTemplate reads the templates side by side, with their data if there are conditions, and then visits them in order.
func (s *selector) eachNamedTemplate(ctx context.Context, visit func(index int, state *live.State) error) error {
	states, errs := make([]*live.State, len(s.Identifiers)), make([]error, len(s.Identifiers))
	var reading sync.WaitGroup
	for i, identifier := range s.Identifiers {
		reading.Go(func() {
			states[i], errs[i] = s.client.live.Read(ctx, live.Resource{Type: s.Type, Identifier: identifier, RoleArn: s.RoleArn})
			if errs[i] == nil && len(s.Where) > 0 {
				errs[i] = s.client.live.Hydrate(ctx, states[i], []string{ec2.DataPath, ec2.DescriptionPath})
			}
		})
	}
	reading.Wait()
	// A failure that is not about one template would otherwise be said once for each.
	isSameCause := func(a, b error) bool { return !errors.Is(a, live.ErrNoResource) && !errors.Is(b, live.ErrNoResource) }
	err := errors.Join(slices.CompactFunc(slices.DeleteFunc(errs, func(err error) bool { return err == nil }), isSameCause)...)
	for i := 0; err == nil && i < len(states); i++ {
		err = visit(i, states[i])
	}
	return err
}
