package launchtemplate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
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

func (r *rollout) concernsGroups() bool { return r.options.concernsGroups() || r.saved.reachesGroups() }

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
	if key := refusedTagKey(u.facts.launchTags); key != "" && slices.ContainsFunc(u.uses, r.getsMetadataTags) {
		r.blockLaunchTag(u.name, key)
	}
	if len(work.Places) > 0 {
		r.addMove(work)
	}
	return nil
}
