package launchtemplate

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/store"
	"github.com/ccpatch/ccpatch/live"
)

// Options say what a rollout does beyond changing the template.
type Options struct {
	// Follow moves the numbered groups that were on the previous latest version. One pinned further back stays.
	Follow bool
	// Groups moves these Auto Scaling groups, or EKS node groups (name or cluster/name), from whichever number they are on.
	Groups []string
	// SetDefault makes the version the template's default.
	SetDefault bool
	// Refresh replaces the instances of the groups that use the version, and waits for that.
	Refresh bool
	// ExpectVersion, if not 0, blocks the rollout unless it is the latest version.
	ExpectVersion int64
}

// StepKind says what a step does. A rollout has them in this order.
type StepKind string

// The kinds of step.
const (
	StepTags    StepKind = "tags"
	StepVersion StepKind = "version"
	StepDefault StepKind = "default"
	StepGroup   StepKind = "group"
	StepRefresh StepKind = "refresh"
)

// StepStatus says how far a step got.
type StepStatus string

// The statuses. A step that failed or was interrupted may have taken effect.
const (
	StepPending     StepStatus = "pending"
	StepDone        StepStatus = "done"
	StepFailed      StepStatus = "failed"
	StepInterrupted StepStatus = "interrupted"
)

// Step is one write of a rollout.
type Step struct {
	Kind StepKind `json:"kind"`
	// Target is the name of the template or the group.
	Target      string     `json:"target"`
	Description string     `json:"description"`
	Status      StepStatus `json:"status"`

	run func(context.Context) error
}

// Rollout is a template's plan with the ordered steps that carry it out.
// There can be steps although the plan's action is none, when only groups or the default are left to move.
type Rollout struct {
	*ccpatch.Plan
	// Steps is empty if the plan is blocked or needs a replacement.
	Steps []Step `json:"steps"`
	// Version is the one that groups and the default move to. For a new one it is 0 until that has been read back.
	Version int64 `json:"version,omitempty"`
	// Template is the template as it was planned.
	Template ec2.Template `json:"-"`

	client  *Client
	schema  *ccpatch.Schema
	options Options
	journal journal
	// origins are the versions whose numbered groups follow.
	origins []int64
	// traced holds what madeFrom has answered for a start, which takes reads.
	traced map[int64]trace
	target ec2.Version
	tags   map[string]string
}

// intent is a change that can be planned against any version, which lets a rerun recognise the version that it made.
type intent struct {
	// key is the same for the same command.
	key  string
	plan func(base ec2.Version, state *live.State) (*ccpatch.Plan, error)
	// empty says that no change is asked for, only that groups or the default move.
	empty bool
}

// Plan plans a change to a template, named by id or by name, and what follows from it.
// It fills in the request's Live and Hydration. Planning the same again after a failure
// gives the steps that are left.
func (c *Client) Plan(ctx context.Context, idOrName string, request ccpatch.Request, options Options) (*Rollout, error) {
	template, schema, err := c.open(ctx, idOrName)
	if err != nil {
		return nil, err
	}
	edits, _ := json.Marshal(request.Edits)
	return c.planRollout(ctx, template, schema, options, intent{
		key:   store.Key(string(request.Desired), string(request.Prior), string(edits), fmt.Sprint(request.Prune)),
		empty: len(request.Desired)+len(request.Edits) == 0,
		plan: func(_ ec2.Version, state *live.State) (*ccpatch.Plan, error) {
			request.Live, request.Hydration = state.Live, state.Hydration
			return ccpatch.PlanUpdate(schema, request)
		},
	})
}

func (c *Client) planRollout(ctx context.Context, template ec2.Template, schema *ccpatch.Schema, options Options, change intent) (*Rollout, error) {
	r := &Rollout{
		Template: template, Steps: []Step{},
		client: c, schema: schema, options: options, journal: c.openJournal(template.ID, change.key), traced: map[int64]trace{},
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	groups := sync.OnceValues(func() ([]Reference, error) { return c.groupRefs(ctx, template) })
	if options.movesGroups() {
		go func() { _, _ = groups() }() // They are needed for certain, so they are read meanwhile.
	}
	latest, err := c.templates.AwaitVersion(ctx, schema, template.ID, template.Latest)
	if err != nil {
		return nil, err
	}
	if r.Plan, err = r.planWhatIsLeft(ctx, latest, change); err != nil {
		return nil, err
	}
	r.planTags()
	if makesVersion(r.Plan) {
		r.planVersion()
	} else if err := r.resume(ctx, latest, change); err != nil {
		return nil, err
	}
	if template.Managed && r.Action != ccpatch.ActionNone {
		block(r.Plan, codes.Managed, "", "an AWS service manages this template", "change it through that service")
	}
	if options.SetDefault && (r.Version == 0 || r.Version != template.Default) {
		r.add(StepDefault, template.Name, r.setDefault, "make %s the default, in place of %d", r.versionName(), template.Default)
	}
	if !r.Stopped() && (options.movesGroups() || r.has(StepVersion) || r.has(StepDefault)) {
		if err := r.planGroups(ctx, groups); err != nil {
			return nil, err
		}
	}
	if r.Stopped() {
		r.Steps = []Step{}
	}
	return r, nil
}

func (o Options) movesGroups() bool { return o.Follow || len(o.Groups) > 0 || o.Refresh }

func (r *Rollout) planAgainst(base ec2.Version, change intent) (*ccpatch.Plan, error) {
	state, err := r.client.stateAt(r.Template, r.schema, base)
	if err != nil {
		return nil, err
	}
	return change.plan(base, state)
}

// makesVersion reports whether a plan changes anything but the template's own tags.
func makesVersion(plan *ccpatch.Plan) bool {
	return slices.ContainsFunc(plan.Changes, changesVersion)
}

// changesVersion reports whether a change is to what a version holds, and not to the template's own tags.
func changesVersion(c ccpatch.Change) bool { return !document.IsUnder(c.Path, ec2.TagsPath) }

func (r *Rollout) planVersion() {
	r.origins = append(slices.Clone(r.journal.Origins), r.Template.Latest)
	r.expect(r.Template.Latest)
	r.add(StepVersion, r.Template.Name, r.makeVersion, "make a new version from version %d", r.Template.Latest)
}

func (r *Rollout) expect(version int64) {
	if expected := r.options.ExpectVersion; expected != 0 && expected != version {
		block(r.Plan, codes.WrongVersion, "", fmt.Sprintf("the latest version is %d, not the expected %d", r.Template.Latest, expected),
			"see what changed with the versions command, then expect the latest")
	}
}

func (r *Rollout) add(kind StepKind, target string, run func(context.Context) error, format string, args ...any) {
	r.Steps = append(r.Steps, Step{kind, target, fmt.Sprintf(format, args...), StepPending, run})
}

func (r *Rollout) has(kind StepKind) bool {
	return slices.ContainsFunc(r.Steps, func(step Step) bool { return step.Kind == kind })
}

func (r *Rollout) versionName() string {
	if r.Version == 0 {
		return "the new version"
	}
	return fmt.Sprint("version ", r.Version)
}

// block adds an error finding to a plan, which then has no patch.
func block(plan *ccpatch.Plan, code, path, message, fix string) {
	plan.Findings = append(plan.Findings, ccpatch.Finding{Code: code, Severity: ccpatch.SeverityError, Path: path, Message: message, Fix: fix})
	if plan.Patch = (ccpatch.Patch{}); plan.Action != ccpatch.ActionReplace {
		plan.Action = ccpatch.ActionBlocked
	}
}

func (r *Rollout) note(severity ccpatch.Severity, code, message, fix string) {
	r.Findings = append(r.Findings, ccpatch.Finding{Code: code, Severity: severity, Message: message, Fix: fix})
}

// model parses JSON that the planner wrote.
func model(data json.RawMessage) document.Value {
	value, _ := document.Parse(data)
	return value
}

// Run carries out the pending steps in order, and stops at the first that fails.
// Afterwards each step's Status says what ran.
func (r *Rollout) Run(ctx context.Context) error {
	if r.Stopped() {
		return fmt.Errorf("a plan whose action is %s cannot be run", r.Action)
	}
	if err := r.checkFresh(ctx); err != nil {
		return err
	}
	for i := range r.Steps {
		step := &r.Steps[i]
		if step.Status == StepDone {
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		r.client.live.Report("[%d/%d] %s", i+1, len(r.Steps), step.Description)
		if err := step.run(ctx); err != nil {
			if step.Status = StepFailed; ctx.Err() != nil {
				step.Status = StepInterrupted
			}
			return err
		}
		step.Status = StepDone
	}
	r.journal.close()
	return nil
}
