package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/option"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
)

// Revert plans the undoing of as much of a plan as has been carried out, as live.Client.Revert does for each member. Of the
// change's request it takes only AllowLoss. Its options for a rollout reach groups beyond those that the plan did. It writes nothing.
func (c *Client) Revert(ctx context.Context, plan *Plan, change Change) (*Plan, error) {
	switch {
	case slices.ContainsFunc(plan.Members, func(m Member) bool { return m.Planned == nil || m.State == nil }):
		return nil, errors.New("only a plan that was made by reading from AWS, or opened with Load, can be reverted")
	case plan.Stopped() && plan.Count(ccpatch.ActionUpdate) == 0:
		return nil, fmt.Errorf("the plan's action is %s, so it was never applied, and there is nothing to revert", plan.Action)
	case !change.Rollout.ApplyTo(plan.Type):
		return nil, errNoVersions
	case change.Rollout.Rollback != "" || change.Rollout.From != "":
		return nil, errors.New("a plan says itself what is to be undone, so " + option.Rollback + " cannot go with it")
	}
	var states []*live.State
	var plans []*live.Planned
	for _, member := range plan.Members {
		if member.Action == ccpatch.ActionUpdate {
			states, plans = append(states, member.State), append(plans, member.Planned)
		}
	}
	ctx = c.pacedFor(ctx, len(states))
	clients := slices.Repeat([]*live.Client{c.live}, len(states))
	if plan.Type == launchtemplate.TemplateType && c.templates != nil && len(states) > 0 {
		planner, err := c.templates.NewPlanner(states[0].Schema, nil, &change.Request, change.Rollout)
		if err == nil {
			err = planner.AwaitUpdates(ctx)
		}
		if err == nil {
			clients, err = planner.Clients(ctx, states)
		}
		if err != nil {
			return nil, err
		}
	}
	reverted := &Plan{Type: plan.Type, Selection: plan.Selection}
	// The conditions describe the resources from before the change.
	if reverted.Selection.Where = nil; !plan.Selection.IsSingle() {
		reverted.Selection.Identifiers = nil
	}
	err := c.planEach(ctx, reverted, states, func(ctx context.Context, i int) (*live.Planned, error) {
		planned, err := clients[i].Revert(ctx, live.Reversal{Planned: plans[i], AllowLoss: change.Request.AllowLoss})
		if errors.Is(err, live.ErrNoResource) && !plan.Selection.IsSingle() {
			return plans[i].Gone(), nil
		}
		return planned, err
	})
	if err != nil {
		return nil, err
	}
	reverted.finish(&change)
	return reverted, nil
}
