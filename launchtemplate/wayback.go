package launchtemplate

import (
	"context"
	"fmt"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/option"
)

// isUndone reports whether a version has what the rollback undoes.
func (r *rollout) isUndone(ctx context.Context, number int64) (bool, error) {
	if r.undoing == nil {
		return r.isOrigin(ctx, number)
	}
	version, err := r.read(ctx, number)
	if err != nil || version.Number == 0 {
		return false, err
	}
	if r.undoesConditions && r.meetsConditions(version) {
		return true, nil
	}
	reverted, _ := r.carry(r.undoing.first, r.undoing.former, dataOf(version))
	cameAfter := number >= r.undoing.first.Number || r.sameData(version, r.undoing.first)
	return cameAfter && !document.Equal(reverted, dataOf(version)), nil
}

// wayBack returns the hop that takes a reference off a version with the change that is undone. It leads to the rollback's
// own version, unless that would bring later changes along and the version from before the change would not.
func (r *rollout) wayBack(ctx context.Context, number int64) (_ hop, exists bool) {
	hasTarget := !r.isLeftAlone && (r.making != nil || r.resumedFrom != 0)
	if r.undoing == nil || hasTarget && r.sameData(r.versions[number], r.versions[r.start()]) {
		return r.hopFrom(number), true
	}
	if former := r.undoing.former; r.versions[former.Number].Number != 0 && r.madeFrom(ctx, r.versions[number], former).Number != 0 {
		return hop{From: number, To: former.Number, Base: number}, true
	}
	return r.hopFrom(number), !r.isLeftAlone
}

// checkRollback blocks a rollback that would leave a group on a version with what it undoes.
// That of a plan only warns, since the plan did not take the group there.
func (r *rollout) checkRollback(ctx context.Context) error {
	if !r.isRollback() {
		return nil
	}
	var numbered, onDefault, toName, managed []string
	for _, u := range r.users {
		for _, use := range u.uses {
			undone, err := r.isUndone(ctx, use.version)
			switch {
			case err != nil:
				return err
			case !undone || use.fate != stays:
			case u.kind == KindGroup && u.isNodeGroup():
				toName = append(toName, u.owner.Name)
			case u.owner != nil:
				managed = append(managed, u.name)
			case use.alias == Default:
				onDefault = append(onDefault, u.name)
			case u.kind == KindNodeGroup || r.options.Follow:
				toName = append(toName, u.name)
			default:
				numbered = append(numbered, u.name)
			}
		}
	}
	report := func(blocks bool, names []string, what, fix string) {
		message := fmt.Sprintf("These %s would stay on the version that the rollback undoes: %s.", what, listed(names))
		if len(names) > 0 && blocks {
			r.block(codes.NotRolledBack, "", message, fix)
		} else if len(names) > 0 {
			r.note(ccpatch.SeverityWarning, codes.NotRolledBack, message, fix)
		}
	}
	blocks := r.saved == nil
	report(blocks, numbered, "groups", "Add "+option.Follow+" to move them back.")
	report(blocks, onDefault, "groups use $Default, and", "Add "+option.SetDefault+" to move the default version back.")
	report(blocks, toName, "groups or EKS node groups", "Name them with "+option.Groups+", which replaces the nodes of a node group.")
	report(false, managed, "groups are managed by an AWS service, and", "Roll them back through that service.")
	if len(onDefault) > 0 || r.newDefault != nil {
		return nil
	}
	defaultUndone, err := r.isUndone(ctx, r.template.Default)
	if defaultUndone {
		r.note(ccpatch.SeverityWarning, codes.NotRolledBack, "The default version stays on the version that the rollback undoes.", "Add "+option.SetDefault+" to move it back.")
	}
	return err
}
