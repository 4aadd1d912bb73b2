package launchtemplate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/document"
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
	// versions holds those that have been read. It has all that exist from listedFrom to the latest.
	versions   map[int64]ec2.Version
	listedFrom int64
	// notes are findings from before there was a draft.
	notes []ccpatch.Finding

	steps   []step
	effects []live.Effect
	// base is the version that the change builds on, and ownChanges are what it changes there.
	base       int64
	ownChanges []ccpatch.Change
	// version is the one that groups and the default move to. It is 0 for a new one, until that has been read back.
	version    int64
	targetData document.Value
	// resumedFrom is the base, if an earlier run has made the version already.
	resumedFrom int64
	rollbackTo  int64
	// origins are the versions whose groups follow.
	origins []int64
	users   []*user
	// instanceVersions holds, for each group that is refreshed, the other versions that its instances run.
	instanceVersions map[string][]int64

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
		state: state, template: templateOf(state), versions: map[int64]ec2.Version{}, instanceVersions: map[string][]int64{},
	}
}

func (r *rollout) plan(ctx context.Context) (*live.Planned, error) {
	if err := r.chooseVersions(ctx); err != nil {
		return nil, err
	}
	r.journal = r.client.openJournal(r.template.ID, r.commandKey())
	plan, planErr := r.planAgainstBase(ctx)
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

// chooseVersions reads the versions that the options name.
func (r *rollout) chooseVersions(ctx context.Context) error {
	r.base, r.listedFrom = r.template.Latest, r.template.Latest
	if err := r.options.checkPreferences(); err != nil {
		return err
	}
	if r.options.Rollback != "" {
		return r.chooseRollback(ctx)
	}
	if r.options.From == "" {
		return nil
	}
	base, err := r.readGiven(ctx, r.options.From)
	r.base, r.versions[base.Number] = base.Number, base
	if r.base == r.template.Latest {
		r.options.From = ""
	}
	return err
}

func (r *rollout) planAgainstBase(ctx context.Context) (*ccpatch.Plan, error) {
	if r.base == r.template.Latest {
		return r.change.Plan(ctx, r.state)
	}
	if err := r.client.live.Hydrate(ctx, r.state, []string{ec2.DataPath, ec2.DescriptionPath}); err != nil {
		return nil, err
	}
	return r.planAgainst(ctx, r.versions[r.base])
}

// isForProvider reports whether another tool holds the resource's declaration, and plans its groups.
func (r *rollout) isForProvider() bool { return r.change.IsPatch || r.change.Request.OnlyChanges }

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
	r.ignoreGeneratedDescription()
	if len(r.Changes) > 0 && r.Action != ccpatch.ActionReplace {
		if !makesVersion(&r.Plan) {
			r.ignoreVersionFindings()
		}
		r.review()
		r.planTags()
	}
	planNext := r.resume
	if r.needsVersion() {
		planNext = r.planVersion
	}
	if err := planNext(ctx); err != nil {
		return err
	}
	if r.version != 0 {
		r.targetData = dataOf(r.versions[r.version])
	}
	if r.template.Managed && len(r.steps) > 0 {
		r.block(codes.Managed, "", "An AWS service manages this template.", "Change it through that service.")
	}
	return r.planDefault(ctx)
}

func (r *rollout) finishRollout() *live.Planned {
	r.Findings = append(r.Findings, r.notes...)
	switch {
	case r.Stopped():
		r.steps, r.effects = nil, nil
	case len(r.steps) > 0:
		r.Action = ccpatch.ActionUpdate
	default:
		r.Action, r.Patch, r.Recomputed = ccpatch.ActionNone, ccpatch.Patch{}, nil
	}
	planned := r.finish()
	planned.Steps, planned.Effects, planned.Version, planned.Procedure.Run = r.pendingSteps(), r.effects, r.version, r.run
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

func (r *rollout) planVersion(ctx context.Context) error {
	r.version, r.origins = 0, append(slices.Clone(r.journal.Origins), r.base)
	r.ownChanges, r.targetData = r.Changes, r.result.Target.Get(dataProperty)
	r.expect(r.template.Latest)
	description := fmt.Sprint("make a new version from version ", r.base)
	if r.options.Rollback != "" {
		description = fmt.Sprint("make a new version with the data of version ", r.rollbackTo)
	}
	if generated := r.planDescription(); generated != "" {
		description += fmt.Sprintf(", described as %q", generated)
	}
	r.add(StepVersion, r.template.Name, (*run).makeVersion, "%s", description)
	if r.Stopped() {
		return nil
	}
	if r.base != r.template.Latest {
		return r.noteSkippedVersions(ctx)
	}
	_, err := r.readVersion(ctx, r.base)
	return err
}

func (r *rollout) expect(accepted ...int64) {
	if expected := r.options.ExpectVersion; expected != 0 && !slices.Contains(accepted, expected) {
		r.block(codes.WrongVersion, "", fmt.Sprintf("The latest version is %d, not the expected %d.", r.template.Latest, expected),
			"Compare the two versions, and then expect the latest.")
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
