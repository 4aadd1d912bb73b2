package provider

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/live"
)

// Update makes the changes from the state to what is planned, and no others. It waits for them, and reads the resource back.
// If there is none to make, it writes nothing. A change that AWS has accepted and that does not read back is a warning.
func (p *Provider) Update(ctx context.Context, r Resource) (*Result, error) {
	c, err := p.beginChange(ctx, r)
	if err != nil {
		return nil, err
	}
	if len(unknownPaths(c.configuration, nil)) > 0 {
		return nil, errors.New("an update needs every configured value to be known")
	}
	state, err := c.client.Read(ctx, c.resource)
	if err != nil {
		return nil, err
	}
	planned, err := c.decide(ctx, c.client, state)
	if err != nil {
		return nil, err
	}
	if planned.Stopped() {
		return nil, stoppedError(planned.Plan)
	}
	outcome, err := c.client.Apply(ctx, planned)
	if err != nil && !errors.As(err, new(*live.NotAppliedError)) && ctx.Err() == nil {
		if fallback := c.fallback(ctx, state, planned); fallback != nil {
			outcome, err = c.client.Apply(ctx, fallback)
		}
	}
	var lag *live.NotAppliedError
	if err != nil && !errors.As(err, &lag) {
		return nil, err
	}
	return c.readBack(ctx, outcome, lag)
}

// readBack returns the resource after an update. Lag is nil unless some of its changes did not show.
func (c *call) readBack(ctx context.Context, outcome *live.Outcome, lag *live.NotAppliedError) (*Result, error) {
	// Once Cloud Control has been sent the write-only values, the resource has no others.
	isStillPartial := c.private.Partial && outcome.RequestToken == ""
	c.private = private{
		Version: privateVersion, Configured: configuredPaths(c.schema.Root(), c.configuration),
		Partial: isStillPartial, Unread: c.private.Unread,
	}
	result, err := c.read(ctx, c.planned)
	if err != nil {
		return nil, fmt.Errorf("the update has been made, but %w", err)
	}
	// The plan has told of a read that fails.
	result.Findings = nil
	if lag != nil {
		for _, finding := range lag.Findings {
			result.Findings = append(result.Findings, ccpatch.Finding{
				Code: codes.NotApplied, Severity: ccpatch.SeverityWarning, Path: finding.Path,
				Message: "AWS reports that the update has succeeded, but this value does not yet read back as planned.",
				Fix:     "Plan again in a while. If the value has not arrived, that plan shows it.",
			})
		}
	}
	return result, nil
}

// stoppedError says why an update was not made.
func stoppedError(plan *ccpatch.Plan) error {
	lines := []string{"the update was not made, since the resource or the provider's rights have changed since the plan:"}
	for _, finding := range forUser(plan.Findings) {
		if finding.Severity == ccpatch.SeverityError {
			lines = append(lines, finding.String())
		}
	}
	return errors.New(strings.Join(lines, "\n"))
}
