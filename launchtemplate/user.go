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
	named bool
	facts groupFacts
	uses  []use
	// outdated are the versions of the instances that a refresh replaces, and refreshedTo the one that they get.
	outdated    []int64
	refreshedTo int64
}

// use is one of a user's references to the template.
type use struct {
	place string
	// alias is Latest, Default, or empty for a number. version is the number that it means now.
	alias   string
	version int64
	// imageOverrides are the instance types for which the group has an ImageId of its own, and instanceTypes those of its other overrides.
	imageOverrides, instanceTypes []string
	fate                          fate
	// way is set if it moves or picks a version up.
	way hop
}

func (u *use) changes() bool { return u.fate == moves || u.fate == picksUp }

// needsImage reports whether any of its launches takes the image from the template.
func (u *use) needsImage() bool { return len(u.imageOverrides) == 0 || len(u.instanceTypes) > 0 }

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
	// hasChange means that it is on another version that needs no move: one with the same data, a later one with the change, or one without what a rollback undoes.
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
			u = &user{kind: reference.Kind, name: reference.Name, owner: reference.Owner, facts: reference.group}
			byName[u.name], users = u, append(users, u)
		}
		next := use{place: reference.Place, version: reference.Resolves}
		next.imageOverrides, next.instanceTypes = reference.group.overridesAt(reference.Place)
		if reference.Version == Latest || reference.Version == Default {
			next.alias = reference.Version
		}
		u.uses = append(u.uses, next)
	}
	slices.SortFunc(users, func(a, b *user) int { return strings.Compare(a.name, b.name) })
	return users
}
