package launchtemplate

import (
	"context"
	"fmt"
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/option"
	"github.com/ccpatch/ccpatch/live"
)

// undoing is the change that a rollback reverts: the one from former to first.
type undoing struct{ former, first ec2.Version }

func (r *rollout) isRollback() bool { return r.options.Rollback != "" || r.saved != nil }

// chooseRollback finds what a rollback undoes, and makes undoing it the rollout's change.
func (r *rollout) chooseRollback(ctx context.Context) error {
	if !r.isRollback() {
		return nil
	}
	if err := r.hydrate(ctx); err != nil {
		return err
	}
	r.change.Plan = r.planRevert
	switch {
	case r.saved != nil:
		return r.chooseSaved(ctx)
	case r.options.Rollback != Previous:
		return r.chooseRestored(ctx)
	case len(r.versionConditions()) > 0:
		return r.chooseByConditions(ctx)
	}
	return r.chooseLastChange(ctx)
}

func (r *rollout) chooseRestored(ctx context.Context) error {
	old, err := r.readGiven(ctx, r.options.Rollback)
	r.restores = old.Number
	r.change.Plan = func(_ context.Context, state *live.State) (*ccpatch.Plan, error) {
		// What the present version has beyond the schema is meant to go; what the old one has would be lost.
		return r.planData(state, dataOf(old), old.Hydration.Lossy, old.Number == r.template.Latest)
	}
	return err
}

// chooseLastChange undoes the last change to the data. If that was a rollback, it only finishes it.
func (r *rollout) chooseLastChange(ctx context.Context) error {
	latest, err := r.read(ctx, r.template.Latest)
	if err != nil {
		return err
	}
	first, former, err := r.origin(ctx, latest.Number, func(version ec2.Version) bool { return r.sameData(version, latest) })
	switch {
	case err != nil:
		return err
	case former.Number == 0 && first.Number == 1:
		return fmt.Errorf("launch template %s has no earlier version with other data, so there is no change to undo", r.template.Name)
	case isRollback(first) && former.Number != 0:
		r.undoing = &undoing{former: first, first: former}
		r.notes = append(r.notes, ccpatch.Finding{
			Code: codes.NotRolledBack, Severity: ccpatch.SeverityWarning,
			Message: fmt.Sprintf("The last change, version %d, is itself a rollback, so it is not undone.", first.Number),
			Fix:     "To go to another version, name it with " + option.Rollback + ".",
		})
	default:
		err = r.undo(first, former)
	}
	r.objectToChoice("Nothing says which change to undo")
	return err
}

// chooseByConditions undoes the change that made the conditions true. One that has always been true only selects.
func (r *rollout) chooseByConditions(ctx context.Context) error {
	newest := r.template.Latest
	if r.onlyFinishes {
		_, met, err := r.origin(ctx, newest, func(version ec2.Version) bool { return !r.meetsConditions(version) })
		if newest = met.Number; err != nil {
			return err
		}
	}
	if newest == 0 {
		return ErrNotSelected
	}
	var changes []undoing
	for _, condition := range r.versionConditions() {
		first, former, err := r.origin(ctx, newest, func(version ec2.Version) bool { return r.meets(version, condition) })
		if err != nil {
			return err
		}
		if former.Number != 0 {
			changes = append(changes, undoing{former, first})
		}
	}
	if len(changes) == 0 {
		r.change.Plan = r.planImpossible(fmt.Sprintf("Every version up to %d meets the conditions, so no change made them true.", newest))
		return nil
	}
	last := slices.MaxFunc(changes, func(a, b undoing) int { return int(a.first.Number - b.first.Number) })
	if last.former.Number != parentOf(last.first) {
		r.change.Plan = r.planImpossible(fmt.Sprintf("Version %d has been deleted, so it cannot be told which version made the change, or what that replaced.", parentOf(last.first)))
		return nil
	}
	r.undoing, r.undoesConditions = &last, true
	if slices.ContainsFunc(changes, func(other undoing) bool { return other.first.Number != last.first.Number }) {
		r.objectToChoice("The conditions became true in different versions")
		return nil
	}
	return r.checkParent(ctx)
}

// checkParent objects if the change to undo may not have been built on the version before it. EC2 does not record a version's source.
// One that was built on an older version lacks what the one before it changed, and its revert would bring that in.
func (r *rollout) checkParent(ctx context.Context) error {
	former, first := r.undoing.former, r.undoing.first
	diff, err := diffData(r.state.Schema, r.template, dataOf(former), dataOf(first))
	if err != nil || isGenerated(first.Description) || len(diff.Changes) < 2 {
		return err
	}
	_, earlier, err := r.origin(ctx, former.Number, func(version ec2.Version) bool { return r.sameData(version, former) })
	if withFormers, _ := r.carry(earlier, former, dataOf(first)); earlier.Number != 0 && !document.Equal(withFormers, dataOf(first)) {
		r.objectToChoice(fmt.Sprintf("Version %d lacks a change of version %d, so it may have been built on an older one, and reverting it brings that change in", first.Number, former.Number))
	}
	return err
}

func (r *rollout) undo(first, former ec2.Version) error {
	if r.undoing = (&undoing{former, first}); former.Number != parentOf(first) {
		return fmt.Errorf("version %d of launch template %s, from before the last change, has been deleted: name a version to go back to with "+option.Rollback, parentOf(first), r.template.Name)
	}
	return nil
}

// objectToChoice asks for a person's eye on a rollback that has chosen its change by itself.
func (r *rollout) objectToChoice(reason string) {
	if r.options.ExpectVersion != 0 {
		return
	}
	r.objections = append(r.objections, ccpatch.Finding{
		Code: codes.RollbackUnnamed, Severity: ccpatch.SeverityError,
		Message: fmt.Sprintf("%s. The rollback would undo all that version %d changed, which may be someone else's work.", reason, r.undoing.first.Number),
		Fix:     fmt.Sprintf("If that is the one, "+option.ExpectVersion+" %d. Otherwise name a version with "+option.Rollback+", or give "+option.BadValue+" and no other.", r.template.Latest),
	})
}

// planImpossible returns a change that is blocked on any version. A template that only an older version selected is left alone.
func (r *rollout) planImpossible(reason string) func(context.Context, *live.State) (*ccpatch.Plan, error) {
	return func(_ context.Context, state *live.State) (*ccpatch.Plan, error) {
		plan, err := planNothing(state)
		if err != nil {
			return nil, err
		}
		d := newDraft(plan)
		d.block(codes.NotRolledBack, "", reason, option.SetAfterwards+", or name a version to go back to with "+option.Rollback+".")
		return &d.Plan, nil
	}
}

// planRevert plans a version without the change that is undone, and with all the others that the state has.
func (r *rollout) planRevert(_ context.Context, state *live.State) (*ccpatch.Plan, error) {
	data := model(state.Hydration.Values).Get(dataProperty)
	var conflicts, lossy []string
	if u := r.undoing; u != nil {
		data, conflicts = r.carry(u.first, u.former, data)
		// What the change brought in beyond the schema is meant to go.
		cameLater := slices.DeleteFunc(slices.Clone(state.Hydration.Lossy), func(path string) bool { return slices.Contains(u.first.Hydration.Lossy, path) })
		lossy = slices.Compact(slices.Sorted(slices.Values(slices.Concat(u.former.Hydration.Lossy, cameLater))))
	}
	plan, err := r.planData(state, data, lossy, r.undoing == nil || len(conflicts) > 0)
	if err != nil {
		return nil, err
	}
	d := newDraft(plan)
	d.addFindings(live.ChangedSince(slices.Concat(conflicts, r.saved.tagConflicts())))
	if d.Stopped() && r.undoesFailure() {
		return planNothingBut(state, d.Findings)
	}
	return &d.Plan, nil
}

// planData plans a version with exactly the given data. The lossy settings, which the schema
// cannot hold, block it unless their loss is allowed. So does no change beside such settings, unless that is certain.
func (r *rollout) planData(state *live.State, data document.Value, lossy []string, isCertain bool) (*ccpatch.Plan, error) {
	tags := templateOf(state).Tags
	declare := func(data document.Value, tags map[string]string) []byte {
		return document.NewObject().With(dataProperty, data).With(tagsProperty, specificationsOf(tags)).JSON()
	}
	request := ccpatch.Request{
		Live: state.Live, Hydration: state.Hydration, AllowLoss: r.change.Request.AllowLoss,
		// With the present values as prior, all that they have and the wanted ones lack is removed.
		Prior: declare(model(state.Hydration.Values).Get(dataProperty), tags), Desired: declare(data, r.saved.tagsBack().appliedTo(tags)),
	}
	request.Hydration.Lossy = lossy
	plan, err := ccpatch.PlanUpdate(state.Schema, request)
	if err != nil || plan.Action != ccpatch.ActionNone || isCertain || len(request.AllowLoss) > 0 {
		return plan, err
	}
	d := newDraft(plan)
	for _, path := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(state.Hydration.Lossy, lossy)))) {
		d.block(codes.Unchecked, path, "This setting is not in the schema, so it cannot be compared, and the two versions differ in nothing else.", "Roll back through EC2's own API.")
	}
	return &d.Plan, nil
}

func planNothing(state *live.State) (*ccpatch.Plan, error) {
	return ccpatch.PlanUpdate(state.Schema, ccpatch.Request{Live: state.Live, Hydration: state.Hydration})
}

// restoredVersion returns the version whose whole data a rollback's new version has, or 0.
func (r *rollout) restoredVersion() int64 {
	if r.undoing != nil && document.Equal(r.targetData, dataOf(r.undoing.former)) {
		return r.undoing.former.Number
	}
	return r.restores
}
