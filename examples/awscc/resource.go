// Package awscc shows cc-patch inside a provider shaped like terraform-provider-awscc,
// which has its prior and planned values as JSON and hands Cloud Control a patch string.
package awscc

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/live"
)

// Resource is one resource type of the provider. Its documents use CloudFormation's names.
type Resource struct {
	TypeName string
	// Client is made once, when the provider is configured.
	Client *live.Client
}

// RequiresReplace returns the paths that force a replacement, for ModifyPlan. The refreshed
// state stands in for the resource, so nothing is read. Unknown lists what is known only after apply.
// Prior is the last declaration, and is empty after an import, when nothing has been declared yet.
func (r *Resource) RequiresReplace(ctx context.Context, state, prior, planned string, unknown []string) ([]string, error) {
	schema, err := r.Client.Schemas.Schema(ctx, r.TypeName, "")
	if err != nil {
		return nil, err
	}
	plan, err := ccpatch.PlanUpdate(schema, ccpatch.Request{
		Live: json.RawMessage(state), Prior: json.RawMessage(prior), Desired: json.RawMessage(planned), Unknown: unknown,
	})
	if err != nil {
		return nil, err
	}
	return plan.ReplacePaths(), nil
}

// PatchDocument returns what Update sends, or "" if it should make no call.
func (r *Resource) PatchDocument(ctx context.Context, id, prior, planned string) (string, error) {
	plan, err := r.Client.Plan(ctx, live.Resource{Type: r.TypeName, Identifier: id}, ccpatch.Request{
		Prior: json.RawMessage(prior), Desired: json.RawMessage(planned),
	})
	switch {
	case err != nil:
		return "", err
	case plan.Action == ccpatch.ActionNone:
		return "", nil
	case plan.Stopped():
		// A plan prints its findings, and no value.
		return "", fmt.Errorf("updating %s: %s", id, plan.Plan)
	}
	return plan.Patch.Document(), nil
}
