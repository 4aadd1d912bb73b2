package patch

import (
	"slices"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// withoutIllegal removes the values that a change has made illegal, such as a volume's Iops when its type becomes gp2.
func (p *planner) withoutIllegal(target document.Value) document.Value {
	for rule := range p.Schema.RulesOf(schema.KindRefused) {
		if !p.anyChanged(rule.IfChanged) {
			continue
		}
		illegal := &pathSet{}
		for path, value := range target.Select(rule.Path) {
			n := p.Schema.At(path)
			isWanted := p.insistsOn(n, sides{value, p.prior.At(path), p.declared.At(path)})
			if !isWanted && !n.Is(schema.CreateOnly|schema.ReadOnly) && refuses(rule.Rule, target, path, value) {
				illegal.add(path)
				p.recordIllegal(path, value)
			}
		}
		target = illegal.removeFrom(target)
	}
	return target
}

func (p *planner) recordIllegal(path document.Path, value document.Value) {
	// A default that was to be written in place of a removal goes too.
	if i := slices.IndexFunc(p.changes, func(c Change) bool { return slices.Equal(c.Path, path) }); i >= 0 {
		p.changes[i].After, p.changes[i].Implied = document.Value{}, true
		return
	}
	p.changes = append(p.changes, Change{Path: path, Before: value, Implied: true})
}

// refuses reports whether a refused rule fits the value at path in model.
func refuses(rule *schema.Rule, model document.Value, path document.Path, value document.Value) bool {
	switch {
	case rule.IfEmpty && !holdsNoValue(value):
		return false
	case rule.Value.Exists() && !schema.Fits(rule.Value, value):
		return false
	}
	return rule.Applies(model, path)
}

// outgoing returns the target as the update handler should get it: without
// what may not or need not be sent, and without what reads return but updates refuse.
func (p *planner) outgoing(target document.Value) document.Value {
	// An added parent is written as declared, which may spell out a create-only default.
	for _, pattern := range p.Schema.CreateOnly() {
		isNestedMember := len(pattern) > 1 && !slices.Contains(pattern, document.Wildcard)
		if isNestedMember && !p.Live.At(pattern).Exists() && !p.Schema.At(pattern).Is(schema.WriteOnly) {
			target = target.WithAt(pattern, document.Value{})
		}
	}
	target = p.applySendRules(target)
	p.withheld = nil
	return p.sendable(p.Schema.Root(), target, target)
}

func (p *planner) sendable(n *schema.Node, model, value document.Value) document.Value {
	switch {
	case n.Is(schema.OutermostWriteOnly) && n.Is(schema.CreateOnly):
		return p.Live.At(p.path)
	case n.Is(schema.SentIfChanged) && !p.mustSend(n):
		return p.withhold(n)
	case n.Is(schema.OutermostWriteOnly):
		value = withoutCreateOnly(n, value)
	case n.Is(schema.CreateOnly) && n.Holds(schema.WriteOnly):
		return p.Live.At(p.path)
	case n.Is(schema.CreateOnly | schema.ReadOnly):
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
	isEmptied := value.Len() == 0 && container.Len() > 0 && len(p.path) > 0
	if isEmptied && n.Holds(schema.WriteOnly) && !p.Live.At(p.path).Exists() && !p.isRequired() {
		return document.Value{}
	}
	return p.oneOfEach(n, value, p.repairsNow)
}

// isRequired reports whether the object around the current place must have it, even if it is empty.
func (p *planner) isRequired() bool {
	return p.Schema.At(p.path[:len(p.path)-1]).Requires(p.path[len(p.path)-1])
}

// repairsNow reports whether a repair that a rule limits to certain updates is due in this one.
func (p *planner) repairsNow(rule *schema.Rule) bool {
	topLevel := p.path[:min(1, len(p.path))]
	return !rule.IfWritten || p.changed(topLevel) || p.anyChanged(rule.IfChanged)
}

// isRefused reports whether the value at the current place is one that reads return and updates refuse.
func (p *planner) isRefused(n *schema.Node, model, value document.Value) bool {
	for _, rule := range n.Rules() {
		if rule.Kind != schema.KindRefused || len(rule.IfChanged) > 0 || !refuses(rule, model, p.path, value) {
			continue
		}
		isDeclaredWriteOnly := n.Is(schema.WriteOnly) && p.declared.At(p.path).IsSet()
		isWanted := p.writes(p.path) || isDeclaredWriteOnly
		switch {
		case rule.IfEmpty, rule.IfWritten && p.repairsNow(rule), !rule.IfWritten && !isWanted:
			return true
		}
	}
	return false
}

// writes reports whether a change puts a value at, under or above a place in the target.
// A removal above it is of another item, which had that index before.
func (p *planner) writes(path document.Path) bool {
	return slices.ContainsFunc(p.changes, func(c Change) bool {
		removesOuterValue := !c.After.Exists() && len(c.Path) <= len(path)
		return path.Overlaps(c.Path) && !removesOuterValue
	})
}
