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
	if !r.looksAtGroups() {
		return nil
	}
	references, err := r.groups.using(ctx, r.client, r.template)
	if err != nil {
		if r.options.concernsGroups() || r.turnsOnMetadataTags() || ctx.Err() != nil {
			return fmt.Errorf("finding the groups that use launch template %s: %w", r.template.Name, err)
		}
		r.note(ccpatch.SeverityWarning, codes.Unchecked, "The groups that use the template could not be read, so the plan cannot show what they get: "+err.Error(), "")
		return nil
	}
	if r.users, err = r.withNodeGroups(ctx, usersOf(references)); err != nil {
		return err
	}
	for _, u := range r.users {
		if err := r.planUser(ctx, u); err != nil {
			return err
		}
	}
	if err := r.checkRollback(ctx, r.users); err != nil {
		return err
	}
	r.checkReach()
	if err := r.planRefreshes(ctx); err != nil {
		return err
	}
	r.noteFates()
	return r.planEffects(ctx)
}

func (r *rollout) looksAtGroups() bool {
	switch {
	case r.Stopped():
		return false
	case r.options.concernsGroups():
		return true
	case r.isForProvider() && r.options.IsZero():
		// A provider plans its groups itself, so only a certain failure is worth the listing.
		return r.has(StepVersion) && r.turnsOnMetadataTags()
	}
	return r.has(StepVersion) || r.has(StepDefault)
}

// withNodeGroups marks the users that the options name. It adds the node groups among those and, for a rollback, all others.
func (r *rollout) withNodeGroups(ctx context.Context, groups []*user) ([]*user, error) {
	isGroup := func(name string) bool {
		return slices.ContainsFunc(groups, func(u *user) bool { return u.name == name })
	}
	others := slices.DeleteFunc(slices.Clone(r.options.Groups), isGroup)
	var nodeGroups []*user
	rollbackSearches := r.options.Rollback != "" && r.client.Searches[KindNodeGroup] != nil
	if len(others) > 0 || rollbackSearches {
		references, err := r.groups.nodeGroupsUsing(ctx, r.client, r.template)
		switch {
		case err != nil && len(others) > 0:
			return nil, fmt.Errorf("no Auto Scaling group %s uses the template, and node groups could not be read: %w", others[0], err)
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
	nodeGroups = slices.DeleteFunc(nodeGroups, func(u *user) bool { return !u.named && r.options.Rollback == "" })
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

func (r *rollout) planUser(ctx context.Context, u *user) (err error) {
	var from []int64
	for i := range u.uses {
		use := &u.uses[i]
		if use.fate, err = r.fateOf(ctx, u, use); err != nil {
			return err
		}
		if use.fate == moves {
			from = append(from, use.version)
		}
	}
	if key := refusedTagKey(u.launchTags); key != "" && u.has(moves, picksUp) && r.targetHasMetadataTags() {
		r.blockLaunchTag(u.name, key)
	}
	if len(from) == 0 {
		return nil
	}
	what := "group " + u.name
	if u.kind == KindNodeGroup {
		what = "node group " + u.name + ", which replaces its nodes,"
	}
	move := func(r *run, ctx context.Context) error { return r.moveForward(ctx, u, from) }
	r.add(StepGroup, u.name, move, "move %s from version %s to %s", what, strings.ReplaceAll(strings.Trim(fmt.Sprint(from), "[]"), " ", " and "), r.versionName())
	r.steps[len(r.steps)-1].ReplacesNodes = u.kind == KindNodeGroup
	return nil
}

func (r *rollout) fateOf(ctx context.Context, u *user, use *use) (fate, error) {
	switch {
	case use.alias == Latest && r.has(StepVersion), use.alias == Default && r.has(StepDefault):
		return picksUp, nil
	case use.version == r.version:
		return onTarget, nil
	}
	if isAhead, err := r.supersedes(ctx, use.version); isAhead || err != nil {
		return hasChange, err
	}
	canMove := use.alias == "" && u.owner == nil
	if canMove && u.named {
		return moves, nil
	}
	if !r.options.concernsGroups() {
		return stays, nil
	}
	if canMove && r.options.Follow && u.kind == KindGroup {
		if follows, err := r.isOrigin(ctx, use.version); follows || err != nil {
			return moves, err
		}
	}
	version, err := r.readIfPresent(ctx, use.version)
	if err != nil || version.Number == 0 || len(version.Hydration.Lossy) > 0 {
		return stays, err
	}
	if r.version != 0 && r.resumedFrom == 0 && !r.asksNoChange() {
		// The template was as declared already, so the group may have been too.
		if plan, err := r.planAgainst(ctx, version); err == nil && !makesVersion(plan) {
			return hasChange, nil
		}
	}
	if diff, err := diffData(r.state.Schema, r.template, dataOf(version), r.targetData); err != nil || len(diff.Changes) > 0 {
		return stays, err
	}
	return hasChange, nil
}

// isOrigin reports whether the change starts from a version, or from one with the same data.
func (r *rollout) isOrigin(ctx context.Context, number int64) (bool, error) {
	isLater := r.options.From == "" && r.version != 0 && number > r.version
	if number == r.version || isLater {
		return false, nil
	}
	if slices.Contains(r.origins, number) {
		return true, nil
	}
	for _, origin := range r.origins {
		start, err := r.readIfPresent(ctx, origin)
		if err != nil {
			return false, err
		}
		version, err := r.readIfPresent(ctx, number)
		if err != nil || r.sameData(start, version) {
			return err == nil, err
		}
	}
	return false, nil
}
