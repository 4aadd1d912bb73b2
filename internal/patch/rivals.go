package patch

import (
	"slices"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Members are rivals when an object should hold only one of them. Exclusive rivals name the
// same thing: reads return all and updates take one. Alternatives are different choices.

// rivals returns the members that key displaces in an object.
func rivals(n *schema.Node, key string) []string {
	var others []string
	for _, rule := range n.Rules() {
		if i := slices.Index(rule.Members, key); rule.IsRivalry() && (i == 0 || i > 0 && rule.Kind != schema.KindDisplaces) {
			others = append(others, rule.Members...)
		}
	}
	return slices.DeleteFunc(others, func(other string) bool { return other == key })
}

// exclusiveRule returns the rule that makes key one of several spellings, or nil.
func exclusiveRule(n *schema.Node, key string) *schema.Rule {
	for _, rule := range n.Rules() {
		if rule.Kind == schema.KindExclusive && slices.Contains(rule.Members, key) {
			return rule
		}
	}
	return nil
}

// yieldsTo reports whether desired uses another spelling of key, so that leaving key out removes nothing.
func yieldsTo(n *schema.Node, key string, desired document.Value) bool {
	rule := exclusiveRule(n, key)
	return rule != nil && firstSet(rule.Members, desired) != ""
}

func firstSet(members []string, object document.Value) string {
	for _, member := range members {
		if object.Get(member).IsSet() {
			return member
		}
	}
	return ""
}

// dropRivals removes from target the members that a declared one displaces.
func (p *planner) dropRivals(n *schema.Node, v sides, target document.Value, start checkpoint) document.Value {
	for _, rule := range n.Rules() {
		var keeper string
		var isChange bool
		switch rule.Kind {
		case schema.KindExclusive:
			if keeper = p.firstChanged(rule.Members, v.desired, start); keeper == "" && (!rule.IfWritten || p.changedSince(start)) {
				keeper = firstSet(rule.Members, v.desired)
			}
		case schema.KindAlternatives:
			keeper, isChange = p.chosenAlternative(n, rule.Members, v, start)
		case schema.KindDisplaces:
			keeper, isChange = p.firstChanged(rule.Members[:1], v.desired, start), true
		default:
		}
		for _, member := range rule.Members {
			old, declared := target.Get(member), v.desired.Get(member).IsSet()
			if keeper == "" || member == keeper || !old.Exists() || declared && rule.Kind != schema.KindExclusive || n.Member(member).Is(schema.CreateOnly|schema.ReadOnly) {
				continue
			}
			if target = target.With(member, document.Value{}); isChange {
				p.changes = append(p.changes, Change{Path: p.path.Child(member), Before: old, Implied: true})
			}
		}
	}
	return target
}

// chosenAlternative returns the newly chosen member, which displaces the undeclared others, and whether their going is a change.
// A write-only member reads back as one of the others, so that goes whenever it is sent, and when it is dropped.
func (p *planner) chosenAlternative(n *schema.Node, members []string, v sides, start checkpoint) (keeper string, isChange bool) {
	if changed := p.firstChanged(members, v.desired, start); changed != "" && !v.current.Get(changed).IsSet() {
		return changed, true
	}
	for _, member := range members {
		switch {
		case !n.Member(member).Is(schema.OutermostWriteOnly):
		case v.desired.Get(member).IsSet():
			return member, false
		case v.prior.Get(member).IsSet() && firstSet(members, v.desired) == "":
			keeper = member
		}
	}
	return keeper, true
}

// firstChanged returns the first declared member in which a change was recorded since start, or "".
func (p *planner) firstChanged(members []string, desired document.Value, start checkpoint) string {
	for _, member := range members {
		if desired.Get(member).IsSet() && slices.ContainsFunc(p.changes[start.changes:], func(c Change) bool { return c.Path[len(p.path)] == member }) {
			return member
		}
	}
	return ""
}
