package patch

import (
	"slices"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// outgoing returns the target as the update handler should get it: without
// what may not be sent, and without what reads return but updates refuse.
func (p *planner) outgoing(target document.Value) document.Value {
	// An added parent is written as declared, which may spell out a create-only default.
	for _, pattern := range p.Schema.CreateOnly() {
		if len(pattern) > 1 && !slices.Contains(pattern, document.Wildcard) && !p.Live.At(pattern).Exists() && !p.Schema.At(pattern).Is(schema.WriteOnly) {
			target = target.WithAt(pattern, document.Value{})
		}
	}
	return p.sendable(p.Schema.Root(), target, target)
}

func (p *planner) sendable(n *schema.Node, model, value document.Value) document.Value {
	switch {
	case n.Is(schema.SentIfChanged) && !p.changed(p.path):
		return p.Live.At(p.path)
	case n.Is(schema.OutermostWriteOnly) && n.Is(schema.CreateOnly):
		return p.Live.At(p.path)
	case n.Is(schema.OutermostWriteOnly):
		value = withoutCreateOnly(n, value)
	case n.Is(schema.CreateOnly | schema.ReadOnly):
		if n.Holds(schema.WriteOnly) && n.Is(schema.CreateOnly) {
			return p.Live.At(p.path)
		}
		return value
	}
	if p.isRefused(n, model, value) {
		return document.Value{}
	}
	container := value
	value = value.Map(func(i int, key string, member document.Value) document.Value {
		p.enter(container.Segment(i))
		defer p.leave()
		return p.sendable(n.Inside(container, key), model, member)
	})
	if value.Len() == 0 && container.Len() > 0 && len(p.path) > 0 && n.Holds(schema.WriteOnly) && !p.Live.At(p.path).Exists() {
		return document.Value{}
	}
	return oneSpelling(n, value, p.isWritten)
}

// isWritten reports whether the top-level property around the current place changes.
func (p *planner) isWritten() bool { return p.changed(p.path[:min(1, len(p.path))]) }

func (p *planner) isRefused(n *schema.Node, model, value document.Value) bool {
	rule := n.Rule(schema.KindRefused)
	switch {
	case rule == nil || !rule.Applies(model, p.path):
		return false
	case rule.IfEmpty:
		return value.IsEmpty()
	case rule.IfWritten:
		return p.isWritten()
	}
	return !p.changed(p.path) && (!n.Is(schema.WriteOnly) || !p.declared.At(p.path).IsSet())
}

// oneSpelling keeps only the first of an object's exclusive members.
func oneSpelling(n *schema.Node, object document.Value, isWritten func() bool) document.Value {
	for _, rule := range n.Rules() {
		if rule.Kind != schema.KindExclusive || rule.IfWritten && !isWritten() {
			continue
		}
		keeper := firstSet(rule.Members, object)
		for _, member := range rule.Members {
			if member != keeper && object.Get(member).Exists() && !n.Member(member).Is(schema.CreateOnly|schema.ReadOnly) {
				object = object.With(member, document.Value{})
			}
		}
	}
	return object
}

// Model returns the hydrated model as a user would declare it.
func Model(r *Request) document.Value {
	p := newPlanner(r)
	return p.declarable(r.Schema.Root(), p.current)
}

func (p *planner) declarable(n *schema.Node, value document.Value) document.Value {
	if isDocument(n, value) {
		return value
	}
	container := value
	value = value.Map(func(i int, key string, member document.Value) document.Value {
		p.enter(container.Segment(i))
		defer p.leave()
		child := n.Inside(container, key)
		refused := child.Rule(schema.KindRefused)
		switch {
		case child.Is(schema.ReadOnly) || isSystemItem(n, member) || n.Is(schema.Tags) && schema.IsSystemTag(key),
			child.Is(schema.OutermostWriteOnly) && !p.known(p.path) && !returnedAnyway(child, member),
			refused != nil && refused.Applies(p.current, p.path) && (!refused.IfEmpty || member.IsEmpty()):
			return document.Value{}
		}
		return p.declarable(child, member)
	})
	return oneSpelling(n, value, func() bool { return true })
}
