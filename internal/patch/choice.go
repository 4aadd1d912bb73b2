package patch

import (
	"slices"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// This file handles the members of which an object should hold only one. Exclusive members are
// spellings of one thing: reads return all of them, and updates take one. Alternatives are different choices.

// displacedBy returns the members that key displaces in an object.
func displacedBy(n *schema.Node, key string) []string {
	var others []string
	for _, rule := range n.Rules() {
		position := slices.Index(rule.Members, key)
		isDerived := position > 0 && rule.Kind == schema.KindDisplaces
		if rule.IsChoice() && position >= 0 && !isDerived {
			others = append(others, rule.Members...)
		}
	}
	return slices.DeleteFunc(others, func(other string) bool { return other == key })
}

// declaresOtherSpelling reports whether desired uses another spelling of key, so that leaving key out removes nothing.
func declaresOtherSpelling(n *schema.Node, key string, desired document.Value) bool {
	return slices.ContainsFunc(n.Rules(), func(rule *schema.Rule) bool {
		return rule.Kind == schema.KindExclusive && slices.Contains(rule.Members, key) && firstSet(rule.Members, desired) != ""
	})
}

func firstSet(members []string, object document.Value) string {
	for _, member := range members {
		if object.Get(member).IsSet() {
			return member
		}
	}
	return ""
}

// dropDisplaced removes from target the members that a declared one displaces.
func (p *planner) dropDisplaced(n *schema.Node, v sides, target document.Value, start checkpoint) document.Value {
	for _, rule := range n.Rules() {
		chosen := p.chosenMember(n, rule, v, start)
		if chosen == "" {
			continue
		}
		isSpelling := rule.Kind == schema.KindExclusive
		for _, member := range rule.Members {
			old, child := target.Get(member), n.Member(member)
			isWanted := !isSpelling && p.insistsOn(child, sides{old, v.prior.Get(member), v.desired.Get(member)})
			if member == chosen || !old.Exists() || isWanted || child.Is(schema.CreateOnly|schema.ReadOnly) {
				continue
			}
			target = target.With(member, document.Value{})
			if !isSpelling {
				p.changes = append(p.changes, Change{Path: p.path.Child(member), Before: old, Implied: true})
			}
		}
	}
	return target
}

// insistsOn reports whether the user asks for a value, so that it must stay even beside one that it conflicts with.
// A provider's declarations also hold what the service filled in, so with OnlyChanges only a change counts.
func (p *planner) insistsOn(n *schema.Node, v sides) bool {
	if p.followsOnlyChanges(n) || n.Rule(schema.KindMoves) != nil {
		return v.desired.IsSet() && !v.settled()
	}
	return v.desired.IsSet()
}

// chosenMember returns the member that displaces the others that a rule names, or "".
func (p *planner) chosenMember(n *schema.Node, rule *schema.Rule, v sides, start checkpoint) string {
	switch rule.Kind {
	case schema.KindDisplaces:
		return p.firstChanged(rule.Members[:1], v.desired, start)
	case schema.KindAlternatives:
		return p.chosenAlternative(n, rule.Members, v, start)
	case schema.KindExclusive:
		changed := p.firstChanged(rule.Members, v.desired, start)
		isRepairedAnyway := !rule.IfWritten || p.changedSince(start)
		if changed == "" && isRepairedAnyway {
			return firstSet(rule.Members, v.desired)
		}
		return changed
	default:
		return ""
	}
}

// chosenAlternative returns the newly chosen member. A write-only member reads back as one of
// the others, so dropping it from the declaration displaces those too.
func (p *planner) chosenAlternative(n *schema.Node, members []string, v sides, start checkpoint) string {
	if changed := p.firstChanged(members, v.desired, start); changed != "" && !v.current.Get(changed).IsSet() {
		return changed
	}
	if firstSet(members, v.desired) != "" {
		return ""
	}
	for _, member := range members {
		if n.Member(member).Is(schema.OutermostWriteOnly) && v.prior.Get(member).IsSet() {
			return member
		}
	}
	return ""
}

// firstChanged returns the first declared member in which a change was recorded since start, or "".
func (p *planner) firstChanged(members []string, desired document.Value, start checkpoint) string {
	for _, member := range members {
		isInMember := func(c Change) bool { return c.Path[len(p.path)] == member }
		if desired.Get(member).IsSet() && slices.ContainsFunc(p.changes[start.changes:], isInMember) {
			return member
		}
	}
	return ""
}

// oneOfEach returns an object as an update takes it: with only the first of its exclusive
// members, and without what reads return in place of a write-only alternative that is being sent.
func (p *planner) oneOfEach(n *schema.Node, object document.Value, repairs func(*schema.Rule) bool) document.Value {
	for _, rule := range n.Rules() {
		chosen := ""
		switch {
		case rule.Kind == schema.KindExclusive && repairs(rule):
			chosen = firstSet(rule.Members, object)
		case rule.Kind == schema.KindAlternatives:
			chosen = p.sentAlternative(n, rule.Members, object)
		}
		if chosen == "" {
			continue
		}
		for _, member := range rule.Members {
			isDeclaredToo := rule.Kind == schema.KindAlternatives && p.declaresAlternative(n, member)
			if member != chosen && !isDeclaredToo && !n.Member(member).Is(schema.CreateOnly|schema.ReadOnly) {
				object = object.WithAt(document.Path{member}, document.Value{})
			}
		}
	}
	return object
}

// sentAlternative returns the declared write-only member that an outgoing object has, or "".
func (p *planner) sentAlternative(n *schema.Node, members []string, object document.Value) string {
	for _, member := range members {
		if n.Member(member).Is(schema.OutermostWriteOnly) && object.Get(member).IsSet() && p.declared.Has(p.path.Pattern().Child(member)) {
			return member
		}
	}
	return ""
}

func (p *planner) declaresAlternative(n *schema.Node, member string) bool {
	path := p.path.Child(member)
	return p.insistsOn(n.Member(member), sides{prior: p.prior.At(path), desired: p.declared.At(path)})
}
