package patch

import (
	"slices"

	"github.com/ccpatch/ccpatch/internal/compare"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// This file handles the members of which an object should hold only one. Exclusive members are
// spellings of one thing: reads return all of them, and updates take one. Alternatives are different choices.

// dropDisplaced removes from an object's target the members that a declared one displaces. Changed lists the members that change.
func (d *decision) dropDisplaced(p *compare.Place, path document.Path, target document.Value, changed []string) document.Value {
	for _, rule := range p.Node.Rules() {
		chosen := chosenMember(p, rule, changed)
		if chosen == "" {
			continue
		}
		isSpelling := rule.Kind == schema.KindExclusive
		for _, name := range rule.Members {
			old := target.Get(name)
			if name == chosen || !old.Exists() || p.Node.Member(name).Is(schema.CreateOnly|schema.ReadOnly) {
				continue
			}
			if isSpelling {
				target = target.With(name, document.Value{})
			} else if member := p.Member(name); !d.insistsOn(member) {
				target = target.With(name, document.Value{})
				d.changes = d.changes.withImplied(Change{Path: path.Child(name), From: member.CurrentPath(), Before: old})
			}
		}
	}
	return target
}

// insistsOn reports whether the user asks for a value, so that it must stay even beside one that it conflicts with.
// A provider's declarations also hold what the service filled in, and so does a list that was copied for an edit. There, only a change counts.
func (f *facts) insistsOn(p *compare.Place) bool {
	mayBeFilledIn := f.modeAt(p.Node) == OnlyChanges || p.Node.Rule(schema.KindMoves) != nil || document.AnyCovers(f.declared.Copied, p.Path())
	return p.Desired.IsSet() && (p.Intent != compare.AsBefore || !mayBeFilledIn)
}

// chosenMember returns the member that displaces the others that a rule names, or "".
func chosenMember(p *compare.Place, rule *schema.Rule, changed []string) string {
	firstChanged := func(members []string) string {
		return p.Desired.FirstSet(slices.DeleteFunc(slices.Clone(members), func(name string) bool { return !slices.Contains(changed, name) }))
	}
	switch rule.Kind {
	case schema.KindDisplaces:
		return firstChanged(rule.Members[:1])
	case schema.KindAlternatives:
		// A write-only member reads back as one of the others, so any change of it displaces them.
		if chosen := firstChanged(rule.Members); chosen != "" && (!p.Current.Get(chosen).IsSet() || p.Node.Member(chosen).Is(schema.OutermostWriteOnly)) {
			return chosen
		}
		return droppedAlternative(p, rule.Members)
	case schema.KindExclusive:
		chosen := firstChanged(rule.Members)
		if isRepairedAnyway := !rule.IfWritten || len(changed) > 0; chosen == "" && isRepairedAnyway {
			return p.Desired.FirstSet(rule.Members)
		}
		return chosen
	default:
		return ""
	}
}

// droppedAlternative returns a write-only member that has left the declaration with no other in its place.
// It reads back as one of the others, which must go with it.
func droppedAlternative(p *compare.Place, members []string) string {
	if p.Desired.FirstSet(members) != "" {
		return ""
	}
	return p.Prior.FirstSet(slices.DeleteFunc(slices.Clone(members), func(name string) bool { return !p.Node.Member(name).Is(schema.OutermostWriteOnly) }))
}

// oneOfEach returns an object without all but the first of the members that an update takes only one of.
func oneOfEach(n *schema.Node, object document.Value, repairs func(*schema.Rule) bool) document.Value {
	for _, rule := range n.Rules() {
		if rule.Kind == schema.KindExclusive && repairs(rule) {
			object = onlyOne(n, object, object.FirstSet(rule.Members), rule.Members)
		}
	}
	return object
}

// withoutStandIns returns an outgoing object without what reads return in place of a write-only alternative that is being sent.
func (u *update) withoutStandIns(n *schema.Node, path document.Path, object document.Value) document.Value {
	for _, rule := range n.Rules() {
		if rule.Kind != schema.KindAlternatives {
			continue
		}
		isSent := func(name string) bool {
			return n.Member(name).Is(schema.OutermostWriteOnly) && object.Get(name).IsSet() && u.root.Desired.Has(path.Pattern().Child(name))
		}
		if i := slices.IndexFunc(rule.Members, isSent); i >= 0 {
			unwanted := slices.DeleteFunc(slices.Clone(rule.Members), func(name string) bool { return u.insistsAt(path.Child(name)) })
			object = onlyOne(n, object, rule.Members[i], unwanted)
		}
	}
	return object
}

func onlyOne(n *schema.Node, object document.Value, chosen string, members []string) document.Value {
	for _, name := range members {
		if chosen != "" && name != chosen && !n.Member(name).Is(schema.CreateOnly|schema.ReadOnly) {
			object = object.WithAt(document.Path{name}, document.Value{})
		}
	}
	return object
}

// insistsAt is insistsOn for the place at a path of the target.
func (d *decision) insistsAt(path document.Path) bool {
	p, target := d.root, d.target
	for _, segment := range path {
		if target.Kind() != document.Array {
			p, target = p.Member(segment), target.Get(segment)
			continue
		}
		index, _ := document.ParseIndex(segment)
		desired := compare.Pair(p.Node, document.NewArray(target.Index(index)), p.Desired)[0]
		if desired == compare.NoIndex {
			return false
		}
		p, target = p.Items()[desired], target.Index(index)
	}
	return d.insistsOn(p)
}
