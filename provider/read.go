package provider

import (
	"context"
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Read returns a resource as the provider should store it, after an import, a create or a refresh.
// Write-only values are read from the service that owns them, and one that cannot be read stays as the state has it.
func (p *Provider) Read(ctx context.Context, r Resource) (*Result, error) {
	c, err := p.begin(ctx, r)
	if err != nil {
		return nil, err
	}
	switch {
	case c.configuration.Exists():
		c.private = private{Version: privateVersion, Configured: configuredPaths(c.schema.Root(), c.configuration)}
	case c.state.Len()+c.outputs.Len() == 0 && c.private.Version == 0:
		c.private = private{Version: privateVersion, Imported: true, Partial: true, Unread: true}
	}
	return c.read(ctx, c.state)
}

// read reads the resource against what the provider holds of it.
func (c *call) read(ctx context.Context, held document.Value) (*Result, error) {
	held = without(held, isUnknown)
	refreshed, err := c.client.Refresh(ctx, c.resource, held.JSON())
	if err != nil {
		return nil, err
	}
	model, err := document.Parse(refreshed.Model)
	if err != nil {
		return nil, err
	}
	r := &reading{call: c, findings: refreshed.Findings}
	// What is first read of an imported resource is its own, and no change by anyone.
	if isFirstRead := c.private.Partial && c.private.Unread; !isFirstRead {
		model = r.sort(c.schema.Root(), nil, held, c.outputs, model)
	}
	next := c.private
	next.Outside, next.Unread = r.outside, len(refreshed.Findings) > 0
	return &Result{State: model.JSON(), Private: next.encode(), Findings: forUser(r.findings)}, nil
}

// reading sorts out how the write-only values that were read differ from those that the provider holds.
type reading struct {
	*call
	outside  []string
	findings []ccpatch.Finding
}

// sort returns what to store of a value that was read. Seen is the value among the last outputs, if the provider keeps those apart.
func (r *reading) sort(n *schema.Node, path document.Path, held, seen, read document.Value) document.Value {
	switch isUpgrade := r.private.Version == 0; {
	case !n.Holds(schema.WriteOnly):
		return read
	case n.Is(schema.WriteOnly) && r.isOwnTags(path):
		return withoutOthersItems(n, held, read)
	case n.Is(schema.WriteOnly) && !held.Exists() && !n.Is(schema.Verbatim) && n.Is(schema.OutermostWriteOnly):
		// It may be a default that the service filled in.
		return document.Value{}
	case n.Is(schema.WriteOnly) && isUpgrade && !held.Exists():
		// The resource was imported before the provider could read this.
		return read
	case n.Is(schema.WriteOnly) && isUpgrade:
		if !document.Equal(held, read) {
			r.findings = append(r.findings, ccpatch.Finding{
				Code: codes.OutsideChange, Severity: ccpatch.SeverityWarning, Path: path.String(),
				Message: "Someone has changed this value, which earlier releases of the provider could not read. The plan after the next apply will show the difference.",
				Fix:     "To keep the change, add it to the configuration.",
			})
		}
		return held
	case n.Is(schema.Verbatim) && (!held.Exists() && !seen.Exists() || slices.Contains(r.private.Outside, path.String())):
		r.outside = append(r.outside, path.String())
		return read
	}
	heldParts, seenParts := partsOf(n, held), partsOf(n, seen)
	sorted := mapParts(n, read, func(name string, n *schema.Node, part document.Value) document.Value {
		return r.sort(n, path.Child(name), heldParts.Get(name), seenParts.Get(name), part)
	})
	if r.private.Version == 0 && sorted.Kind() == document.Object {
		// A value that someone has removed is a change too.
		for _, member := range held.Members() {
			if inside := n.Member(member.Key); inside.Is(schema.WriteOnly) && !read.Get(member.Key).Exists() {
				sorted = sorted.With(member.Key, r.sort(inside, path.Child(member.Key), member.Value, document.Value{}, document.Value{}))
			}
		}
	}
	return sorted
}

func (r *reading) isOwnTags(path document.Path) bool {
	tags := r.schema.OwnTags()
	return len(tags) > 0 && len(path) > 0 && path.Covers(tags)
}

// withoutOthersItems leaves out the write-only tags that others have added. Updates keep those, so no plan should show them.
func withoutOthersItems(n *schema.Node, held, read document.Value) document.Value {
	if !held.Exists() {
		return held
	}
	heldParts := partsOf(n, held)
	return mapParts(n, read, func(name string, n *schema.Node, part document.Value) document.Value {
		return withoutOthersItems(n, heldParts.Get(name), part)
	})
}
