package live

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/smithy-go"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/compare"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/hydrate"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// ErrNoResource is in the error for a resource that does not exist.
var ErrNoResource = errors.New("does not exist")

// State is a resource as it was read.
type State struct {
	Resource
	Schema    *ccpatch.Schema
	Live      json.RawMessage
	Hydration ccpatch.Hydration
	// Name is another name that Read accepts for the resource, such as a launch template's. It may be empty.
	Name string
	// Title names the resource for people, where its identifier says little. It may be empty.
	Title string
	// Managed says that an AWS service owns the resource.
	Managed bool
	// Stack names the CloudFormation stack that holds the resource, where only the type's [Reader] can tell.
	Stack string
	// Offline says that the state came from a file. Planning it makes no call, and its plan cannot be applied.
	Offline bool

	// asked lists the paths and the KMS aliases that the hydrator has been given, whatever came of them.
	asked []string
	// readErr is the hydrator's last failure to read a write-only value, and aliasErr its last to look an alias up.
	readErr, aliasErr error
}

// FailedRead returns the error of a read that was tried for the state and that a plan or a repair went on without, or nil.
func (s *State) FailedRead() error { return cmp.Or(s.readErr, s.aliasErr) }

// Label returns what people call the resource: its name if it has one, and otherwise its identifier.
func (s *State) Label() string { return cmp.Or(s.Name, s.Identifier) }

// parse returns the state as the planner takes it.
func (s *State) parse() (compare.Resource, error) {
	live, liveErr := document.Parse(s.Live)
	hydrated, hydratedErr := parseOptional(s.Hydration.Values)
	return compare.Resource{
		Schema: schema.Of(s.Schema), Live: live, Hydrated: hydrated, Aliases: s.Hydration.Aliases,
		Known: document.ParsePointers(s.Hydration.Known), Hidden: document.ParsePointers(s.Hydration.Hidden),
	}, errors.Join(liveErr, hydratedErr)
}

func parseOptional(data json.RawMessage) (document.Value, error) {
	if len(data) == 0 {
		return document.Value{}, nil
	}
	return document.Parse(data)
}

// Model returns the whole model, fit to be given back as desired.
func (s *State) Model() (json.RawMessage, error) { return ccpatch.Model(s.Schema, s.Live, s.Hydration) }

// Unread returns the write-only paths that may hold a value and have not been rebuilt.
func (s *State) Unread() ([]string, error) {
	// Pruning against an empty declaration is the request to which every value matters.
	return ccpatch.Needs(s.Schema, ccpatch.Request{Live: s.Live, Hydration: s.Hydration, Desired: json.RawMessage("{}"), Prune: true})
}

// Read gets a resource and its schema, at the same time. It makes no further call to hydrate.
//
// A resource may be given by its ARN or its name where Cloud Control wants something else, such as a queue's URL.
// The state then has the real identifier. If no resource has that ARN or name, the error wraps [ErrNotIdentifier].
func (c *Client) Read(ctx context.Context, resource Resource) (*State, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var schema *ccpatch.Schema
	schemaErr := make(chan error, 1)
	go func() {
		var err error
		if schema, err = c.Schemas.Schema(ctx, resource.Type, resource.TypeVersionID); err != nil {
			cancel()
		}
		schemaErr <- err
	}()
	state, err := c.read(ctx, resource)
	// An unknown type fails both, and the schema's error says so better.
	if err := <-schemaErr; err != nil {
		return nil, err
	}
	if err != nil {
		state, err = c.identify(ctx, resource, schema, err)
	}
	if err != nil {
		return nil, err
	}
	state.Schema = schema
	return state, nil
}

func (c *Client) read(ctx context.Context, resource Resource) (*State, error) {
	if reader, canRead := c.handlers[resource.Type].(Reader); canRead {
		state, err := reader.Read(ctx, resource)
		if asksCloudControl := errors.Is(err, errors.ErrUnsupported) || c.tolerates(ctx, err); !asksCloudControl {
			return state, err
		}
	}
	live, err := c.getResource(ctx, resource)
	return &State{Resource: resource, Live: live}, err
}

// ReadAll reads and hydrates every resource of a type in a few calls. Only launch templates can be read so;
// for other types the error is errors.ErrUnsupported. A listing can trail a write, so use Read for any that it lacks.
func (c *Client) ReadAll(ctx context.Context, typeName string) ([]*State, error) {
	reader, canRead := c.handlers[typeName].(Reader)
	if !canRead {
		return nil, fmt.Errorf("reading every %s at once: %w", typeName, errors.ErrUnsupported)
	}
	schema, err := c.Schemas.Schema(ctx, typeName, "")
	if err != nil {
		return nil, err
	}
	return reader.ReadAll(ctx, schema)
}

// notFoundCodes are the error codes for a resource that does not exist. The SDK's model has only the first.
var notFoundCodes = []string{"ResourceNotFoundException", "ResourceNotFound"}

func (c *Client) getResource(ctx context.Context, resource Resource) (json.RawMessage, error) {
	output, err := c.CloudControl.GetResource(ctx, &cloudcontrol.GetResourceInput{
		TypeName: &resource.Type, Identifier: &resource.Identifier,
		TypeVersionId: optional(resource.TypeVersionID), RoleArn: optional(resource.RoleArn),
	})
	if failure := smithy.APIError(nil); errors.As(err, &failure) && slices.Contains(notFoundCodes, failure.ErrorCode()) {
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
	if c.Hydrator == nil || state.Offline || len(paths) == 0 {
		return nil
	}
	more, readErr := c.Hydrator.Hydrate(ctx, state.Schema, state.Identifier, state.Live, paths)
	if readErr != nil {
		failed := &hydrate.FailedError{Paths: paths}
		errors.As(readErr, &failed)
		more, state.Hydration.Failed, state.readErr = failed.Rest, slices.Concat(state.Hydration.Failed, failed.Paths), readErr
	}
	var err error
	if state.Hydration, err = hydrate.Merge(state.Hydration, more); err != nil {
		return err
	}
	return readErr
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
