package launchtemplate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/hydrate"
	"github.com/ccpatch/ccpatch/live"
)

const latestPath = "/LatestVersionNumber"

// templateHandler is the live.Handler, live.Reader and live.Stepper of launch templates.
type templateHandler struct {
	client  *Client
	options Options
	// shared serves the plans of one run. If it is nil, each plan reads for itself.
	shared *sharedReads
	// where is what selected the template, or nil.
	where *conditions
}

// Read asks EC2, which takes a name too, and whose answer holds the tags as well as all that GetResource returns.
func (h *templateHandler) Read(ctx context.Context, resource live.Resource) (*live.State, error) {
	template, err := h.client.Describe(ctx, resource.Identifier)
	switch {
	case isDenied(err) && !IsName(resource):
		return nil, errors.ErrUnsupported
	case err != nil:
		return nil, err
	}
	return newState(resource, template, template.Hydration()), nil
}

func (h *templateHandler) ReadAll(ctx context.Context, schema *ccpatch.Schema) ([]*live.State, error) {
	snapshots, err := h.client.templates().All(ctx, schema)
	states := make([]*live.State, 0, len(snapshots))
	for i := range snapshots {
		if snapshot := &snapshots[i]; snapshot.Err == nil {
			state := newState(live.Resource{Type: TemplateType}, snapshot.Template, snapshot.Hydration)
			state.Schema = schema
			states = append(states, state)
		}
	}
	return states, err
}

func isDenied(err error) bool { return errors.As(err, new(*hydrators.DeniedError)) }

func newState(resource live.Resource, template ec2.Template, hydration ccpatch.Hydration) *live.State {
	resource.Identifier = template.ID
	return &live.State{
		Resource: resource, Live: template.Live(), Hydration: hydration, Name: template.Name, Managed: template.Managed, Stack: template.Stack,
		Title: fmt.Sprintf("%s (%s, version %d)", template.Name, template.ID, template.Latest),
	}
}

// stateAt returns the template as it would read if version were its latest.
func stateAt(resource live.Resource, schema *ccpatch.Schema, template ec2.Template, version ec2.Version) (*live.State, error) {
	hydration, err := hydrate.Merge(version.Hydration, template.Hydration())
	state := newState(resource, template, hydration)
	state.Schema = schema
	return state, err
}

// templateOf is the reverse of newState.
func templateOf(state *live.State) ec2.Template {
	read := model(state.Live)
	template := ec2.Template{ID: read.Get("LaunchTemplateId").Text(), Name: read.Get("LaunchTemplateName").Text(), Managed: state.Managed, Stack: state.Stack}
	template.Latest, _ = strconv.ParseInt(read.Get("LatestVersionNumber").Text(), 10, 64)
	template.Default, _ = strconv.ParseInt(read.Get("DefaultVersionNumber").Text(), 10, 64)
	template.Tags = tagsIn(model(state.Hydration.Values))
	return template
}

// latestOf returns the version that a state holds, as far as it has been read.
func latestOf(state *live.State) ec2.Version {
	values := withoutTags(state.Hydration.Values)
	version := ec2.Version{Number: templateOf(state).Latest, Description: values.Get(descriptionProperty).Text(), Hydration: state.Hydration}
	version.Hydration.Values, version.Hydration.Known = values.JSON(), slices.DeleteFunc(slices.Clone(state.Hydration.Known), inTags)
	return version
}

// LatestVersion returns the number of a launch template's latest version, or 0 for a resource of another type.
func LatestVersion(state *live.State) int64 {
	if state.Type != TemplateType {
		return 0
	}
	return templateOf(state).Latest
}

// isRoleOnly reports whether only Cloud Control may write a resource. The caller's own credentials must not stand in for the role that it named.
func (c *Client) isRoleOnly(resource live.Resource) bool {
	return resource.RoleArn != "" && !c.ActBesideRole
}

func knows(state *live.State, path string) bool { return slices.Contains(state.Hydration.Known, path) }

func (h *templateHandler) Plan(ctx context.Context, client *live.Client, state *live.State, change live.Change) (*live.Planned, error) {
	planned, err := h.plan(ctx, client, state, change)
	if err != nil || planned.Action != ccpatch.ActionUpdate || slices.Contains(planned.Recomputed, latestPath) {
		return planned, err
	}
	// The rules expect no version for tags alone, but Cloud Control makes one whenever it has to write them.
	isEC2Denied := !state.Offline && planned.Steps == nil
	leavesTagsToHandler := h.client.isRoleOnly(state.Resource) || isEC2Denied
	if leavesTagsToHandler && slices.ContainsFunc(planned.Changes, changesTags) {
		plan := *planned.Plan
		plan.Recomputed = append(slices.Clip(plan.Recomputed), latestPath)
		planned.Plan = &plan
	}
	return planned, nil
}

func (h *templateHandler) plan(ctx context.Context, client *live.Client, state *live.State, change live.Change) (*live.Planned, error) {
	if state.Offline {
		plan, err := h.client.withDataChecked(change).Plan(ctx, state)
		if err != nil {
			return nil, err
		}
		return planAsPatch(plan), nil
	}
	r := newRollout(h, client, state, change)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if h.options.concernsGroups() {
		// They are needed for certain, so they are read meanwhile.
		go func() { _, _ = r.shared.groupsUsing(ctx, r.client, ec2.Template{}) }()
	}
	return r.plan(ctx)
}

// planAsPatch is the plan for a template that EC2 cannot be asked about, so that its patch is all there is to send.
func planAsPatch(plan *ccpatch.Plan) *live.Planned {
	if plan.Action != ccpatch.ActionUpdate {
		return &live.Planned{Plan: plan}
	}
	d := newDraft(plan)
	d.reviewTags()
	planned := d.finish()
	planned.Procedure.Guarded = []string{latestPath}
	return planned
}
