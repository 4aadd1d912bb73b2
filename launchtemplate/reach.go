package launchtemplate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/option"
)

// checkReach blocks a rollout that was to move or refresh groups, and would leave them all as they are.
func (r *rollout) checkReach() {
	if r.Stopped() || len(r.users) == 0 {
		return
	}
	for _, u := range r.users {
		if u.named && !u.isReached() {
			r.block(codes.NoGroupReached, "", fmt.Sprintf("Group %s would not get %s, since it is on %s.", u.name, versionName(r.version), u.describeStaying()), r.waysToReach([]*user{u}))
		}
	}
	var asked string
	switch {
	case r.Stopped(), r.onlyFinishes, r.undoing != nil, r.saved != nil:
		return
	case r.options.Follow && !r.followReaches():
		asked = "No group would be moved to"
	case r.options.Refresh && !slices.ContainsFunc(r.users, (*user).isReached):
		asked = "No group would be refreshed onto"
	default:
		return
	}
	behind := slices.DeleteFunc(slices.Clone(r.users), (*user).isReached)
	r.block(codes.NoGroupReached, "", fmt.Sprintf("%s %s. These groups would stay as they are: %s.", asked, versionName(r.version), describeUsers(behind)), r.waysToReach(behind))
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
			case use.alias == "" && u.owner == nil && use.version == r.start()-1:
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
			switch {
			case use.fate != stays:
			case use.alias == Default:
				ways = append(ways, option.SetDefault+" reaches the groups on $Default.")
			case u.isNodeGroup():
				ways = append(ways, option.Groups+" moves a node group, which replaces its nodes.")
			case u.owner != nil:
				ways = append(ways, "A group that a service manages is moved through that service.")
			case use.alias != "":
			case use.version == r.base && !r.options.Follow:
				ways = append(ways, fmt.Sprintf(option.Follow+" moves the groups on version %d.", r.base))
			default:
				ways = append(ways, option.Groups+" moves a group from any version.")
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
	r.noteOvertaken()
	var aliased []string
	for _, u := range r.users {
		for _, use := range u.uses {
			if use.fate == picksUp {
				aliased = append(aliased, fmt.Sprintf("%s (%s)", u.name, use.alias))
			}
		}
	}
	if len(aliased) > 0 {
		r.note(ccpatch.SeverityInfo, codes.PicksUp, fmt.Sprintf("These groups get the change with no update: %s.", listed(aliased)), "")
	}
	isNoMatter := func(u *user) bool { return !u.has(stays) || r.isLeftAlone && !slices.Contains(r.behind, u.name) }
	switch behind := slices.DeleteFunc(slices.Clone(r.users), isNoMatter); {
	case len(behind) == 0:
	case r.isLeftAlone:
		r.note(ccpatch.SeverityWarning, codes.StaysBehind,
			"The latest version does not meet the conditions, so no version is made, but these groups launch one that does: "+describeUsers(behind)+".",
			option.Groups+" moves a group to the latest version, if that has the change. "+option.From+" builds on another version, for a template that you name.")
	default:
		r.note(ccpatch.SeverityWarning, codes.StaysBehind, "These groups stay behind: "+describeUsers(behind)+".", r.waysToReach(behind))
	}
}

// noteOvertaken warns if a rollout that is being finished takes groups to its version while another has taken the rest further.
func (r *rollout) noteOvertaken() {
	var moving []string
	var later int64
	for _, u := range r.users {
		for _, use := range u.uses {
			switch {
			case use.fate == moves && use.way.To == r.version:
				moving = append(moving, u.name)
			case use.fate == hasChange && use.alias == "" && r.version != 0 && use.version > r.version:
				later = max(later, use.version)
			}
		}
	}
	if later != 0 && len(moving) > 0 {
		r.note(ccpatch.SeverityWarning, codes.StaysBehind,
			fmt.Sprintf("Other groups have gone on to version %d, and these will be behind them on version %d: %s.", later, r.version, listed(moving)),
			"To bring them to the latest version, name them with "+option.Groups+", and make no other change.")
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
	return strings.Join(slices.Compact(parts), ", ")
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
