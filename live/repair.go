package live

import (
	"context"
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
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

// repair hydrates what can affect the patch, and repairs it. A read that
// fails is an error unless the patch itself holds all that could be lost.
func (c *Client) repair(ctx context.Context, state *State, request ccpatch.RepairRequest) (*ccpatch.Repaired, error) {
	request.Live, request.Hydration = state.Live, state.Hydration
	needed, err := ccpatch.RepairNeeds(state.Schema, request)
	if err != nil {
		return nil, err
	}
	readErr := c.Hydrate(ctx, state, needed)
	request.Hydration = state.Hydration
	if readErr == nil {
		repaired, err := ccpatch.Repair(state.Schema, request)
		if err != nil || !c.ResolveAliases(ctx, state, repaired.Unproven) {
			return repaired, err
		}
		request.Hydration = state.Hydration
		return ccpatch.Repair(state.Schema, request)
	}
	// After a failed read, what the patch leaves out may be set, whoever the caller is.
	request.ResendsWriteOnly = false
	repaired, err := ccpatch.Repair(state.Schema, request)
	switch {
	case err != nil:
		return nil, err
	case repaired.Action != ccpatch.ActionUpdate || ctx.Err() != nil:
		return nil, readErr
	}
	warned := *repaired
	warned.Plan = *withFinding(&repaired.Plan, ccpatch.Finding{
		Code: codes.NotRead, Severity: ccpatch.SeverityWarning,
		Message: "The write-only values could not be read, so they are sent as given, with no comparison: " + readErr.Error(),
	})
	return &warned, nil
}
