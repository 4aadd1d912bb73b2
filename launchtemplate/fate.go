package launchtemplate

import (
	"context"
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/document"
)

// planUse settles a reference's fate, and its way if it has one.
func (r *rollout) planUse(ctx context.Context, u *user, use *use) error {
	version, err := r.read(ctx, use.version)
	if err != nil {
		return err
	}
	var way *hop
	switch planned := r.saved.hopOf(u, use.place); {
	case use.alias == Latest && r.making != nil:
		use.fate, use.way = picksUp, r.hopFrom(use.version)
		return nil
	case use.alias == Default && r.newDefault != nil:
		use.fate, use.way = picksUp, *r.newDefault
		return nil
	case use.alias != "" || u.owner != nil:
	case planned != nil:
		way, err = r.reverse(ctx, "Group "+u.name, *planned, use.version)
	case use.version != r.version:
		way, err = r.wayOf(ctx, u, version, use.version)
	}
	switch {
	case err != nil:
	case way != nil:
		use.fate, use.way = moves, *way
	default:
		use.fate, err = r.fateInPlace(ctx, use.version)
	}
	return err
}

// wayOf returns the move of a reference to a number, or nil if the options ask for none.
func (r *rollout) wayOf(ctx context.Context, u *user, version ec2.Version, number int64) (*hop, error) {
	follows := r.options.Follow && u.kind == KindGroup
	if !follows && !u.named {
		return nil, nil
	}
	if r.undoing != nil {
		isUndone, err := r.isUndone(ctx, number)
		if way, exists := r.wayBack(ctx, number); err != nil || isUndone && exists {
			return &way, err
		}
	}
	if isAhead, err := r.supersedes(ctx, number); isAhead || err != nil {
		return nil, err
	}
	isMoved, err := r.isOrigin(ctx, number)
	switch {
	case !u.named:
	case r.isLeftAlone:
		isMoved = r.meetsConditions(version) && !r.lacksChange(ctx, r.version)
	default:
		isMoved = true
	}
	if way := r.hopFrom(number); isMoved && err == nil {
		return &way, nil
	}
	return nil, err
}

// hopFrom returns the way from a version to the rollout's.
func (r *rollout) hopFrom(number int64) hop {
	if r.making == nil && r.resumedFrom == 0 {
		return hop{From: number, To: r.version}
	}
	return hop{From: number, To: r.version, Base: r.start()}
}

// fateInPlace returns the fate of a reference that goes on meaning the same version.
func (r *rollout) fateInPlace(ctx context.Context, number int64) (fate, error) {
	version := r.versions[number]
	switch isAhead, err := r.supersedes(ctx, number); {
	case r.isLeftAlone && r.meetsConditions(version), version.Number == 0:
		return stays, err
	case number == r.version && !r.isLeftAlone:
		return onTarget, err
	case isAhead || err != nil:
		return hasChange, err
	}
	// If the template was as declared already, or a change is only taken back, other differences do not matter.
	isChangeAlone := r.undoing != nil || r.saved != nil || r.making == nil && r.resumedFrom == 0 && !r.asksNoChange()
	if isChangeAlone && !r.lacksChange(ctx, number) || r.hasData(version, r.targetData) {
		return hasChange, nil
	}
	return stays, nil
}

// lacksChange reports whether a version that has been read launches something that the change replaces.
func (r *rollout) lacksChange(ctx context.Context, number int64) bool {
	if r.undoing != nil {
		isUndone, _ := r.isUndone(ctx, number)
		return isUndone
	}
	if !r.changesData() {
		return false
	}
	plan := r.planAgainst(ctx, r.versions[number])
	return plan == nil || slices.ContainsFunc(plan.Changes, func(c ccpatch.Change) bool { return document.IsUnder(c.Path, ec2.DataPath) })
}

// supersedes reports whether a version was made after the rollout's and has its change too.
// Taking a group or the default from there to the rollout's version would be a step backwards.
func (r *rollout) supersedes(ctx context.Context, number int64) (bool, error) {
	// With no change to look for, or with a version that the user chose, nothing later will do instead.
	isChosen := r.version == r.base && r.options.From != ""
	if r.version == 0 || number <= r.version || r.asksNoChange() || isChosen {
		return false, nil
	}
	later, err := r.read(ctx, number)
	return err == nil && r.isAsDeclared(ctx, later), err
}

// isOrigin reports whether the change starts from a version, or from one with the same data.
func (r *rollout) isOrigin(ctx context.Context, number int64) (bool, error) {
	isLater := r.base == r.template.Latest && r.version != 0 && number > r.version
	if number == r.version || isLater {
		return false, nil
	}
	if slices.Contains(r.origins, number) {
		return true, nil
	}
	for _, origin := range r.origins {
		start, err := r.read(ctx, origin)
		if err != nil {
			return false, err
		}
		version, err := r.read(ctx, number)
		if err != nil || r.sameData(start, version) {
			return err == nil, err
		}
	}
	return false, nil
}
