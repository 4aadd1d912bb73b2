package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/ccpatch/ccpatch/provider/framework"
)

const (
	operationTimeout = 2 * time.Hour
	pollInterval     = 5 * time.Second
)

type patcher = framework.Resource

// genericResource manages a resource of any type through Cloud Control.
type genericResource struct {
	*resourceType
	*account
	// Embedding it gives the resource its ModifyPlan.
	patcher
}

func (r *genericResource) Metadata(_ context.Context, request resource.MetadataRequest, response *resource.MetadataResponse) {
	response.TypeName = request.ProviderTypeName + "_" + r.name
}

func (r *genericResource) Schema(_ context.Context, _ resource.SchemaRequest, response *resource.SchemaResponse) {
	response.Schema.Attributes = r.root.memberSchemas()
}

func (r *genericResource) Configure(_ context.Context, request resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	if a, configured := request.ProviderData.(*account); configured {
		r.account = a
		r.patcher = patcher{Provider: a.sharedPatcher, Type: r.typeName, Names: r.names}
	}
}

func (r *genericResource) ImportState(ctx context.Context, request resource.ImportStateRequest, response *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), request, response)
}

func (r *genericResource) Create(ctx context.Context, request resource.CreateRequest, response *resource.CreateResponse) {
	started, err := r.cloudControl.CreateResource(ctx, &cloudcontrol.CreateResourceInput{
		TypeName: &r.typeName, DesiredState: aws.String(encode(r.document(request.Plan.Raw))), RoleArn: r.roleArn,
	})
	var id string
	if err == nil {
		id, err = r.wait(ctx, started.ProgressEvent)
	}
	if err == nil {
		response.State.Raw = request.Plan.Raw
	}
	// A failed create that has an identifier is kept, so that Terraform taints it.
	if id != "" {
		response.Diagnostics.Append(response.State.SetAttribute(ctx, path.Root("id"), id)...)
	}
	if failed(&response.Diagnostics, "Creating the resource", err) {
		return
	}
	if r.patcher.Created(ctx, request, response) { //nolint:staticcheck // Naming the field shows whose method this is.
		return
	}
	r.fillUnknown(ctx, &response.State, &response.Diagnostics)
}

func (r *genericResource) Read(ctx context.Context, request resource.ReadRequest, response *resource.ReadResponse) {
	if r.patcher.Read(ctx, request, response) {
		return
	}
	model, err := r.get(ctx, request.State.Raw)
	if gone := new(types.ResourceNotFoundException); errors.As(err, &gone) {
		response.State.RemoveResource(ctx)
		return
	}
	if failed(&response.Diagnostics, "Reading the resource", err) {
		return
	}
	orderLike(model, r.document(request.State.Raw))
	read, err := r.root.toTerraform(model)
	if failed(&response.Diagnostics, "Reading the resource", err) {
		return
	}
	for _, names := range append([][]string{{"id"}}, r.writeOnly...) {
		read = r.root.copyAt(names, read, request.State.Raw)
	}
	response.State.Raw = read
}

func (r *genericResource) Update(ctx context.Context, request resource.UpdateRequest, response *resource.UpdateResponse) {
	if r.patcher.Update(ctx, request, response) {
		return
	}
	// Cloud Control patches a read, which has no write-only values, so the patch must add them all.
	readable := request.State.Raw
	for _, names := range r.writeOnly {
		readable = r.root.copyAt(names, readable, r.root.null())
	}
	patch := diff("", r.document(readable), r.document(request.Plan.Raw))
	started, err := r.cloudControl.UpdateResource(ctx, &cloudcontrol.UpdateResourceInput{
		TypeName: &r.typeName, Identifier: identifier(request.State.Raw), PatchDocument: aws.String(encode(patch)), RoleArn: r.roleArn,
	})
	if err == nil {
		_, err = r.wait(ctx, started.ProgressEvent)
	}
	if !failed(&response.Diagnostics, "Updating the resource", err) {
		response.State.Raw = request.Plan.Raw
		r.fillUnknown(ctx, &response.State, &response.Diagnostics)
	}
}

func (r *genericResource) Delete(ctx context.Context, request resource.DeleteRequest, response *resource.DeleteResponse) {
	started, err := r.cloudControl.DeleteResource(ctx, &cloudcontrol.DeleteResourceInput{
		TypeName: &r.typeName, Identifier: identifier(request.State.Raw), RoleArn: r.roleArn,
	})
	if err == nil {
		_, err = r.wait(ctx, started.ProgressEvent)
	}
	failed(&response.Diagnostics, "Deleting the resource", err)
}

// fillUnknown takes the values that the plan left unknown from a read. If that fails, they are null.
func (r *genericResource) fillUnknown(ctx context.Context, state *tfsdk.State, diagnostics *diag.Diagnostics) {
	if state.Raw.IsFullyKnown() {
		return
	}
	var read tftypes.Value
	model, err := r.get(ctx, state.Raw)
	if err == nil {
		sortByKeys(model)
		read, err = r.root.toTerraform(model)
	}
	if failed(diagnostics, "Reading the resource", err) {
		read = r.root.null()
	}
	state.Raw = r.root.fill(state.Raw, read)
}

func (r *genericResource) get(ctx context.Context, state tftypes.Value) (model document, err error) {
	output, err := r.cloudControl.GetResource(ctx, &cloudcontrol.GetResourceInput{TypeName: &r.typeName, Identifier: identifier(state), RoleArn: r.roleArn})
	if err == nil {
		err = json.Unmarshal([]byte(aws.ToString(output.ResourceDescription.Properties)), &model)
	}
	return model, err
}

// wait returns the resource's identifier, if it has one, when an operation has ended.
func (r *genericResource) wait(ctx context.Context, event *types.ProgressEvent) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, operationTimeout)
	defer cancel()
	for polls := 0; ; polls++ {
		id := aws.ToString(event.Identifier)
		switch event.OperationStatus {
		case types.OperationStatusSuccess:
			return id, nil
		case types.OperationStatusFailed, types.OperationStatusCancelComplete:
			return id, fmt.Errorf("the operation ended as %s: %s", event.OperationStatus, aws.ToString(event.StatusMessage))
		}
		if polls > 0 {
			if err := r.sleep(ctx, pollInterval); err != nil {
				return id, err
			}
		}
		status, err := r.cloudControl.GetResourceRequestStatus(ctx, &cloudcontrol.GetResourceRequestStatusInput{RequestToken: event.RequestToken})
		if err != nil {
			return id, err
		}
		event = status.ProgressEvent
	}
}

func identifier(state tftypes.Value) *string { return as[*string](membersOf(state)["id"]) }

// failed adds an error to the diagnostics, and reports whether they now hold any.
func failed(diagnostics *diag.Diagnostics, summary string, err error) bool {
	if err != nil {
		diagnostics.AddError(summary, err.Error())
	}
	return diagnostics.HasError()
}
