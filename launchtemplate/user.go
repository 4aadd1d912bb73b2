package launchtemplate

import (
	"slices"
	"strings"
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

func (u *user) isReached() bool { return u.has(moves, picksUp, onTarget, hasChange) }

// isNodeGroup reports whether the user is a node group, or the Auto Scaling group of one.
func (u *user) isNodeGroup() bool {
	if u.owner != nil {
		return u.owner.Kind == KindNodeGroup
	}
	return u.kind == KindNodeGroup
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
