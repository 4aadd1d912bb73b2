package patch

import (
	"slices"
	"strconv"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/compare"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/finding"
	"github.com/ccpatch/ccpatch/internal/option"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// remove takes a value away, and returns what is left: the parts that are not the user's, or a default that must be written.
// isNamed says that the user named the value, with a null or an edit, and did not merely leave it out.
func (d *decision) remove(p *compare.Place, path document.Path, isNamed bool) document.Value {
	n, start := p.Node, len(d.changes)
	var rest document.Value
	switch {
	case !p.Current.IsSet(), d.modeAt(n) != Repairing && n.ReadsAsUnset(p.Current):
		return p.Current
	case isKeptByService(n):
		d.reportNotRemovable(p, path)
		return p.Current
	case n.Is(schema.Resets):
		return d.reset(p, path)
	case n.IsDocument(p.Current):
	case p.Current.Kind() == document.Array:
		// Where prior says which items were the user's, even a null removes only those from a list that others fill.
		takesAll := isNamed && (!n.Is(schema.Additive) || !p.Prior.IsSet())
		rest = d.decideList(p, path, takesAll)
	case p.Current.Kind() == document.Object && d.mayHoldOthersMembers(p, isNamed):
		rest = d.removeMembers(p, path, isNamed)
	}
	if rest.Len() > 0 {
		return rest
	}
	return d.recordWhole(p, path, document.Value{}, start)
}

// defaultToWrite returns the default that stands for the removal of a single value, or Absent. Many handlers
// ignore a removal, so where no rule says what this one does, writing the default is right in either case.
func defaultToWrite(p *compare.Place) document.Value {
	const decidedOtherwise = schema.Removable | schema.Resets | schema.WriteOnly | schema.Verbatim | immutable
	// A default may be illegal beside a new value, as a health check's path is once its protocol is TCP.
	isNewValue := func(other *compare.Place) bool {
		return other.Desired.IsSet() && other.Verdict != compare.Same && !other.IsUnreadable() && !other.Node.Is(schema.Tags)
	}
	value, parent := p.Node.WritableDefault(), p.Parent
	mayTakeDefault := !p.Node.Is(decidedOtherwise) && !parent.Node.Requires(p.Key)
	if !value.IsSet() || !mayTakeDefault || p.Node.ReadsAsUnset(p.Current) || !parent.Desired.IsSet() || slices.ContainsFunc(parent.Parts, isNewValue) {
		return document.Value{}
	}
	return value
}

// mayHoldOthersMembers reports whether an object can have members that must outlast its removal.
func (d *decision) mayHoldOthersMembers(p *compare.Place, isNamed bool) bool {
	const lasting = schema.ReadOnly | immutable | schema.Tags | schema.Resets | schema.ResetsItems | schema.Shared
	return !p.Node.Is(immutable) && (p.Node.Holds(lasting) || d.keepsUndeclaredEntries(p, isNamed) || p.HoldsIgnored())
}

// keepsUndeclaredEntries reports whether removing a map removes only the entries that prior declared.
func (d *decision) keepsUndeclaredEntries(p *compare.Place, isNamed bool) bool {
	isShared := p.Node.Is(schema.Additive) || d.modeAt(p.Node) == OnlyChanges
	return isShared && len(p.Node.Properties()) == 0 && !isNamed
}

func (d *decision) removeMembers(p *compare.Place, path document.Path, isNamed bool) document.Value {
	var updates []document.Member
	for member := range p.Members() {
		isUndeclared := !member.Prior.IsSet()
		mayBeOthers := d.keepsUndeclaredEntries(p, isNamed) || !isNamed && (member.Node.Is(schema.Shared) || d.keepsOutsideTags(member.Node))
		isKey := p.Item != nil && slices.Contains(p.Item.Key, member.Key)
		target := member.Current
		switch {
		case member.Owner == compare.AWS || member.Owner == compare.Service || isKey:
		case member.Owner == compare.Ignored:
			target = asItIs(member)
		case isUndeclared && member.Node.Is(immutable):
			d.findings.Add(finding.Info, codes.NotRemovable, append(path, member.Key), "This part of the removed value cannot change after creation and was never declared, so it stays.", "")
		case isUndeclared && mayBeOthers:
		case member.IsUnreadable():
			target = d.decideUnreadable(member, append(path, member.Key))
		case member.Node.Holds(immutable|schema.Resets) || !member.Node.ReadsAsUnset(member.Current):
			target = d.remove(member, append(path, member.Key), isNamed || isUndeclared)
		case member.Current.Exists():
			target = d.record(member, append(path, member.Key), document.Value{})
		}
		if !document.Same(target, member.Current) {
			updates = append(updates, document.Member{Key: member.Key, Value: target})
		}
	}
	return p.Current.WithAll(updates)
}

// removeItem takes an item out of its list, and returns what is left of it. That would have the given index.
func (d *decision) removeItem(item *compare.Place, list document.Path, index int) document.Value {
	path, start := list.Child(strconv.Itoa(index)), len(d.changes)
	switch {
	case item.Parent.Node.Is(schema.ResetsItems):
		return d.resetItem(item, path)
	case d.keepsOutsideTags(item.Node) && !item.Parent.Node.Is(schema.Tags) && item.Intent == compare.Removed:
		if rest := d.removeMembers(item, path, false); rest.Len() > len(item.Item.Key) {
			return rest
		}
	}
	return d.recordWhole(item, append(list, strconv.Itoa(item.Item.Current)), document.Value{}, start)
}

// reset removes a value whose removal the handler would ignore or refuse, by writing the default where one is known.
func (d *decision) reset(p *compare.Place, path document.Path) document.Value {
	rule := p.Node.Rule(schema.KindReset)
	if !rule.Value.Exists() {
		d.reportNotRemovable(p, path)
		return p.Current
	}
	// Reads may show more members than the default has. Those are the service's, unless prior declared them.
	hasOnlyDefaults := rule.Value.Len() > 0 && rule.Value.Kind() == document.Object && !p.Prior.IsSet() && p.Has(rule.Value)
	if hasOnlyDefaults || p.Node.IsValue(rule.Value, p.Current) {
		return p.Current
	}
	if rule.Message != "" {
		d.findings.Add(finding.Warning, codes.Caution, path, rule.Message, "")
	}
	return d.record(p, path, p.Node.Coerce(rule.Value))
}

// resetItem is reset for an attribute, which the handler keeps if it is left out of its list.
func (d *decision) resetItem(item *compare.Place, path document.Path) document.Value {
	for _, rule := range slices.Backward(item.Parent.Node.Rules()) {
		if rule.Kind != schema.KindResetItems {
			continue
		}
		keyName, valueName := rule.AttributeMembers()
		value := item.Node.Member(valueName).Coerce(rule.Value.Get(item.Current.Get(keyName).Text()))
		if !value.Exists() {
			continue
		}
		if member := item.Member(valueName); !member.Has(value) {
			return item.Current.With(valueName, d.record(member, append(path, valueName), value))
		}
		return item.Current
	}
	kept := NotRemovable(path)
	if item.Intent == compare.Undeclared {
		// An edit that replaces the list takes every attribute, and one that was never declared most likely has its default.
		kept.Severity = finding.Info
	}
	d.findings = append(d.findings, kept)
	return item.Current
}

// reportNotRemovable says that a removal cannot be made, unless the user has put another choice in the value's place.
func (d *decision) reportNotRemovable(p *compare.Place, path document.Path) {
	isNewChoice := func(name string) bool {
		other := p.Parent.Member(name)
		return other.Desired.IsSet() && other.Intent != compare.AsBefore
	}
	if !slices.ContainsFunc(p.Parent.Node.DisplacedBy(p.Key), isNewChoice) {
		d.findings = append(d.findings, NotRemovable(path))
	}
}

// NotRemovable returns the finding for removing a value that the service keeps.
func NotRemovable(path document.Path) finding.Finding {
	return finding.Finding{
		Code: codes.NotRemovable, Severity: finding.Warning, Path: path.String(),
		Message: "No update can remove this value: the service keeps it until another takes its place.", Fix: option.DeclareOther + " instead.",
	}
}
