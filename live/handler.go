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
	// Plan returns the plan for a change, usually by adding findings and steps to a copy of what
	// change.Plan returns. It writes nothing, and makes no call if the state is offline.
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

// Procedure is how a [Handler] alters the way in which its plan is applied. Every field is optional.
type Procedure struct {
	// Run carries out the plan's steps, in place of sending its patch. It always returns an outcome.
	Run func(ctx context.Context, client *Client) (*Outcome, error)
	// Guards are test operations that go before the patch, and fail it if the resource has changed.
	Guards ccpatch.Patch
	// Recover makes the change in another way after Cloud Control has failed to, or returns the failure.
	Recover func(ctx context.Context, client *Client, failure *UpdateError) error
	// Faults are what the handler had to mend in another tool's patch.
	Faults []ccpatch.Finding
}

// Handle makes a handler responsible for a type. Copies of the client that were made earlier are not affected.
func (c *Client) Handle(typeName string, handler Handler) {
	handlers := map[string]Handler{}
	maps.Copy(handlers, c.handlers)
	handlers[typeName] = handler
	c.handlers = handlers
}

// withFinding returns a copy of a plan with one more finding.
func withFinding(plan *ccpatch.Plan, finding ccpatch.Finding) *ccpatch.Plan {
	extended := *plan
	extended.Findings = append(slices.Clip(plan.Findings), finding)
	return &extended
}
