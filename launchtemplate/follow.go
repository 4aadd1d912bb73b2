package launchtemplate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
)

// user is a group or a node group, with all of its references to the template.
type user struct {
	kind  Kind
	name  string
	owner *Owner
	// named says that the options name it.
	named      bool
	launchTags []string
	uses       []use
}

// use is one way in which a user refers to the template. Equal references share one.
type use struct {
	// alias is Latest, Default, or empty for a number. version is the number that it means now.
	alias   string
	version int64
	places  []string
	// imageOverrides are the instance types for which the group has an ImageId of its own.
	imageOverrides []string
	fate           fate
}

// fate is what a rollout does to a use.
type fate int

const (
	// stays means that it does not get the change.
	stays fate = iota
	// moves means that a step changes its number.
	moves
	// picksUp means that its alias comes to mean the rollout's version.
	picksUp
	// onTarget means that it is on the rollout's version already.
	onTarget
	// hasChange means that it is on another version that needs no move: one with the same data, or a later one with the change.
	hasChange
)

func (u *user) has(fates ...fate) bool {
	return slices.ContainsFunc(u.uses, func(use use) bool { return slices.Contains(fates, use.fate) })
}

func usersOf(references []Reference) []*user {
	byName := map[string]*user{}
	var users []*user
	for _, reference := range references {
		u := byName[reference.Name]
		if u == nil {
			u = &user{kind: reference.Kind, name: reference.Name, owner: reference.Owner, launchTags: reference.group.launchTags}
			byName[u.name], users = u, append(users, u)
		}
		next := use{version: reference.Resolves}
		if reference.Version == Latest || reference.Version == Default {
			next.alias = reference.Version
		}
		i := slices.IndexFunc(u.uses, func(other use) bool { return other.alias == next.alias && other.version == next.version })
		if i < 0 {
			i, u.uses = len(u.uses), append(u.uses, next)
		}
		u.uses[i].places = append(u.uses[i].places, reference.Place)
		u.uses[i].imageOverrides = append(u.uses[i].imageOverrides, reference.group.imageOverrides[reference.Place]...)
	}
	slices.SortFunc(users, func(a, b *user) int { return strings.Compare(a.name, b.name) })
	return users
}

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
	if len(others) > 0 || r.options.Rollback != "" && r.client.Searches[KindNodeGroup] != nil {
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
	matches := slices.DeleteFunc(slices.Clone(candidates), func(u *user) bool {
		isShortName := u.kind == KindNodeGroup && strings.HasSuffix(u.name, "/"+name)
		return u.name != name && !isShortName
	})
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
	if number == r.version || r.options.From == "" && r.version != 0 && number > r.version {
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

// checkReach blocks a rollout that was to move or refresh groups, and would leave them all as they are.
func (r *rollout) checkReach() {
	if r.Stopped() || len(r.users) == 0 {
		return
	}
	isReached := func(u *user) bool { return u.has(moves, picksUp, onTarget, hasChange) }
	for _, u := range r.users {
		if u.named && !isReached(u) {
			r.block(codes.NoGroupReached, "", fmt.Sprintf("Group %s would not get %s, since it is on %s.", u.name, r.versionName(), u.describeStaying()), r.waysToReach([]*user{u}))
		}
	}
	var asked string
	switch {
	case r.Stopped():
		return
	case r.options.Follow && !r.followReaches():
		asked = "No group would be moved to"
	case r.options.Refresh && !slices.ContainsFunc(r.users, isReached):
		asked = "No group would be refreshed onto"
	default:
		return
	}
	behind := slices.DeleteFunc(slices.Clone(r.users), isReached)
	r.block(codes.NoGroupReached, "", fmt.Sprintf("%s %s. The groups are on other versions: %s.", asked, r.versionName(), describeUsers(behind)), r.waysToReach(behind))
}

// followReaches reports whether following is of any use. Groups on an alias count, unless a group that names a
// number is just one version behind: it was then left out of the last change, or another rollout is about to move it.
func (r *rollout) followReaches() bool {
	byAlias, justBehind := false, false
	for _, u := range r.users {
		for _, use := range u.uses {
			switch {
			case use.fate != stays && use.alias == "":
				return true
			case use.fate != stays:
				byAlias = true
			case use.alias == "" && u.owner == nil && use.version == cmp.Or(r.resumedFrom, r.base)-1:
				justBehind = true
			}
		}
	}
	return byAlias && !justBehind
}

// waysToReach says which options would bring the version to users that stay behind.
func (r *rollout) waysToReach(users []*user) string {
	var ways []string
	for _, u := range users {
		for _, use := range u.uses {
			switch isNodeGroup := u.kind == KindNodeGroup || u.owner != nil && u.owner.Kind == KindNodeGroup; {
			case use.fate != stays:
			case use.alias == Default:
				ways = append(ways, "Options.SetDefault reaches the groups on $Default.")
			case isNodeGroup:
				ways = append(ways, "Options.Groups moves a node group, which replaces its nodes.")
			case u.owner != nil || use.alias != "":
			case use.version == r.base && !r.options.Follow:
				ways = append(ways, fmt.Sprintf("Options.Follow moves the groups on version %d.", r.base))
			default:
				ways = append(ways, "Options.Groups moves a group from any version.")
			}
		}
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(ways))), " ")
}

// noteFates names the users that get the version with no step, and those that do not get it.
func (r *rollout) noteFates() {
	if r.Stopped() {
		return
	}
	var aliased []string
	for _, u := range r.users {
		for _, use := range u.uses {
			if use.fate == picksUp {
				aliased = append(aliased, fmt.Sprintf("%s (%s)", u.name, use.alias))
			}
		}
	}
	if len(aliased) > 0 {
		r.note(ccpatch.SeverityInfo, codes.PicksUp, fmt.Sprintf("These groups launch from %s with no update: %s.", r.versionName(), listed(aliased)), "")
	}
	if behind := slices.DeleteFunc(slices.Clone(r.users), func(u *user) bool { return !u.has(stays) }); len(behind) > 0 {
		r.note(ccpatch.SeverityWarning, codes.StaysBehind, "These groups stay behind: "+describeUsers(behind)+".", r.waysToReach(behind))
	}
}

func describeUsers(users []*user) string {
	var names []string
	for _, u := range users {
		names = append(names, fmt.Sprintf("%s (%s)", u.name, u.describeStaying()))
	}
	return listed(names)
}

func (u *user) describeStaying() string {
	var parts []string
	for _, use := range u.uses {
		switch {
		case use.fate != stays:
		case use.alias != "":
			parts = append(parts, fmt.Sprintf("%s, which is version %d", use.alias, use.version))
		default:
			parts = append(parts, fmt.Sprint("version ", use.version))
		}
	}
	if u.owner != nil {
		parts = append(parts, managedBy(u.owner))
	}
	return strings.Join(parts, ", ")
}

// listed joins names, each once, up to as many as a person reads.
func listed(names []string) string {
	const most = 20
	names = slices.Compact(slices.Clone(names))
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
