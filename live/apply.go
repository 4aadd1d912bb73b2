package live

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
)

// ErrStale is in the error for a resource that changed after it was planned. Nothing was written.
var ErrStale = errors.New("changed since it was planned, so nothing was written; plan again")

// Outcome is the result of an update that succeeded.
type Outcome struct {
	// RequestToken is Cloud Control's name for the update, or empty if none was needed.
	RequestToken string
	// State is the resource as it was last read.
	State *State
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

// Apply carries a plan out. It reads again and refuses a plan that has gone stale,
// writes, waits, and then fails unless every change reads back.
func (c *Client) Apply(ctx context.Context, planned *Planned) (*Outcome, error) {
	switch {
	case planned.Action == ccpatch.ActionNone:
		return &Outcome{State: planned.State}, nil
	case planned.Stopped():
		return nil, fmt.Errorf("a plan whose action is %s cannot be applied", planned.Action)
	}
	fresh, token := planned, ""
	err := c.WhileBusy(ctx, func() (err error) {
		if fresh, err = c.Plan(ctx, planned.State.Resource, planned.Request); err != nil || fresh.Action == ccpatch.ActionNone {
			return err
		}
		if summary(fresh.Plan) != summary(planned.Plan) {
			return fmt.Errorf("%s %w", planned.State.Resource, ErrStale)
		}
		token, err = c.Send(ctx, fresh.State.Resource, fresh.Patch, fresh.Redact)
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case token == "":
		return &Outcome{State: fresh.State}, nil
	}
	state, err := c.Verify(ctx, fresh)
	if err != nil {
		return nil, err
	}
	return &Outcome{RequestToken: token, State: state}, nil
}

// Verify reads a resource until it shows what was planned, since reads can lag a write.
// If it never does, the error is a *NotAppliedError.
func (c *Client) Verify(ctx context.Context, planned *Planned) (state *State, err error) {
	var findings []ccpatch.Finding
	_, err = c.Eventually(ctx, func() (bool, error) {
		if state, err = c.Read(ctx, planned.State.Resource); err != nil {
			return false, err
		}
		if err = c.Hydrate(ctx, state, planned.State.Hydration.Known); err != nil {
			return false, err
		}
		findings, err = planned.Verify(state.Schema, state.Live, state.Hydration)
		return len(findings) == 0, err
	})
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s was updated, but could not be read back: %w", planned.State.Resource, err)
	case len(findings) > 0:
		return nil, &NotAppliedError{planned.State.Resource, findings}
	}
	return state, nil
}

// summary returns text that two plans share if they overwrite the same values with
// the same values. It leaves out the order of lists, which reads do not keep.
func summary(plan *ccpatch.Plan) string {
	lines := []string{string(plan.Action)}
	for _, op := range plan.Patch {
		lines = append(lines, op.Path+"="+orderless(op.Value))
	}
	for _, change := range plan.Changes {
		lines = append(lines, orderless(change.Before))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func orderless(data []byte) string {
	var text func(document.Value) string
	text = func(value document.Value) string {
		if !value.IsContainer() {
			return string(value.JSON())
		}
		var parts []string
		for _, member := range value.Members() {
			parts = append(parts, member.Key+":"+text(member.Value))
		}
		slices.Sort(parts)
		return "(" + strings.Join(parts, ",") + ")"
	}
	value, _ := document.Parse(data)
	return text(value)
}
