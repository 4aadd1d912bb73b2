package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ccpatch/ccpatch"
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
)

// Result is what a run did to one resource.
type Result struct {
	*Member
	Status Status
	// Outcome is nil unless the resource was started and has ended.
	Outcome *live.Outcome
	Err     error
}

// Report has a result for each member of a plan, in the plan's order.
type Report struct {
	Results []Result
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
		report.Results[i] = Result{Member: &p.Members[i], Status: StatusNotStarted}
		if p.Members[i].Action == ccpatch.ActionNone {
			report.Results[i].Status = StatusUnchanged
		}
	}
	return report
}

// Apply carries a plan out, each member as live.Client.Apply does. The canaries are finished before any other
// member starts, and two members that write the same group never run at once. After a failure nothing more
// is started, and what is running is finished. Planning and applying the same change again does what is left.
//
// Watch, which may be nil, is told when a member starts and when it ends, one call at a time. The live
// client's Progress gets each member's messages after its name. Apply returns a report even with an error.
func (c *Client) Apply(ctx context.Context, plan *Plan, watch func(Result)) (*Report, error) {
	report := plan.Report()
	if plan.Stopped() {
		return report, fmt.Errorf("a plan whose action is %s cannot be applied", plan.Action)
	}
	if watch == nil {
		watch = func(Result) {}
	}
	r := &run{client: c, notes: plan.notes, watch: watch, busy: map[string]bool{}, ended: make(chan *Result)}
	var canaries, others []*Result
	for i := range report.Results {
		switch result := &report.Results[i]; {
		case result.Status == StatusUnchanged:
			r.notes.remove(result.Identifier)
		case result.Canary:
			canaries = append(canaries, result)
		default:
			others = append(others, result)
		}
	}
	r.finish(ctx, canaries)
	r.finish(ctx, others)
	if len(r.failures) == 0 && report.Count(StatusNotStarted) > 0 {
		return report, ctx.Err()
	}
	return report, errors.Join(r.failures...)
}

// run is one attempt at a plan. Only the goroutine that calls finish uses its fields.
type run struct {
	client *Client
	notes  notes
	watch  func(Result)
	// busy holds the groups that running members write.
	busy     map[string]bool
	running  int
	ended    chan *Result
	failures []error
}

// finish starts the waiting members in order, as room allows, and returns when none is running.
func (r *run) finish(ctx context.Context, waiting []*Result) {
	for {
		next := -1
		if len(r.failures) == 0 && ctx.Err() == nil && r.running < r.client.parallel() {
			next = slices.IndexFunc(waiting, r.isFree)
		}
		switch {
		case next >= 0:
			r.start(ctx, waiting[next])
			// Closing the gap from the front takes no time when, as is usual, the first one was free.
			copy(waiting[1:], waiting[:next])
			waiting = waiting[1:]
		case r.running > 0:
			r.end(<-r.ended)
		default:
			return
		}
		r.collectEnded()
	}
}

// collectEnded takes in every member that has ended, so that a failure is known before another member starts.
func (r *run) collectEnded() {
	for {
		select {
		case result := <-r.ended:
			r.end(result)
		default:
			return
		}
	}
}

func (r *run) isFree(result *Result) bool {
	return !slices.ContainsFunc(result.writes, func(group string) bool { return r.busy[group] })
}

func (r *run) start(ctx context.Context, result *Result) {
	for _, group := range result.writes {
		r.busy[group] = true
	}
	r.running++
	result.Status = StatusRunning
	r.watch(*result)
	client, notes := *r.client.live, r.notes
	if say := client.Progress; say != nil {
		client.Progress = func(message string) { say(result.Name + ": " + message) }
	}
	go func() {
		notes.add(result.Identifier)
		result.Outcome, result.Err = client.Apply(ctx, result.Planned)
		switch {
		case result.Err == nil:
			result.Status = StatusDone
		case ctx.Err() != nil:
			result.Status = StatusInterrupted
		default:
			result.Status = StatusFailed
		}
		wasUntouched := !result.Unfinished && !slices.ContainsFunc(result.Outcome.Steps, hasBegun)
		if result.Err == nil || wasUntouched {
			notes.remove(result.Identifier)
		}
		r.ended <- result
	}()
}

func hasBegun(step live.Step) bool { return step.Status != live.StepPending }

func (r *run) end(result *Result) {
	for _, group := range result.writes {
		delete(r.busy, group)
	}
	r.running--
	if result.Err != nil {
		r.failures = append(r.failures, fmt.Errorf("%s: %w", result.Name, result.Err))
	}
	r.watch(*result)
}
