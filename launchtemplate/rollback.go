package launchtemplate

import (
	"context"
	"slices"
	"strconv"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/live"
)

// chooseRollback reads the version to go back to, and makes going back to it the rollout's change.
func (r *rollout) chooseRollback(ctx context.Context) error {
	number, _ := strconv.ParseInt(r.options.Rollback, 10, 64)
	old, err := r.readVersion(ctx, number)
	if err != nil {
		return err
	}
	allowLoss := r.change.Request.AllowLoss
	r.change.Plan = func(ctx context.Context, state *live.State) (*ccpatch.Plan, error) {
		if err := r.client.live.Hydrate(ctx, state, []string{ec2.DataPath, ec2.DescriptionPath}); err != nil {
			return nil, err
		}
		return planExactly(state, old, allowLoss, old.Number == r.template.Latest)
	}
	return nil
}

// planExactly plans a version with exactly the data and description of an old one.
// Settings of the old version that the schema cannot hold block it, unless allowLoss names them.
func planExactly(state *live.State, old ec2.Version, allowLoss []string, isLatest bool) (*ccpatch.Plan, error) {
	request := ccpatch.Request{
		Live: state.Live, Hydration: state.Hydration, AllowLoss: allowLoss,
		// With the present version as prior, all that it has and the old one lacks is removed.
		Prior: withoutTags(state.Hydration.Values).JSON(), Desired: old.Hydration.Values,
	}
	// What the present version has beyond the schema is meant to go; what the old one has would be lost.
	request.Hydration.Lossy = old.Hydration.Lossy
	plan, err := ccpatch.PlanUpdate(state.Schema, request)
	if err != nil || plan.Action != ccpatch.ActionNone || isLatest || len(allowLoss) > 0 {
		return plan, err
	}
	// The two may differ in just those settings, so this is no proof that there is nothing to do.
	d := newDraft(plan)
	for _, path := range slices.Concat(state.Hydration.Lossy, old.Hydration.Lossy) {
		d.block(codes.Unchecked, path, "is not in the schema, so it cannot be compared, and the two versions differ in nothing else", "roll back through EC2's own API")
	}
	return &d.Plan, nil
}
