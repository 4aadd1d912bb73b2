// Package provider is all that a Terraform or Pulumi provider calls: [New] once, and then [Provider.Read],
// [Provider.Plan] and [Provider.Update]. Package framework fits these to terraform-plugin-framework.
//
// Whatever works in the provider alone works with this package, unless it would lose or destroy something,
// and then the plan says so. Every document is a JSON object with CloudFormation's property names.
package provider

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	awsec2 "github.com/aws/aws-sdk-go-v2/service/ec2"
	tagging "github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
)

// Unknown is the string that stands, in any document, for a value that is known only after the apply.
const Unknown = "cc-patch: known after apply 7c1f6e0a"

var (
	// ErrNoSchema is in the error of any call for a type whose schema cannot be had. Nothing has been
	// read or written. Show the error as a warning, and go on as the provider did without this package.
	ErrNoSchema = errors.New("the type's CloudFormation schema is not available")
	// ErrNoResource is in the error for a resource that has been deleted.
	ErrNoResource = live.ErrNoResource
)

// Options are a provider's own settings. Give Schemas or SchemasFromAWS; the rest are optional.
type Options struct {
	// Schemas holds CloudFormation schemas, as an embed.FS or a *zip.Reader does.
	Schemas fs.FS
	// SchemasFromAWS asks DescribeType, and failing that AWS's public zip, for a schema that Schemas lacks.
	SchemasFromAWS bool

	// CloudControl, EC2 and AutoScaling are used in place of clients made from the aws.Config. If Cloud Control has an
	// endpoint of its own, a service that has none is not called, since its calls would go to another place than the user chose.
	CloudControl *cloudcontrol.Client
	EC2          *awsec2.Client
	AutoScaling  *autoscaling.Client
	// RoleArn is the role that Cloud Control assumes. With one, only Cloud Control writes.
	RoleArn string
	// Hydrator rebuilds the write-only values of other services than EC2, as all.New(cfg) does.
	Hydrator live.Hydrator

	// RemovesUnconfigured takes a value out of the resource when its attribute leaves the configuration.
	// Without it, an optional and computed attribute keeps its value, as it does in awscc. It never replaces a resource.
	RemovesUnconfigured bool
	// Sleep, if set, replaces waiting, so that tests need none.
	Sleep func(ctx context.Context, d time.Duration) error
}

// Provider reads, plans and updates resources of any type. It is safe for concurrent use.
type Provider struct {
	client  *live.Client
	options Options
}

// Resource is what a provider knows of one resource. In a document, a null is the same as no value.
type Resource struct {
	Type, Identifier string
	// State is the [Result.State] that the provider stored. After an import it is empty, and after a create it is what was planned.
	State json.RawMessage
	// Outputs is for a provider that stores the user's last inputs apart from what it has read, as Pulumi's do.
	// It gives the inputs as State, and the [Result.State] that it stored here.
	Outputs json.RawMessage
	// Private is the [Result.Private] that the provider stored. A state that is older than this package has none.
	Private []byte
	// Configuration is what the user has written. Give it to Plan, to Update, and to the Read that follows a create.
	Configuration json.RawMessage
	// Planned is the state that the provider has planned, with the values that it carries over.
	// A provider that plans nothing but the configuration leaves it out.
	Planned json.RawMessage
}

// Result is what the provider should store of a resource.
type Result struct {
	// State is the whole resource, with write-only values that may be secrets. Wherever that means what the provider had stored or planned, it has that spelling and order.
	State json.RawMessage
	// Private is opaque, and holds no secret.
	Private []byte
	// Findings are warnings for the user.
	Findings []ccpatch.Finding
}

// New returns a provider. It makes no call.
func New(cfg aws.Config, options Options) *Provider {
	e := newEndpoints(cfg, options.CloudControl)
	if options.EC2 == nil {
		options.EC2 = awsec2.NewFromConfig(live.WithRetries(e.configFor(awsec2.ServiceID, awsec2.NewFromConfig(cfg).Options().BaseEndpoint)))
	}
	if options.AutoScaling == nil {
		options.AutoScaling = autoscaling.NewFromConfig(live.WithRetries(e.configFor(autoscaling.ServiceID, autoscaling.NewFromConfig(cfg).Options().BaseEndpoint)))
	}
	client := live.New(cfg, newSchemas(cfg, options), hydrator{ec2.FromClient(options.EC2), options.Hydrator})
	client.ToleratesFailedReads, client.Sleep = true, options.Sleep
	if options.CloudControl != nil {
		client.CloudControl = options.CloudControl
	}
	if !e.allows(tagging.ServiceID, client.Tagging.Options().BaseEndpoint) || !e.allows(sts.ServiceID, client.STS.Options().BaseEndpoint) {
		client.Tagging = nil
	}
	templates := launchtemplate.Register(client, cfg)
	templates.EC2, templates.AutoScaling, templates.Lenient = options.EC2, options.AutoScaling, true
	return &Provider{client, options}
}
