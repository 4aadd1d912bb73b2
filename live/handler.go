package live

import (
	"context"
	"maps"
	"slices"

	"github.com/ccpatch/ccpatch"
)

// Handler holds all that is particular to one resource type. Package launchtemplate
// has the handlers of launch templates and Auto Scaling groups; most types need none.
type Handler interface {
	// Plan returns the plan for a change, usually by adding findings and steps to a copy of what change.Plan
	// returns. An update with no steps gets a [StepUpdate]. It writes nothing, and makes no call if the state is offline.
	Plan(ctx context.Context, client *Client, state *State, change Change) (*Planned, error)
}

// Reader is a [Handler] that reads its type through the service's own API.
type Reader interface {
	// Read returns the resource, without its Schema. If the error is
	// errors.ErrUnsupported, the resource is read through Cloud Control instead.
	Read(ctx context.Context, resource Resource) (*State, error)
	// ReadAll returns every resource of the type, hydrated. It leaves out any that it could not read.
	ReadAll(ctx context.Context, schema *ccpatch.Schema) ([]*State, error)
}

// Change is what a caller asks for: a request, or another tool's patch.
type Change struct {
	// Request is the caller's. It is zero for a patch.
	Request ccpatch.Request
	// IsPatch says that the change is another tool's patch, which fits only the resource as it is now.
	IsPatch bool
	// Plan plans the change against a state, and adds to that state any value that it hydrates.
	Plan func(ctx context.Context, state *State) (*ccpatch.Plan, error)
}

// Procedure is how a [Handler] alters the step that sends its plan's patch. Every field is optional.
type Procedure struct {
	// Guarded lists the paths whose values are tested before the patch, which then fails if they have changed since they were read.
	Guarded []string `json:"guarded,omitempty"`
	// Recovers says that the handler is a [Recoverer] that may be able to make this change.
	Recovers bool `json:"recovers,omitempty"`
	// Faults are what the handler had to mend in another tool's patch.
	Faults []ccpatch.Finding `json:"-"`
}

// Recoverer is a [Handler] that knows another way to make some changes.
type Recoverer interface {
	// Recover makes a plan's change after Cloud Control has failed to, or returns the failure.
	Recover(ctx context.Context, client *Client, plan *ccpatch.Plan, failure *UpdateError) error
}

// Stepper is a [Handler] that supplies steps of its own, in plans that can be saved and reverted.
type Stepper interface {
	// NewWork returns an empty work for a saved step of a kind to be decoded into, or nil if it has no such kind.
	NewWork(kind StepKind) Work
	// Revert is [Client.Revert] for a plan with such steps. The state is a fresh read.
	Revert(ctx context.Context, client *Client, state *State, reversal Reversal) (*Planned, error)
}

// Handle makes a handler responsible for a type. Copies of the client that were made earlier are not affected.
func (c *Client) Handle(typeName string, handler Handler) {
	handlers := map[string]Handler{}
	maps.Copy(handlers, c.handlers)
	handlers[typeName] = handler
	c.handlers = handlers
}

// blockedBy returns a copy of a plan that is blocked by more findings.
func blockedBy(plan *ccpatch.Plan, findings ...ccpatch.Finding) *ccpatch.Plan {
	blocked := *plan
	blocked.Action, blocked.Patch, blocked.Findings = ccpatch.ActionBlocked, ccpatch.Patch{}, slices.Concat(plan.Findings, findings)
	return &blocked
}

// withFinding returns a copy of a plan with one more finding.
func withFinding(plan *ccpatch.Plan, finding ccpatch.Finding) *ccpatch.Plan {
	extended := *plan
	extended.Findings = append(slices.Clip(plan.Findings), finding)
	return &extended
}
