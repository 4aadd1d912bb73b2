package live

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
)

// ErrStale is in the error for a resource that changed after it was planned. Nothing was written.
var ErrStale = errors.New("changed since it was planned, so nothing was written; plan again")

// Outcome says what an update did, whether or not it succeeded.
type Outcome struct {
	// RequestToken is Cloud Control's name for the update, or empty if none was started.
	RequestToken string
	// State is the resource as it was read after a success.
	State *State
	// Steps are the plan's, each with the status that it reached.
	Steps []Step
	// Version is the launch template version that the steps led to, or 0.
	Version int64
	// Unverified has a finding for each change that reading back could not confirm after a success:
	// one that waits for a maintenance window, or a write-only value that no read returns.
	Unverified []ccpatch.Finding
}

// NotAppliedError says that Cloud Control reported a success which reading back does not bear out.
type NotAppliedError struct {
	Resource Resource
	Findings []ccpatch.Finding
}

func (e *NotAppliedError) Error() string {
	var paths []string
	for _, finding := range e.Findings {
		paths = append(paths, finding.Path)
	}
	return fmt.Sprintf("the update of %s was reported as a success, but these do not read back as planned: %s", e.Resource, strings.Join(paths, ", "))
}

// Apply carries a plan out. It reads again and refuses a plan that has gone stale, writes, waits,
// and then fails unless every change reads back. It returns an outcome even with an error.
// The error's text holds none of the plan's secrets, whichever service quoted them.
func (c *Client) Apply(ctx context.Context, planned *Planned) (*Outcome, error) {
	outcome, err := c.apply(ctx, planned)
	return outcome, redactError(err, planned.Redact)
}

func (c *Client) apply(ctx context.Context, planned *Planned) (*Outcome, error) {
	untouched := &Outcome{State: planned.State, Steps: planned.Steps, Version: planned.Version}
	switch {
	case planned.Stopped():
		return untouched, stoppedError(planned.Plan)
	case planned.State == nil || planned.State.Offline || planned.change.Plan == nil || patch.Of(planned.Plan) == nil:
		return untouched, errors.New("only a plan that was made by reading the resource from AWS can be applied")
	case planned.Procedure.Run != nil:
		return planned.Procedure.Run(ctx, c)
	case planned.Action == ccpatch.ActionNone:
		return untouched, nil
	}
	return c.update(ctx, planned.State.Resource, planned.change, planned)
}

// Update is Apply for a change that nobody reviews first: it reads, plans and writes in one go.
// A [Handler] uses it for the steps that change other resources.
func (c *Client) Update(ctx context.Context, resource Resource, change Change) (*Outcome, error) {
	return c.update(ctx, resource, change, nil)
}

// update plans a change afresh and writes it. If shown is set, the fresh plan must be the same.
func (c *Client) update(ctx context.Context, resource Resource, change Change, shown *Planned) (*Outcome, error) {
	u := &update{client: c, resource: resource, change: change, shown: shown, guardsLeft: guardAttempts}
	var err error
	_, waitErr := c.pacer().UntilFree(ctx, resource, func() (bool, error) {
		err = u.write(ctx)
		var failure *UpdateError
		return !errors.As(err, &failure) || !failure.Busy(), nil
	})
	outcome := &Outcome{RequestToken: u.requestToken}
	switch {
	case err != nil || waitErr != nil:
		return outcome, errors.Join(err, waitErr)
	case u.fresh.Action == ccpatch.ActionNone:
		outcome.State = u.fresh.State
	default:
		err = c.verify(ctx, u.fresh, outcome)
	}
	return outcome, err
}

// update is one change on its way to Cloud Control.
type update struct {
	client       *Client
	resource     Resource
	change       Change
	shown, fresh *Planned
	guardsLeft   int
	requestToken string
}

// write plans and sends, and does both again for as long as the guards may be why the patch was refused.
func (u *update) write(ctx context.Context) error {
	for {
		if err := u.replan(ctx); err != nil || u.fresh.Action == ccpatch.ActionNone {
			return err
		}
		var guards ccpatch.Patch
		if u.guardsLeft > 0 {
			guards = u.fresh.guards()
		}
		var err error
		u.requestToken, err = u.client.sendOnce(ctx, u.fresh, slices.Concat(guards, u.fresh.Patch))
		var failure *UpdateError
		switch {
		case !errors.As(err, &failure):
			return err
		case len(guards) > 0 && failure.TestFailed():
			u.guardsLeft--
		case len(guards) > 0 && failure.PatchRefused():
			u.guardsLeft = 0
		case u.fresh.Procedure.Recover != nil:
			// The request has failed for good, so its token says nothing of what comes next.
			u.requestToken = ""
			return u.fresh.Procedure.Recover(ctx, u.client, failure)
		default:
			return err
		}
	}
}

func (u *update) replan(ctx context.Context) error {
	state, err := u.client.Read(ctx, u.resource)
	if err != nil {
		return err
	}
	u.fresh, err = u.client.planChange(ctx, state, u.change)
	switch {
	case err != nil || u.fresh.Action == ccpatch.ActionNone:
		return err
	case u.shown != nil && (u.fresh.Action != u.shown.Action || !patch.Of(u.fresh.Plan).DoesTheSameAs(patch.Of(u.shown.Plan))):
		return fmt.Errorf("%s %w", u.resource, ErrStale)
	case u.fresh.Stopped():
		return fmt.Errorf("%s: %w", u.resource, stoppedError(u.fresh.Plan))
	}
	return nil
}

// verify reads a resource until it shows what was planned, since reads can lag a write.
// If it never does, the error is a *NotAppliedError.
func (c *Client) verify(ctx context.Context, planned *Planned, outcome *Outcome) error {
	var state *State
	var findings []ccpatch.Finding
	isError := func(f ccpatch.Finding) bool { return f.Severity == ccpatch.SeverityError }
	_, err := c.pacer().Eventually(ctx, func() (_ bool, err error) {
		if state, err = c.Read(ctx, planned.State.Resource); err != nil {
			return false, err
		}
		if err = c.Hydrate(ctx, state, planned.State.Hydration.Known); err != nil {
			return false, err
		}
		findings, err = planned.Verify(state.Schema, state.Live, state.Hydration)
		return !slices.ContainsFunc(findings, isError), err
	})
	switch {
	case err != nil:
		return fmt.Errorf("%s was updated, but could not be read back: %w", planned.State.Resource, err)
	case slices.ContainsFunc(findings, isError):
		return &NotAppliedError{planned.State.Resource, slices.DeleteFunc(findings, func(f ccpatch.Finding) bool { return !isError(f) })}
	}
	outcome.State, outcome.Unverified = state, slices.Concat(findings, unreadableChanges(planned.Plan, state))
	return nil
}

// unreadableChanges returns a finding for each write-only property that a plan changes and the state does not show.
func unreadableChanges(plan *ccpatch.Plan, state *State) (findings []ccpatch.Finding) {
	for _, pointer := range append(state.Schema.WriteOnly(), state.Hydration.Hidden...) {
		place := document.ParsePointer(pointer)
		isChanged := func(c patch.Change) bool {
			return place.Covers(c.Path) || place.Overlaps(c.Path) && c.After.Has(place[len(c.Path):])
		}
		wasRead := document.AnyPointerCovers(state.Hydration.Known, place) && !slices.Contains(state.Hydration.Hidden, pointer)
		if !wasRead && slices.ContainsFunc(patch.Of(plan).Changes, isChanged) {
			findings = append(findings, ccpatch.Finding{
				Code: codes.Unchecked, Severity: ccpatch.SeverityInfo, Path: pointer, Message: "This value is write-only, so it was sent but cannot be read back.",
			})
		}
	}
	return findings
}

// stoppedError says why a plan cannot be applied, with a line for each of its errors and warnings.
func stoppedError(plan *ccpatch.Plan) error {
	lines := []string{fmt.Sprintf("a plan whose action is %s cannot be applied", plan.Action)}
	for _, finding := range plan.Findings {
		if finding.Severity != ccpatch.SeverityInfo {
			lines = append(lines, finding.String())
		}
	}
	return errors.New(strings.Join(lines, "\n"))
}
