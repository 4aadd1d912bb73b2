package live

import (
	"context"

	"github.com/ccpatch/ccpatch"
)

// Planned is a plan together with what it was made from. Nothing changes it once it is made.
// Its action is update exactly when [Client.Apply] would write something.
type Planned struct {
	*ccpatch.Plan
	// Steps are the writes that Apply makes, for a type that can take more than one. The plan's patch is
	// then what Cloud Control alone can do of them: it is not sent if no step calls for it, and
	// it is empty if only other resources change. Steps is nil if the patch is the only write.
	Steps []Step `json:"steps,omitzero"`
	// Effects say what changes for other resources, such as the groups that use a launch template.
	Effects []Effect `json:"effects,omitempty"`
	// Version is the launch template version that the steps lead to, or 0 if that is yet to be made.
	Version int64 `json:"version,omitempty"`

	// State is the resource as it was planned.
	State *State `json:"-"`
	// Request is the one that was given. It is zero for a repair.
	Request ccpatch.Request `json:"-"`
	// Repaired is set for a repair. It holds the same plan, and says what AWS would do with the given patch.
	Repaired *ccpatch.Repaired `json:"-"`
	// Procedure is set by the type's handler, for Apply.
	Procedure Procedure `json:"-"`

	change Change
}

// Step is one write of a plan.
type Step struct {
	Kind StepKind `json:"kind"`
	// Target is the name of the resource that is written.
	Target      string `json:"target"`
	Description string `json:"description"`
	// ReplacesNodes says that the step moves an EKS node group, which replaces its nodes with no refresh asked for.
	ReplacesNodes bool `json:"replacesNodes,omitempty"`
	// Status is always pending in a plan. An [Outcome] says how far each step got.
	Status StepStatus `json:"status"`
}

// StepKind says what a step does. Each handler names its own.
type StepKind string

// StepStatus says how far a step got.
type StepStatus string

// The statuses. A step that failed or was interrupted may have taken effect.
const (
	StepPending     StepStatus = "pending"
	StepDone        StepStatus = "done"
	StepFailed      StepStatus = "failed"
	StepInterrupted StepStatus = "interrupted"
	// StepUndone means that the step was done, and then reversed because a later one failed.
	StepUndone StepStatus = "undone"
)

// Effect is what a plan changes for another resource: for a group, the settings with which it launches instances.
type Effect struct {
	// Target is the name of the resource.
	Target string `json:"target"`
	// Route says how the change reaches it: "move", "$Latest" or "$Default".
	Route string `json:"route"`
	// From is the version that it uses now.
	From int64 `json:"from"`
	// Changes are the differences between that version and the one that it will use. They hold real values.
	Changes []ccpatch.Change `json:"changes"`
	// MaskedChanges are the same with their secrets masked.
	MaskedChanges []ccpatch.Change `json:"-"`
}

// Plan reads a resource and plans the request, whose Live and Hydration it fills in.
// It makes no call for a write-only value that cannot affect the plan.
func (c *Client) Plan(ctx context.Context, resource Resource, request ccpatch.Request) (*Planned, error) {
	state, err := c.Read(ctx, resource)
	if err != nil {
		return nil, err
	}
	return c.PlanState(ctx, state, request)
}

// PlanState is Plan for a resource that has been read. It adds what it hydrates to the state.
func (c *Client) PlanState(ctx context.Context, state *State, request ccpatch.Request) (*Planned, error) {
	// Handlers and Apply work from the details.
	request.OmitDetails = false
	return c.planChange(ctx, state, Change{
		Request: request,
		Plan:    func(ctx context.Context, state *State) (*ccpatch.Plan, error) { return c.plan(ctx, state, request) },
	})
}

// planChange has the type's handler plan a change. Every plan and repair passes through it.
func (c *Client) planChange(ctx context.Context, state *State, change Change) (*Planned, error) {
	handler := c.handlers[state.Type]
	if handler == nil {
		handler = plainHandler{}
	}
	planned, err := handler.Plan(ctx, c, state, change)
	if err != nil {
		return nil, err
	}
	planned.State, planned.Request, planned.change = state, change.Request, change
	return planned, nil
}
