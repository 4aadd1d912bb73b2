// Package awsnative shows cc-patch inside a provider that is shaped like pulumi-aws-native.
// Such a provider keeps the inputs that the user declared apart from the outputs that it read.
package awsnative

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/provider"
)

// Properties are a resource's inputs or outputs, once the provider has given them CloudFormation's names.
// An input that waits for another resource is [provider.Unknown].
type Properties = map[string]any

// Resource is what the stack holds of one resource.
type Resource struct {
	Type, ID string
	// Inputs are what the user last declared.
	Inputs Properties
	// Outputs and Private are what the last Read or Update returned.
	Outputs Properties
	Private []byte
	// Warnings are those of the last call, for the engine's log.
	Warnings []ccpatch.Finding
}

// Provider serves the engine's Read, Diff and Update. A real one runs its own code after [provider.ErrNoSchema],
// and answers [provider.ErrNoResource] with an empty read.
type Provider struct{ patcher *provider.Provider }

// Created reads a resource that has just been made from its inputs.
func (p *Provider) Created(ctx context.Context, r Resource) (Resource, error) {
	return p.store(ctx, p.patcher.Read, r, r.Inputs)
}

// Read refreshes a resource's outputs. They hold the write-only values, so that Diff sees drift in those.
func (p *Provider) Read(ctx context.Context, r Resource) (Resource, error) {
	return p.store(ctx, p.patcher.Read, r, nil)
}

// Diff previews an update. The plan's Action, Changes and Replaces are what the engine asks for, and its findings are diagnostics.
func (p *Provider) Diff(ctx context.Context, r Resource, inputs Properties) (*provider.Plan, error) {
	resource, err := r.with(inputs)
	if err != nil {
		return nil, err
	}
	return p.patcher.Plan(ctx, resource)
}

// Update brings a resource to its new inputs.
func (p *Provider) Update(ctx context.Context, r Resource, inputs Properties) (Resource, error) {
	return p.store(ctx, p.patcher.Update, r, inputs)
}

// store makes a call, and returns what the stack should then hold.
func (p *Provider) store(ctx context.Context, call func(context.Context, provider.Resource) (*provider.Result, error), r Resource, inputs Properties) (Resource, error) {
	resource, err := r.with(inputs)
	if err != nil {
		return r, err
	}
	result, err := call(ctx, resource)
	if err != nil {
		return r, err
	}
	if r.Outputs, r.Private, r.Warnings = nil, result.Private, result.Findings; inputs != nil {
		r.Inputs = inputs
	}
	decoder := json.NewDecoder(bytes.NewReader(result.State))
	decoder.UseNumber()
	err = decoder.Decode(&r.Outputs)
	return r, err
}

func (r Resource) with(inputs Properties) (provider.Resource, error) {
	state, stateErr := json.Marshal(r.Inputs)
	outputs, outputsErr := json.Marshal(r.Outputs)
	configuration, configurationErr := json.Marshal(inputs)
	return provider.Resource{Type: r.Type, Identifier: r.ID, State: state, Outputs: outputs, Private: r.Private, Configuration: configuration},
		errors.Join(stateErr, outputsErr, configurationErr)
}
