package launchtemplate

import (
	"context"
	"errors"
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/live"
)

// MayBeUnfinished reports, with no call, whether an earlier run of a change can have made
// a template's latest version and had more steps to take. The state must hold that version.
func MayBeUnfinished(state *live.State, request *ccpatch.Request, options *Options) bool {
	hasLaterSteps := options.Follow || len(options.Groups) > 0 || options.SetDefault || options.Refresh
	latest := latestOf(state)
	switch {
	case !hasLaterSteps || latest.Number == 1:
		return false
	case options.Rollback != "":
		return namedIn(latest, rollbackPattern) != 0
	case slices.ContainsFunc(request.Edits, ccpatch.Edit.RemovesByIndex):
		// Planned again, such a change would remove another item, so the plan tells nothing.
		return true
	}
	plan, err := planWithoutCalls(state, request)
	return err == nil && !makesVersion(plan)
}

// latestOf returns the number and the description of the version that a state holds.
func latestOf(state *live.State) ec2.Version {
	return ec2.Version{Number: templateOf(state).Latest, Description: model(state.Hydration.Values).Get(descriptionProperty).Text()}
}

func planWithoutCalls(state *live.State, request *ccpatch.Request) (*ccpatch.Plan, error) {
	filled := *request
	filled.Live, filled.Hydration = state.Live, state.Hydration
	return ccpatch.PlanUpdate(state.Schema, filled)
}

// BeforeEarlierRun is for a template that [MayBeUnfinished]. If its latest version is the change and nothing else,
// and a group or the default may have been left behind, it returns the template as it was before. Otherwise it returns nil.
func (i *Inventory) BeforeEarlierRun(ctx context.Context, state *live.State, request *ccpatch.Request, options *Options) (*live.State, error) {
	hasStepsLeft, err := i.mayHaveStepsLeft(ctx, templateOf(state), options)
	if err != nil || !hasStepsLeft {
		return nil, err
	}
	latest := latestOf(state)
	before, err := i.asOf(ctx, state, latest.Number-1)
	if err != nil || before == nil || options.Rollback != "" {
		return before, err
	}
	base := before
	if parent := parentOf(latest); parent != latest.Number-1 {
		base, err = i.asOf(ctx, state, parent)
	}
	if err != nil || base == nil {
		return nil, err
	}
	plan, planErr := planWithoutCalls(base, request)
	if planErr != nil || !makesVersion(plan) {
		return nil, nil //nolint:nilerr // A change that does not fit that version was not made from it.
	}
	onlyData := state.Hydration
	onlyData.Known = []string{ec2.DataPath}
	differences, err := plan.Verify(i.schema, state.Live, onlyData)
	if err != nil || len(differences) > 0 {
		return nil, err
	}
	return before, nil
}

func (i *Inventory) mayHaveStepsLeft(ctx context.Context, template ec2.Template, options *Options) (bool, error) {
	defaultIsBehind := options.SetDefault && template.Default != template.Latest
	if defaultIsBehind || len(options.Groups) > 0 {
		return true, nil
	}
	references, err := i.groups.using(ctx, i.client, template)
	mayBeLeft := func(reference Reference) bool { return reference.Behind || options.Refresh }
	return slices.ContainsFunc(references, mayBeLeft), err
}

// asOf returns a template as it was when a version was its latest, or nil if that version has been deleted.
func (i *Inventory) asOf(ctx context.Context, state *live.State, number int64) (*live.State, error) {
	template := templateOf(state)
	template.Latest, template.Default = number, min(template.Default, number)
	version, err := i.client.templates().Version(ctx, i.schema, template.ID, number)
	if errors.Is(err, ec2.ErrVersionNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return stateAt(state.Resource, i.schema, template, version)
}
