package launchtemplate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/live"
)

// chooseRollback reads the version to go back to, and makes going back to it the rollout's change.
func (r *rollout) chooseRollback(ctx context.Context) (err error) {
	if r.options.From != "" {
		return errors.New("a rollback builds on no other version: give only the version to go back to")
	}
	// The latest version is needed for certain.
	if err := r.client.live.Hydrate(ctx, r.state, []string{ec2.DataPath, ec2.DescriptionPath}); err != nil {
		return err
	}
	var old ec2.Version
	if r.options.Rollback == Previous {
		old, err = r.beforeLastChange(ctx)
	} else {
		old, err = r.readGiven(ctx, r.options.Rollback)
	}
	if err != nil {
		return err
	}
	r.rollbackTo = old.Number
	allowLoss := r.change.Request.AllowLoss
	r.change.Plan = func(_ context.Context, state *live.State) (*ccpatch.Plan, error) {
		return planExactly(state, old, allowLoss, old.Number == r.template.Latest)
	}
	return nil
}

// beforeLastChange returns the version that the last change to the data started from.
// If that change was a rollback, it returns the version that it went back to, so that a rerun only finishes it.
func (r *rollout) beforeLastChange(ctx context.Context) (ec2.Version, error) {
	latest, err := r.readVersion(ctx, r.template.Latest)
	if err != nil {
		return latest, err
	}
	restored, err := r.readIfPresent(ctx, namedIn(latest, rollbackPattern))
	if err != nil {
		return restored, err
	}
	if restored.Number != 0 && document.Equal(dataOf(restored), dataOf(latest)) {
		r.notes = append(r.notes, ccpatch.Finding{
			Code: codes.NotRolledBack, Severity: ccpatch.SeverityWarning,
			Message: fmt.Sprintf("The last change, version %d, is itself a rollback to version %d, so it is not undone.", latest.Number, restored.Number),
			Fix:     "To go to another version, name it with Options.Rollback.",
		})
		return restored, nil
	}
	for number := parentOf(latest); number >= 1; {
		version, err := r.readIfPresent(ctx, number)
		switch {
		case err != nil:
			return version, err
		case version.Number == 0:
			return version, fmt.Errorf("version %d of launch template %s, from before the last change, has been deleted: name a version to go back to", number, r.template.Name)
		case !r.sameData(version, latest):
			return version, nil
		}
		number = parentOf(version)
	}
	return ec2.Version{}, fmt.Errorf("launch template %s has no earlier version with other data, so there is no change to undo", r.template.Name)
}

// planExactly plans a version with exactly the data of an old one.
// Settings of the old version that the schema cannot hold block it, unless allowLoss names them.
func planExactly(state *live.State, old ec2.Version, allowLoss []string, isLatest bool) (*ccpatch.Plan, error) {
	onlyData := func(data document.Value) []byte { return document.NewObject().With(dataProperty, data).JSON() }
	request := ccpatch.Request{
		Live: state.Live, Hydration: state.Hydration, AllowLoss: allowLoss,
		// With the present data as prior, all that it has and the old data lacks is removed.
		Prior: onlyData(model(state.Hydration.Values).Get(dataProperty)), Desired: onlyData(dataOf(old)),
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
		d.block(codes.Unchecked, path, "This setting is not in the schema, so it cannot be compared, and the two versions differ in nothing else.", "Roll back through EC2's own API.")
	}
	return &d.Plan, nil
}

// checkRollback blocks a rollback that would leave a group on the version that it undoes.
func (r *rollout) checkRollback(ctx context.Context, users []*user) error {
	if r.options.Rollback == "" {
		return nil
	}
	var numbered, onDefault, nodeGroups, managed []string
	for _, u := range users {
		for _, use := range u.uses {
			if use.fate != stays {
				continue
			}
			undone, err := r.isOrigin(ctx, use.version)
			switch {
			case err != nil:
				return err
			case !undone:
			case u.kind == KindNodeGroup:
				nodeGroups = append(nodeGroups, u.name)
			case u.isNodeGroup():
				nodeGroups = append(nodeGroups, u.owner.Name)
			case use.alias == Default:
				onDefault = append(onDefault, u.name)
			case u.owner != nil:
				managed = append(managed, u.name)
			default:
				numbered = append(numbered, u.name)
			}
		}
	}
	const stay = "These %s would stay on the version that the rollback undoes: %s."
	blockFor := func(names []string, what, fix string) {
		if len(names) > 0 {
			r.block(codes.NotRolledBack, "", fmt.Sprintf(stay, what, listed(names)), fix)
		}
	}
	blockFor(numbered, "groups", "Add Options.Follow to move them back.")
	blockFor(onDefault, "groups use $Default, and", "Add Options.SetDefault to move the default version back.")
	blockFor(nodeGroups, "EKS node groups", "Name them in Options.Groups, which replaces their nodes.")
	if len(managed) > 0 {
		r.note(ccpatch.SeverityWarning, codes.NotRolledBack, fmt.Sprintf(stay, "groups are managed by an AWS service, and", listed(managed)), "Roll them back through that service.")
	}
	defaultUndone, err := r.isOrigin(ctx, r.template.Default)
	if defaultUndone && len(onDefault) == 0 && !r.options.SetDefault {
		r.note(ccpatch.SeverityWarning, codes.NotRolledBack, "The default version stays on the version that the rollback undoes.", "Add Options.SetDefault to move it back.")
	}
	return err
}
