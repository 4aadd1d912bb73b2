package patch

import (
	"slices"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// sides is what the three models hold at one place.
type sides struct{ current, prior, desired document.Value }

// settled reports whether the user declared the same last time,
// so that a difference is either drift or the service's own spelling.
func (v *sides) settled() bool { return document.Equal(v.prior, v.desired) }

// untouched reports, without descending, whether the declared value is the current one and prior takes nothing from it.
func (v *sides) untouched() bool {
	return v.desired.Exists() && document.Same(v.desired, v.current) && (v.desired.IsScalar() || !v.prior.Exists() || document.Same(v.prior, v.desired))
}

// checkpoint marks how much the walk has recorded, so that a trial can be undone.
type checkpoint struct{ changes, findings, kept int }

func (p *planner) mark() checkpoint { return checkpoint{len(p.changes), len(p.findings), len(p.kept)} }

func (p *planner) changedSince(c checkpoint) bool { return len(p.changes) > c.changes }

func (p *planner) undo(c checkpoint) {
	p.changes, p.findings, p.kept = p.changes[:c.changes], p.findings[:c.findings], p.kept[:c.kept]
}

// record notes a change at the current place, and returns the new value.
func (p *planner) record(before, after document.Value) document.Value {
	p.changes = append(p.changes, Change{Path: slices.Clone(p.path), Before: before, After: after})
	return after
}

func (p *planner) mergeModel() document.Value {
	return p.mergeObject(p.Schema.Root(), sides{current: p.current, prior: p.prior, desired: p.declared})
}

// merge returns the target for one place, and records how it differs in meaning from the
// current value. Whatever does not differ keeps the service's spelling. The target can
// differ from the current value with no change recorded: it gains unreadable values.
func (p *planner) merge(n *schema.Node, v sides) document.Value {
	switch {
	case n.Is(schema.ReadOnly):
		if v.desired.IsScalar() && v.current.IsScalar() && v.desired.Text() != v.current.Text() {
			p.report(Info, codes.ReadOnlyIgnored, p.path, "is read-only, so the declared value is ignored", "")
		}
		return v.current
	case n.Is(schema.WriteOnly|schema.Unread) && p.isUnreadable(n, v):
		return p.mergeUnreadable(n, v)
	case !v.desired.IsSet():
		return p.mergeUndeclared(n, v)
	}
	start := p.mark()
	target := p.mergeDeclared(n, v)
	if !p.changedSince(start) {
		return target
	}
	if respelt, ok := p.mergeTransformed(n, v, start); ok {
		return respelt
	}
	if n.Is(schema.CreateOnly) && v.settled() {
		p.undo(start)
		p.report(Warning, codes.CreateOnlyDiffers, p.path,
			"reads back otherwise than declared; it is create-only and declared as before, so this is taken for the service's spelling", "")
		return v.current
	}
	return target
}

func (p *planner) mergeDeclared(n *schema.Node, v sides) document.Value {
	if !v.current.IsSet() {
		return p.mergeAdded(n, v)
	}
	current := n.Coerce(v.current)
	switch kind := v.desired.Kind(); {
	case isDocument(n, v.desired) || kind != document.Pending && (current.Kind() == document.String || kind == document.String):
		if p.sameDocument(n, current, v) || v.desired.IsScalar() && current.IsScalar() && p.sameScalar(n, current, v) {
			return v.current
		}
	case kind == current.Kind() && v.desired.IsContainer():
		if target := p.mergeContainer(n, sides{current, v.prior, v.desired}); !document.Same(target, current) {
			return target
		}
		return v.current
	case v.desired.IsScalar() && current.IsScalar() && p.sameScalar(n, current, v):
		return v.current
	}
	return p.record(v.current, written(n, v.desired))
}

func (p *planner) mergeContainer(n *schema.Node, v sides) document.Value {
	if v.desired.Kind() == document.Array {
		return p.mergeList(n, v)
	}
	return p.mergeObject(n, v)
}

// mergeAdded handles a declared value that the current model lacks.
func (p *planner) mergeAdded(n *schema.Node, v sides) document.Value {
	switch {
	case p.literal(n) && (v.desired.IsScalar() || !isBlank(n, v.desired)) && !n.Holds(schema.CreateOnly):
		return p.record(v.current, written(n, v.desired))
	case isDefault(n, v.desired):
		if n.Is(schema.CreateOnly) {
			p.report(Info, codes.Default, p.path, "only spells out the default, which is no reason for a replacement", "")
		}
		return v.current
	case p.saysNothing(n, v):
		return v.current
	case v.desired.Kind() != document.Object || v.desired.Len() == 0 || !n.Allows(document.Object) || isDocument(n, v.desired):
		return p.record(v.current, written(n, v.desired))
	}
	start := p.mark()
	switch target := p.mergeObject(n, v); {
	case p.changedSince(start):
	case switchesOn(n, v):
		p.undo(start)
		return p.record(v.current, written(n, v.desired))
	case target.Len() == 0:
		return v.current
	}
	return written(n, v.desired)
}

// switchesOn reports whether an object that spells out defaults may mean something just by being there.
// A member's default holds inside the object, and says nothing of the object's absence.
func switchesOn(n *schema.Node, v sides) bool {
	return !n.Holds(schema.CreateOnly) && slices.ContainsFunc(v.desired.Members(), func(m document.Member) bool {
		return isDefault(n.Member(m.Key), m.Value) && !m.Value.IsFalse() && (n.Requires(m.Key) || !v.settled())
	})
}

func (p *planner) mergeObject(n *schema.Node, v sides) document.Value {
	start := p.mark()
	// Only inside hydrated values do members that neither declaration has matter.
	others := v.prior
	if n.Is(schema.WriteOnly) || p.Prune || len(p.path) == 0 && p.Hydrated.Exists() {
		if others = v.current; v.prior.Kind() == document.Object {
			others = others.WithAll(v.prior.Members())
		}
	}
	var updates []document.Member
	for pair := range document.Zip(v.desired, others) {
		member := sides{current: v.current.Get(pair.Key), prior: v.prior.Get(pair.Key), desired: pair.Left}
		if member.untouched() || !member.desired.Exists() && yieldsTo(n, pair.Key, v.desired) {
			continue
		}
		child := n.Member(pair.Key)
		if alias := child.Rule(schema.KindReadAs); alias != nil && !member.current.Exists() {
			member.current = v.current.Get(alias.Members[0])
		}
		p.enter(pair.Key)
		if target := p.merge(child, member); !document.Same(target, member.current) {
			updates = append(updates, document.Member{Key: pair.Key, Value: target})
		}
		p.leave()
	}
	target := v.current.WithAll(updates)
	for _, update := range updates {
		if alias := n.Member(update.Key).Rule(schema.KindReadAs); alias != nil && !v.desired.Get(alias.Members[0]).IsSet() {
			target = target.With(alias.Members[0], document.Value{})
		}
	}
	return p.dropRivals(n, v, target, start)
}
