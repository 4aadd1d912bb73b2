// Package launchtemplate changes EC2 launch templates together with what refers to them:
// it finds references, plans and runs rollouts, rolls back, and compares versions.
package launchtemplate

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	awsec2 "github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/hydrate"
	"github.com/ccpatch/ccpatch/live"
)

// The resource types that the package handles.
const (
	TemplateType  = ec2.LaunchTemplateType
	GroupType     = "AWS::AutoScaling::AutoScalingGroup"
	NodeGroupType = "AWS::EKS::Nodegroup"
)

// Client works on launch templates. It is safe for concurrent use once its fields are set.
type Client struct {
	// RoleArn is passed to Cloud Control. The calls to other services use the caller's credentials.
	RoleArn string
	// JournalDir is a folder in which an unfinished rollout notes the version that it started from.
	// Without it, a rerun can finish a rollout only if nobody else has made a version since.
	JournalDir string

	config    aws.Config
	live      *live.Client
	templates *ec2.Templates
	ec2       func() *awsec2.Client
	scaling   func() *autoscaling.Client
}

// New returns a client that reaches Cloud Control, and reports progress, through updates.
func New(cfg aws.Config, updates *live.Client) *Client {
	return &Client{
		config: cfg, live: updates, templates: ec2.NewTemplates(cfg),
		ec2:     sync.OnceValue(func() *awsec2.Client { return awsec2.NewFromConfig(cfg) }),
		scaling: sync.OnceValue(func() *autoscaling.Client { return autoscaling.NewFromConfig(cfg) }),
	}
}

// Describe returns the template with an id or a name. If there is none, the error wraps live.ErrNoResource.
func (c *Client) Describe(ctx context.Context, idOrName string) (ec2.Template, error) {
	template, err := c.templates.Describe(ctx, idOrName)
	if errors.Is(err, ec2.ErrNotFound) {
		err = fmt.Errorf("launch template %s %w in %s", idOrName, live.ErrNoResource, c.config.Region)
	}
	return template, err
}

// open reads a template and its schema at the same time.
func (c *Client) open(ctx context.Context, idOrName string) (template ec2.Template, schema *ccpatch.Schema, err error) {
	var schemaErr error
	var lookup sync.WaitGroup
	lookup.Go(func() { schema, schemaErr = c.live.Schemas.Schema(ctx, TemplateType, "") })
	template, err = c.Describe(ctx, idOrName)
	if lookup.Wait(); schemaErr != nil {
		err = schemaErr
	}
	return template, schema, err
}

// Get reads a template with the data of its latest version and its own tags.
func (c *Client) Get(ctx context.Context, idOrName string) (*live.State, error) {
	template, schema, err := c.open(ctx, idOrName)
	if err != nil {
		return nil, err
	}
	latest, err := c.templates.AwaitVersion(ctx, schema, template.ID, template.Latest)
	if err != nil {
		return nil, err
	}
	return c.stateAt(template, schema, latest)
}

// stateAt returns the template as it would read if version were its latest.
func (c *Client) stateAt(template ec2.Template, schema *ccpatch.Schema, version ec2.Version) (*live.State, error) {
	hydration, err := hydrate.Merge(version.Hydration, template.Hydration())
	return &live.State{Resource: c.resource(TemplateType, template.ID), Schema: schema, Live: template.Live(), Hydration: hydration}, err
}

func (c *Client) resource(typeName, identifier string) live.Resource {
	return live.Resource{Type: typeName, Identifier: identifier, RoleArn: c.RoleArn}
}
