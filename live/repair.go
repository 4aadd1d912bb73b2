package live

import (
	"cmp"
	"context"
	"slices"

	"github.com/ccpatch/ccpatch"
)

// Repair reads a resource and plans what another tool's patch means. It fills in the request's Live and
// Hydration, and makes no call for a write-only value that cannot affect the plan.
// The result has Repaired set, and [Client.Apply] takes it like any other plan.
func (c *Client) Repair(ctx context.Context, resource Resource, request ccpatch.RepairRequest) (*Planned, error) {
	state, err := c.Read(ctx, resource)
	if err != nil {
		return nil, err
	}
	return c.RepairState(ctx, state, request)
}

// RepairState is Repair for a resource that has been read. It adds what it hydrates to the state.
func (c *Client) RepairState(ctx context.Context, state *State, request ccpatch.RepairRequest) (*Planned, error) {
	given, err := c.repair(ctx, state, request)
	if err != nil {
		return nil, err
	}
	planned, err := c.planChange(ctx, state, Change{IsPatch: true, Plan: func(ctx context.Context, other *State) (*ccpatch.Plan, error) {
		if other == state {
			return &given.Plan, nil
		}
		again, err := c.repair(ctx, other, request)
		if err != nil {
			return nil, err
		}
		return &again.Plan, nil
	}})
	if err != nil {
		return nil, err
	}
	repaired := *given
	repaired.Plan, repaired.Faults = *planned.Plan, append(slices.Clip(given.Faults), planned.Procedure.Faults...)
	repaired.Sound = given.Sound && !planned.Stopped() && len(planned.Procedure.Faults) == 0
	planned.Repaired = &repaired
	return planned, nil
}

// repair reads what can affect the patch, and repairs it. A read that IAM
// denies blocks the repair only if it could lose a value, as it does a plan.
func (c *Client) repair(ctx context.Context, state *State, request ccpatch.RepairRequest) (*ccpatch.Repaired, error) {
	account, region := c.place(ctx, state)
	request.Account, request.Region = cmp.Or(request.Account, account), cmp.Or(request.Region, region)
	request.Live, request.Hydration = state.Live, state.Hydration
	needed, err := ccpatch.RepairNeeds(state.Schema, request)
	if err != nil {
		return nil, err
	}
	if err := c.hydrateUnlessDenied(ctx, state, needed); err != nil {
		return nil, err
	}
	for {
		request.Hydration = state.Hydration
		repaired, err := ccpatch.Repair(state.Schema, request)
		if err != nil {
			return nil, err
		}
		if !c.resolveAliases(ctx, state, repaired.Unproven) {
			repaired.Findings = append(repaired.Findings, state.failedReads()...)
			return repaired, nil
		}
	}
}
