package launchtemplate

import (
	"context"
	"fmt"
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/document"
)

// lookBack is how many versions are searched for an earlier run's, where no journal says which it started from.
const lookBack = 20

// asksNoChange reports whether the rollout only moves groups or the default.
func (r *rollout) asksNoChange() bool {
	return r.options.Rollback == "" && !r.change.IsPatch && len(r.change.Request.Desired)+len(r.change.Request.Edits) == 0
}

// planWhatIsLeft starts the draft from the change's plan, unless an earlier run has made its version already. Planning
// against the latest version mostly shows that, but not for a change that builds on another, or that removes an item by its index.
func (r *rollout) planWhatIsLeft(ctx context.Context, plan *ccpatch.Plan, planErr error) error {
	if planErr != nil || makesVersion(plan) {
		if found, err := r.findEarlierRun(ctx); found || err != nil {
			return err
		}
	}
	if planErr == nil {
		r.draft = newDraft(plan)
	}
	return planErr
}

func (r *rollout) findEarlierRun(ctx context.Context) (found bool, err error) {
	if r.options.From != "" {
		made, done, err := r.madeFrom(ctx, r.base)
		if err != nil {
			return false, err
		}
		// Unless the run is known to be unfinished, groups on $Latest need the version to be the latest.
		wasInterrupted := made.Number != 0 && len(r.journal.Origins) > 0
		if made.Number == r.template.Latest || wasInterrupted {
			r.adoptDone(made, r.base, done)
			return true, nil
		}
		return false, nil
	}
	if !slices.ContainsFunc(r.change.Request.Edits, ccpatch.Edit.RemovesByIndex) {
		return false, nil
	}
	starts, guessed, err := r.possibleStarts(ctx)
	if err != nil {
		return false, err
	}
	for _, start := range slices.Backward(starts) {
		made, done, err := r.madeFrom(ctx, start)
		if err != nil {
			return false, err
		}
		if made.Number == 0 {
			continue
		}
		if guessed && !r.listsUnchangedSince(made, done) {
			continue
		}
		r.adoptDone(made, start, done)
		if guessed {
			r.note(ccpatch.SeverityWarning, codes.RemovedByIndex,
				fmt.Sprintf("Version %d was made by this same removal, so the item that has the index now is kept.", made.Number),
				fmt.Sprintf("To remove that item too, name it by its key or value, or set Options.ExpectVersion to %d.", r.template.Latest))
		}
		return true, nil
	}
	return false, nil
}

// possibleStarts returns the versions that an earlier run may have started from, and whether nothing says so for certain.
func (r *rollout) possibleStarts(ctx context.Context) (starts []int64, guessed bool, err error) {
	switch {
	case r.options.ExpectVersion != 0:
		return append(slices.Clone(r.journal.Origins), r.options.ExpectVersion), false, nil
	case len(r.journal.Origins) > 0:
		return r.journal.Origins, false, nil
	}
	recent, err := r.versionsAfter(ctx, max(r.template.Latest-lookBack, 1))
	starts = []int64{max(r.template.Latest-lookBack, 1)}
	for _, version := range recent {
		starts = append(starts, version.Number)
	}
	return starts, true, err
}

// listsUnchangedSince reports whether the lists that a plan took items from are still as the version that it made has them.
func (r *rollout) listsUnchangedSince(made ec2.Version, done *ccpatch.Plan) bool {
	then, now := model(made.Hydration.Values), model(r.versions[r.template.Latest].Hydration.Values)
	return !slices.ContainsFunc(done.Changes, func(c ccpatch.Change) bool {
		path := document.ParsePointer(c.Path)
		return changesVersion(c) && endsInIndex(c.Path) && !document.Equal(then.At(path[:len(path)-1]), now.At(path[:len(path)-1]))
	})
}

// adoptDone starts the draft from the plan that made a version, less what that version has settled.
func (r *rollout) adoptDone(made ec2.Version, start int64, done *ccpatch.Plan) {
	r.draft = newDraft(done)
	r.Patch = ccpatch.Patch{}
	r.dropChanges(changesVersion)
	r.ignoreVersionFindings()
	r.adopt(made, start, done)
}

// adopt takes an earlier run's version for the rollout's.
func (r *rollout) adopt(made ec2.Version, start int64, done *ccpatch.Plan) {
	r.version, r.resumedFrom, r.base, r.ownChanges = made.Number, start, start, done.Changes
	r.origins = append(slices.Clone(r.journal.Origins), start)
	if r.template.Latest > r.version {
		r.note(ccpatch.SeverityWarning, codes.ForeignVersion, laterVersionMessage(r.version, r.template.Latest), "")
	}
}

// resume plans for a version that already is as declared. If an earlier run of the
// same change made that so, the groups of the version that it started from are still to move.
func (r *rollout) resume(ctx context.Context) error {
	if r.resumedFrom != 0 {
		r.expect(r.resumedFrom, r.template.Latest)
		return nil
	}
	r.version = r.base
	latest, expected := r.template.Latest, r.options.ExpectVersion
	hasMoreSteps := r.options.concernsGroups() || r.options.SetDefault
	expectsEarlier := expected != 0 && expected != latest
	needsHistory := hasMoreSteps || expectsEarlier
	if r.Stopped() || !needsHistory {
		return nil
	}
	base, err := r.readVersion(ctx, r.base)
	if err != nil {
		return err
	}
	starts := []int64{parentOf(base)}
	switch {
	case r.asksNoChange():
		r.origins = []int64{parentOf(base), r.base}
		r.expect(latest)
		return nil
	case expectsEarlier:
		starts = []int64{expected}
	case len(r.journal.Origins) > 0:
		starts = r.journal.Origins
	}
	for _, start := range slices.Backward(starts) {
		made, done, err := r.madeFrom(ctx, start)
		if err != nil {
			return err
		}
		if made.Number != 0 {
			r.adopt(made, start, done)
			return nil
		}
	}
	r.expect(latest)
	r.origins = slices.Clone(r.journal.Origins)
	if r.options.Rollback == "" {
		r.origins = append(r.origins, r.base)
	}
	if len(r.journal.Origins) > 0 && expected == 0 {
		r.block(codes.ForeignVersion, "", fmt.Sprintf("Version %d has this change, but someone else made it, and it has other changes too.", latest),
			fmt.Sprintf("Look at it, and accept it by setting Options.ExpectVersion to %d.", latest))
	}
	return nil
}

// madeFrom returns the version that is start with the change and nothing else, and the plan that led to it; or the zero Version.
func (r *rollout) madeFrom(ctx context.Context, start int64) (ec2.Version, *ccpatch.Plan, error) {
	if start < 1 || start >= r.template.Latest {
		return ec2.Version{}, nil, nil
	}
	base, err := r.readIfPresent(ctx, start)
	if err != nil || base.Number == 0 {
		return ec2.Version{}, nil, err
	}
	plan, planErr := r.planAgainst(ctx, base)
	if planErr != nil || !makesVersion(plan) {
		return ec2.Version{}, nil, nil //nolint:nilerr // A change that does not fit that version was not made from it.
	}
	later, err := r.versionsAfter(ctx, start)
	if err != nil {
		return ec2.Version{}, nil, err
	}
	// Of two such versions, a journal leads to the first. Without one, only the last can be an unfinished run's.
	if len(r.journal.Origins) == 0 {
		slices.Reverse(later)
	}
	made, _, err := r.firstMeeting(plan, later)
	return made, plan, err
}

// firstMeeting returns the first version that holds exactly what the plan sends, a generated description aside.
// If there is none, it returns the zero Version and how the last one falls short.
func (r *rollout) firstMeeting(plan *ccpatch.Plan, versions []ec2.Version) (_ ec2.Version, findings []ccpatch.Finding, err error) {
	ignoresDescription := r.writesDescription(plan)
	for _, version := range versions {
		hydration := version.Hydration
		if ignoresDescription {
			hydration.Known = []string{ec2.DataPath}
		}
		findings, err = plan.Verify(r.state.Schema, r.template.Live(), hydration)
		if err == nil && len(findings) == 0 {
			return version, nil, nil
		}
	}
	return ec2.Version{}, findings, err
}

func laterVersionMessage(ours, latest int64) string {
	return fmt.Sprintf("Someone else made version %d after version %d. No group is moved to it, but groups on $Latest use it.", latest, ours)
}
