package launchtemplate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/document"
)

// planGroups adds the steps for groups, and says what each will get.
func (r *rollout) planGroups(ctx context.Context) error {
	if r.undoesFailure() {
		r.putGroupsBack()
		return nil
	}
	if !r.looksAtGroups() {
		return nil
	}
	references, err := r.shared.groupsUsing(ctx, r.client, r.template)
	if err != nil {
		if r.concernsGroups() || r.turnsOnMetadataTags() || ctx.Err() != nil {
			return fmt.Errorf("finding the groups that use launch template %s: %w", r.template.Name, err)
		}
		r.note(ccpatch.SeverityWarning, codes.Unchecked, "The groups that use the template could not be read, so the plan cannot show what they get: "+err.Error(), "")
		return nil
	}
	if r.users, err = r.withNodeGroups(ctx, usersOf(references)); err != nil {
		return err
	}
	var inUse []int64
	for _, reference := range references {
		inUse = append(inUse, reference.Resolves)
	}
	if err := r.readAhead(ctx, inUse); err != nil {
		return err
	}
	for _, u := range r.users {
		if err := r.planUser(ctx, u); err != nil {
			return err
		}
	}
	if err := r.checkRollback(ctx); err != nil {
		return err
	}
	r.checkReach()
	if err := r.planRefreshes(ctx); err != nil {
		return err
	}
	r.noteFates()
	return r.planEffects(ctx)
}

func (r *rollout) concernsGroups() bool { return r.options.concernsGroups() || r.saved != nil }

func (r *rollout) looksAtGroups() bool {
	switch {
	case r.Stopped():
		return false
	case r.concernsGroups(), r.onlyFinishes:
		return true
	case r.isForProvider() && r.options.IsZero():
		// A provider plans its groups itself, so only a certain failure is worth the listing.
		return r.making != nil && r.turnsOnMetadataTags()
	}
	return r.making != nil || r.newDefault != nil
}

// withNodeGroups marks the users that the options name. It adds the node groups among those and, for a rollback, all others.
func (r *rollout) withNodeGroups(ctx context.Context, groups []*user) ([]*user, error) {
	isGroup := func(name string) bool {
		return slices.ContainsFunc(groups, func(u *user) bool { return u.name == name })
	}
	others := slices.DeleteFunc(slices.Clone(r.options.Groups), isGroup)
	var nodeGroups []*user
	rollbackSearches := r.options.Rollback != "" && r.client.Searches[KindNodeGroup] != nil
	if len(others) > 0 || rollbackSearches || r.saved.movesNodeGroups() {
		references, err := r.shared.nodeGroupsUsing(ctx, r.client, r.template)
		switch {
		case err != nil && len(others) > 0:
			return nil, fmt.Errorf("no Auto Scaling group %s uses the template, and node groups could not be read: %w", others[0], err)
		case err != nil && r.saved.movesNodeGroups():
			return nil, fmt.Errorf("the node groups that the plan moved could not be read: %w", err)
		case err != nil:
			r.note(ccpatch.SeverityWarning, codes.Unchecked, "EKS node groups could not be read, so one may stay on the version that the rollback undoes: "+err.Error(), "")
		}
		nodeGroups = usersOf(references)
	}
	for _, name := range r.options.Groups {
		candidates := nodeGroups
		if isGroup(name) {
			candidates = groups
		}
		if err := r.markNamed(name, candidates); err != nil {
			return nil, err
		}
	}
	nodeGroups = slices.DeleteFunc(nodeGroups, func(u *user) bool { return !u.named && !r.isRollback() })
	// A node group stands for the Auto Scaling group that it manages.
	groups = slices.DeleteFunc(groups, func(group *user) bool {
		return !group.named && group.owner != nil && slices.ContainsFunc(nodeGroups, func(u *user) bool { return u.name == group.owner.Name })
	})
	return append(groups, nodeGroups...), nil
}

func (r *rollout) markNamed(name string, candidates []*user) error {
	matches := slices.DeleteFunc(slices.Clone(candidates), func(u *user) bool { return !isCalled(u.kind, u.name, name) })
	switch {
	case len(matches) == 0:
		return fmt.Errorf("no group or node group named %s uses launch template %s", name, r.template.Name)
	case len(matches) > 1:
		return fmt.Errorf("%s could be %s or %s; name it as cluster/name", name, matches[0].name, matches[1].name)
	case matches[0].owner != nil:
		r.block(codes.Managed, "", fmt.Sprintf("Group %s is %s.", name, managedBy(matches[0].owner)), "Move that instead.")
	}
	matches[0].named = true
	return nil
}

func managedBy(owner *Owner) string {
	return strings.TrimSpace(fmt.Sprintf("managed by %s %s", owner.Kind, owner.Name))
}

func (r *rollout) planUser(ctx context.Context, u *user) error {
	work := &moveWork{client: r.client, Kind: u.kind, Name: u.name, Places: map[string]hop{}}
	for i := range u.uses {
		use := &u.uses[i]
		if err := r.planUse(ctx, u, use); err != nil {
			return err
		}
		if use.fate == moves {
			work.Places[use.place] = use.way
		}
		isBehind := use.fate == stays && r.meetsConditions(r.versions[use.version]) && (r.isLeftAlone && !r.changesData() || r.lacksChange(ctx, use.version))
		if isBehind && !slices.Contains(r.behind, u.name) {
			r.behind = append(r.behind, u.name)
		}
	}
	if key := refusedTagKey(u.launchTags); key != "" && slices.ContainsFunc(u.uses, r.getsMetadataTags) {
		r.blockLaunchTag(u.name, key)
	}
	if len(work.Places) > 0 {
		r.addMove(work)
	}
	return nil
}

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
