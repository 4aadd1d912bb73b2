package main

import (
	"context"
	"io/fs"
	"log"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	ccpatch "github.com/ccpatch/ccpatch/provider"
)

// exampleProvider has its surroundings as fields, so that tests can replace them.
type exampleProvider struct {
	schemas    fs.FS
	loadConfig func(context.Context, ...func(*config.LoadOptions) error) (aws.Config, error)
	sleep      func(context.Context, time.Duration) error
	// newPatcher may return nil, and the provider then works alone.
	newPatcher func(aws.Config, ccpatch.Options) *ccpatch.Provider
}

func newProvider(schemas fs.FS) *exampleProvider {
	return &exampleProvider{
		schemas: schemas, loadConfig: config.LoadDefaultConfig, sleep: sleep,
		newPatcher: ccpatch.New,
	}
}

// account is how the provider reaches AWS.
type account struct {
	cloudControl  *cloudcontrol.Client
	roleArn       *string
	sleep         func(context.Context, time.Duration) error
	sharedPatcher *ccpatch.Provider
}

func (*exampleProvider) Metadata(_ context.Context, _ provider.MetadataRequest, response *provider.MetadataResponse) {
	response.TypeName = "example"
}

func (*exampleProvider) Schema(_ context.Context, _ provider.SchemaRequest, response *provider.SchemaResponse) {
	response.Schema.Attributes = map[string]schema.Attribute{
		"role_arn": schema.StringAttribute{Optional: true, Description: "The role that Cloud Control assumes."},
		"endpoint": schema.StringAttribute{Optional: true, Description: "The URL that takes every AWS call, in the place of AWS's own."},
	}
}

func (p *exampleProvider) Configure(ctx context.Context, request provider.ConfigureRequest, response *provider.ConfigureResponse) {
	var settings struct {
		RoleArn  types.String `tfsdk:"role_arn"`
		Endpoint types.String `tfsdk:"endpoint"`
	}
	response.Diagnostics.Append(request.Config.Get(ctx, &settings)...)
	if settings.RoleArn.IsUnknown() || settings.Endpoint.IsUnknown() {
		response.Diagnostics.AddError("Configuring the provider", "role_arn and endpoint must be known before the plan.")
	}
	cfg, err := p.loadConfig(ctx)
	if failed(&response.Diagnostics, "Configuring the provider", err) {
		return
	}
	// As in awscc, the endpoint is set on the provider's clients, and the aws.Config does not have it.
	withEndpoint := cfg.Copy()
	if !settings.Endpoint.IsNull() {
		withEndpoint.BaseEndpoint, withEndpoint.ConfigSources = settings.Endpoint.ValueStringPointer(), nil
	}
	a := &account{cloudControl: cloudcontrol.NewFromConfig(withEndpoint), roleArn: settings.RoleArn.ValueStringPointer(), sleep: p.sleep}
	a.sharedPatcher = p.newPatcher(cfg, ccpatch.Options{
		Schemas: p.schemas, CloudControl: a.cloudControl, RoleArn: settings.RoleArn.ValueString(),
		EC2: ec2.NewFromConfig(withEndpoint), AutoScaling: autoscaling.NewFromConfig(withEndpoint),
	})
	response.ResourceData = a
}

// Resources leaves out a type that Terraform cannot express, as awscc does.
func (p *exampleProvider) Resources(context.Context) []func() resource.Resource {
	var constructors []func() resource.Resource
	files, _ := fs.Glob(p.schemas, "*.json") // The pattern is well formed.
	for _, file := range files {
		kind, err := loadType(p.schemas, file)
		if err != nil {
			log.Printf("[WARN] %s is left out: %v", file, err)
			continue
		}
		constructors = append(constructors, func() resource.Resource { return &genericResource{resourceType: kind} })
	}
	return constructors
}

func (*exampleProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }

func sleep(ctx context.Context, delay time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(delay):
		return nil
	}
}
