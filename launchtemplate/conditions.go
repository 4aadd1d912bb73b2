package launchtemplate

import (
	"context"
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/selector"
	"github.com/ccpatch/ccpatch/live"
)

// conditions are those that select templates, sorted by what they look at.
type conditions struct {
	// onVersion look at a version's data or description, and onTemplate at the name, the tags and the rest.
	onVersion, onTemplate []*ccpatch.Filter
}

func newConditions(schema *ccpatch.Schema, where []ccpatch.Condition) (*conditions, error) {
	sorted := &conditions{}
	for _, condition := range where {
		filter, err := ccpatch.NewFilter(schema, condition)
		switch {
		case err != nil:
			return nil, err
		case slices.ContainsFunc(filter.Needs(), func(path string) bool { return !inTags(path) }):
			sorted.onVersion = append(sorted.onVersion, filter)
		default:
			sorted.onTemplate = append(sorted.onTemplate, filter)
		}
	}
	return sorted, nil
}

func allHold(filters []*ccpatch.Filter, state *live.State) bool {
	return !slices.ContainsFunc(filters, func(filter *ccpatch.Filter) bool {
		match, _ := filter.Match(state.Live, state.Hydration) // What cannot be read does not hold.
		return !match.Holds
	})
}

func (r *rollout) versionConditions() []*ccpatch.Filter {
	if r.where == nil {
		return nil
	}
	return r.where.onVersion
}

func (r *rollout) meets(version ec2.Version, filters ...*ccpatch.Filter) bool {
	state, err := r.stateAt(version)
	return err == nil && allHold(filters, state)
}

func (r *rollout) meetsConditions(version ec2.Version) bool {
	return len(r.versionConditions()) == 0 || r.meets(version, r.versionConditions()...)
}

// checkSelected finds out what a template whose latest version does not meet the conditions has to do with the run.
func (r *rollout) checkSelected(ctx context.Context) error {
	if r.onlyFinishes = !allHold(r.versionConditions(), r.state); !r.onlyFinishes {
		return nil
	}
	references, _ := r.shared.groupsUsing(ctx, r.client, r.template) // The planner has dealt with any failure.
	older, mayBeMore := olderInUse(r.template, references, &r.options)
	if err := r.readAhead(ctx, older); err != nil {
		return err
	}
	isMet := func(number int64) bool {
		return r.versions[number].Number != 0 && r.meetsConditions(r.versions[number])
	}
	if !slices.ContainsFunc(older, isMet) && !mayBeMore && !lacksOnlyTags(r.state, &r.change.Request) {
		return ErrNotSelected
	}
	return nil
}

// olderInUse returns the versions before the latest that a run would take groups, instances or the default away from.
// It also reports whether more may be left to do, which the listing of groups does not show.
func olderInUse(template ec2.Template, references []Reference, options *Options) (older []int64, mayBeMore bool) {
	if options.SetDefault {
		older = append(older, template.Default)
	}
	for i := range references {
		reference := &references[i]
		older = append(older, reference.Resolves)
		for _, launched := range reference.group.running {
			if launched.names(template) {
				older = append(older, launched.number())
			}
		}
		isNamed := func(name string) bool {
			return name == reference.Name || reference.Owner != nil && isCalled(reference.Owner.Kind, reference.Owner.Name, name)
		}
		hidesRefresh := reference.group.hasWarmPool || len(reference.group.running) == 0
		mayBeMore = mayBeMore || options.Refresh && hidesRefresh || slices.ContainsFunc(options.Groups, isNamed)
	}
	return slices.DeleteFunc(older, func(number int64) bool { return number < 1 || number >= template.Latest }), mayBeMore
}

// lacksOnlyTags reports whether a template has all of a request's changes to its data, and not those to its own tags.
func lacksOnlyTags(state *live.State, request *ccpatch.Request) bool {
	if !editsData(request) || !edits(request, tagsProperty, "Tags") {
		return false
	}
	filled := *request
	filled.Live, filled.Hydration = state.Live, state.Hydration
	plan, err := ccpatch.PlanUpdate(state.Schema, filled)
	return err == nil && len(plan.Changes) > 0 && !makesVersion(plan)
}

func editsData(request *ccpatch.Request) bool {
	return edits(request, dataProperty, descriptionProperty)
}

// edits reports whether a request speaks of any of the properties.
func edits(request *ccpatch.Request, properties ...string) bool {
	var named []string
	for _, declaration := range []document.Value{model(request.Desired), model(request.Prior)} {
		for _, member := range declaration.Members() {
			named = append(named, member.Key)
		}
	}
	for _, edit := range request.Edits {
		if path, err := selector.Parse(edit.Path); err == nil && !path.IsEnd() {
			named = append(named, path.Literal()[0])
		}
	}
	return slices.ContainsFunc(named, func(name string) bool {
		return slices.ContainsFunc(properties, func(property string) bool { return document.SameName(name, property) })
	})
}

// changesData reports whether the rollout's change is about a version, and not only about the template's own tags.
func (r *rollout) changesData() bool {
	return r.restores != 0 || r.undoing != nil || r.change.IsPatch || editsData(&r.change.Request)
}
