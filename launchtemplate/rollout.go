package launchtemplate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/live"
)

// The kinds of step. A rollout has them in this order.
const (
	StepTags    live.StepKind = "tags"
	StepVersion live.StepKind = "version"
	StepDefault live.StepKind = "default"
	StepGroup   live.StepKind = "group"
	StepRefresh live.StepKind = "refresh"
)

// rollout is a template's plan with the ordered steps that carry it out. Planning fills it
// in. Applying works on a copy, so planning the same again after a failure gives the steps that are left.
type rollout struct {
	*draft
	client  *Client
	options Options
	groups  *groupListing
	change  live.Change
	// state and template are the template as it was planned.
	state    *live.State
	template ec2.Template
	journal  journal
	// versions holds those that have been read.
	versions map[int64]ec2.Version

	steps []step
	// version is the one that groups and the default move to. It is 0 for a new one, until that has been read back.
	version int64
	// origins are the versions whose groups follow.
	origins  []int64
	tagEdits tagEdits
	// tagsByHandler says that the edits are left to Cloud Control.
	tagsByHandler bool
}

type step struct {
	live.Step
	do func(*run, context.Context) error
}

func newRollout(h *templateHandler, client *live.Client, state *live.State, change live.Change) *rollout {
	return &rollout{
		client: h.client.through(client), options: h.options, change: change,
		state: state, template: templateOf(state), versions: map[int64]ec2.Version{},
	}
}

func (r *rollout) plan(ctx context.Context) (*live.Planned, error) {
	if r.options.Rollback != "" {
		if err := r.chooseRollback(ctx); err != nil {
			return nil, err
		}
	}
	r.journal = r.client.openJournal(r.template.ID, r.commandKey())
	plan, planErr := r.change.Plan(ctx, r.state)
	if !knows(r.state, ec2.TagsPath) {
		return r.planWithoutEC2(plan, planErr)
	}
	r.template = templateOf(r.state)
	if err := r.planWhatIsLeft(ctx, plan, planErr); err != nil {
		return nil, err
	}
	if r.Action == ccpatch.ActionUpdate && !knows(r.state, ec2.DataPath) && makesVersion(&r.Plan) {
		return r.planWithoutEC2(plan, planErr)
	}
	if err := r.planTemplate(ctx); err != nil {
		return nil, err
	}
	if err := r.planGroups(ctx); err != nil {
		return nil, err
	}
	return r.finishRollout(), nil
}

func (r *rollout) planWithoutEC2(plan *ccpatch.Plan, planErr error) (*live.Planned, error) {
	switch {
	case planErr != nil:
		return nil, planErr
	case !r.options.IsZero():
		return nil, errors.New("a rollout has to read the template from EC2: allow the IAM actions ec2:DescribeLaunchTemplates and ec2:DescribeLaunchTemplateVersions")
	}
	return planAsPatch(r.state, plan), nil
}

// planTemplate adds the steps for the template itself: its tags, a version and the default.
func (r *rollout) planTemplate(ctx context.Context) error {
	if len(r.Changes) > 0 && r.Action != ccpatch.ActionReplace {
		if !makesVersion(&r.Plan) {
			r.ignoreVersionFindings()
		}
		r.review()
		r.planTags()
	}
	if r.needsVersion() {
		r.planVersion()
	} else if err := r.resume(ctx); err != nil {
		return err
	}
	if r.template.Managed && len(r.steps) > 0 {
		r.block(codes.Managed, "", "An AWS service manages this template.", "change it through that service")
	}
	if r.options.SetDefault && r.version != r.template.Default {
		r.add(StepDefault, r.template.Name, (*run).setDefault, "make %s the default, in place of %d", r.versionName(), r.template.Default)
	}
	return nil
}

func (r *rollout) finishRollout() *live.Planned {
	switch {
	case r.Stopped():
		r.steps = nil
	case len(r.steps) > 0:
		r.Action = ccpatch.ActionUpdate
	default:
		r.Action, r.Patch, r.Recomputed = ccpatch.ActionNone, ccpatch.Patch{}, nil
	}
	planned := r.finish()
	planned.Steps, planned.Version, planned.Procedure.Run = r.pendingSteps(), r.version, r.run
	return planned
}

func (r *rollout) pendingSteps() []live.Step {
	steps := make([]live.Step, len(r.steps))
	for i := range r.steps {
		steps[i] = r.steps[i].Step
	}
	return steps
}

// makesVersion reports whether a plan changes anything but the template's own tags.
func makesVersion(plan *ccpatch.Plan) bool { return slices.ContainsFunc(plan.Changes, changesVersion) }

func changesVersion(c ccpatch.Change) bool { return !inTags(c.Path) }

func (r *rollout) needsVersion() bool { return makesVersion(&r.Plan) || r.tagsByHandler }

func (r *rollout) planVersion() {
	r.origins = append(slices.Clone(r.journal.Origins), r.template.Latest)
	r.expect(r.template.Latest)
	r.add(StepVersion, r.template.Name, (*run).makeVersion, "make a new version from version %d", r.template.Latest)
}

func (r *rollout) expect(version int64) {
	if expected := r.options.ExpectVersion; expected != 0 && expected != version {
		r.block(codes.WrongVersion, "", fmt.Sprintf("The latest version is %d, not the expected %d.", r.template.Latest, expected),
			"compare the two versions, and then expect the latest")
	}
}

func (r *rollout) add(kind live.StepKind, target string, do func(*run, context.Context) error, format string, args ...any) {
	r.steps = append(r.steps, step{live.Step{Kind: kind, Target: target, Description: fmt.Sprintf(format, args...), Status: live.StepPending}, do})
}

func (r *rollout) has(kind live.StepKind) bool {
	return slices.ContainsFunc(r.steps, func(s step) bool { return s.Kind == kind })
}

func (r *rollout) versionName() string {
	if r.version == 0 {
		return "the new version"
	}
	return fmt.Sprint("version ", r.version)
}

// readVersion returns a version's data and description, and reads each version once.
func (r *rollout) readVersion(ctx context.Context, number int64) (version ec2.Version, err error) {
	version, cached := r.versions[number]
	switch {
	case cached:
		return version, nil
	case number != r.template.Latest:
		version, err = r.client.templates().Version(ctx, r.state.Schema, r.template.ID, number)
	case knows(r.state, ec2.DataPath):
		version = ec2.Version{Number: number, Hydration: r.state.Hydration}
		values := withoutTags(r.state.Hydration.Values)
		version.Description = values.Get("VersionDescription").Text()
		version.Hydration.Values, version.Hydration.Known = values.JSON(), []string{ec2.DataPath, ec2.DescriptionPath}
	default:
		version, err = r.client.templates().AwaitVersion(ctx, r.state.Schema, r.template.ID, number)
	}
	if err == nil {
		r.versions[number] = version
	}
	return version, err
}

// planAgainst plans the change as if base were the latest version.
func (r *rollout) planAgainst(ctx context.Context, base ec2.Version) (*ccpatch.Plan, error) {
	state, err := stateAt(r.state.Resource, r.state.Schema, r.template, base)
	if err != nil {
		return nil, err
	}
	return r.change.Plan(ctx, state)
}
