package main

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

type exampleProvider struct{}

// account is how the provider reaches AWS.
type account struct {
	config  aws.Config
	roleArn *string

	cloudControl   *cloudcontrol.Client
	cloudFormation *cloudformation.Client
	ec2            *ec2.Client
	autoScaling    *autoscaling.Client

	patcher patcher
}

func (exampleProvider) Metadata(_ context.Context, _ provider.MetadataRequest, response *provider.MetadataResponse) {
	response.TypeName = "example"
}

func (exampleProvider) Schema(_ context.Context, _ provider.SchemaRequest, response *provider.SchemaResponse) {
	response.Schema.Attributes = map[string]schema.Attribute{
		"role_arn": schema.StringAttribute{Optional: true, Description: "The role that Cloud Control assumes."},
		"endpoint": schema.StringAttribute{Optional: true, Description: "The URL that takes every AWS call, in the place of AWS's own."},
	}
}

func (exampleProvider) Configure(ctx context.Context, request provider.ConfigureRequest, response *provider.ConfigureResponse) {
	var settings struct {
		RoleArn  types.String `tfsdk:"role_arn"`
		Endpoint types.String `tfsdk:"endpoint"`
	}
	response.Diagnostics.Append(request.Config.Get(ctx, &settings)...)
	if settings.RoleArn.IsUnknown() || settings.Endpoint.IsUnknown() {
		response.Diagnostics.AddError("Configuring the provider", "role_arn and endpoint must be known before the plan.")
	}
	cfg, err := config.LoadDefaultConfig(ctx)
	if failed(&response.Diagnostics, "Configuring the provider", err) {
		return
	}
	// As in awscc, the endpoint is set on the provider's clients, and the aws.Config does not have it.
	withEndpoint := cfg.Copy()
	if !settings.Endpoint.IsNull() {
		withEndpoint.BaseEndpoint, withEndpoint.ConfigSources = settings.Endpoint.ValueStringPointer(), nil
	}
	a := &account{
		config: cfg, roleArn: settings.RoleArn.ValueStringPointer(),
		cloudControl: cloudcontrol.NewFromConfig(withEndpoint), cloudFormation: cloudformation.NewFromConfig(withEndpoint),
		ec2: ec2.NewFromConfig(withEndpoint), autoScaling: autoscaling.NewFromConfig(withEndpoint),
	}
	a.patcher = newPatcher(a)
	response.ResourceData = a
}

func (exampleProvider) Resources(context.Context) []func() resource.Resource {
	var constructors []func() resource.Resource
	for _, kind := range resourceTypes {
		constructors = append(constructors, func() resource.Resource { return &genericResource{resourceType: kind} })
	}
	return constructors
}

func (exampleProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }
