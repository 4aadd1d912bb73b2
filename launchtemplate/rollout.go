package launchtemplate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/option"
	"github.com/ccpatch/ccpatch/live"
)

var errEC2Denied = errors.New("a rollout has to read the template from EC2: allow the IAM actions ec2:DescribeLaunchTemplates and ec2:DescribeLaunchTemplateVersions")

// rollout is the planning of one change to a template. Its result is a list of steps, which need nothing of it.
type rollout struct {
	*draft
	*history
	options Options
	shared  *sharedReads
	where   *conditions
	change  live.Change
	// plans holds the change's plan against each version, or nil where it does not fit.
	plans map[int64]*ccpatch.Plan

	// restores is the version whose whole data a rollback restores, and undoing the change that one reverts instead.
	restores int64
	undoing  *undoing
	// undoesConditions says that the conditions named that change, so that every version which meets them is to be left.
	undoesConditions bool
	// saved is set for the rollback of a plan.
	saved *savedSteps
	// onlyFinishes says that the latest version does not meet the conditions, so that no version is made.
	// isLeftAlone says that no earlier run is to be finished either, so that the groups are only named.
	onlyFinishes, isLeftAlone bool

	// base is the version that the change builds on.
	base int64
	// version is the one that groups and the default move to. It is 0 for a new one.
	version    int64
	targetData document.Value
	// resumedFrom is the version that an earlier run built on, if that has made the rollout's version already.
	resumedFrom int64
	// origins are the versions whose groups follow.
	origins []int64
	users   []*user
	// making, tags and newDefault are nil unless the rollout makes a version, changes the template's own tags, or moves the default.
	making     *versionWork
	tags       *tagChange
	newDefault *hop

	steps   []live.Step
	effects []live.Effect
	behind  []string
	// notes are findings from before there was a draft.
	notes, objections []ccpatch.Finding
}

func newRollout(h *templateHandler, client *live.Client, state *live.State, change live.Change) *rollout {
	r := &rollout{
		history: newHistory(h.client.through(client), state), options: h.options, shared: cmp.Or(h.shared, &sharedReads{}),
		where: h.where, change: change, plans: map[int64]*ccpatch.Plan{},
	}
	r.base = r.template.Latest
	return r
}

func (r *rollout) plan(ctx context.Context) (*live.Planned, error) {
	for _, choose := range []func(context.Context) error{r.checkSelected, r.chooseBase, r.chooseRollback} {
		if err := choose(ctx); err != nil {
			return nil, err
		}
	}
	if !r.undoesFailure() {
		r.change = r.client.withDataChecked(r.change)
	}
	plan, planErr := r.planAgainstBase(ctx)
	r.template = templateOf(r.state)
	lacksData := planErr == nil && plan.Action == ccpatch.ActionUpdate && makesVersion(plan) && !knows(r.state, ec2.DataPath)
	if !knows(r.state, ec2.TagsPath) || lacksData {
		return r.planWithoutEC2(plan, planErr)
	}
	if err := r.startDraft(ctx, plan, planErr); err != nil {
		return nil, err
	}
	for _, next := range []func(context.Context) error{r.planTemplate, r.planDefault, r.planGroups, r.checkImages} {
		if err := next(ctx); err != nil {
			return nil, err
		}
	}
	r.addTagsStep()
	return r.finishRollout()
}

func (r *rollout) chooseBase(ctx context.Context) error {
	if err := r.options.checkPreferences(); err != nil || r.options.From == "" {
		return err
	}
	if r.isRollback() {
		return errors.New("a rollback builds on no other version, so " + option.From + " cannot go with " + option.Rollback)
	}
	base, err := r.readGiven(ctx, r.options.From)
	r.base = base.Number
	return err
}

func (r *rollout) planAgainstBase(ctx context.Context) (*ccpatch.Plan, error) {
	if r.base == r.template.Latest {
		return r.change.Plan(ctx, r.state)
	}
	if err := r.hydrate(ctx); err != nil {
		return nil, err
	}
	state, err := r.stateAt(r.versions[r.base])
	if err != nil {
		return nil, err
	}
	return r.change.Plan(ctx, state)
}

// hydrate adds the latest version to the state.
func (r *rollout) hydrate(ctx context.Context) error {
	return r.client.live.Hydrate(ctx, r.state, []string{ec2.DataPath, ec2.DescriptionPath})
}

// planAgainst plans the change as if a version were the latest. It returns nil if the change does not fit that version.
func (r *rollout) planAgainst(ctx context.Context, version ec2.Version) *ccpatch.Plan {
	plan, isKnown := r.plans[version.Number]
	if !isKnown && version.Number != 0 {
		if state, err := r.stateAt(version); err == nil {
			plan, _ = r.change.Plan(ctx, state)
		}
		r.plans[version.Number] = plan
	}
	return plan
}

// isAsDeclared reports whether a version needs nothing of the change.
func (r *rollout) isAsDeclared(ctx context.Context, version ec2.Version) bool {
	plan := r.planAgainst(ctx, version)
	return plan != nil && !needsVersion(plan)
}

// isForProvider reports whether another tool holds the resource's declaration, and plans its groups.
func (r *rollout) isForProvider() bool { return r.change.IsPatch || r.change.Request.OnlyChanges }

// asksNoChange reports whether the rollout only moves groups or the default.
func (r *rollout) asksNoChange() bool {
	return !r.isRollback() && !r.change.IsPatch && len(r.change.Request.Desired)+len(r.change.Request.Edits) == 0
}

func (r *rollout) planWithoutEC2(plan *ccpatch.Plan, planErr error) (*live.Planned, error) {
	switch {
	case planErr != nil:
		return nil, planErr
	case !r.options.IsZero() || r.isRollback():
		return nil, errEC2Denied
	}
	return planAsPatch(plan), nil
}

// planTemplate settles which version the rollout leads to, and adds the step that makes it.
func (r *rollout) planTemplate(ctx context.Context) error {
	r.ignoreGeneratedDescription()
	if !makesVersion(&r.Plan) && r.Action != ccpatch.ActionReplace {
		if len(r.Changes) > 0 {
			r.ignoreVersionFindings()
		}
		if err := r.resume(ctx); err != nil {
			return err
		}
	}
	if len(r.Changes) > 0 && r.Action != ccpatch.ActionReplace {
		r.reviewTags()
		r.planTags()
	}
	if makesVersion(&r.Plan) || r.leavesTagsToHandler() {
		if err := r.planVersion(ctx); err != nil {
			return err
		}
	} else {
		r.targetData = dataOf(r.versions[r.version])
	}
	r.checkExpected()
	if r.template.Managed && (r.making != nil || r.tags != nil) {
		r.block(codes.Managed, "", "An AWS service manages this template.", "Change it through that service.")
	}
	return nil
}

func (r *rollout) planVersion(ctx context.Context) error {
	r.version, r.resumedFrom, r.origins = 0, 0, append(r.origins, r.base)
	r.targetData = r.result.Target.Get(dataProperty)
	description := fmt.Sprint("make a new version from version ", r.base)
	if restored := r.restoredVersion(); restored != 0 {
		description = fmt.Sprint("make a new version with the data of version ", restored)
	} else if r.undoing != nil {
		description += fmt.Sprint(", without the change that was made in version ", r.undoing.first.Number)
	}
	r.making = &versionWork{client: r.client, Latest: r.template.Latest, AnyDescription: r.writesDescription(&r.Plan)}
	if generated := r.planDescription(); generated != "" {
		description += fmt.Sprintf(", described as %q", generated)
	}
	r.add(StepVersion, r.template.Name, r.making, description)
	if r.Stopped() {
		return nil
	}
	if r.base != r.template.Latest {
		return r.noteSkippedVersions(ctx)
	}
	_, err := r.read(ctx, r.base)
	return err
}

// checkExpected blocks the rollout unless the expected version is the latest, or was when an earlier run made the rollout's.
func (r *rollout) checkExpected() {
	expected := r.options.ExpectVersion
	wasLatest := r.resumedFrom != 0 && (expected == r.resumedFrom || expected == r.version-1)
	if expected != 0 && expected != r.template.Latest && !wasLatest {
		r.block(codes.WrongVersion, "", fmt.Sprintf("The latest version is %d, not the expected %d.", r.template.Latest, expected),
			fmt.Sprintf("Compare the two versions. To go on with the latest, "+option.ExpectVersion+" %d.", r.template.Latest))
	}
}

func (r *rollout) finishRollout() (*live.Planned, error) {
	r.Findings = append(r.Findings, r.notes...)
	switch {
	case r.Stopped():
		r.steps, r.effects = nil, nil
	case len(r.steps) > 0:
		r.Action = ccpatch.ActionUpdate
	case r.onlyFinishes && len(r.behind) == 0:
		return nil, ErrNotSelected
	default:
		r.Action, r.Patch, r.Recomputed = ccpatch.ActionNone, ccpatch.Patch{}, nil
	}
	planned := r.finish()
	planned.Steps, planned.Effects, planned.Behind, planned.Version = append([]live.Step{}, r.steps...), r.effects, r.behind, r.version
	planned.Unfinished = r.resumedFrom != 0 && len(r.steps) > 0
	planned.Objections, planned.RollsBackOnFailure = r.objections, r.options.RollbackOnFailure
	return planned, nil
}

// makesVersion reports whether a plan changes anything but the template's own tags.
func makesVersion(plan *ccpatch.Plan) bool { return slices.ContainsFunc(plan.Changes, changesVersion) }

// needsVersion is makesVersion, and also holds for a rollback whose change a conflict keeps from being made.
func needsVersion(plan *ccpatch.Plan) bool {
	return makesVersion(plan) || slices.ContainsFunc(plan.Findings, func(f ccpatch.Finding) bool { return f.Code == codes.ChangedSince && !inTags(f.Path) })
}

func changesVersion(c ccpatch.Change) bool { return !inTags(c.Path) }

func (r *rollout) add(kind live.StepKind, target string, work live.Work, description string) {
	r.steps = append(r.steps, live.Step{Kind: kind, Target: target, Description: description, Status: live.StepPending, Work: work})
}

// start returns the version that the rollout's version is, or was, built on.
func (r *rollout) start() int64 { return cmp.Or(r.resumedFrom, r.base) }

// versionName names a version, where 0 is the one that is yet to be made.
func versionName(number int64) string {
	if number == 0 {
		return "the new version"
	}
	return fmt.Sprint("version ", number)
}
