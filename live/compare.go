package live

import (
	"cmp"
	"context"

	"github.com/ccpatch/ccpatch"
)

// Compare returns the planner's answer for a state as it has been hydrated so far, for a caller that wants
// only the differences. It looks KMS aliases up, and makes no other call. Its plan is not one to apply.
// If a look-up fails, it returns the error together with the plan, in which that alias is unproven.
func (c *Client) Compare(ctx context.Context, state *State, request ccpatch.Request) (*ccpatch.Plan, error) {
	request = c.located(ctx, state, request)
	for {
		request.Live, request.Hydration = state.Live, state.Hydration
		plan, err := ccpatch.PlanUpdate(state.Schema, request)
		if err != nil || !c.resolveAliases(ctx, state, plan.Unproven) {
			return plan, cmp.Or(err, state.aliasErr)
		}
	}
}
