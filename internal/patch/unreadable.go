package patch

import (
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// known reports whether hydration read the value at path, or found it unset.
func (p *planner) known(path document.Path) bool {
	return document.AnyCovers(p.Known, path) && !document.AnyCovers(p.Hidden, path)
}

// returnedAnyway reports whether a read holds a write-only value that can be believed.
// What a read shows for a secret may be a placeholder.
func returnedAnyway(n *schema.Node, value document.Value) bool {
	return value.IsSet() && !isPlaceholder(value) && !n.Sensitive()
}

// isPlaceholder reports whether a write-only value in a read is plainly not the real one.
func isPlaceholder(value document.Value) bool {
	isAsterisks := value.Kind() == document.String && strings.Trim(value.Text(), "*") == ""
	return isAsterisks || value.IsEmpty()
}

func (p *planner) isUnreadable(n *schema.Node, v sides) bool {
	switch {
	case p.againstPrior:
		return false
	case document.AnyCovers(p.Hidden, p.path), n.Is(schema.Unread) && !v.current.IsSet():
		return true
	case !n.Is(schema.OutermostWriteOnly):
		return false
	}
	isRead := p.known(p.path) || returnedAnyway(n, v.current)
	return !isRead || n.Is(schema.Directive)
}

// recordUnreadable notes a change to a value whose old state is unknown.
func (p *planner) recordUnreadable(after document.Value) {
	p.changes = append(p.changes, Change{Path: slices.Clone(p.path), After: after, Unreadable: true})
}

// mergeUnreadable handles a value whose current state is unknown. Prior stands in for it.
func (p *planner) mergeUnreadable(n *schema.Node, v sides) document.Value {
	if p.verifying {
		return v.current
	}
	if !v.desired.IsSet() {
		return p.mergeUnreadableUndeclared(n, v)
	}
	target, start := written(n, v.desired), p.mark()
	isTyped := slices.ContainsFunc(p.typed, p.path.Overlaps)
	switch {
	case v.prior.IsSet():
		p.againstPrior = true
		p.merge(n, sides{current: v.prior, prior: v.prior, desired: v.desired})
		p.againstPrior = false
		// Prior does not prove what the resource has now, so what the user types is sent.
		if isTyped && !p.changedSince(start) && !n.Is(schema.CreateOnly) {
			p.recordUnreadable(target)
		}
	case !withoutCreateOnly(n, target).Exists() || p.Schema.Immutable():
		p.mergeUnreadableCreateOnly(target, isTyped)
	case isTyped:
		p.recordUnreadable(target)
	case p.hasPrior():
		p.recordUnreadable(target)
		if p.OnlyChanges && p.priorMayBeImport() {
			p.blockIfDestructive(n, target, "The prior declaration lacks it, as it would after an import")
		}
	default:
		p.mergeWithoutPrior(n, v, target)
	}
	if p.changedSince(start) && n.Sending().Policy == schema.SendIgnored {
		p.report(Warning, codes.ChangeIgnored, p.path, "The update handler ignores this property, so changing it does nothing.",
			"Make the change through the service's own API, or replace the resource.")
	}
	return target
}

func (p *planner) mergeUnreadableUndeclared(n *schema.Node, v sides) document.Value {
	isRemoved := v.prior.IsSet() || v.desired.Exists()
	switch {
	case n.Sending().Policy == schema.SendOption && v.prior.IsSet() && !v.desired.Exists():
		// Its absence acts too, so the update in which it leaves the declaration still has it.
		return written(n, v.prior)
	case n.Is(schema.Directive):
	case n.Is(schema.KeptIfOmitted):
		if isRemoved && !p.Literal && !p.choiceIsDropped() {
			p.reportNotRemovable()
		}
	case v.prior.IsSet():
		return p.record(v.prior, document.Value{})
	case isRemoved && !n.Is(schema.CreateOnly):
		p.recordUnreadable(document.Value{})
		return document.Value{}
	}
	return v.current
}

// choiceIsDropped reports whether the value at the current place is one that reads return under another name, which goes with it.
func (p *planner) choiceIsDropped() bool {
	parent, key := p.Schema.At(p.path[:len(p.path)-1]), p.path[len(p.path)-1]
	return slices.ContainsFunc(displacedBy(parent, key), func(other string) bool { return !parent.Member(other).Is(schema.WriteOnly) })
}

// mergeUnreadableCreateOnly handles a declared value that can be neither read nor changed, and that prior lacks.
func (p *planner) mergeUnreadableCreateOnly(target document.Value, isTyped bool) {
	const message = "This value was set when the resource was created and cannot be read, so it is taken to be as declared."
	switch {
	case isTyped, p.hasPrior() && !p.priorMayBeImport():
		p.record(document.Value{}, target)
	case p.hasPrior():
		p.report(Warning, codes.CreateOnlyUnread, p.path, message+" The prior declaration lacks it, as it would after an import.",
			"If the value is new, replace the resource.")
	default:
		p.report(Info, codes.CreateOnlyUnread, p.path, message, "")
	}
}

// priorMayBeImport reports whether prior may have been made from a read, which would lack every unreadable value.
func (p *planner) priorMayBeImport() bool {
	isDeclaredUnreadable := func(pattern document.Path) bool {
		return p.Prior.Has(pattern) && !p.known(pattern) && !p.Live.Has(pattern)
	}
	if slices.ContainsFunc(p.Schema.WriteOnly(), isDeclaredUnreadable) {
		return false
	}
	root := p.Schema.Root()
	lacksWhatReadsHave := slices.ContainsFunc(p.Live.Members(), func(m document.Member) bool {
		return !p.Prior.Get(m.Key).IsSet() && !m.Value.IsEmpty() && !root.Member(m.Key).Is(schema.ReadOnly)
	})
	return p.OnlyChanges || !lacksWhatReadsHave
}

// mergeWithoutPrior handles a declared value that there is nothing to compare with.
// It counts as changed, unless sending it is certain to be useless or may do harm.
func (p *planner) mergeWithoutPrior(n *schema.Node, v sides, target document.Value) {
	rule := n.Sending()
	// A tool that repeats all of its write-only values says nothing by sending one.
	isOrder := p.Literal && p.Partial
	switch {
	case n.Is(schema.Directive) && !n.Is(schema.SentIfChanged) && !p.Literal:
	case document.Equal(v.current, target) && !isPlaceholder(target) && !p.Literal:
	case rule.Risk == schema.Fails && n.Is(schema.SentIfChanged) && !isOrder:
		p.report(Warning, codes.NotSent, p.path,
			"This value cannot be read, and AWS may refuse an update that repeats it. With no prior declaration, it is taken to be unchanged and is not sent.",
			"If you have changed it, give the prior declaration or set it in an edit.")
	default:
		p.recordUnreadable(target)
		p.blockIfDestructive(n, target, "There is no prior declaration")
	}
}

// blockIfDestructive blocks a value that destroys data when nobody can tell whether the user changed it.
func (p *planner) blockIfDestructive(n *schema.Node, value document.Value, why string) {
	if rule := n.Sending(); rule.Risk == schema.Destroys && acts(value) {
		p.block(codes.MayDestroy, p.path, "Sending this value "+rule.Effect+". It cannot be read. "+why+", so it is not known whether you changed it.",
			"Take it out of the declaration, or give a prior declaration that has it. To send it on purpose, set it in an edit")
	}
}

// withoutCreateOnly returns what may be sent of a write-only value. AWS compares create-only
// parts with a read that lacks them, and so refuses even the original value.
func withoutCreateOnly(n *schema.Node, value document.Value) document.Value {
	if n.Is(schema.CreateOnly) {
		return document.Value{}
	}
	if !n.Holds(schema.CreateOnly) {
		return value
	}
	rest := value.Map(func(_ int, key string, member document.Value) document.Value {
		return withoutCreateOnly(n.Inside(value, key), member)
	})
	if rest.Len() == 0 && value.Len() > 0 {
		return document.Value{}
	}
	return rest
}

// holdsWriteOnly reports whether there is a write-only value anywhere inside a value.
func holdsWriteOnly(n *schema.Node, value document.Value) bool {
	return !document.Same(n.Without(value, schema.WriteOnly), value)
}
