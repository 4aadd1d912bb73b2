package patch

import (
	"slices"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/compare"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/finding"
	"github.com/ccpatch/ccpatch/internal/option"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// recordUnreadable notes a change to a value whose old state is unknown.
func (d *decision) recordUnreadable(path document.Path, after document.Value) {
	d.changes = append(d.changes, Change{Path: slices.Clone(path), After: after, Unreadable: true})
}

// decideUnreadable handles a value whose current state is unknown. Prior stands in for it.
// The target is the declared value whether or not it changes, since an update may have to send it again.
func (d *decision) decideUnreadable(p *compare.Place, path document.Path) document.Value {
	if !p.Desired.IsSet() {
		return d.decideUnreadableUndesired(p, path)
	}
	n, target, start := p.Node, p.Node.Written(p.Desired), len(d.changes)
	switch {
	case document.Same(p.Current, p.Desired) && !p.IsEditedInside():
		// The declaration only repeats the placeholder that the read shows.
	case p.StandIn != nil:
		d.decide(p.StandIn, path)
		// Prior does not prove what the resource has now, so what the user types is sent.
		if p.IsEditedInside() && len(d.changes) == start && !n.Is(immutable) {
			d.recordUnreadable(path, target)
		}
	case !withoutCreateOnly(n, target).Exists() || d.Schema.Immutable():
		d.decideUnreadableCreateOnly(p, path, target)
	case p.IsEditedInside():
		d.recordUnreadable(path, target)
	case p.Intent == compare.Added && d.WasImported && mustNotBeRepeated(n):
		d.findings.Add(finding.Warning, codes.NotSent, path,
			"This value cannot be read, and sending it again would destroy data or be refused. Since the resource was imported, it is taken to be as declared and is not sent.",
			"A later change to it is sent.")
	case p.Intent == compare.Added:
		d.recordUnreadable(path, target)
		if d.priorMayBeImport() {
			d.blockIfDestructive(p, path, "The prior declaration lacks it, as it would after an import")
		}
	default:
		d.decideWithoutPrior(p, path, target)
	}
	if sendable := withoutCreateOnly(n, target); p.StandIn == nil && sendable.Exists() && !document.Same(sendable, target) {
		d.findings.Add(finding.Info, codes.CreateOnlyUnread, path, "Parts of this value were set when the resource was created and cannot be read, so they are taken to be as declared and are not sent.", "")
	}
	if len(d.changes) > start && n.Sending().Policy == schema.SendIgnored {
		d.findings.Add(finding.Warning, codes.ChangeIgnored, path, "The update handler ignores this property, so changing it does nothing.",
			"Make the change through the service's own API, or replace the resource.")
	}
	return target
}

func (d *decision) decideUnreadableUndesired(p *compare.Place, path document.Path) document.Value {
	n, isRemoved := p.Node, p.Intent != compare.Undeclared
	switch {
	case n.Sending().Policy == schema.SendOption && p.Prior.IsSet() && !p.Desired.Exists():
		// Its absence acts too, so the update in which it leaves the declaration still has it.
		return n.Written(p.Prior)
	case n.Is(schema.Directive):
	case n.Is(schema.KeptIfOmitted):
		if isRemoved && d.Mode != Repairing && !readsBackAsAnother(p) {
			d.reportNotRemovable(p, path)
		}
	case p.Prior.IsSet():
		return d.record(p.StandIn, path, document.Value{})
	case isRemoved && p.Intent != compare.AsBefore && !n.Is(schema.CreateOnly):
		d.recordUnreadable(path, document.Value{})
		return document.Value{}
	}
	return p.Current
}

// readsBackAsAnother reports whether reads return a value that prior had under another name, which is not declared and goes with it.
func readsBackAsAnother(p *compare.Place) bool {
	others := p.Parent.Node.DisplacedBy(p.Key)
	isReadable := func(other string) bool { return !p.Parent.Node.Member(other).Is(schema.WriteOnly) }
	return p.Prior.IsSet() && p.Parent.Desired.FirstSet(others) == "" && slices.ContainsFunc(others, isReadable)
}

// decideUnreadableCreateOnly handles a declared value that can be neither read nor changed, and that prior lacks.
func (d *decision) decideUnreadableCreateOnly(p *compare.Place, path document.Path, target document.Value) {
	const message = "This value was set when the resource was created and cannot be read, so it is taken to be as declared."
	switch {
	case p.IsEditedInside(), p.Intent == compare.Added && !d.priorMayBeImport():
		d.changes = append(d.changes, Change{Path: slices.Clone(path), After: target})
	case p.Intent == compare.Added:
		d.findings.Add(finding.Warning, codes.CreateOnlyUnread, path, message+" The prior declaration lacks it, as it would after an import.",
			"If the value is new, replace the resource.")
	default:
		d.findings.Add(finding.Info, codes.CreateOnlyUnread, path, message, "")
	}
}

// priorMayBeImport reports whether prior may have been made from a read, which would lack every unreadable value.
func (f *facts) priorMayBeImport() bool {
	if f.WasImported || f.WasApplied || f.Mode != OnlyChanges {
		return f.WasImported
	}
	// No read can have put an unreadable value there.
	return !slices.ContainsFunc(f.Schema.WriteOnly(), func(pattern document.Path) bool {
		return f.Prior.Has(pattern) && !f.WasRead(pattern) && !f.Live.Has(pattern)
	})
}

// mustNotBeRepeated reports whether sending a value that the resource has already would destroy data, or be refused.
func mustNotBeRepeated(n *schema.Node) bool {
	risk := n.Sending().Risk
	return n.Is(schema.SentIfChanged) && (risk == schema.Destroys || risk == schema.Fails)
}

// decideWithoutPrior handles a declared value that there is nothing to compare with.
// It counts as changed, unless sending it is certain to be useless or may do harm.
func (d *decision) decideWithoutPrior(p *compare.Place, path document.Path, target document.Value) {
	n := p.Node
	// A tool that repeats all of its write-only values says nothing by sending one.
	isOrder := d.Mode == Repairing && d.Partial
	switch {
	case n.Is(schema.Directive) && !n.Is(schema.SentIfChanged) && d.Mode != Repairing:
		d.options = append(d.options, slices.Clone(path))
	case document.Equal(p.Current, target) && d.Mode != Repairing:
	case n.Sending().Risk == schema.Fails && n.Is(schema.SentIfChanged) && !isOrder:
		d.findings.Add(finding.Warning, codes.NotSent, path,
			"This value cannot be read, and AWS may refuse an update that repeats it. With no prior declaration, it is taken to be unchanged and is not sent.",
			"If you have changed it, "+option.Prior+" or "+option.Edit+".")
	default:
		d.recordUnreadable(path, target)
		d.blockIfDestructive(p, path, "There is no prior declaration")
	}
}

// blockIfDestructive blocks a value that destroys data when nobody can tell whether the user changed it.
func (d *decision) blockIfDestructive(p *compare.Place, path document.Path, why string) {
	if rule := p.Node.Sending(); rule.Risk == schema.Destroys && Acts(p.Desired) {
		d.block(codes.MayDestroy, path, "Sending this value "+rule.Effect+". It cannot be read. "+why+", so it is not known whether you changed it.",
			"Take it out of the declaration, "+option.PriorWith+" that has it, or "+option.Edit+" to send it on purpose.")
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
