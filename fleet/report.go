package fleet

import (
	"context"
	"errors"
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
)

// Status says how far a run got with one resource.
type Status string

// The statuses. A resource that failed or was interrupted may have been changed in part.
const (
	StatusUnchanged   Status = "unchanged"
	StatusNotStarted  Status = "not-started"
	StatusRunning     Status = "running"
	StatusDone        Status = "done"
	StatusFailed      Status = "failed"
	StatusInterrupted Status = "interrupted"
	// StatusBlocked means that the resource's own plan is blocked, or needs a replacement.
	StatusBlocked Status = "blocked"
	// StatusSkipped means that the resource no longer met the conditions when its turn came, and was left as it is.
	StatusSkipped Status = "skipped"
	// StatusPartlyDone and StatusStale come only from [Client.Inspect]. A stale resource has a step that can no longer be done.
	StatusPartlyDone Status = "partly-done"
	StatusStale      Status = "stale"
)

// Result is what a run did to one resource.
type Result struct {
	*Member
	Status Status
	// Outcome is nil unless the resource was started and has ended.
	Outcome *live.Outcome
	Err     error

	groups []string
}

// Report has a result for each member of a plan, in the plan's order.
type Report struct {
	Results []Result

	stillBehind map[*live.Planned][]string
}

// Count returns how many results have the status.
func (r *Report) Count(status Status) (n int) {
	for i := range r.Results {
		if r.Results[i].Status == status {
			n++
		}
	}
	return n
}

// Report returns the report of a run that has not started.
func (p *Plan) Report() *Report {
	report := &Report{Results: make([]Result, len(p.Members))}
	for i := range p.Members {
		member, status := &p.Members[i], StatusNotStarted
		if member.Action == ccpatch.ActionNone {
			status = StatusUnchanged
		} else if member.Stopped() {
			status = StatusBlocked
		}
		report.Results[i] = Result{Member: member, Status: status, groups: member.groups()}
	}
	return report
}

// Behind names the groups that still launch what the plan was to replace: those that it leaves behind, and those that it has not reached yet.
func (r *Report) Behind() (groups []string) {
	for i := range r.Results {
		still, wasRead := r.stillBehind[r.Results[i].Planned]
		if !wasRead {
			still = r.Results[i].unreached()
		}
		groups = append(groups, still...)
	}
	return slices.Compact(slices.Sorted(slices.Values(groups)))
}

// unreached names the groups that a member has not given its change. One that was rolled back no longer means to.
func (r *Result) unreached() []string {
	if r.Outcome != nil && r.Outcome.RolledBack {
		return nil
	}
	groups := slices.Clone(r.Behind)
	for _, effect := range r.Effects {
		if len(effect.Changes) > 0 && !r.hasDelivered(&effect) {
			groups = append(groups, effect.Target)
		}
	}
	return groups
}

// recount reads the unreached groups again, since others may have moved them after the plan was made.
func (c *Client) recount(ctx context.Context, report *Report) {
	unreached := map[*live.Planned][]string{}
	for i := range report.Results {
		if groups := report.Results[i].unreached(); len(groups) > 0 && report.Results[i].State != nil {
			unreached[report.Results[i].Planned] = groups
		}
	}
	if c.templates != nil && len(unreached) > 0 {
		report.stillBehind = c.templates.StillBehind(ctx, unreached)
	}
}

// hasDelivered reports whether a group launches what an effect gives it. Its instances may not run that yet.
func (r *Result) hasDelivered(effect *live.Effect) bool {
	kind, isByStep := map[string]live.StepKind{
		launchtemplate.RouteMove: launchtemplate.StepGroup, launchtemplate.Latest: launchtemplate.StepVersion, launchtemplate.Default: launchtemplate.StepDefault,
	}[effect.Route]
	return !isByStep || r.Outcome != nil && slices.ContainsFunc(r.Outcome.Steps, func(step live.Step) bool {
		return step.Kind == kind && step.Status == live.StepDone && (kind != launchtemplate.StepGroup || step.Target == effect.Target)
	})
}

// Inspect says how far a plan has got, by reading alone. The result of a stale resource has an error that says why.
func (c *Client) Inspect(ctx context.Context, plan *Plan) (*Report, error) {
	report := plan.Report()
	ctx = c.pacedFor(ctx, plan.Count(ccpatch.ActionUpdate))
	return report, c.forEach(ctx, len(report.Results), func(ctx context.Context, i int) error {
		result := &report.Results[i]
		if result.Status != StatusNotStarted {
			return nil
		}
		outcome, err := c.live.InspectIf(ctx, result.Planned, stillMeets(c.live, result.State, plan.Selection.Where))
		isDone := func(step live.Step) bool { return step.Status == live.StepDone }
		switch result.Outcome = outcome; {
		case errors.Is(err, live.ErrDeselected):
			result.Status = StatusSkipped
		case outcome == nil:
			return plan.naming(result.Name, err)
		case err != nil:
			result.Status, result.Err = StatusStale, err
		case !slices.ContainsFunc(outcome.Steps, func(step live.Step) bool { return !isDone(step) }):
			result.Status = StatusDone
		case slices.ContainsFunc(outcome.Steps, isDone):
			result.Status = StatusPartlyDone
		}
		return nil
	})
}
