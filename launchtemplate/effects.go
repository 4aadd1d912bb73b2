package launchtemplate

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/live"
)

// The routes by which a version reaches a group, beside [Latest] and [Default].
const (
	// RouteMove means that the group's version number is changed.
	RouteMove = "move"
	// RouteRefresh means that a refresh replaces instances that run another version than their group names.
	RouteRefresh = "refresh"
)

// arrival is what a group gets when it goes from one version to the rollout's.
type arrival struct {
	diff *ccpatch.Plan
	// carried names the settings that differ for another reason than the rollout's own change.
	carried []string
	groups  []string
}

// planEffects says what each group will get, against the version that it runs now.
func (r *rollout) planEffects(ctx context.Context) error {
	if r.Stopped() {
		return nil
	}
	arrivals := map[int64]*arrival{}
	add := func(u *user, route string, from int64) (err error) {
		if arrivals[from] == nil {
			if arrivals[from], err = r.arrivalFrom(ctx, from); err != nil {
				return err
			}
		}
		a := arrivals[from]
		a.groups = append(a.groups, u.name)
		r.effects = append(r.effects, live.Effect{Target: u.name, Route: route, From: from, Changes: a.diff.Changes, MaskedChanges: a.diff.MaskedChanges()})
		return nil
	}
	for _, u := range r.users {
		others := slices.Clone(r.instanceVersions[u.name])
		for _, use := range u.uses {
			if use.fate != moves && use.fate != picksUp {
				continue
			}
			if err := add(u, cmp.Or(use.alias, RouteMove), use.version); err != nil {
				return err
			}
			r.checkImageOverrides(u, use, arrivals[use.version].diff)
			others = slices.DeleteFunc(others, func(version int64) bool { return version == use.version })
		}
		for _, version := range others {
			if err := add(u, RouteRefresh, version); err != nil {
				return err
			}
		}
	}
	for _, from := range slices.Sorted(maps.Keys(arrivals)) {
		if a := arrivals[from]; len(a.carried) > 0 {
			r.note(ccpatch.SeverityWarning, codes.CarriesChanges,
				fmt.Sprintf("Going from version %d to %s gives %s changes that this command did not make: %s.", from, r.versionName(), listed(a.groups), listed(a.carried)),
				r.wayToLeaveOut(from))
		}
	}
	return nil
}

func (r *rollout) wayToLeaveOut(from int64) string {
	if !r.has(StepVersion) || r.options.Rollback != "" {
		return ""
	}
	return fmt.Sprintf("To leave them out, build on version %d with Options.From.", from)
}

func (r *rollout) arrivalFrom(ctx context.Context, number int64) (*arrival, error) {
	from, err := r.readIfPresent(ctx, number)
	if err != nil {
		return nil, err
	}
	diff, err := diffData(r.state.Schema, r.template, dataOf(from), r.targetData)
	if err != nil {
		return nil, err
	}
	a := &arrival{diff: diff}
	if start := cmp.Or(r.resumedFrom, r.base); len(r.ownChanges) > 0 && r.sameData(from, r.versions[start]) {
		return a, nil
	}
	for _, change := range diff.Changes {
		isOwn := func(own ccpatch.Change) bool { return own.Path == change.Path && bytes.Equal(own.After, change.After) }
		if !slices.ContainsFunc(r.ownChanges, isOwn) {
			a.carried = append(a.carried, settingName(change.Path))
		}
	}
	// Settings that the schema lacks cannot be compared, so any of them may differ.
	for _, path := range slices.Concat(from.Hydration.Lossy, r.versions[r.version].Hydration.Lossy) {
		a.carried = append(a.carried, "possibly "+settingName(path))
	}
	return a, nil
}

func (r *rollout) checkImageOverrides(u *user, use use, diff *ccpatch.Plan) {
	changesImage := slices.ContainsFunc(diff.Changes, func(c ccpatch.Change) bool { return c.Path == ec2.DataPath+"/ImageId" })
	if changesImage && len(use.imageOverrides) > 0 {
		r.note(ccpatch.SeverityWarning, codes.ImageOverridden,
			fmt.Sprintf("Group %s does not get the new image for %s, because its mixed instances policy has an override with an ImageId of its own.", u.name, listed(use.imageOverrides)),
			"Change or remove the ImageId in the group's override.")
	}
}

var metadataTagsPath = document.Path{"MetadataOptions", "InstanceMetadataTags"}

func (r *rollout) targetHasMetadataTags() bool {
	return r.targetData.At(metadataTagsPath).Text() == "enabled"
}

func (r *rollout) turnsOnMetadataTags() bool {
	after, before := r.result.Target.Get(dataProperty), r.result.Current.Get(dataProperty)
	return after.At(metadataTagsPath).Text() == "enabled" && before.At(metadataTagsPath).Text() != "enabled"
}

// noteSkippedVersions says what a version that builds on an older one lacks.
func (r *rollout) noteSkippedVersions(ctx context.Context) error {
	latest, err := r.readVersion(ctx, r.template.Latest)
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
