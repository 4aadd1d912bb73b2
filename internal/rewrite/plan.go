package rewrite

import (
	"context"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/live"
)

// Plan reads a resource and repairs the request, whose Live and Hydration it fills in.
// It makes no call for a write-only value that cannot affect the repair.
func Plan(ctx context.Context, client *live.Client, resource live.Resource, request ccpatch.RepairRequest) (*ccpatch.Repaired, *live.State, error) {
	state, err := client.Read(ctx, resource)
	if err != nil {
		return nil, nil, err
	}
	request.Live = state.Live
	needed, err := ccpatch.RepairNeeds(state.Schema, request)
	if err != nil {
		return nil, nil, err
	}
	readErr := client.Hydrate(ctx, state, needed)
	request.Hydration = state.Hydration
	// After a failed read, what the patch leaves out may be set, whoever the caller is.
	request.ResendsWriteOnly = request.ResendsWriteOnly && readErr == nil
	repaired, err := ccpatch.Repair(state.Schema, request)
	switch {
	case err != nil || readErr == nil:
		return repaired, state, err
	case repaired.Action != ccpatch.ActionUpdate || ctx.Err() != nil:
		return nil, nil, readErr
	}
	repaired.Findings = append(repaired.Findings, ccpatch.Finding{
		Code: codes.NotRead, Severity: ccpatch.SeverityWarning, Message: "the write-only values are sent as given, with no comparison: " + readErr.Error(),
	})
	return repaired, state, nil
}

// ResendsWriteOnly reports whether a User-Agent is that of awscc or aws-native,
// which send every write-only value that they have with each update.
func ResendsWriteOnly(userAgent string) bool {
	name := strings.ToLower(userAgent)
	return strings.Contains(name, "terraform-provider-awscc") || strings.Contains(name, "aws-native") || strings.Contains(name, "awsnative")
}
