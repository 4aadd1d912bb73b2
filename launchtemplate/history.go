package launchtemplate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/document"
)

const dataProperty = "LaunchTemplateData"

// Resolve returns the number of a version that is given as a number, as $Latest or as $Default.
// The dollar sign may be left out, since shells take it for a variable.
func Resolve(template ec2.Template, version string) (int64, error) {
	switch name := strings.TrimPrefix(strings.TrimSpace(version), "$"); {
	case strings.EqualFold(name, "latest"):
		return template.Latest, nil
	case strings.EqualFold(name, "default"):
		return template.Default, nil
	}
	number, err := strconv.ParseInt(strings.TrimSpace(version), 10, 64)
	if err != nil || number < 1 {
		return 0, fmt.Errorf("%q is not a version: give a number from 1, '$Latest' or '$Default'", version)
	}
	return number, nil
}

// readVersion returns a version's data and description, and reads each version once.
func (r *rollout) readVersion(ctx context.Context, number int64) (version ec2.Version, err error) {
	version, cached := r.versions[number]
	switch {
	case cached:
		return version, nil
	case number < r.template.Latest:
		version, err = r.client.templates().Version(ctx, r.state.Schema, r.template.ID, number)
	case number == r.template.Latest && knows(r.state, ec2.DataPath):
		values := withoutTags(r.state.Hydration.Values)
		version = ec2.Version{Number: number, Description: values.Get(descriptionProperty).Text(), Hydration: r.state.Hydration}
		version.Hydration.Values, version.Hydration.Known = values.JSON(), []string{ec2.DataPath, ec2.DescriptionPath}
	default:
		version, err = r.client.templates().AwaitVersion(ctx, r.state.Schema, r.template.ID, number)
	}
	if err == nil {
		r.versions[number] = version
	}
	return version, err
}

// readGiven returns a version that the user has named.
func (r *rollout) readGiven(ctx context.Context, version string) (ec2.Version, error) {
	number, err := Resolve(r.template, version)
	if err != nil {
		return ec2.Version{}, err
	}
	if number > r.template.Latest {
		return r.client.templates().Version(ctx, r.state.Schema, r.template.ID, number)
	}
	return r.readVersion(ctx, number)
}

// readIfPresent is readVersion for a version that may have been deleted, for which it returns the zero Version.
func (r *rollout) readIfPresent(ctx context.Context, number int64) (ec2.Version, error) {
	version, err := r.readVersion(ctx, number)
	if errors.Is(err, ec2.ErrVersionNotFound) {
		return ec2.Version{}, nil
	}
	return version, err
}

// versionsAfter returns the versions from start+1 to the planned latest, oldest first.
func (r *rollout) versionsAfter(ctx context.Context, start int64) (later []ec2.Version, err error) {
	if _, err := r.readVersion(ctx, r.template.Latest); err != nil {
		return nil, err
	}
	if start+1 < r.listedFrom {
		listed, err := r.client.templates().VersionsAfter(ctx, r.state.Schema, r.template.ID, start)
		if err != nil {
			return nil, err
		}
		r.listedFrom = start + 1
		for _, version := range listed {
			r.versions[version.Number] = version
		}
	}
	for _, number := range slices.Sorted(maps.Keys(r.versions)) {
		if number > start && number <= r.template.Latest {
			later = append(later, r.versions[number])
		}
	}
	return later, nil
}

// planAgainst plans the change as if base were the latest version.
func (r *rollout) planAgainst(ctx context.Context, base ec2.Version) (*ccpatch.Plan, error) {
	state, err := stateAt(r.state.Resource, r.state.Schema, r.template, base)
	if err != nil {
		return nil, err
	}
	return r.change.Plan(ctx, state)
}

// supersedes reports whether a version was made after the rollout's and has its change too.
// Taking a group or the default from there to the rollout's version would be a step backwards.
func (r *rollout) supersedes(ctx context.Context, number int64) (bool, error) {
	// With no change to look for, or with a version that the user chose, nothing later will do instead.
	isChosen := r.version == r.base && r.options.From != ""
	if r.version == 0 || number <= r.version || r.asksNoChange() || isChosen {
		return false, nil
	}
	later, err := r.readIfPresent(ctx, number)
	if err != nil || later.Number == 0 {
		return false, err
	}
	plan, planErr := r.planAgainst(ctx, later)
	return planErr == nil && !makesVersion(plan), nil
}

func dataOf(version ec2.Version) document.Value {
	return model(version.Hydration.Values).Get(dataProperty)
}

// sameData reports whether two versions are certain to launch the same instances.
func (r *rollout) sameData(a, b ec2.Version) bool {
	if a.Number == 0 || b.Number == 0 {
		return false
	}
	if a.Number == b.Number {
		return true
	}
	if len(a.Hydration.Lossy)+len(b.Hydration.Lossy) > 0 {
		return false
	}
	diff, err := diffData(r.state.Schema, r.template, dataOf(a), dataOf(b))
	return err == nil && len(diff.Changes) == 0
}

// diffData returns a plan whose changes turn one version's data into another's.
func diffData(schema *ccpatch.Schema, template ec2.Template, from, to document.Value) (*ccpatch.Plan, error) {
	return diffValues(schema, template, document.NewObject().With(dataProperty, from), document.NewObject().With(dataProperty, to))
}

func diffValues(schema *ccpatch.Schema, template ec2.Template, from, to document.Value) (*ccpatch.Plan, error) {
	// With the first as prior, all that it has and the second lacks is removed.
	return ccpatch.PlanUpdate(schema, ccpatch.Request{
		Live: template.Live(), Prior: from.JSON(), Desired: to.JSON(),
		Hydration: ccpatch.Hydration{Values: from.JSON(), Known: []string{ec2.DataPath, ec2.DescriptionPath, ec2.TagsPath}},
	})
}
