package launchtemplate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/live"
)

// renumber updates a group's or node group's references to the template. Given a reference's
// place and number, choose returns the number that it should have, or an error.
func (r *run) renumber(ctx context.Context, kind Kind, name string, choose func(place string, number int64) (int64, error)) error {
	resource := live.Resource{Type: GroupType, Identifier: name, RoleArn: r.state.RoleArn}
	if kind == KindNodeGroup {
		resource.Type = NodeGroupType
	}
	client := *r.client.live
	client.Handle(resource.Type, &groupHandler{client: r.client, checked: true})
	_, err := client.Update(ctx, resource, live.Change{Plan: func(_ context.Context, state *live.State) (*ccpatch.Plan, error) {
		request := ccpatch.Request{Live: state.Live}
		for _, s := range specsIn(model(state.Live)) {
			if !s.names(r.template) || s.number() == 0 {
				continue
			}
			number, err := choose(s.path.String(), s.number())
			if err != nil {
				return nil, err
			}
			request.Edits = append(request.Edits, ccpatch.Edit{Path: s.path.Child("Version").String(), Value: strconv.FormatInt(number, 10)})
		}
		if len(request.Edits) == 0 {
			return nil, fmt.Errorf("%s %w", resource, live.ErrStale)
		}
		return ccpatch.PlanUpdate(state.Schema, request)
	}})
	return err
}

// moveForward is the step that takes a user from the planned versions to the rollout's.
// It leaves one that another rollout has meanwhile taken to a later version with the same change.
func (r *run) moveForward(ctx context.Context, u *user, from []int64) error {
	isPlanned := func(place string) bool {
		return slices.ContainsFunc(u.uses, func(use use) bool { return use.fate == moves && slices.Contains(use.places, place) })
	}
	return r.renumber(ctx, u.kind, u.name, func(place string, number int64) (int64, error) {
		// A group that reaches the version that we built on gets no more from us than the plan showed.
		mayMove := r.options.Follow || isPlanned(place)
		arrived := number == r.base && mayMove
		switch {
		case number == r.version:
			return number, nil
		case slices.Contains(from, number) || arrived:
			r.journal.noteMove(movedReference{Kind: u.kind, Name: u.name, Place: place, From: number})
			return r.version, nil
		case !isPlanned(place):
			return number, nil
		}
		if isAhead, err := r.supersedes(ctx, number); isAhead || err != nil {
			return number, err
		}
		return 0, fmt.Errorf("someone else has moved group %s to version %d: it %w", u.name, number, live.ErrStale)
	})
}

// checkGroupsFollowed looks at the groups again once all have moved, since two rollouts can overlap.
// Of two such runs, the one that looks last sees what the other did, so no group is left behind unnoticed.
func (r *run) checkGroupsFollowed(ctx context.Context) error {
	var names []string
	for _, u := range r.users {
		namesNumber := slices.ContainsFunc(u.uses, func(use use) bool { return use.alias == "" })
		if u.kind == KindGroup && u.owner == nil && namesNumber {
			names = append(names, u.name)
		}
	}
	// A single group that has just moved was read back by its step.
	wasReadBack := len(names) == 1 && r.has(StepGroup)
	if !r.options.Follow || len(names) == 0 || wasReadBack {
		return nil
	}
	var ours []string
	var later int64
	settled, err := r.client.pacer().Eventually(ctx, func() (_ bool, err error) {
		ours, later, err = r.moveLateArrivals(ctx, names)
		return len(ours) == 0 || later == 0, err
	})
	if err != nil || settled {
		return err
	}
	return fmt.Errorf("another rollout has taken some groups on to version %d, and left these on version %d: %s; to move them, follow them by name", later, r.version, listed(ours))
}

// moveLateArrivals moves the groups that another run has just brought to the version that this one built on.
// Of the groups that this run moved, it returns those on its version, and any later version that others are on.
func (r *run) moveLateArrivals(ctx context.Context, names []string) (ours []string, later int64, err error) {
	groups, err := r.client.describeGroups(ctx, false, names...)
	if err != nil {
		return nil, 0, err
	}
	for _, u := range usersOf(referencesTo(r.template, KindGroup, mentionsIn(groups))) {
		wasMoved := slices.ContainsFunc(r.steps, func(s step) bool { return s.Kind == StepGroup && s.Target == u.name })
		for _, use := range u.uses {
			switch {
			case use.alias != "":
			case use.version == r.base && r.base != r.version:
				r.client.pacer().Report("Group %s is now on version %d, so it is moved to version %d too", u.name, r.base, r.version)
				if err := r.moveForward(ctx, u, nil); err != nil {
					return nil, 0, err
				}
			case wasMoved && use.version == r.version:
				ours = append(ours, u.name)
			case wasMoved && use.version > max(r.version, r.template.Latest):
				later = use.version
			}
		}
	}
	return ours, later, nil
}

// putBack reverses the moves and the change of default that this rollout has made, in this run or in an earlier one.
// It leaves alone whatever someone else has changed since.
func (r *run) putBack(ctx context.Context) error {
	if len(r.journal.Moved) == 0 && r.journal.Default == 0 {
		return nil
	}
	kinds := map[string]Kind{}
	for _, moved := range r.journal.Moved {
		kinds[moved.Name] = moved.Kind
	}
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		r.client.pacer().Report("Putting group %s back", name)
		err := r.renumber(ctx, kinds[name], name, func(place string, number int64) (int64, error) {
			i := slices.IndexFunc(r.journal.Moved, func(moved movedReference) bool { return moved.Name == name && moved.Place == place })
			if i < 0 || number != r.version {
				return number, nil
			}
			return r.journal.Moved[i].From, nil
		})
		errs = append(errs, r.noteUndone(StepGroup, name, err))
	}
	if r.journal.Default != 0 {
		r.client.pacer().Report("Making version %d the default again", r.journal.Default)
		errs = append(errs, r.noteUndone(StepDefault, r.template.Name, r.restoreDefault(ctx)))
	}
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("not everything could be put back: %w", err)
	}
	r.journal.forgetMoves()
	r.client.pacer().Report("Version %d is still the latest, so groups on $Latest launch from it, and any instances that were replaced still run it", r.version)
	return nil
}

func (r *run) noteUndone(kind live.StepKind, target string, err error) error {
	for i, step := range r.outcome.Steps {
		if err == nil && step.Kind == kind && step.Target == target && step.Status == live.StepDone {
			r.outcome.Steps[i].Status = live.StepUndone
		}
	}
	return err
}
