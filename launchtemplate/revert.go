package launchtemplate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	scalingtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/option"
	"github.com/ccpatch/ccpatch/live"
)

// savedSteps is a plan that is being reverted. Those methods that a plain rollout calls take nil.
type savedSteps struct {
	live.Reversal
	making     *versionWork
	tags       *tagChange
	newDefault *hop
	moves      []*moveWork
	refreshes  map[string]*scalingtypes.RefreshPreferences
	// made is the version that the plan's own step made, or 0. tagsNow are the template's tags.
	made    int64
	tagsNow map[string]string
}

// Revert plans the undoing of a rollout, on the groups that it reached and on any others that the handler's options ask for.
func (h *templateHandler) Revert(ctx context.Context, client *live.Client, state *live.State, reversal live.Reversal) (*live.Planned, error) {
	saved := &savedSteps{Reversal: reversal, refreshes: map[string]*scalingtypes.RefreshPreferences{}}
	for i, step := range reversal.Planned.Steps {
		if failed := reversal.Failed; failed != nil && slices.Contains([]live.StepStatus{live.StepPending, live.StepStale}, failed.Steps[i].Status) {
			continue
		}
		switch work := step.Work.(type) {
		case *versionWork:
			saved.making, saved.tags = work, work.Tags
		case *defaultWork:
			saved.newDefault = &work.hop
		case *moveWork:
			saved.moves = append(saved.moves, work)
		case *refreshWork:
			saved.refreshes[work.Group] = work.Preferences
		case *tagsWork:
			saved.tags = &work.tagChange
		}
	}
	if reversal.Failed != nil {
		h = &templateHandler{client: h.client}
	} else if h.shared == nil || !h.shared.awaitsUpdates {
		h = &templateHandler{client: h.client, options: h.options, shared: &sharedReads{awaitsUpdates: true}}
	}
	r := newRollout(h, client, state, live.Change{Request: ccpatch.Request{AllowLoss: slices.Concat(reversal.Planned.Request.AllowLoss, reversal.AllowLoss)}})
	if r.saved = saved; reversal.Failed != nil {
		if err := r.catchUp(ctx); err != nil {
			return nil, err
		}
	}
	return r.plan(ctx)
}

// undoesFailure reports whether the rollout takes back a run that has just failed, so that nobody looks at its plan.
func (r *rollout) undoesFailure() bool { return r.saved != nil && r.saved.Failed != nil }

// catchUp reads the template until it shows the version that the failed run may have made a moment ago.
func (r *rollout) catchUp(ctx context.Context) error {
	failed, making := r.saved.Failed, r.saved.making
	mayHaveMade := making != nil && (failed.Version != 0 || failed.RequestToken != "")
	_, err := r.client.pacer().Eventually(ctx, func() (bool, error) {
		if !mayHaveMade || r.template.Latest > making.Latest {
			return true, nil
		}
		state, err := r.client.live.Read(ctx, r.state.Resource)
		if err == nil {
			*r.state = *state
			r.history, r.base = newHistory(r.client, r.state), templateOf(state).Latest
		}
		return false, err
	})
	return err
}

// chooseSaved finds the version that the plan made, and makes its change the one to undo.
func (r *rollout) chooseSaved(ctx context.Context) error {
	s := r.saved
	if s.Planned.Unfinished {
		r.notes = append(r.notes, ccpatch.Finding{
			Code: codes.NotRolledBack, Severity: ccpatch.SeverityWarning,
			Message: fmt.Sprintf("The plan only finished an earlier run, which had made version %d. That version stays, and so does all else that that run did.", s.Planned.Version),
			Fix:     "To undo the change itself, roll back with " + option.BadValue + ".",
		})
	}
	if s.tagsNow = r.template.Tags; s.making == nil {
		return nil
	}
	later, err := r.after(ctx, s.making.Latest)
	if err != nil {
		return err
	}
	former, err := r.read(ctx, s.making.Latest)
	if err != nil {
		return err
	}
	planned, wanted := versionWith(currentOf(s.Planned.Plan)), versionWith(targetOf(s.Planned.Plan))
	made, _ := r.firstMadeBy(s.Planned.Plan, s.making.AnyDescription, later)
	if made.Number == 0 && len(later) > 0 && later[0].Number > s.making.Latest+1 {
		// The version that the plan would have made has been deleted, and the plan still says what it held.
		made = wanted
		made.Number = s.making.Latest + 1
	}
	if s.made = made.Number; made.Number != 0 {
		if former.Number == 0 {
			former = planned
		}
		r.undoing = &undoing{former, made}
		return nil
	}
	// The plan got no further than its first step.
	s.tags, s.newDefault, s.moves, s.refreshes = nil, nil, nil, nil
	if len(later) > 0 && r.keeps(later[len(later)-1], planned, wanted) {
		r.notes = append(r.notes, ccpatch.Finding{
			Code: codes.NotRolledBack, Severity: ccpatch.SeverityWarning,
			Message: "The latest version has the plan's change, but someone else made it, together with others, so nothing is reverted.",
			Fix:     "Roll back with " + option.BadValue + ", or name a version with " + option.Rollback + ".",
		})
	}
	return nil
}

// tagsBack returns the edits that restore those of the plan's tags that are as it left them.
func (s *savedSteps) tagsBack() tagEdits {
	back := tagEdits{}
	if s == nil || s.tags == nil {
		return back
	}
	for key, value := range s.tags.After {
		if sameValue(tagValue(s.tagsNow, key), value) {
			back[key] = s.tags.Before[key]
		}
	}
	return back
}

func (s *savedSteps) tagConflicts() []string {
	if s == nil || s.tags == nil || s.tags.conflict(s.tagsNow) == "" {
		return nil
	}
	return []string{ec2.TagsPath}
}

// hopOf returns the plan's move of one of a user's references, or nil.
func (s *savedSteps) hopOf(u *user, place string) *hop {
	for i := 0; s != nil && i < len(s.moves); i++ {
		if move := s.moves[i]; move.Kind == u.kind && move.Name == u.name {
			if planned, isMoved := move.Places[place]; isMoved {
				return &planned
			}
		}
	}
	return nil
}

// refreshOf returns the preferences with which the plan refreshed a group, or nil if it did not.
func (s *savedSteps) refreshOf(group string) *scalingtypes.RefreshPreferences {
	if s == nil {
		return nil
	}
	return s.refreshes[group]
}

func (s *savedSteps) reachesGroups() bool {
	return s != nil && (s.making != nil || s.newDefault != nil || len(s.moves) > 0)
}

func (s *savedSteps) movesNodeGroups() bool {
	return s != nil && slices.ContainsFunc(s.moves, func(move *moveWork) bool { return move.Kind == KindNodeGroup })
}

// back returns the reverse of one of the plan's hops.
func (s *savedSteps) back(planned hop) hop {
	reached := cmp.Or(planned.To, s.made)
	return hop{From: reached, To: planned.From, Base: reached}
}

// returnsTo reports whether going from one version to another only takes back one of the plan's hops.
func (s *savedSteps) returnsTo(from, to int64) bool {
	if s == nil {
		return false
	}
	isReverse := func(planned hop) bool { return s.back(planned).From == from && planned.From == to }
	movesBack := func(move *moveWork) bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(move.Places)), isReverse)
	}
	return s.newDefault != nil && isReverse(*s.newDefault) || slices.ContainsFunc(s.moves, movesBack)
}

// reverse returns what takes back one of the plan's hops, for a reference that is now at a version. It is nil if nothing is left to take back.
func (r *rollout) reverse(ctx context.Context, what string, planned hop, now int64) (*hop, error) {
	back := r.saved.back(planned)
	if now == back.To {
		return nil, nil
	}
	isUndone, err := r.isUndone(ctx, now)
	if err == nil {
		_, err = r.read(ctx, back.To)
	}
	switch {
	case err != nil:
		return nil, err
	case now == back.From && r.versions[back.To].Number != 0:
		return &back, nil
	case isUndone:
		// Someone has taken it further, or the version that it came from has been deleted.
		way, _ := r.wayBack(ctx, now)
		return &way, nil
	case r.undoing == nil:
		r.block(codes.ChangedSince, "", fmt.Sprintf("%s cannot go back to version %d, since it has been moved again or that version has been deleted.", what, back.To),
			"Move it to the version that you want.")
	}
	return nil, nil
}

// putGroupsBack plans for a run that has just failed. Reads may trail its writes, so each step finds out for itself what is to do.
func (r *rollout) putGroupsBack() {
	for _, move := range r.saved.moves {
		back := &moveWork{client: r.client, Kind: move.Kind, Name: move.Name, Places: map[string]hop{}}
		for place, planned := range move.Places {
			back.Places[place] = r.saved.back(planned)
		}
		r.addMove(back)
	}
	if refreshed := slices.Sorted(maps.Keys(r.saved.refreshes)); len(refreshed) > 0 {
		r.note(ccpatch.SeverityWarning, codes.NotRolledBack,
			"Any instances that were replaced in these groups still run the new version, and a refresh that has not ended goes on: "+listed(refreshed)+".",
			"To replace them again, refresh the groups with "+option.Refresh+".")
	}
}

// planNothingBut returns a plan that leaves the template as it is, with warnings that say why.
func planNothingBut(state *live.State, obstacles []ccpatch.Finding) (*ccpatch.Plan, error) {
	plan, err := planNothing(state)
	if err != nil {
		return nil, err
	}
	d := newDraft(plan)
	for _, obstacle := range obstacles {
		if isError(obstacle) {
			d.note(ccpatch.SeverityWarning, codes.NotRolledBack, "The template keeps the change, and so do groups on $Latest. "+obstacle.Path+": "+obstacle.Message, obstacle.Fix)
		}
	}
	return &d.Plan, nil
}
