package launchtemplate

import (
	"context"
	"fmt"
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
)

// A rerun remembers nothing. It takes a version for an earlier run's only if that is exactly the change, made on another version.

// startDraft starts from the change's plan, unless that would make a version which exists already or is not wanted.
func (r *rollout) startDraft(ctx context.Context, plan *ccpatch.Plan, planErr error) error {
	if planErr == nil && !needsVersion(plan) {
		r.draft = newDraft(plan)
		return nil
	}
	switch found, err := r.findMadeFromGiven(ctx); {
	case found || err != nil:
		return err
	case r.onlyFinishes:
		return r.leaveAlone()
	case planErr != nil:
		return planErr
	}
	r.draft = newDraft(plan)
	return nil
}

// findMadeFromGiven looks for the version that an earlier run made from the one that the options build on or expect.
func (r *rollout) findMadeFromGiven(ctx context.Context) (found bool, _ error) {
	number := r.base
	if r.options.From == "" {
		number = r.options.ExpectVersion
	}
	if number < 1 || number >= r.template.Latest {
		return false, nil
	}
	start, err := r.read(ctx, number)
	if err != nil {
		return false, err
	}
	plan := r.planAgainst(ctx, start)
	if plan == nil || r.client.isRoleOnly(r.state.Resource) && slices.ContainsFunc(plan.Changes, changesTags) {
		return false, nil
	}
	later, err := r.after(ctx, number)
	slices.Reverse(later)
	made := r.madeFrom(ctx, start, later...)
	if made.Number == 0 || !r.keeps(later[0], start, made) {
		return false, err
	}
	r.draft = newDraft(plan)
	r.Patch = ccpatch.Patch{}
	r.dropChanges(changesVersion)
	r.ignoreVersionFindings()
	r.adopt(made, start)
	return true, nil
}

// madeFrom returns the first of the versions that is start with the change and nothing else, or the zero Version.
func (r *rollout) madeFrom(ctx context.Context, start ec2.Version, versions ...ec2.Version) (made ec2.Version) {
	if plan := r.planAgainst(ctx, start); plan != nil && makesVersion(plan) {
		made, _ = r.firstMadeBy(plan, r.writesDescription(plan), versions)
	}
	return made
}

// adopt takes an earlier run's version for the rollout's.
func (r *rollout) adopt(made, start ec2.Version) {
	r.version, r.resumedFrom, r.origins = made.Number, start.Number, []int64{start.Number}
	if r.template.Latest > r.version {
		r.notes = append(r.notes, ccpatch.Finding{Code: codes.ForeignVersion, Severity: ccpatch.SeverityWarning, Message: laterVersionMessage(r.version, r.template.Latest)})
	}
}

// resume plans for a base that is as declared already. If an earlier run of the
// same change made it so, the groups of the version that that was built on are still to move.
func (r *rollout) resume(ctx context.Context) error {
	if r.resumedFrom != 0 || r.isLeftAlone {
		return nil
	}
	r.version = r.base
	expectsEarlier := r.options.ExpectVersion != 0 && r.options.ExpectVersion != r.template.Latest
	needsHistory := r.concernsGroups() || r.options.SetDefault || expectsEarlier || r.onlyFinishes
	if r.Stopped() || !needsHistory {
		return nil
	}
	base, err := r.read(ctx, r.base)
	if err != nil {
		return err
	}
	if r.changesData() {
		if found, err := r.findEarlierRun(ctx); found || err != nil {
			return err
		}
	}
	switch {
	case r.onlyFinishes:
		return r.leaveAlone()
	case r.asksNoChange():
		r.origins = []int64{parentOf(base), r.base}
	case !r.isRollback():
		r.origins = []int64{r.base}
	}
	return nil
}

// findEarlierRun goes back to the version that brought the change in, and adopts it if it is the change and nothing else.
func (r *rollout) findEarlierRun(ctx context.Context) (found bool, _ error) {
	first, former, err := r.origin(ctx, r.base, func(version ec2.Version) bool { return r.isAsDeclared(ctx, version) })
	if err != nil || first.Number <= r.restores {
		return false, err
	}
	for _, number := range []int64{former.Number, plannedOn(first)} {
		start, err := r.read(ctx, min(number, first.Number))
		if err != nil {
			return false, err
		}
		if r.madeFrom(ctx, start, first).Number != 0 && (!r.onlyFinishes || r.meetsConditions(start)) {
			r.adopt(first, start)
			return true, nil
		}
	}
	return false, nil
}

// leaveAlone starts a draft that changes nothing of the template itself.
func (r *rollout) leaveAlone() error {
	plan, err := planNothing(r.state)
	if err != nil {
		return err
	}
	r.draft, r.isLeftAlone, r.version = newDraft(plan), true, r.template.Latest
	return nil
}

func laterVersionMessage(ours, latest int64) string {
	return fmt.Sprintf("Someone else made version %d after version %d. No group is moved to it, but groups on $Latest use it.", latest, ours)
}
