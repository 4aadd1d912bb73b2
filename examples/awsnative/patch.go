// Package awsnative shows cc-patch inside a provider shaped like pulumi-aws-native, which has
// its inputs as maps and builds a list of operations. It uses the root package alone, so it links no SDK.
package awsnative

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/ccpatch/ccpatch"
)

// Properties are a resource's, under CloudFormation's names.
type Properties = map[string]any

// Operation has the shape of the provider's own patch operations.
type Operation struct {
	Operation string `json:"op"`
	Path      string `json:"path"`
	// Value stays JSON, so that a large number keeps its digits.
	Value json.RawMessage `json:"value,omitempty"`
}

// Change is what the engine gives Diff and Update.
type Change struct {
	// Outputs are what the last read returned. Read again before an update.
	Outputs              Properties
	OldInputs, NewInputs Properties
	// Computed lists the new inputs that a preview does not know yet.
	Computed []string
	// Hydration is optional. Without it, the old inputs stand in for the write-only values.
	Hydration ccpatch.Hydration
}

// Diff says whether anything changes, and which paths force a replacement.
func Diff(schema *ccpatch.Schema, change *Change) (changed bool, replaces []string, err error) {
	plan, err := change.plan(schema)
	if err != nil {
		return false, nil, err
	}
	return plan.Action != ccpatch.ActionNone, plan.ReplacePaths(), nil
}

// CalculatePatch returns the operations to send. If there are none, make no call.
func CalculatePatch(schema *ccpatch.Schema, change *Change) ([]Operation, error) {
	if len(change.Computed) > 0 {
		return nil, errors.New("an update needs every input")
	}
	plan, err := change.plan(schema)
	if err != nil {
		return nil, err
	}
	if plan.Stopped() {
		return nil, fmt.Errorf("cannot update in place: %s", plan)
	}
	var operations []Operation
	for _, op := range plan.Patch {
		operations = append(operations, Operation{op.Op, op.Path, op.Value})
	}
	return operations, nil
}

func (c *Change) plan(schema *ccpatch.Schema) (*ccpatch.Plan, error) {
	live, liveErr := json.Marshal(c.Outputs)
	prior, priorErr := json.Marshal(c.OldInputs)
	desired, desiredErr := json.Marshal(c.NewInputs)
	if err := errors.Join(liveErr, priorErr, desiredErr); err != nil {
		return nil, err
	}
	return ccpatch.PlanUpdate(schema, ccpatch.Request{Live: live, Prior: prior, Desired: desired, Unknown: c.Computed, Hydration: c.Hydration})
}
