package live

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/hydrate"
)

// Refreshed is a resource as a provider stores it in its state.
type Refreshed struct {
	// Model has the readable values, read-only ones included, and the write-only values.
	Model json.RawMessage
	// Findings has a warning if IAM denied a read, so that drift in some write-only values cannot be seen.
	Findings []ccpatch.Finding
}

// Refresh is a provider's Read. Declared is what the provider has stored so far, and is empty after an import.
//
// Wherever the resource means what is declared, the model keeps the declaration's own order and spelling,
// so that only a real change shows as drift. The declared write-only values are read from the service that
// owns them, and after an import all of them are. One that cannot be read stays as declared.
// If the resource is gone, the error wraps [ErrNoResource].
func (c *Client) Refresh(ctx context.Context, resource Resource, declared json.RawMessage) (*Refreshed, error) {
	state, err := c.Read(ctx, resource)
	if err != nil {
		return nil, err
	}
	return c.RefreshState(ctx, state, declared)
}

// RefreshState is Refresh for a resource that has been read. It adds what it hydrates to the state.
func (c *Client) RefreshState(ctx context.Context, state *State, declared json.RawMessage) (*Refreshed, error) {
	needed, err := ccpatch.RefreshNeeds(state.Schema, state.Live, state.Hydration, declared)
	if err != nil {
		return nil, err
	}
	if err := c.hydrateUnlessDenied(ctx, state, needed); err != nil {
		return nil, err
	}
	model, err := ccpatch.Refresh(state.Schema, state.Live, state.Hydration, declared)
	if err != nil {
		return nil, err
	}
	return &Refreshed{Model: model, Findings: state.failedReads()}, nil
}

// Preview plans a request at a provider's plan time. It reads nothing but the schema, because the provider has
// just refreshed the resource: Live is the model that [Client.Refresh] returned, and is taken to be Prior if it is empty.
//
// The plan says what forces a replacement, which read-only values will change, and what the update will do
// besides. It cannot be applied; call [Client.Plan] once every value is known.
func (c *Client) Preview(ctx context.Context, resource Resource, request ccpatch.Request) (*ccpatch.Plan, error) {
	state := &State{Resource: resource, Live: request.Live, Hydration: request.Hydration, Offline: true}
	if len(state.Live) == 0 {
		state.Live = request.Prior
	}
	if len(state.Live) == 0 {
		return nil, errors.New("a preview needs the resource as it was last read, as the request's Live or Prior")
	}
	var err error
	state.Schema, err = c.Schemas.Schema(ctx, resource.Type, resource.TypeVersionID)
	if err != nil {
		return nil, err
	}
	if err := state.splitStored(request.Prior); err != nil {
		return nil, err
	}
	planned, err := c.PlanState(ctx, state, request)
	if err != nil {
		return nil, err
	}
	return planned.Plan, nil
}

// splitStored makes a state that holds a stored model look as a read of it would, so that a preview and the later plan agree.
// A write-only value that differs from the prior's has been read. Any other may only have been copied from there, and the prior stands in for it.
func (s *State) splitStored(prior json.RawMessage) error {
	stored, err := document.Parse(s.Live)
	if err != nil {
		return fmt.Errorf("live: %w", err)
	}
	declared, err := parseOptional(prior)
	if err != nil {
		return fmt.Errorf("prior: %w", err)
	}
	var known []string
	live, hydrated := stored, stored
	for _, pointer := range s.Schema.WriteOnly() {
		pattern := document.ParsePointer(pointer)
		live = live.Without(pattern)
		if slices.Equal(stored.SelectJSON(pattern), declared.SelectJSON(pattern)) {
			hydrated = hydrated.Without(pattern)
		} else {
			known = append(known, pointer)
		}
	}
	s.Live = live.JSON()
	s.Hydration, err = hydrate.Merge(ccpatch.Hydration{Values: hydrated.JSON(), Known: known}, s.Hydration)
	return err
}
