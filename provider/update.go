package provider

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/schema"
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
	if findings := slices.Concat(planned.Findings, c.checkUnseen(planned)); slices.ContainsFunc(findings, isError) {
		return nil, stoppedError(findings)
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
	after := outcome.State
	if planned.Action == ccpatch.ActionNone {
		after = state
	}
	c.hasApplied = true
	result, err := c.readBack(ctx, after, outcome.RequestToken != "")
	if err != nil {
		return nil, fmt.Errorf("the update has been made, but %w", err)
	}
	// The plan has told of any read that fails.
	result.Findings = lagFindings(lag)
	return result, nil
}

// readBack returns the resource after an update, and reads it if the update has not.
func (c *call) readBack(ctx context.Context, after *live.State, wasPatched bool) (result *Result, err error) {
	c.private.Version, c.private.Configured = privateVersion, setOf(pathsIn(c.schema, c.configuration, 0))
	switch {
	case c.private.isPartial() && wasPatched:
		// Now that Cloud Control has been sent the unreadable values, the resource has no others.
		c.private.Origin = adopted
	case c.private.isPartial():
		c.private.Origin = recorded
	}
	// What the plan has removed is no longer the resource's own, even if no read can show that.
	removed := slices.DeleteFunc(pathsIn(c.schema, c.state, schema.Verbatim), setOf(pathsIn(c.schema, c.planned, schema.Verbatim)).has)
	c.private.Own = slices.DeleteFunc(c.private.Own, setOf(removed).hasDigest)
	if after == nil {
		if after, err = c.client.Read(ctx, c.resource); err != nil {
			return nil, err
		}
	}
	return c.result(ctx, after, c.planned)
}

// lagFindings has a warning for each change that did not read back. Lag may be nil.
func lagFindings(lag *live.NotAppliedError) (findings []ccpatch.Finding) {
	if lag == nil {
		return nil
	}
	for _, finding := range lag.Findings {
		findings = append(findings, ccpatch.Finding{
			Code: codes.NotApplied, Severity: ccpatch.SeverityWarning, Path: finding.Path,
			Message: "AWS reports that the update has succeeded, but this value does not yet read back as planned.",
			Fix:     "Look at the resource in a while, to see whether the value has arrived.",
		})
	}
	return findings
}

// stoppedError says why an update was not made.
func stoppedError(findings []ccpatch.Finding) error {
	lines := []string{"the update was not made, since the resource or the provider's rights have changed since the plan:"}
	for _, finding := range forUser(findings) {
		if isError(finding) {
			lines = append(lines, finding.String())
		}
	}
	return errors.New(strings.Join(lines, "\n"))
}
