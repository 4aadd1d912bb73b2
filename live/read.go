package live

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/hydrate"
)

// ErrNoResource is in the error for a resource that does not exist.
var ErrNoResource = errors.New("does not exist")

// State is a resource as it was read.
type State struct {
	Resource
	Schema    *ccpatch.Schema
	Live      json.RawMessage
	Hydration ccpatch.Hydration

	// asked lists the paths that the hydrator has been given, whether or not it could rebuild them.
	asked []string
}

// Model returns the whole model, fit to be given back as desired.
func (s *State) Model() (json.RawMessage, error) { return ccpatch.Model(s.Schema, s.Live, s.Hydration) }

// Unread returns the write-only paths that may hold a value and have not been rebuilt.
func (s *State) Unread() ([]string, error) {
	// Pruning against an empty declaration is the request to which every value matters.
	return ccpatch.Needs(s.Schema, ccpatch.Request{Live: s.Live, Hydration: s.Hydration, Desired: json.RawMessage("{}"), Prune: true})
}

// Planned is a plan together with what it was made from.
type Planned struct {
	*ccpatch.Plan
	State *State
	// Request is the one that was given, without Live and Hydration.
	Request ccpatch.Request
}

// Read gets a resource and its schema, at the same time. It hydrates nothing.
func (c *Client) Read(ctx context.Context, resource Resource) (*State, error) {
	state := &State{Resource: resource}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	schemaErr := make(chan error, 1)
	go func() {
		var err error
		if state.Schema, err = c.Schemas.Schema(ctx, resource.Type, resource.TypeVersionID); err != nil {
			cancel()
		}
		schemaErr <- err
	}()
	live, err := c.getResource(ctx, resource)
	// An unknown type fails both, and the schema's error says so better.
	if err := <-schemaErr; err != nil {
		return nil, err
	}
	if err != nil {
		return nil, err
	}
	state.Live = live
	return state, nil
}

func (c *Client) getResource(ctx context.Context, resource Resource) (json.RawMessage, error) {
	output, err := c.CloudControl.GetResource(ctx, &cloudcontrol.GetResourceInput{
		TypeName: &resource.Type, Identifier: &resource.Identifier,
		TypeVersionId: optional(resource.TypeVersionID), RoleArn: optional(resource.RoleArn),
	})
	if missing := (*types.ResourceNotFoundException)(nil); errors.As(err, &missing) {
		return nil, fmt.Errorf("%s %w in %s", resource, ErrNoResource, c.CloudControl.Options().Region)
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s (cloudformation:GetResource): %w", resource, err)
	}
	if output.ResourceDescription == nil || aws.ToString(output.ResourceDescription.Properties) == "" {
		return nil, fmt.Errorf("reading %s: Cloud Control's answer holds no properties", resource)
	}
	return json.RawMessage(*output.ResourceDescription.Properties), nil
}

// Hydrate rebuilds the given write-only paths, where it can, and adds them to the state.
func (c *Client) Hydrate(ctx context.Context, state *State, paths []string) error {
	paths = state.unasked(paths)
	state.asked = append(state.asked, paths...)
	if c.Hydrator == nil || len(paths) == 0 {
		return nil
	}
	more, err := c.Hydrator.Hydrate(ctx, state.Schema, state.Identifier, state.Live, paths)
	if err != nil {
		return err
	}
	state.Hydration, err = hydrate.Merge(state.Hydration, more)
	return err
}

func (s *State) unasked(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return slices.Contains(s.asked, path) || slices.Contains(s.Hydration.Known, path)
	})
}

// Get reads a resource and rebuilds every write-only value that it can.
func (c *Client) Get(ctx context.Context, resource Resource) (*State, error) {
	state, err := c.Read(ctx, resource)
	if err != nil {
		return nil, err
	}
	needed, err := state.Unread()
	if err == nil {
		err = c.Hydrate(ctx, state, needed)
	}
	if err != nil {
		return nil, err
	}
	return state, nil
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
	filled := request
	for {
		filled.Live, filled.Hydration = state.Live, state.Hydration
		needed, err := ccpatch.Needs(state.Schema, filled)
		if err != nil {
			return nil, err
		}
		if len(state.unasked(needed)) == 0 {
			break
		}
		if err := c.Hydrate(ctx, state, needed); err != nil {
			return nil, err
		}
	}
	plan, err := ccpatch.PlanUpdate(state.Schema, filled)
	if err != nil {
		return nil, err
	}
	return &Planned{Plan: plan, State: state, Request: request}, nil
}
