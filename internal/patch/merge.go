package patch

import (
	"slices"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// sides is what the three models hold at one place.
type sides struct{ current, prior, desired document.Value }

// settled reports whether prior and desired agree.
func (v *sides) settled() bool { return document.Equal(v.prior, v.desired) }

// untouched reports, without descending, whether the declared value is the current one and prior takes nothing from it.
func (v *sides) untouched() bool {
	if !v.desired.Exists() || !document.Same(v.desired, v.current) {
		return false
	}
	return v.desired.IsScalar() || !v.prior.Exists() || document.Same(v.prior, v.desired)
}

// checkpoint marks how much the walk has recorded, so that a trial can be undone.
type checkpoint struct{ changes, findings, kept, unproven int }

func (p *planner) mark() checkpoint {
	return checkpoint{len(p.changes), len(p.findings), len(p.kept), len(p.unproven)}
}

func (p *planner) changedSince(c checkpoint) bool { return len(p.changes) > c.changes }

func (p *planner) undo(c checkpoint) {
	p.changes, p.findings, p.kept, p.unproven = p.changes[:c.changes], p.findings[:c.findings], p.kept[:c.kept], p.unproven[:c.unproven]
}

// record notes a change at the current place, and returns the new value.
func (p *planner) record(before, after document.Value) document.Value {
	p.changes = append(p.changes, Change{Path: slices.Clone(p.path), Before: before, After: after})
	return after
}

func (p *planner) mergeModel() document.Value {
	return p.mergeObject(p.Schema.Root(), sides{current: p.current, prior: p.prior, desired: p.declared})
}

// merge returns the target for one place, and records how it differs in meaning from the current
// value. Whatever does not differ keeps the service's spelling. The target can differ from the
// current value with no change recorded, since it gains the declared values that cannot be read.
//
// The first of these that fits decides:
//
//  1. An ignored or read-only value stays as it is.
//  2. A value that cannot be read is compared with prior (unreadable.go).
//  3. With OnlyChanges, a readable value that is the same in prior and desired stays as it is.
//  4. An undeclared value stays, unless it is the user's to remove (undeclared.go).
//  5. A declared value is compared with the current one: a JSON document in one piece (document.go),
//     an object member by member, a list item by item (list.go), and a scalar by sameScalar (compare.go).
//
// A difference that step 5 finds is taken back in three cases: a propertyTransform explains it; the
// service moves the value, and the user did not; or the value is create-only and declared as before.
func (p *planner) merge(n *schema.Node, v sides) document.Value {
	if len(p.Ignore) > 0 {
		return p.mergeAroundIgnored(n, v)
	}
	return p.mergeValue(n, v)
}

func (p *planner) mergeValue(n *schema.Node, v sides) document.Value {
	switch {
	case n.Is(schema.ReadOnly):
		p.reportReadOnly(v)
		return v.current
	case n.Is(schema.WriteOnly|schema.Unread) && p.isUnreadable(n, v):
		return p.mergeUnreadable(n, v)
	case p.isLeftAsLive(n, v):
		return v.current
	case !v.desired.IsSet():
		return p.mergeUndeclared(n, v)
	}
	start := p.mark()
	target := p.mergeDeclared(n, v)
	if !p.changedSince(start) {
		return target
	}
	if respelt, explained := p.mergeTransformed(n, v, start); explained {
		return respelt
	}
	if p.leaveAsMoved(n, v, start) {
		return v.current
	}
	if n.Is(schema.CreateOnly) && p.isAsBefore(v) {
		p.undo(start)
		p.report(Warning, codes.CreateOnlyDiffers, p.path,
			"AWS returns another value than the declared one. It cannot change after creation and is declared as before, so no replacement is planned.", "")
		return v.current
	}
	return target
}

func (p *planner) reportReadOnly(v sides) {
	differs := v.desired.IsScalar() && v.current.IsScalar() && v.desired.Text() != v.current.Text()
	if differs && !p.OnlyChanges {
		p.report(Info, codes.ReadOnlyIgnored, p.path, "This property is read-only, so the declared value is ignored.", "")
	}
}

// isLeftAsLive reports whether OnlyChanges keeps the planner away from a value.
func (p *planner) isLeftAsLive(n *schema.Node, v sides) bool {
	return p.OnlyChanges && !n.Holds(schema.WriteOnly) && p.isAsBefore(v) && !slices.ContainsFunc(p.typed, p.path.Covers)
}

// leaveAsMoved takes back the changes since start if the service has moved the value, as by scaling or an upgrade.
func (p *planner) leaveAsMoved(n *schema.Node, v sides, start checkpoint) bool {
	rule := n.Rule(schema.KindMoves)
	if rule == nil || !v.current.IsSet() || p.isEdited(v) || p.literal(n) {
		return false
	}
	changes := p.changes[start.changes:]
	switch {
	case rule.OnlyUp && slices.ContainsFunc(changes, func(c Change) bool { return !isHigher(c.Before, c.After) }):
		return false
	case !rule.OnlyUp && !v.settled():
		p.report(Warning, codes.ServiceManaged, p.path,
			"AWS changes this value by itself, such as by scaling. With no prior declaration, the declared value counts as your change.",
			"To leave it to AWS, take it out of the declaration or give the prior declaration.")
		return false
	}
	p.undo(start)
	p.report(Info, codes.ServiceManaged, p.path, "AWS has changed this value by itself, such as by scaling or an upgrade. You have not changed it, so it stays.", "")
	return true
}

func (p *planner) mergeDeclared(n *schema.Node, v sides) document.Value {
	if !v.current.IsSet() {
		return p.mergeAdded(n, v)
	}
	current, kind := n.Coerce(v.current), v.desired.Kind()
	mayHoldJSON := current.Kind() == document.String || kind == document.String
	switch {
	case kind == document.Pending:
	case isDocument(n, v.desired) || mayHoldJSON:
		v.desired = p.withOutsideEdits(n, current, v)
		v.desired = p.withOthersStatements(n, current, v)
		if p.sameDocument(n, current, v) || p.sameScalar(n, current, v) {
			return v.current
		}
	case kind == current.Kind() && v.desired.IsContainer():
		if target := p.mergeContainer(n, sides{current, v.prior, v.desired}); !document.Same(target, current) {
			return target
		}
		return v.current
	case p.sameScalar(n, current, v):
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
	saysSomething := v.desired.IsScalar() || !isBlank(n, v.desired)
	hasMembers := v.desired.Kind() == document.Object && v.desired.Len() > 0 && n.Allows(document.Object) && !isDocument(n, v.desired)
	switch {
	case p.literal(n) && saysSomething && !n.Holds(schema.CreateOnly):
		return p.record(v.current, written(n, v.desired))
	case isDefault(n, v.desired):
		if n.Is(schema.CreateOnly) {
			p.report(Info, codes.Default, p.path, "The declared value is the default, which the resource has already, so no replacement is needed.", "")
		}
		return v.current
	case p.saysNothing(n, v):
		return v.current
	case p.keepsOthersItems(n, v) && v.prior.Len() > 0:
		return p.mergeIntoMissingList(n, v)
	case !hasMembers:
		return p.record(v.current, written(n, v.desired))
	}
	start := p.mark()
	target, isLeftAlone := p.mergeObject(n, v), p.OnlyChanges && v.settled()
	switch {
	case p.OnlyChanges && n.IsMap() && p.changedSince(start):
		return target
	case p.changedSince(start):
	case switchesOn(n, v) && !isLeftAlone:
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
		isDeliberate := n.Requires(m.Key) || !v.settled()
		return isDeliberate && isDefault(n.Member(m.Key), m.Value) && !m.Value.IsFalse()
	})
}

func (p *planner) mergeObject(n *schema.Node, v sides) document.Value {
	start, outer := p.mark(), p.parent
	others := v.prior
	if p.looksAtUndeclared(n) {
		others = v.current
		if v.prior.Kind() == document.Object {
			others = others.WithAll(v.prior.Members())
		}
	}
	var updates []document.Member
	for pair := range document.Zip(v.desired, others) {
		member := sides{current: v.current.Get(pair.Key), prior: v.prior.Get(pair.Key), desired: pair.Left}
		isSpeltOtherwise := !member.desired.Exists() && declaresOtherSpelling(n, pair.Key, v.desired)
		if isSpeltOtherwise || member.untouched() {
			continue
		}
		child := n.Member(pair.Key)
		if !member.current.Exists() {
			member.current = v.current.Get(readName(child, pair.Key))
		}
		p.parent = v.desired
		p.enter(pair.Key)
		if target := p.mergeMember(n, child, member); !document.Same(target, member.current) {
			updates = append(updates, document.Member{Key: pair.Key, Value: target})
		}
		p.leave()
	}
	p.parent = outer
	target := v.current.WithAll(updates)
	for _, update := range updates {
		if name := readName(n.Member(update.Key), update.Key); name != update.Key && !v.desired.Get(name).IsSet() {
			target = target.With(name, document.Value{})
		}
	}
	return p.dropDisplaced(n, v, target, start)
}

// looksAtUndeclared reports whether members that neither declaration has can matter in an object.
func (p *planner) looksAtUndeclared(n *schema.Node) bool {
	isHydratedRoot := len(p.path) == 0 && p.Hydrated.Exists()
	return isHydratedRoot || n.Is(schema.WriteOnly) || p.Prune || len(n.Properties()) == 0
}

func (p *planner) mergeMember(object, n *schema.Node, v sides) document.Value {
	isInNeither := !v.desired.Exists() && !v.prior.IsSet()
	if isInNeither && len(object.Properties()) == 0 && !object.Is(schema.WriteOnly) {
		return p.mergeUndeclaredEntry(object, v.current)
	}
	return p.merge(n, v)
}

// readName returns the name under which reads return the member with the given key.
func readName(n *schema.Node, key string) string {
	for _, rule := range n.Rules() {
		if rule.ReadAs != "" {
			return rule.ReadAs
		}
	}
	return key
}
