package launchtemplate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/option"
	"github.com/ccpatch/ccpatch/live"
)

// The routes by which a version reaches a group, beside [Latest] and [Default].
const (
	// RouteMove means that the group's version number is changed.
	RouteMove = "move"
	// RouteRefresh means that a refresh replaces instances that run another version than their group names.
	RouteRefresh = "refresh"
)

// arrival is what groups get when they go from one version to another.
type arrival struct {
	from, to int64
	diff     *ccpatch.Plan
	// carried names the settings that differ for another reason than the rollout's own change.
	carried []string
	// asked are the groups for which the options ask for those too, and unasked the others.
	asked, unasked []string
}

// planEffects says what each group will get, against the version that it runs now.
func (r *rollout) planEffects(ctx context.Context) error {
	if r.Stopped() {
		return nil
	}
	var arrivals []*arrival
	add := func(u *user, route string, from, to int64) (*arrival, error) {
		i := slices.IndexFunc(arrivals, func(a *arrival) bool { return a.from == from && a.to == to })
		if i < 0 {
			a, err := r.newArrival(ctx, from, to)
			if err != nil {
				return nil, err
			}
			i, arrivals = len(arrivals), append(arrivals, a)
		}
		a := arrivals[i]
		isShown := func(e live.Effect) bool {
			return e.Target == u.name && e.From == from && e.To == to && (e.Route == route || route == RouteRefresh)
		}
		if slices.ContainsFunc(r.effects, isShown) {
			return a, nil
		}
		r.effects = append(r.effects, live.Effect{Target: u.name, Route: route, From: from, To: to, Changes: a.diff.Changes, MaskedChanges: a.diff.MaskedChanges()})
		name := u.name
		if route == RouteRefresh {
			name = "the instances of " + name
		}
		if r.asksToCarry(u, route) {
			a.asked = append(a.asked, name)
		} else {
			a.unasked = append(a.unasked, name)
		}
		return a, nil
	}
	for _, u := range r.users {
		for _, use := range u.uses {
			if !use.changes() {
				continue
			}
			a, err := add(u, cmp.Or(use.alias, RouteMove), use.version, use.way.To)
			if err != nil {
				return err
			}
			r.checkImageOverrides(u, use, a.diff)
		}
		for _, version := range u.outdated {
			if _, err := add(u, RouteRefresh, version, u.refreshedTo); err != nil {
				return err
			}
		}
	}
	slices.SortStableFunc(arrivals, func(a, b *arrival) int { return cmp.Compare(a.from, b.from) })
	for _, a := range arrivals {
		r.noteCarried(a)
	}
	return nil
}

// asksToCarry reports whether the options say which version a user is to get, whoever made the changes in it.
func (r *rollout) asksToCarry(u *user, route string) bool {
	namesVersion := r.options.From != "" || r.options.ExpectVersion != 0 || r.restores != 0
	// Whoever gave a group its number chose the version that its instances get.
	isOwnNumber := route == RouteRefresh && r.asksNoChange() && !slices.ContainsFunc(u.uses, func(use use) bool { return use.alias != "" || use.changes() })
	return namesVersion || u.named || isOwnNumber
}

func (r *rollout) noteCarried(a *arrival) {
	if len(a.carried) == 0 {
		return
	}
	var leaveOut string
	if r.making != nil && !r.isRollback() {
		leaveOut = fmt.Sprintf("To leave them out, build on version %d with "+option.From+".", a.from)
	}
	message := func(groups []string) string {
		return fmt.Sprintf("Going from version %d to %s gives %s changes that this command did not make: %s.", a.from, versionName(a.to), listed(groups), listed(a.carried))
	}
	for _, groups := range [][]string{a.asked, a.unasked} {
		if len(groups) > 0 {
			r.note(ccpatch.SeverityWarning, codes.CarriesChanges, message(groups), leaveOut)
		}
	}
	if len(a.unasked) > 0 {
		accept := fmt.Sprintf("To accept them, name the groups with "+option.Groups+", or "+option.ExpectVersion+" %d. ", r.template.Latest)
		r.objections = append(r.objections, ccpatch.Finding{
			Code: codes.CarriesChanges, Severity: ccpatch.SeverityError, Message: message(a.unasked), Fix: strings.TrimSpace(accept + leaveOut),
		})
	}
}

// dataAt returns the data of a version that has been read, where 0 is the one that is yet to be made.
func (r *rollout) dataAt(number int64) document.Value {
	if number == 0 {
		return r.targetData
	}
	return dataOf(r.versions[number])
}

func (r *rollout) newArrival(ctx context.Context, number, to int64) (*arrival, error) {
	from, err := r.read(ctx, number)
	if err == nil {
		_, err = r.read(ctx, to)
	}
	if err != nil {
		return nil, err
	}
	a := &arrival{from: number, to: to}
	if a.diff, err = diffData(r.state.Schema, r.template, dataOf(from), r.dataAt(to)); err != nil {
		return nil, err
	}
	isOwnChange := to == r.version && (r.making != nil || r.resumedFrom != 0) && r.sameData(from, r.versions[r.start()])
	if isOwnChange || r.saved.returnsTo(number, to) {
		return a, nil
	}
	// Whatever the change itself would not have made of that version is someone else's.
	rest := a.diff
	if plan := r.planAgainst(ctx, from); plan != nil && makesVersion(plan) {
		if rest, err = diffData(r.state.Schema, r.template, targetOf(plan).Get(dataProperty), r.dataAt(to)); err != nil {
			return nil, err
		}
	}
	for _, change := range rest.Changes {
		a.carried = append(a.carried, settingName(change.Path))
	}
	// Settings that the schema lacks cannot be compared, so any of them may differ.
	for _, path := range slices.Concat(from.Hydration.Lossy, r.versions[to].Hydration.Lossy) {
		a.carried = append(a.carried, "possibly "+settingName(path))
	}
	return a, nil
}

func (r *rollout) checkImageOverrides(u *user, use use, diff *ccpatch.Plan) {
	if u.facts.overridesWith(replacedImage(diff.Changes)) && !slices.Contains(r.behind, u.name) {
		r.behind = append(r.behind, u.name)
	}
	changesImage := slices.ContainsFunc(diff.Changes, func(c ccpatch.Change) bool { return c.Path == ec2.DataPath+"/ImageId" })
	if changesImage && len(use.imageOverrides) > 0 {
		r.note(ccpatch.SeverityWarning, codes.ImageOverridden,
			fmt.Sprintf("Group %s does not get the new image for %s, because its mixed instances policy has an override with an ImageId of its own.", u.name, listed(use.imageOverrides)),
			"Change or remove the ImageId in the group's override.")
	}
}

var metadataTagsPath = document.Path{"MetadataOptions", "InstanceMetadataTags"}

func (r *rollout) getsMetadataTags(use use) bool {
	return use.changes() && r.dataAt(use.way.To).At(metadataTagsPath).Text() == "enabled"
}

func (r *rollout) turnsOnMetadataTags() bool {
	after, before := r.result.Target.Get(dataProperty), r.result.Current.Get(dataProperty)
	return after.At(metadataTagsPath).Text() == "enabled" && before.At(metadataTagsPath).Text() != "enabled"
}

// noteSkippedVersions says what a version that builds on an older one lacks.
func (r *rollout) noteSkippedVersions(ctx context.Context) error {
	latest, err := r.read(ctx, r.template.Latest)
	if err != nil {
		return err
	}
	diff, err := diffData(r.state.Schema, r.template, dataOf(r.versions[r.base]), dataOf(latest))
	if err != nil || len(diff.Changes) == 0 {
		return err
	}
	var names []string
	for _, change := range diff.Changes {
		names = append(names, settingName(change.Path))
	}
	r.note(ccpatch.SeverityWarning, codes.VersionsSkipped,
		fmt.Sprintf("The new version builds on version %d and becomes the latest, without what changed up to version %d: %s.", r.base, latest.Number, listed(names)), "")
	return nil
}
