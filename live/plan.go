package live

import (
	"cmp"
	"context"
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
)

// Planned is a plan together with what it was made from. Nothing changes it once it is made.
// Its action is update exactly when [Client.Apply] would write something.
type Planned struct {
	*ccpatch.Plan
	// Steps are the writes that Apply makes. Most types have one, which sends the patch. For a type with steps of its own,
	// the patch is what Cloud Control alone can do of them: it is not sent if no step calls for it, and it is empty if only other resources change.
	Steps []Step `json:"steps"`
	// Effects say what changes for other resources, such as the groups that use a launch template.
	Effects []Effect `json:"effects,omitempty"`
	// Behind names the groups that will still launch what the plan is to replace.
	Behind []string `json:"behind,omitempty"`
	// Version is the launch template version that the steps lead to, or 0 if that is yet to be made.
	Version int64 `json:"version,omitempty"`
	// Unfinished says that the plan finishes what an earlier run of the same change began.
	Unfinished bool `json:"unfinished,omitempty"`

	// State is the resource as it was planned.
	State *State `json:"-"`
	// Request is the one that was given. It is zero for a repair, and a saved plan keeps only its AllowLoss.
	Request ccpatch.Request `json:"-"`
	// Repaired is set for a repair. It holds the same plan, and says what AWS would do with the given patch.
	Repaired *ccpatch.Repaired `json:"-"`
	// Procedure is set by the type's handler.
	Procedure Procedure `json:"-"`
	// Objections are the reasons why a person has to look at the plan before it is applied. [Planned.Unattended] blocks on them.
	Objections []ccpatch.Finding `json:"-"`
	// RollsBackOnFailure has Apply revert the plan if a step fails, or if its context's deadline passes.
	RollsBackOnFailure bool `json:"-"`

	// isPartial says that the request did not speak for the write-only values that cannot be read.
	isPartial bool
	// wasSaved says that the plan comes from a file, so that much may have changed since it was made.
	wasSaved bool
}

// Unattended returns the plan for a caller that applies it with nobody looking. It is blocked if it would give
// a group someone else's changes, choose what a rollback undoes, or remove a list item by its index.
func (p *Planned) Unattended() *Planned {
	if len(p.Objections) == 0 || p.Action != ccpatch.ActionUpdate {
		return p
	}
	// An objection takes the place of the warning that says the same.
	plan := *p.Plan
	plan.Findings = slices.DeleteFunc(slices.Clone(plan.Findings), func(warning ccpatch.Finding) bool {
		return slices.ContainsFunc(p.Objections, func(f ccpatch.Finding) bool { return f.Message == warning.Message })
	})
	blocked := *p
	blocked.Plan, blocked.Steps = blockedBy(&plan, p.Objections...), []Step{}
	return &blocked
}

// Effect is what a plan changes for another resource: for a group, the settings with which it launches instances.
type Effect struct {
	// Target is the name of the resource.
	Target string `json:"target"`
	// Route says how the change reaches it: "move", "$Latest" or "$Default".
	Route string `json:"route"`
	// From is the version that it uses now.
	From int64 `json:"from"`
	// To is the version that it will use, or 0 if that is yet to be made.
	To int64 `json:"to,omitempty"`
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
	// A type with a handler of its own has its own way to its tags.
	if _, isPlain := handler.(plainHandler); isPlain {
		planned = cmp.Or(c.byTagging(ctx, state, planned), planned)
	}
	planned.Request, planned.isPartial = change.Request, change.Request.Partial || len(change.Request.Prior) == 0
	for _, edit := range change.Request.Edits {
		if edit.RemovesByIndex() {
			planned.Objections = append(planned.Objections, ccpatch.Finding{
				Code: codes.RemovedByIndex, Severity: ccpatch.SeverityError,
				Message: edit.Path + " is removed by its index, and a second run would remove the item that takes its place.",
				Fix:     "Name the item by its key or its value, or have a person approve the plan.",
			})
		}
	}
	return planned.of(state), nil
}

// of completes a handler's plan for a state.
func (p *Planned) of(state *State) *Planned {
	p.State = state
	switch {
	case len(p.Steps) > 0:
	case p.Action == ccpatch.ActionUpdate:
		p.Steps = []Step{updateStep(p)}
	default:
		p.Steps = []Step{}
	}
	return p
}
