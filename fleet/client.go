// Package fleet works on many resources of one type in one run: it selects them, plans one
// change for all, and applies it to a few at a time, canaries first. One resource is a run of one.
// A plan can be saved, and then applied, inspected and reverted on any machine.
//
//	client := live.New(cfg, registry.New(cfg, registry.Options{}), ec2.New(cfg))
//	many := fleet.New(client, launchtemplate.Register(client, cfg))
//	plan, err := many.Plan(ctx, selection, change)
//	report, err := many.Apply(ctx, plan, nil)
//
// Any type is found through Cloud Control's ListResources. Launch templates and
// their groups are read in bulk instead, once for the whole run.
package fleet

import (
	"cmp"
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/awscall"
	"github.com/ccpatch/ccpatch/internal/pace"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
)

// DefaultParallel is how many resources are read or updated at once, unless [Client.Parallel] says otherwise.
const DefaultParallel = 20

// Client works on many resources, and keeps all of its calls within AWS's rate limits. It is safe for concurrent use once its fields are set.
type Client struct {
	// Parallel, if above 0, takes the place of [DefaultParallel].
	Parallel int

	live      *live.Client
	templates *launchtemplate.Client
	rates     awscall.Rates
}

// New returns a client. Templates is what launchtemplate.Register returned for the live client.
func New(client *live.Client, templates *launchtemplate.Client) *Client {
	return &Client{live: client, templates: templates}
}

// Selection says which resources of a type a run is about: those with the identifiers, or all
// if there are none, for which every condition holds.
type Selection struct {
	Type string
	// Identifiers may hold the names of launch templates too.
	Identifiers []string
	// Where are the conditions. Some types can be listed only within a parent, which one of them must then name, as ClusterName=demo does.
	Where []ccpatch.Condition
	// RoleArn is passed to Cloud Control if set.
	RoleArn string
}

// IsSingle reports whether the selection names just one resource.
func (s *Selection) IsSingle() bool { return len(s.Identifiers) == 1 && len(s.Where) == 0 }

// inBulk reports whether the resources are launch templates, which have an inventory of their own.
func (s *selector) inBulk() bool { return s.Type == launchtemplate.TemplateType }

var errNoTemplates = errors.New("working on many launch templates needs the client that launchtemplate.Register returns")

func (s *selector) inventory(ctx context.Context) (*launchtemplate.Inventory, error) {
	if s.client.templates == nil {
		return nil, errNoTemplates
	}
	inventory, err := s.client.templates.Inventory(ctx, s.schema, s.RoleArn)
	if err == nil && len(s.Identifiers) > 0 {
		err = inventory.Narrow(ctx, s.Identifiers)
	}
	return inventory, err
}

func (c *Client) pacer() pace.Pacer { return pace.Pacer{Sleep: c.live.Sleep} }

// paced returns a context under which each call waits for its turn.
func (c *Client) paced(ctx context.Context) context.Context {
	return c.rates.Pace(ctx, c.pacer().Pause)
}

// pacedFor is paced for work on some resources. Several of them share the calls that poll and read back.
func (c *Client) pacedFor(ctx context.Context, resources int) context.Context {
	if resources > 1 {
		ctx = c.pacer().Share(ctx)
	}
	return c.paced(ctx)
}

func (c *Client) parallel() int { return cmp.Or(max(c.Parallel, 0), DefaultParallel) }

// forEach calls do with each index below n, several at once, and stops at the first error.
func (c *Client) forEach(ctx context.Context, n int, do func(ctx context.Context, i int) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	// Reads do no harm, so a run that is told to write to one resource at a time still reads several.
	group.SetLimit(max(c.parallel(), DefaultParallel))
	for i := 0; i < n && groupCtx.Err() == nil; i++ {
		group.Go(func() error { return do(groupCtx, i) })
	}
	return cmp.Or(group.Wait(), ctx.Err())
}
