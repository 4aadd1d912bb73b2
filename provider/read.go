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
		c.private = private{Version: privateVersion, Configured: setOf(pathsIn(c.schema, c.configuration, 0)), Own: pathSet{}}
	case c.state.Len()+c.outputs.Len() == 0 && c.private.Version == 0:
		c.private = private{Version: privateVersion, Origin: imported}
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
	model = c.withSharedItems(model, state)
	next, r := c.private, &reading{call: c, findings: refreshed.Findings}
	if next.Unread = len(refreshed.Findings) > 0; !next.Unread {
		own, outside := c.settings(held, model)
		next.Own, next.Outside = setOf(own), setOf(outside)
	}
	// What is first read of an imported resource is all its own.
	if isFirstRead := c.private.Origin == imported && c.private.Own == nil; !isFirstRead {
		model = r.sort(c.schema.Root(), nil, held, model)
	}
	next.Unshown = setOf(r.unshown)
	return &Result{State: model.JSON(), Private: next.encode(), Findings: forUser(r.findings)}, nil
}

// withSharedItems puts back the items that other resources may have added to a list, such as a role's policies.
// A provider alone shows those as drift, and its users rely on that to notice a policy or a rule that nobody has approved.
func (c *call) withSharedItems(model document.Value, state *live.State) document.Value {
	read, _ := document.Parse(state.Live) // The model has just been made from it.
	for rule := range c.schema.RulesOf("shared") {
		for path, list := range read.Select(rule.Path) {
			if itemsIn(model.At(path)) < itemsIn(list) && !slices.Contains(rule.Path, document.Wildcard) {
				model = model.WithAt(path, list)
			}
		}
	}
	return model
}

// itemsIn counts the items of a list, or the statements of a policy.
func itemsIn(shared document.Value) int {
	if policy, err := document.ParseString(shared.Text()); err == nil {
		shared = policy
	}
	if statements := shared.Get("Statement"); statements.Exists() {
		return max(1, len(statements.Slice()))
	}
	return shared.Len()
}

// settings divides the verbatim settings of a model that was read. The service fills none in,
// so one that is new since the last read, and that the provider does not hold, is someone else's.
func (c *call) settings(held, model document.Value) (own, outside []document.Path) {
	inHeld := setOf(pathsIn(c.schema, held, schema.Verbatim))
	for _, path := range pathsIn(c.schema, model, schema.Verbatim) {
		isNew := c.private.Own != nil && !c.private.Own.has(path) && !inHeld.has(path)
		if isNew || c.private.Outside.has(path) && !c.private.Configured.has(path) {
			outside = append(outside, path)
		} else {
			own = append(own, path)
		}
	}
	return own, outside
}

// reading decides which differences between the write-only values that were read, and those that the provider holds, to store.
type reading struct {
	*call
	unshown  []document.Path
	findings []ccpatch.Finding
}

// sort returns what to store of a value that was read.
func (r *reading) sort(n *schema.Node, path document.Path, held, read document.Value) document.Value {
	if !n.Holds(schema.WriteOnly) {
		return read
	}
	if n.Is(schema.WriteOnly) {
		return r.sortWriteOnly(n, path, held, read)
	}
	heldParts := partsOf(n, held)
	sorted := mapParts(n, read, func(name string, n *schema.Node, part document.Value) document.Value {
		return r.sort(n, path.Child(name), heldParts.Get(name), part)
	})
	if held.Kind() != document.Object || read.Exists() && read.Kind() != document.Object {
		return sorted
	}
	for _, member := range held.Members() {
		if read.Get(member.Key).Exists() {
			continue
		}
		if kept := r.sort(n.Member(member.Key), path.Child(member.Key), member.Value, document.Value{}); kept.Exists() {
			sorted = sorted.WithAt(document.Path{member.Key}, kept)
		}
	}
	return sorted
}

func (r *reading) sortWriteOnly(n *schema.Node, path document.Path, held, read document.Value) document.Value {
	if tags := r.schema.OwnTags(); len(tags) > 0 && path.Covers(tags) {
		read = withoutOthersItems(n, held, read)
	}
	switch isVerbatim := n.Is(schema.Verbatim); {
	case !held.Exists() && isVerbatim:
		return read
	case !held.Exists(), document.Equal(held, read):
		// A value that is not held may be a default that the service filled in.
		return held
	case r.private.Version == 0:
		r.findings = append(r.findings, ccpatch.Finding{
			Code: codes.OutsideChange, Severity: ccpatch.SeverityWarning, Path: path.String(),
			Message: "This value differs in AWS, where earlier releases of the provider could not read it. Once this refresh has been stored, a plan will put back what is configured.",
			Fix:     "To keep what AWS has, put that in the configuration.",
		})
		return held
	case !isVerbatim && (r.hasApplied || r.private.Unshown.has(path)):
		r.unshown = append(r.unshown, path)
		return held
	}
	return read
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
