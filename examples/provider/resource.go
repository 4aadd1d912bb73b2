package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// configuredKey names the private state that holds the paths that the last apply configured.
const configuredKey = "configured"

// genericResource manages a resource of any type through Cloud Control.
type genericResource struct {
	resourceType
	*account
}

func (r *genericResource) root() attribute {
	members := maps.Clone(r.properties)
	members["ID"] = readOnly
	return attribute{members: members}
}

func (r *genericResource) document(value tftypes.Value) document {
	values, _ := r.root().fromTerraform(value).(document)
	return values
}

func identifier(values document) string {
	id, _ := values["ID"].(string)
	return id
}

func (r *genericResource) Metadata(_ context.Context, request resource.MetadataRequest, response *resource.MetadataResponse) {
	response.TypeName = request.ProviderTypeName + "_" + r.name
}

func (r *genericResource) Schema(_ context.Context, _ resource.SchemaRequest, response *resource.SchemaResponse) {
	response.Schema.Attributes = r.root().members.schema()
}

func (r *genericResource) Configure(_ context.Context, request resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.account, _ = request.ProviderData.(*account)
}

func (r *genericResource) ImportState(ctx context.Context, request resource.ImportStateRequest, response *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), request, response)
}

func (r *genericResource) Read(ctx context.Context, request resource.ReadRequest, response *resource.ReadResponse) {
	read, err := r.read(ctx, r.document(request.State.Raw), &response.Diagnostics)
	if errors.Is(err, errGone) {
		response.State.RemoveResource(ctx)
	} else if !failed(&response.Diagnostics, "Reading the resource", err) {
		response.State.Raw = r.root().toTerraform(request.State.Raw.Type(), read)
	}
}

func (r *genericResource) read(ctx context.Context, state document, diagnostics *diag.Diagnostics) (document, error) {
	read, err := r.patcherRead(ctx, state, diagnostics)
	if err == nil {
		read["ID"] = state["ID"]
	}
	return read, err
}

func (r *genericResource) ModifyPlan(ctx context.Context, request resource.ModifyPlanRequest, response *resource.ModifyPlanResponse) {
	if request.State.Raw.IsNull() || request.Plan.Raw.IsNull() {
		return
	}
	var wasConfigured pathSet
	private, problems := request.Private.GetKey(ctx, configuredKey)
	response.Diagnostics.Append(problems...)
	if private != nil && failed(&response.Diagnostics, "Reading the private state", json.Unmarshal(private, &wasConfigured)) {
		return
	}
	configured, state := r.document(request.Config.Raw), r.document(request.State.Raw)
	planned, _ := r.root().plan(configured, state, wasConfigured, "").(document)
	if !reflect.DeepEqual(planned, state) {
		replaced, recomputed, err := r.patcherPlan(ctx, state, planned, unknownPaths(configured, ""), &response.Diagnostics)
		failed(&response.Diagnostics, "Planning the update", err)
		for _, pointer := range replaced {
			response.RequiresReplace.Append(path.Root(snakeCase(topProperty(pointer))))
		}
		for _, pointer := range recomputed {
			planned[topProperty(pointer)] = unknown{}
		}
	}
	response.Plan.Raw = r.root().toTerraform(request.Plan.Raw.Type(), planned)
}

func topProperty(pointer string) string { return strings.Split(pointer, "/")[1] }

func (r *genericResource) Create(ctx context.Context, request resource.CreateRequest, response *resource.CreateResponse) {
	planned := r.document(request.Plan.Raw)
	started, err := r.cloudControl.CreateResource(ctx, &cloudcontrol.CreateResourceInput{
		TypeName: &r.typeName, DesiredState: aws.String(string(encode(planned))), RoleArn: r.roleArn,
	})
	if err == nil {
		planned["ID"], err = r.wait(ctx, started.ProgressEvent)
	}
	if !failed(&response.Diagnostics, "Creating the resource", err) {
		response.State.Raw = r.stateAfterApply(ctx, request.Plan.Raw.Type(), planned, &response.Diagnostics)
		response.Diagnostics.Append(response.Private.SetKey(ctx, configuredKey, r.configuredPaths(request.Config.Raw))...)
	}
}

func (r *genericResource) Update(ctx context.Context, request resource.UpdateRequest, response *resource.UpdateResponse) {
	state, planned := r.document(request.State.Raw), r.document(request.Plan.Raw)
	err := r.patcherUpdate(ctx, state, planned)
	if !failed(&response.Diagnostics, "Updating the resource", err) {
		response.State.Raw = r.stateAfterApply(ctx, request.Plan.Raw.Type(), planned, &response.Diagnostics)
		response.Diagnostics.Append(response.Private.SetKey(ctx, configuredKey, r.configuredPaths(request.Config.Raw))...)
	}
}

// stateAfterApply returns a state even if the read fails, so that Terraform does not lose a new resource.
func (r *genericResource) stateAfterApply(ctx context.Context, kind tftypes.Type, planned document, diagnostics *diag.Diagnostics) tftypes.Value {
	read, err := r.read(ctx, planned, diagnostics)
	failed(diagnostics, "Reading the resource", err)
	return r.root().toTerraform(kind, r.root().fillUnknown(planned, read))
}

func (r *genericResource) configuredPaths(configuration tftypes.Value) []byte {
	paths := pathSet{}
	r.root().addConfigured(paths, r.document(configuration), "")
	data, _ := json.Marshal(paths) // Any map of strings can be encoded.
	return data
}

func (r *genericResource) Delete(ctx context.Context, request resource.DeleteRequest, response *resource.DeleteResponse) {
	started, err := r.cloudControl.DeleteResource(ctx, &cloudcontrol.DeleteResourceInput{
		TypeName: &r.typeName, Identifier: aws.String(identifier(r.document(request.State.Raw))), RoleArn: r.roleArn,
	})
	if err == nil {
		_, err = r.wait(ctx, started.ProgressEvent)
	}
	failed(&response.Diagnostics, "Deleting the resource", err)
}

// wait returns the resource's identifier once an operation has succeeded.
func (r *genericResource) wait(ctx context.Context, event *types.ProgressEvent) (string, error) {
	for delay := time.Duration(0); ; delay = 5 * time.Second {
		switch event.OperationStatus {
		case types.OperationStatusSuccess:
			return aws.ToString(event.Identifier), nil
		case types.OperationStatusFailed, types.OperationStatusCancelComplete:
			return "", fmt.Errorf("the operation ended as %s: %s", event.OperationStatus, aws.ToString(event.StatusMessage))
		}
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case <-time.After(delay):
		}
		status, err := r.cloudControl.GetResourceRequestStatus(ctx, &cloudcontrol.GetResourceRequestStatusInput{RequestToken: event.RequestToken})
		if err != nil {
			return "", err
		}
		event = status.ProgressEvent
	}
}

// failed adds an error to the diagnostics, and reports whether they now hold any.
func failed(diagnostics *diag.Diagnostics, summary string, err error) bool {
	if err != nil {
		diagnostics.AddError(summary, err.Error())
	}
	return diagnostics.HasError()
}
