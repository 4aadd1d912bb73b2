// Package awsnative shows cc-patch inside a provider that is shaped like pulumi-aws-native.
// Such a provider keeps the inputs that the user declared apart from the outputs that it read.
package awsnative

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/registry"
)

// Properties are a resource's inputs or outputs, once the provider has given them CloudFormation's names.
type Properties = map[string]any

// Resource is what the stack holds of one resource.
type Resource struct {
	Type, ID string
	// Inputs are what the user last declared. After an import they are only what the provider could read.
	Inputs Properties
	// Outputs are what [Provider.Read] last returned.
	Outputs Properties
}

// Provider serves the engine's Read, Diff and Update.
type Provider struct{ client *live.Client }

// New returns a provider that finds schemas as the options say.
func New(cfg aws.Config, schemas registry.Options) *Provider {
	client := live.New(cfg, registry.New(cfg, schemas), ec2.New(cfg))
	launchtemplate.Register(client, cfg)
	return &Provider{client}
}

// Read returns a resource's outputs. They hold the write-only values, so that Diff sees drift in those.
func (p *Provider) Read(ctx context.Context, r Resource) (outputs Properties, err error) {
	inputs, err := json.Marshal(r.Inputs)
	if err != nil {
		return nil, err
	}
	refreshed, err := p.client.Refresh(ctx, live.Resource{Type: r.Type, Identifier: r.ID}, inputs)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(refreshed.Model))
	decoder.UseNumber()
	err = decoder.Decode(&outputs)
	return outputs, err
}

// Diff previews an update, and reads no resource. Unknown lists the new inputs that wait on another resource.
// The plan's Action, ReplacePaths and Recomputed are what the engine asks for, and its findings are diagnostics.
func (p *Provider) Diff(ctx context.Context, r Resource, inputs Properties, unknown []string) (*ccpatch.Plan, error) {
	request, err := r.request(inputs)
	if err != nil {
		return nil, err
	}
	request.Unknown = unknown
	return p.client.Preview(ctx, live.Resource{Type: r.Type, Identifier: r.ID}, request)
}

// Update brings a resource to its new inputs, and returns what the stack should now hold.
func (p *Provider) Update(ctx context.Context, r Resource, inputs Properties) (Resource, error) {
	request, err := r.request(inputs)
	if err != nil {
		return r, err
	}
	// Plan reads the resource again, in place of the stored outputs.
	planned, err := p.client.Plan(ctx, live.Resource{Type: r.Type, Identifier: r.ID}, request)
	if err != nil {
		return r, err
	}
	if _, err := p.client.Apply(ctx, planned); err != nil {
		return r, err
	}
	r.Inputs = inputs
	r.Outputs, err = p.Read(ctx, r)
	return r, err
}

func (r Resource) request(inputs Properties) (ccpatch.Request, error) {
	outputs, outputsErr := json.Marshal(r.Outputs)
	prior, priorErr := json.Marshal(r.Inputs)
	desired, desiredErr := json.Marshal(inputs)
	return ccpatch.Request{Live: outputs, Prior: prior, Desired: desired, OnlyChanges: true}, errors.Join(outputsErr, priorErr, desiredErr)
}
