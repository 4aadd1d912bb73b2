package live

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// plan reads what can affect the request, and calls the planner.
func (c *Client) plan(ctx context.Context, state *State, request ccpatch.Request) (*ccpatch.Plan, error) {
	request = c.located(ctx, state, request)
	request.Live, request.Hydration = state.Live, state.Hydration
	if state.Offline {
		return ccpatch.PlanUpdate(state.Schema, request)
	}
	// Each round asks for something new, since what a read returns can make other values matter.
	for {
		request.Hydration = state.Hydration
		needed, err := ccpatch.Needs(state.Schema, request)
		if err != nil {
			return nil, errors.Join(err, state.readErr)
		}
		if len(state.unasked(needed)) == 0 {
			plan, err := ccpatch.PlanUpdate(state.Schema, request)
			if err != nil {
				return nil, errors.Join(err, state.readErr)
			}
			needed = state.unasked(state.atStake(plan))
			if !c.resolveAliases(ctx, state, plan.Unproven) && len(needed) == 0 {
				return c.despiteFailedReads(ctx, state, plan)
			}
		}
		if err := c.hydrateUnlessDenied(ctx, state, needed); err != nil {
			return nil, err
		}
	}
}

// despiteFailedReads returns the plan with a warning for each failed read, or the read's error if the plan rests on it:
// an alias decides whether a value changes at all, and "no change" needs every value to have been seen.
func (c *Client) despiteFailedReads(ctx context.Context, state *State, plan *ccpatch.Plan) (*ccpatch.Plan, error) {
	var decisive error
	switch {
	case state.aliasErr != nil && len(plan.Unproven) > 0:
		decisive = state.aliasErr
	case state.readErr != nil && plan.Action == ccpatch.ActionNone:
		decisive = fmt.Errorf("it is not known whether %s needs a change, since its write-only values could not be read: %w", state.Resource, state.readErr)
	}
	if decisive != nil && !c.tolerates(ctx, decisive) {
		return nil, decisive
	}
	for _, finding := range state.failedReads() {
		plan = withFinding(plan, finding)
	}
	return plan, nil
}

// atStake returns the unread write-only paths that a plan's update could lose. They are
// not among the request's needs if all that changes is a value that could not be read.
func (s *State) atStake(plan *ccpatch.Plan) []string {
	if plan.Action == ccpatch.ActionNone || plan.Action == ccpatch.ActionReplace {
		return nil
	}
	unread, _ := s.Unread() // The plan has just been made from the same documents.
	return slices.DeleteFunc(unread, func(path string) bool {
		return schema.Of(s.Schema).At(document.ParsePointer(path)).Is(schema.CreateOnly)
	})
}

// hydrateUnlessDenied is Hydrate, except that a read which IAM denies is only noted in the state.
// The planner then blocks an update if, and only if, it could lose one of those values.
func (c *Client) hydrateUnlessDenied(ctx context.Context, state *State, paths []string) error {
	err := c.Hydrate(ctx, state, paths)
	if errors.As(err, new(*hydrators.DeniedError)) || c.tolerates(ctx, err) {
		return nil
	}
	return err
}

// tolerates reports whether a side read has failed, and the client goes on without it.
func (c *Client) tolerates(ctx context.Context, err error) bool {
	return err != nil && c.ToleratesFailedReads && ctx.Err() == nil
}

// failedReads returns a warning for each kind of read that failed for the state.
func (s *State) failedReads() (findings []ccpatch.Finding) {
	if s.readErr != nil {
		findings = append(findings, notRead(s.readErr,
			"Some write-only values could not be read, so a change that someone else made to them cannot be seen, and an update would undo it."))
	}
	if s.aliasErr != nil {
		findings = append(findings, notRead(s.aliasErr, "A KMS alias could not be looked up, so it is not known whether it names the key that the resource has."))
	}
	return findings
}

func notRead(cause error, message string) ccpatch.Finding {
	fix := "Try again. The read failed with: " + cause.Error()
	if denied := (*hydrators.DeniedError)(nil); errors.As(cause, &denied) {
		fix = "Allow the IAM action " + strings.Join(denied.Actions, " and ") + "."
	}
	return ccpatch.Finding{Code: codes.NotRead, Severity: ccpatch.SeverityWarning, Message: message, Fix: fix}
}
