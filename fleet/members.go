package fleet

import (
	"context"
	"errors"
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/option"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
)

// This file holds what conditions mean for a resource beyond selecting it.

// leavesToOwner reports whether a resource belongs to a service, and was not given by its identifier. It then names it in the plan.
func (s *selector) leavesToOwner(state *live.State, plan *Plan) bool {
	isLeft := len(s.Identifiers) == 0 && launchtemplate.IsOwned(state)
	if isLeft {
		plan.Skipped = append(plan.Skipped, state.Label())
	}
	return isLeft
}

// warnOfStacks adds a finding to each member that is to be updated and belongs to a CloudFormation stack.
func (s *selector) warnOfStacks(plan *Plan) {
	// A type that has no tags gives no filter.
	inStack, noTags := ccpatch.NewFilter(s.schema, ccpatch.Condition{Path: `Tags["aws:cloudformation:stack-name"]`, Pattern: "*"})
	for i := range plan.Members {
		member := &plan.Members[i]
		stack := member.State.Stack
		if noTags == nil && !s.inBulk() {
			if match, _ := inStack.Match(member.State.Live, member.State.Hydration); match.Holds && len(match.Values[0]) > 0 {
				name, _ := document.Parse(match.Values[0][0])
				stack = name.Text()
			}
		}
		if stack == "" || member.Action != ccpatch.ActionUpdate {
			continue
		}
		planned, warned := *member.Planned, *member.Plan
		warned.Findings = append(slices.Clip(warned.Findings), ccpatch.Finding{
			Code: codes.InStack, Severity: ccpatch.SeverityWarning,
			Message: "The resource belongs to the CloudFormation stack " + stack + ", whose next update can undo this change.",
			Fix:     "Make the change in the stack's template too, or leave the resource out with " + option.Condition + ".",
		})
		planned.Plan, member.Planned = &warned, &planned
	}
}

// stillMeets returns the test that a resource still meets those of the conditions that it met when it was planned.
// A launch template can be selected without meeting them all, for the sake of an older version.
func stillMeets(client *live.Client, planned *live.State, where []ccpatch.Condition) live.Condition {
	if len(where) == 0 {
		return nil
	}
	return func(ctx context.Context, now *live.State) (bool, error) {
		for _, condition := range where {
			filter, err := ccpatch.NewFilter(planned.Schema, condition)
			if err != nil {
				return false, err
			}
			if then, _ := filter.Match(planned.Live, planned.Hydration); !then.Holds {
				continue
			}
			match, err := filter.Match(now.Live, now.Hydration)
			if errors.Is(err, ccpatch.ErrUnreadable) {
				// A version never changes, so it need not be read again.
				if latest := launchtemplate.LatestVersion(now); latest != 0 && latest == launchtemplate.LatestVersion(planned) {
					continue
				}
				if err = client.Hydrate(ctx, now, filter.Needs()); err == nil {
					match, err = filter.Match(now.Live, now.Hydration)
				}
			}
			if !match.Holds {
				return false, err
			}
		}
		return true, nil
	}
}
