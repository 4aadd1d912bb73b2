package provider

import (
	"context"
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/live"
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
		c.hasApplied = true
		c.private = private{Version: privateVersion, Configured: configuredPaths(c.schema.Root(), c.configuration)}
	case c.state.Len()+c.outputs.Len() == 0 && c.private.Version == 0:
		c.private = private{Version: privateVersion, Imported: true, Partial: true, Unread: true}
	}
	state, err := c.client.Read(ctx, c.resource)
	if err != nil {
		return nil, err
	}
	return c.result(ctx, state, c.state)
}

// result sets a resource that has been read against what the provider holds of it.
func (c *call) result(ctx context.Context, state *live.State, held document.Value) (*Result, error) {
	held = without(held, isUnknown)
	refreshed, err := c.client.RefreshState(ctx, state, held.JSON())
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
	next.Outside, next.Unshown, next.Unread = r.outside, r.unshown, len(refreshed.Findings) > 0
	return &Result{State: model.JSON(), Private: next.encode(), Findings: forUser(r.findings)}, nil
}

// reading sorts out how the write-only values that were read differ from those that the provider holds.
type reading struct {
	*call
	outside, unshown []string
	findings         []ccpatch.Finding
}

// sort returns what to store of a value that was read. Seen is the value among the last outputs, if the provider keeps those apart.
func (r *reading) sort(n *schema.Node, path document.Path, held, seen, read document.Value) document.Value {
	if !n.Holds(schema.WriteOnly) {
		return read
	}
	if n.Is(schema.WriteOnly) {
		if stored, isSettled := r.sortWriteOnly(n, path, held, seen, read); isSettled {
			return stored
		}
	}
	heldParts, seenParts := partsOf(n, held), partsOf(n, seen)
	sorted := mapParts(n, read, func(name string, n *schema.Node, part document.Value) document.Value {
		return r.sort(n, path.Child(name), heldParts.Get(name), seenParts.Get(name), part)
	})
	if held.Kind() != document.Object || read.Exists() && read.Kind() != document.Object {
		return sorted
	}
	for _, member := range held.Members() {
		if read.Get(member.Key).Exists() {
			continue
		}
		if kept := r.sort(n.Member(member.Key), path.Child(member.Key), member.Value, document.Value{}, document.Value{}); kept.Exists() {
			sorted = sorted.WithAt(document.Path{member.Key}, kept)
		}
	}
	return sorted
}

// sortWriteOnly settles what to store of a write-only value, unless that depends on its parts.
func (r *reading) sortWriteOnly(n *schema.Node, path document.Path, held, seen, read document.Value) (stored document.Value, isSettled bool) {
	if r.isOwnTags(path) {
		read = withoutOthersItems(n, held, read)
	}
	isUpgrade, isVerbatim, pointer := r.private.Version == 0, n.Is(schema.Verbatim), path.String()
	isNew := !held.Exists() && !seen.Exists()
	switch {
	case isVerbatim && !isUpgrade && read.Exists() && (isNew || slices.Contains(r.private.Outside, pointer)):
		r.outside = append(r.outside, pointer)
		return read, true
	case isVerbatim && (!isUpgrade || !held.Exists()):
		// After an upgrade, a value that is not held is that of a resource which was imported before the provider could read it.
		return read, isUpgrade
	case !held.Exists():
		// It may be a default that the service filled in.
		return held, true
	case document.Equal(held, read):
		return held, true
	case isUpgrade:
		r.findings = append(r.findings, ccpatch.Finding{
			Code: codes.OutsideChange, Severity: ccpatch.SeverityWarning, Path: pointer,
			Message: "This value differs in AWS, where earlier releases of the provider could not read it. The plan after the next apply will show the difference.",
			Fix:     "To keep what AWS has, put that in the configuration.",
		})
		return held, true
	case r.hasApplied || slices.Contains(r.private.Unshown, pointer):
		r.unshown = append(r.unshown, pointer)
		return held, true
	}
	return read, true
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
