// Package launchtemplate holds all that is particular to EC2 launch templates and the groups that use them.
// [Register] plugs it into a live.Client, whose plans for a template then become rollouts: a new
// version, the default version, each group, instance refreshes, and the template's own tags.
// It supplies those steps, and package live runs them.
package launchtemplate

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	awsec2 "github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/pace"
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
	// EC2 and AutoScaling, if set, are used in place of clients made from the settings.
	EC2         *awsec2.Client
	AutoScaling *autoscaling.Client
	// ActBesideRole lets those clients write for a resource that names a role for Cloud Control.
	// Without it, such a template's own tags go through Cloud Control, which makes a version for them.
	ActBesideRole bool
	// AllowValues lists values, such as an instance type, that AWS has added since the linked SDK was released.
	// A plan that gives a template any other value that the SDK does not list is blocked. An image in the list is
	// not checked. A * allows them all.
	AllowValues []string
	// Lenient is for a provider, whose updates must go on working as they do through Cloud Control alone. A value that
	// the SDK does not list is then only a warning, and Cloud Control writes a template's own tags if IAM denies that to EC2.
	Lenient bool
	// Searches find references in the services that this package does not link. Package refs has them.
	Searches map[Kind]Search

	region         string
	live           *live.Client
	defaultEC2     func() *awsec2.Client
	defaultScaling func() *autoscaling.Client
}

// Register makes this package the client's handler of launch templates and Auto Scaling groups.
// The result is needed only to change its settings, or to move groups along with a template.
func Register(client *live.Client, cfg aws.Config) *Client {
	cfg = live.WithRetries(cfg)
	c := &Client{
		region: cfg.Region, live: client,
		defaultEC2:     sync.OnceValue(func() *awsec2.Client { return awsec2.NewFromConfig(cfg) }),
		defaultScaling: sync.OnceValue(func() *autoscaling.Client { return autoscaling.NewFromConfig(cfg) }),
	}
	client.Handle(TemplateType, &templateHandler{client: c})
	client.Handle(GroupType, &groupHandler{client: c})
	return c
}

// Offline returns a client for states that are marked Offline. It plans and repairs
// them as a registered client does, as far as that is possible without a call.
// The values are those of [Client.AllowValues].
func Offline(allowValues ...string) *live.Client {
	client := &live.Client{}
	Register(client, aws.Config{}).AllowValues = allowValues
	return client
}

// With returns a copy of the registered client whose plans for a template do what the options say.
// The copy lists the account's groups, and checks an image, once for all of its plans, so make a new one for each run.
func (c *Client) With(options Options) *live.Client {
	client := *c.live
	client.Handle(TemplateType, &templateHandler{client: c, options: options, shared: &sharedReads{awaitsUpdates: options.Rollback != ""}})
	return &client
}

// through returns a copy that reaches Cloud Control, waits and reports through the given client.
func (c *Client) through(client *live.Client) *Client {
	bound := *c
	bound.live = client
	return &bound
}

func (c *Client) ec2() *awsec2.Client {
	if c.EC2 != nil {
		return c.EC2
	}
	return c.defaultEC2()
}

func (c *Client) scaling() *autoscaling.Client {
	if c.AutoScaling != nil {
		return c.AutoScaling
	}
	return c.defaultScaling()
}

func (c *Client) templates() *ec2.Templates { return ec2.TemplatesFromClient(c.ec2()) }

func (c *Client) pacer() pace.Pacer {
	return pace.Pacer{Sleep: c.live.Sleep, Progress: c.live.Progress}
}

// Describe returns the template with an id or a name. If there is none, the error wraps live.ErrNoResource.
func (c *Client) Describe(ctx context.Context, idOrName string) (ec2.Template, error) {
	if strings.HasPrefix(idOrName, "lt-") {
		if template, isRead := pace.InBulk(ctx, "launch templates", idOrName, c.describeAll); isRead {
			return template, nil
		}
	}
	template, err := c.templates().Describe(ctx, idOrName)
	if errors.Is(err, ec2.ErrNotFound) {
		err = fmt.Errorf("launch template %s %w in %s", idOrName, live.ErrNoResource, c.region)
	}
	return template, err
}

func (c *Client) describeAll(ctx context.Context, ids []string) (map[string]ec2.Template, error) {
	templates, err := c.templates().Among(ctx, ids)
	byID := make(map[string]ec2.Template, len(templates))
	for _, template := range templates {
		byID[template.ID] = template
	}
	return byID, err
}

// open reads a template and its schema at the same time.
func (c *Client) open(ctx context.Context, idOrName string) (template ec2.Template, schema *ccpatch.Schema, err error) {
	var schemaErr error
	var lookup sync.WaitGroup
	lookup.Go(func() { schema, schemaErr = c.live.Schemas.Schema(ctx, TemplateType, "") })
	template, err = c.Describe(ctx, idOrName)
	lookup.Wait()
	if schemaErr != nil {
		err = schemaErr
	}
	return template, schema, err
}

// IsName reports whether an identifier is a launch template's name, which Cloud Control would not accept.
func IsName(resource live.Resource) bool {
	return resource.Type == TemplateType && !strings.HasPrefix(resource.Identifier, "lt-")
}
