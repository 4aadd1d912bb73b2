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
	outputs                       document.Value
	private                       private
	// hasApplied says that the resource has just been given what is planned.
	hasApplied bool
}

func (p *Provider) begin(ctx context.Context, r Resource) (*call, error) {
	found, err := p.client.Schemas.Schema(ctx, r.Type, "")
	if err != nil {
		return nil, err
	}
	c := &call{Provider: p, resource: live.Resource{Type: r.Type, Identifier: r.Identifier, RoleArn: p.options.RoleArn}, schema: schema.Of(found)}
	var errs [5]error
	c.state, errs[0] = parse("state", r.State)
	c.configuration, errs[1] = parse("configuration", r.Configuration)
	c.planned, errs[2] = parse("planned state", r.Planned)
	c.private, errs[3] = parsePrivate(r.Private)
	c.outputs, errs[4] = parse("outputs", r.Outputs)
	if !c.planned.Exists() {
		c.planned = c.configuration
	}
	return c, errors.Join(errs[:]...)
}

// beginChange is begin for a plan or an update.
func (p *Provider) beginChange(ctx context.Context, r Resource) (*call, error) {
	c, err := p.begin(ctx, r)
	if err != nil {
		return nil, err
	}
	if !c.configuration.Exists() {
		return nil, errors.New("a plan or an update needs the resource's configuration, even if that is an empty object")
	}
	c.state = c.withDrift(c.schema.Root(), nil, c.state, c.outputs)
	return c, nil
}

// withDrift returns the last inputs with what others have done to their write-only values, as the outputs show it.
func (c *call) withDrift(n *schema.Node, path document.Path, inputs, outputs document.Value) document.Value {
	inputParts, outputParts := partsOf(n, inputs), partsOf(n, outputs)
	switch {
	case !outputs.Exists(), !n.Holds(schema.WriteOnly):
		return inputs
	case !inputs.Exists() && c.private.Outside.has(path):
		return outputs
	case !inputs.Exists():
		return inputs
	case n.Is(schema.WriteOnly) && (!inputParts.Exists() || !outputParts.Exists()):
		return outputs
	case n.Is(schema.WriteOnly):
		return mapParts(n, outputs, func(name string, n *schema.Node, output document.Value) document.Value {
			return c.withDrift(n, path.Child(name), inputParts.Get(name), output)
		})
	}
	return mapParts(n, inputs, func(name string, n *schema.Node, input document.Value) document.Value {
		return c.withDrift(n, path.Child(name), input, outputParts.Get(name))
	})
}
