package patch

import (
	"slices"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Members are rivals when an object should hold only one of them. Exclusive rivals name the
// same thing: reads return all and updates take one. Alternatives are different choices.

// rivals returns the members that compete with key in an object.
func rivals(n *schema.Node, key string) []string {
	var others []string
	for _, rule := range n.Rules() {
		if rule.IsRivalry() && slices.Contains(rule.Members, key) {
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
func (p *planner) dropRivals(n *schema.Node, desired, target document.Value, start checkpoint) document.Value {
	for _, rule := range n.Rules() {
		if !rule.IsRivalry() {
			continue
		}
		keeper := p.firstChanged(rule.Members, desired, start)
		if keeper == "" && rule.Kind == schema.KindExclusive && (!rule.IfWritten || p.changedSince(start)) {
			keeper = firstSet(rule.Members, desired)
		}
		for _, member := range rule.Members {
			old := target.Get(member)
			if keeper == "" || member == keeper || !old.Exists() || n.Member(member).Is(schema.CreateOnly|schema.ReadOnly) {
				continue
			}
			if rule.Kind == schema.KindAlternatives {
				if desired.Get(member).IsSet() {
					continue
				}
				p.changes = append(p.changes, Change{Path: p.path.Child(member), Before: old, implied: true})
			}
			target = target.With(member, document.Value{})
		}
	}
	return target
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
