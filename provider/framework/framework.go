// Package framework fits package provider to a resource of terraform-plugin-framework that is built as awscc's are.
//
// Call each method of [Resource] at the start of the resource's own method of that name. If it reports false, it has done nothing,
// because the type has no schema, and the resource's own code goes on.
package framework

import (
	"bytes"
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/provider"
)

const (
	// privateKey names cc-patch's part of a resource's private state.
	privateKey = "cc-patch"
	// idAttribute holds Cloud Control's identifier, and is no property.
	idAttribute = "id"
)

// Resource adapts one type of resource.
type Resource struct {
	// Provider may be nil, as it is until the provider is configured. Every method then does nothing.
	Provider *provider.Provider
	// Type is CloudFormation's name, such as AWS::SQS::Queue.
	Type string
	// Names gives the property's name for each attribute's, at any depth. An attribute that it lacks is left alone.
	Names map[string]string
}

// privateState is the framework's private state, whose own type is internal.
type privateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// Read refreshes the state, and removes it if the resource has been deleted.
func (r Resource) Read(ctx context.Context, request resource.ReadRequest, response *resource.ReadResponse) bool {
	if r.Provider == nil {
		return false
	}
	c := r.converter(ctx, request.State, &response.Diagnostics)
	result, err := r.Provider.Read(ctx, c.resource(request.State.Raw, response.Private))
	switch {
	case errors.Is(err, provider.ErrNoSchema):
		return false
	case errors.Is(err, provider.ErrNoResource):
		response.Diagnostics.AddWarning("The resource has been deleted", err.Error()+", so it is removed from the state.")
		response.State.RemoveResource(ctx)
	case err != nil:
		response.Diagnostics.AddError("The resource could not be read", c.inAttributeNames(err.Error()))
	default:
		response.State.Raw = c.decode(tftypes.NewAttributePath(), request.State.Raw, c.store(result, response.Private))
	}
	return true
}

// ModifyPlan makes the plan show all that the update will do, and fails it if the update would do harm or be refused.
func (r Resource) ModifyPlan(ctx context.Context, request resource.ModifyPlanRequest, response *resource.ModifyPlanResponse) {
	if r.Provider == nil || request.State.Raw.IsNull() || request.Plan.Raw.IsNull() {
		return
	}
	c := r.converter(ctx, request.State, &response.Diagnostics)
	change := c.change(request.State.Raw, request.Config.Raw, response.Plan.Raw, response.Private)
	plan, err := r.Provider.Plan(ctx, change)
	switch {
	case errors.Is(err, provider.ErrNoSchema):
		if !response.Plan.Raw.Equal(request.State.Raw) {
			response.Diagnostics.AddWarning("The update cannot be checked", "It may fail, or reset write-only values, because "+err.Error())
		}
	case err != nil:
		response.Diagnostics.AddError("The update could not be planned", c.inAttributeNames(err.Error()))
	default:
		c.report(plan.Findings)
		for _, pointer := range plan.Replaces {
			top := document.ParsePointer(pointer)[:1]
			// A value that is not known yet may stay the same, so it is for the provider's own plan modifiers to replace on it.
			if isKnown := !bytes.Contains(c.parse(change.Configuration).At(top).JSON(), unknown.JSON()); isKnown {
				response.RequiresReplace.Append(c.attributeAt(top.String()))
			}
		}
		c.keepsUncomputed = true
		response.Plan.Raw = c.decode(tftypes.NewAttributePath(), response.Plan.Raw, c.parse(plan.Planned))
	}
}

// Update makes the planned changes, and fills the unknown values in.
func (r Resource) Update(ctx context.Context, request resource.UpdateRequest, response *resource.UpdateResponse) bool {
	if r.Provider == nil {
		return false
	}
	c := r.converter(ctx, request.State, &response.Diagnostics)
	result, err := r.Provider.Update(ctx, c.change(request.State.Raw, request.Config.Raw, request.Plan.Raw, response.Private))
	switch {
	case errors.Is(err, provider.ErrNoSchema):
		return false
	case err != nil:
		response.Diagnostics.AddError("The resource could not be updated", c.inAttributeNames(err.Error()))
	default:
		response.State.Raw = c.fill(tftypes.NewAttributePath(), request.Plan.Raw, c.store(result, response.Private))
	}
	return true
}

// Created fills the unknown values in after a create. Call it once the response's state is the plan, with its id.
func (r Resource) Created(ctx context.Context, request resource.CreateRequest, response *resource.CreateResponse) bool {
	if r.Provider == nil {
		return false
	}
	c := r.converter(ctx, response.State, &response.Diagnostics)
	created := c.resource(response.State.Raw, response.Private)
	created.Configuration = c.configuration(request.Config.Raw)
	result, err := r.Provider.Read(ctx, created)
	var read document.Value
	switch {
	case errors.Is(err, provider.ErrNoSchema):
		return false
	case err != nil:
		response.Diagnostics.AddError("The resource was created, but could not be read", c.inAttributeNames(err.Error()))
	default:
		read = c.store(result, response.Private)
	}
	response.State.Raw = c.fill(tftypes.NewAttributePath(), response.State.Raw, read)
	return true
}

func (r Resource) converter(ctx context.Context, state tfsdk.State, diagnostics *diag.Diagnostics) *converter {
	return &converter{Resource: r, ctx: ctx, state: state, diagnostics: diagnostics}
}

func (c *converter) resource(state tftypes.Value, private privateState) provider.Resource {
	r := provider.Resource{Type: c.Type, State: c.model(state)}
	c.diagnostics.Append(c.state.GetAttribute(c.ctx, path.Root(idAttribute), &r.Identifier)...)
	stored, problems := private.GetKey(c.ctx, privateKey)
	c.diagnostics.Append(problems...)
	r.Private = stored
	return r
}

func (c *converter) change(state, configuration, planned tftypes.Value, private privateState) provider.Resource {
	r := c.resource(state, private)
	r.Configuration, r.Planned = c.configuration(configuration), c.model(planned)
	return r
}

// store keeps a result's private state, shows its findings, and returns its state.
func (c *converter) store(result *provider.Result, private privateState) document.Value {
	c.diagnostics.Append(private.SetKey(c.ctx, privateKey, result.Private)...)
	c.report(result.Findings)
	return c.parse(result.State)
}
