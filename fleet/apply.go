package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/live"
)

// Apply carries a plan out, each member as live.Client.Apply does. The canaries are finished before any other
// member starts, and two members that write the same group never run at once. After a failure nothing more
// is started, and what is running is finished. Applying the plan again, or a new one of the same change, does what is left.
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
	ctx = c.pacedFor(ctx, plan.Count(ccpatch.ActionUpdate))
	r := &run{client: c, plan: plan, watch: watch, busy: map[string]bool{}, ended: make(chan *Result)}
	var canaries, others []*Result
	for i := range report.Results {
		switch result := &report.Results[i]; {
		case result.Status != StatusNotStarted:
		case result.Canary:
			canaries = append(canaries, result)
		default:
			others = append(others, result)
		}
	}
	for len(canaries) > 0 {
		r.finish(ctx, slices.Clone(canaries))
		// A canary that was skipped has shown nothing, so another takes its place.
		n := min(len(slices.DeleteFunc(canaries, func(result *Result) bool { return result.Status != StatusSkipped })), len(others))
		canaries, others = others[:n:n], others[n:]
	}
	r.finish(ctx, others)
	c.recount(ctx, report)
	if len(r.failures) == 0 && report.Count(StatusNotStarted) > 0 {
		return report, ctx.Err()
	}
	return report, errors.Join(r.failures...)
}

// run is one attempt at a plan. Only the goroutine that calls finish uses its fields.
type run struct {
	client *Client
	plan   *Plan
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
	return !slices.ContainsFunc(result.groups, func(group string) bool { return r.busy[group] })
}

func (r *run) start(ctx context.Context, result *Result) {
	for _, group := range result.groups {
		r.busy[group] = true
	}
	r.running++
	result.Status = StatusRunning
	r.watch(*result)
	client, selection := *r.client.live, &r.plan.Selection
	if say := client.Progress; say != nil && !selection.IsSingle() {
		client.Progress = func(message string) { say(result.Name + ": " + message) }
	}
	go func() {
		result.Outcome, result.Err = client.ApplyIf(ctx, result.Planned, stillMeets(&client, result.State, selection.Where))
		switch {
		case errors.Is(result.Err, live.ErrDeselected):
			result.Status, result.Err = StatusSkipped, nil
		case result.Err == nil:
			result.Status = StatusDone
		case ctx.Err() != nil:
			result.Status = StatusInterrupted
		default:
			result.Status = StatusFailed
		}
		r.ended <- result
	}()
}

func (r *run) end(result *Result) {
	for _, group := range result.groups {
		delete(r.busy, group)
	}
	r.running--
	if result.Err != nil {
		r.failures = append(r.failures, r.plan.naming(result.Name, result.Err))
	}
	r.watch(*result)
}
