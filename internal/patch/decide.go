package patch

import (
	"slices"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/compare"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/finding"
	"github.com/ccpatch/ccpatch/internal/option"
	"github.com/ccpatch/ccpatch/internal/policy"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// decision is what the resource should become, and how that differs from what it is.
type decision struct {
	*facts
	// target can differ from the current model where no change is recorded, since it gains the declared values that cannot be read.
	target   document.Value
	changes  changeList
	findings finding.List
	// kept lists the undeclared members of write-only values that stay.
	kept []document.Path
	// options lists the declared values that only steer a call, and that nothing shows to be new.
	options []document.Path
}

func decide(f *facts) *decision {
	d := &decision{facts: f, findings: slices.Clone(f.declared.Findings)}
	d.target = d.decideObject(f.root, make(document.Path, 0, 8))
	return d
}

// record notes that a place changes, and returns its new value. Path is where the place is in the target.
func (d *decision) record(p *compare.Place, path document.Path, after document.Value) document.Value {
	d.changes = append(d.changes, Change{Path: slices.Clone(path), From: p.CurrentPath(), Before: p.Current, After: after})
	return after
}

// recordWhole is record for a place whose parts have changes since start. The one change takes their place.
func (d *decision) recordWhole(p *compare.Place, path document.Path, after document.Value, start int) document.Value {
	d.changes = d.changes[:start]
	return d.record(p, path, after)
}

// decide returns the target for one place. Whatever does not change keeps the service's spelling.
func (d *decision) decide(p *compare.Place, path document.Path) document.Value {
	switch {
	case p.Owner == compare.AWS:
		d.reportNotTheUsers(p, path)
		return p.Current
	case p.Owner == compare.Ignored:
		return asItIs(p)
	case p.IsUnreadable():
		return d.decideUnreadable(p, path)
	case p.Intent == compare.Undeclared:
		return d.decideUndeclared(p, path)
	case !p.Current.IsSet() && !p.Desired.IsSet() && len(p.Parts) > 0:
		// A read leaves out a parent that holds only write-only values.
		return d.decideObject(p, path)
	}
	result := d.outcomeAt(p)
	isObject := p.Desired.Kind() == document.Object
	leavesItToParts := result == leave || result == leaveUnproven || result == leaveImmutable && isObject
	if p.Reason != compare.ByParts || !leavesItToParts {
		d.reportOutcome(p, path, result)
		if result != send && result != sendOverMoved {
			return asItIs(p)
		}
	}
	switch {
	case !p.Desired.IsSet():
		if value := defaultToWrite(p); value.IsSet() {
			return d.record(p, path, value)
		}
		return d.remove(p, path, p.Desired.Exists())
	case p.Reason != compare.ByParts:
		return d.write(p, path)
	case isObject:
		return d.decideObject(p, path)
	}
	return d.decideList(p, path, false)
}

// asItIs returns a value that is left alone. It gains the values inside it that cannot be read, since an update must still send those.
func asItIs(p *compare.Place) document.Value {
	switch {
	case p.IsUnreadable() && p.Owner == compare.Ignored && p.Prior.IsSet():
		return p.Node.Written(p.Prior)
	case p.IsUnreadable() && p.Desired.IsSet():
		return p.Node.Written(p.Desired)
	case !p.Node.Holds(schema.WriteOnly):
		return p.Current
	}
	value, items := p.Current, map[int]document.Value{}
	for _, part := range p.Parts {
		switch filled := asItIs(part); {
		case document.Same(filled, part.Current):
		case part.Item == nil:
			value = value.With(part.Key, filled)
		case part.Item.Pairing != compare.ByLikeness:
			items[part.Item.Current] = filled
		}
	}
	return value.Map(func(j int, _ string, item document.Value) document.Value {
		if filled, isFilled := items[j]; isFilled {
			return filled
		}
		return item
	})
}

// write returns a declared value that takes the place of the current one in one piece.
func (d *decision) write(p *compare.Place, path document.Path) document.Value {
	isPlainText := p.Node.Is(schema.Verbatim) || p.Node.Sensitive()
	if d.modeAt(p.Node) != OnlyChanges || isPlainText || p.Intent != compare.Edited {
		return d.record(p, path, p.Node.Written(p.Desired))
	}
	// In a JSON document too, what the user has not changed stays as the resource has it.
	current, prior, desired := schema.EmbeddedJSON(p.Current), schema.EmbeddedJSON(p.Prior), schema.EmbeddedJSON(p.Desired)
	if !desired.IsContainer() || !current.IsContainer() || policy.Same(current, prior) {
		// The service may refuse its own spelling of what was declared.
		return d.record(p, path, p.Node.Written(p.Desired))
	}
	merged := carryOverEdits(current, prior, desired)
	if policy.Same(current, merged) {
		return p.Current
	}
	return d.record(p, path, compare.InFormOf(p.Desired, desired, merged))
}

// carryOverEdits makes in the current value the edits that lead from prior to desired. A list counts as one value.
func carryOverEdits(current, prior, desired document.Value) document.Value {
	if document.Equal(prior, desired) {
		return current
	}
	if current.Kind() != document.Object || prior.Kind() != document.Object || desired.Kind() != document.Object {
		return desired
	}
	var members []document.Member
	for pair := range document.Zip(prior, desired) {
		members = append(members, document.Member{Key: pair.Key, Value: carryOverEdits(current.Get(pair.Key), pair.Left, pair.Right)})
	}
	return current.WithAll(members)
}

func (d *decision) decideObject(p *compare.Place, path document.Path) document.Value {
	members := slices.Values(p.Parts)
	if d.looksAtUndeclared(p) {
		members = p.Members()
	}
	var updates []document.Member
	var changed []string
	for member := range members {
		start := len(d.changes)
		if target := d.decide(member, append(path, member.Key)); !document.Same(target, member.Current) {
			updates = append(updates, document.Member{Key: member.Key, Value: target})
		}
		if len(d.changes) > start {
			changed = append(changed, member.Key)
		}
	}
	container := p.Container()
	target := container.WithAll(updates)
	for _, update := range updates {
		if name := p.Node.Member(update.Key).ReadName(update.Key); name != update.Key && !p.Desired.Get(name).IsSet() {
			target = target.With(name, document.Value{})
		}
	}
	target = d.dropDisplaced(p, path, target, changed)
	isSharedMap := d.Mode == OnlyChanges && p.Node.IsMap() && len(changed) > 0
	switch {
	case document.Same(target, container):
		return p.Current
	case !p.Current.IsSet() && p.Desired.IsSet() && !isSharedMap:
		// A new object is written as it is declared, with the members that say nothing by themselves.
		return p.Node.Written(p.Desired)
	}
	return target
}

// looksAtUndeclared reports whether members that neither declaration has can matter in an object.
func (d *decision) looksAtUndeclared(p *compare.Place) bool {
	isHydratedRoot := p.Parent == nil && d.Hydrated.Exists()
	return isHydratedRoot || p.Node.Is(schema.WriteOnly) || d.Prune || len(p.Node.Properties()) == 0
}

// decideUndeclared handles a value that neither declaration has. It stays unless it is pruned.
func (d *decision) decideUndeclared(p *compare.Place, path document.Path) document.Value {
	n := p.Node
	isHydrated := n.Is(schema.WriteOnly) && !n.Is(schema.CreateOnly) && p.IsReadBack()
	// Prune takes a whole hydrated value only from a desired document.
	isPrunable := !n.Is(schema.OutermostWriteOnly) || d.Desired.Exists() && !isKeptByService(n)
	isStray := !n.Is(schema.WriteOnly) && p.IsStray() && d.Mode == Declaring && p.IsReadBack() && d.Desired.Has(p.Parent.Path().Pattern())
	switch {
	case d.Prune && (isStray || isHydrated && isPrunable):
		return d.remove(p, path, false)
	case isStray:
		d.findings.Add(finding.Info, codes.UndeclaredEntry, path, "The map is declared without this entry, which stays as it is.", "To remove it, "+option.RemoveEntry+".")
	case isHydrated && !isKeptByService(n):
		d.kept = append(d.kept, slices.Clone(path))
	}
	return p.Current
}

// isKeptByService reports whether leaving a write-only value out of an update leaves it in place.
func isKeptByService(n *schema.Node) bool {
	return n.Is(schema.OutermostWriteOnly) && n.Is(schema.KeptIfOmitted)
}
