package fleet

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/launchtemplate"
)

// Alike is several resources that get the same changes, whatever values those replace.
type Alike struct {
	Names []string
	// Changes has each resource's changes, with their secrets masked. The i-th change of
	// one resource differs from that of another only in its old value, and in any index in its path.
	Changes [][]ccpatch.Change
	// Unmasked has the same with their real values.
	Unmasked [][]ccpatch.Change
}

// likenesses sorts resources by their changes, and keeps the order in which they came.
type likenesses struct {
	sets  []Alike
	byKey map[string]int
}

func (l *likenesses) add(name string, changes, masked []ccpatch.Change) {
	key := likeness(changes, masked)
	index, found := l.byKey[key]
	if !found {
		if l.byKey == nil {
			l.byKey = map[string]int{}
		}
		index = len(l.sets)
		l.byKey[key] = index
		l.sets = append(l.sets, Alike{})
	}
	set := &l.sets[index]
	set.Names, set.Changes, set.Unmasked = append(set.Names, name), append(set.Changes, masked), append(set.Unmasked, changes)
}

// likeness is the same for changes that put the same values at the same places.
func likeness(changes, masked []ccpatch.Change) string {
	var key strings.Builder
	for i, change := range changes {
		key.WriteString(document.ParsePointer(change.Path).Pattern().String() + "\x00" + masked[i].Item + "\x00" + string(change.After) + "\x00")
	}
	return key.String()
}

// Alike returns the members with an action, sorted into sets that get the same changes.
func (p *Plan) Alike(action ccpatch.Action) []Alike {
	var sorted likenesses
	for i := range p.Members {
		if member := &p.Members[i]; member.Action == action {
			sorted.add(member.Name, member.Changes, member.MaskedChanges())
		}
	}
	return sorted.sets
}

// Groups says what the Auto Scaling groups will launch with after the run. Those that get nothing but their template's
// changes are named in asPlanned. The others get more or less than that, since they were on another version.
func (p *Plan) Groups() (asPlanned []string, others []Alike) {
	var sorted likenesses
	for i := range p.Members {
		member := &p.Members[i]
		for _, effect := range member.Effects {
			isUnplanned := func(change ccpatch.Change) bool {
				return !slices.ContainsFunc(member.Changes, func(own ccpatch.Change) bool {
					return own.Path == change.Path && string(own.After) == string(change.After)
				})
			}
			switch isRefresh := effect.Route == launchtemplate.RouteRefresh; {
			case len(effect.Changes) > 0 && !slices.ContainsFunc(effect.Changes, isUnplanned):
				asPlanned = append(asPlanned, effect.Target)
			case !isRefresh:
				sorted.add(effect.Target, effect.Changes, effect.MaskedChanges)
			case len(effect.Changes) > 0:
				sorted.add(fmt.Sprintf("%s (its instances on version %d)", effect.Target, effect.From), effect.Changes, effect.MaskedChanges)
			}
		}
	}
	return slices.Compact(asPlanned), sorted.sets
}
