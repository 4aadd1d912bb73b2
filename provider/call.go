package provider

import (
	"context"
	"errors"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/live"
)

// call is a [Resource] whose documents have been read, with its schema.
type call struct {
	*Provider
	resource                      live.Resource
	schema                        *schema.Schema
	state, configuration, planned document.Value
	private                       private
}

func (p *Provider) begin(ctx context.Context, r Resource) (*call, error) {
	found, err := p.client.Schemas.Schema(ctx, r.Type, "")
	if err != nil {
		return nil, err
	}
	c := &call{Provider: p, resource: live.Resource{Type: r.Type, Identifier: r.Identifier, RoleArn: p.options.RoleArn}, schema: schema.Of(found)}
	var errs [4]error
	c.state, errs[0] = parse("state", r.State)
	c.configuration, errs[1] = parse("configuration", r.Configuration)
	c.planned, errs[2] = parse("planned state", r.Planned)
	c.private, errs[3] = parsePrivate(r.Private)
	if !c.planned.Exists() {
		c.planned = c.configuration
	}
	return c, errors.Join(errs[:]...)
}

// beginChange is begin for a plan or an update.
func (p *Provider) beginChange(ctx context.Context, r Resource) (*call, error) {
	c, err := p.begin(ctx, r)
	if err == nil && !c.configuration.Exists() {
		err = errors.New("a plan or an update needs the resource's configuration, even if that is an empty object")
	}
	return c, err
}
