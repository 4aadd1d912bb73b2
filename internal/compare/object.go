package compare

import (
	"iter"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Container returns the current value as its parts were taken from it. A read may hold an object as JSON text, or tags in another shape.
func (p *Place) Container() document.Value { return p.Node.Coerce(p.Current) }

// compareMembers compares the members that either declaration has.
func (p *Place) compareMembers() {
	p.Reason, p.Verdict = ByParts, Same
	container, mayHidePlaceholder := p.Container(), p.mayHidePlaceholder()
	for pair := range document.Zip(p.Prior, p.Desired) {
		if isPlainlyEqual(container.Get(pair.Key), pair.Left, pair.Right) {
			if !mayHidePlaceholder || !p.Node.Member(pair.Key).Holds(schema.WriteOnly) {
				continue
			}
		}
		if isDeclared := pair.Left.IsSet() || pair.Right.Exists(); isDeclared {
			p.addPart(p.compareMember(container, pair.Key))
		}
	}
}

func (p *Place) compareMember(container document.Value, key string) *Place {
	member := &Place{
		Node: p.Node.Member(key), Parent: p, Key: key, Current: container.Get(key), Prior: p.Prior.Get(key), Desired: p.Desired.Get(key),
		comparer: p.comparer, marks: p.marks.member(key), isStandIn: p.isStandIn,
	}
	if !member.Current.Exists() {
		member.Current = container.Get(member.Node.ReadName(key))
	}
	if member.compare(); member.Intent == Removed && member.Current.IsSet() && p.Node.IsSpeltOtherwise(key, p.Desired) {
		member.judge(OtherSpelling)
	}
	if member.Owner == User && !member.Desired.IsSet() {
		member.settleOwner(document.Member{Key: key}, document.NewString(key))
	}
	return member
}

// settleOwner says whose an item or an entry is that is not desired. Rules describe an entry by its key.
func (p *Place) settleOwner(part document.Member, described document.Value) {
	container := p.Parent.Node
	switch {
	case container.IsSystemTagIn(part):
		p.Owner, p.Verdict = AWS, Same
	case p.Intent != Undeclared:
	case container.IsAddedByService(described):
		p.Owner, p.Verdict = Service, Same
	case container.Is(schema.Additive):
		p.Owner, p.Verdict = Others, Same
	}
}

// Members yields, in key order, an object's Parts and the members that only the resource has.
// Those are compared only now, since a read has many and few readers look at them.
func (p *Place) Members() iter.Seq[*Place] {
	return func(yield func(*Place) bool) {
		container, parts := p.Container(), p.Parts
		for pair := range document.Zip(container, p.Prior.WithAll(p.Desired.Members())) {
			var member *Place
			switch {
			case len(parts) > 0 && parts[0].Key == pair.Key:
				member, parts = parts[0], parts[1:]
			case pair.Left.IsSet() && !pair.Right.IsSet() && !p.Node.IsSpeltOtherwise(pair.Key, p.Desired):
				member = p.compareMember(container, pair.Key)
			default:
				continue
			}
			if !yield(member) {
				return
			}
		}
	}
}

// All yields the Parts of a list, or the Members of an object.
func (p *Place) All() iter.Seq[*Place] {
	if p.Desired.Kind() == document.Array || p.Current.Kind() == document.Array && !p.Desired.IsSet() {
		return slices.Values(p.Parts)
	}
	return p.Members()
}

// Member returns the comparison of one member of an object, whether or not it is among the Parts.
func (p *Place) Member(key string) *Place {
	i, found := slices.BinarySearchFunc(p.Parts, key, func(part *Place, key string) int { return strings.Compare(part.Key, key) })
	if found && p.Parts[i].Item == nil {
		return p.Parts[i]
	}
	return p.compareMember(p.Container(), key)
}

// compareWithNothing handles a declared value that the resource lacks.
func (p *Place) compareWithNothing() {
	n, desired := p.Node, p.Desired
	switch {
	case desired.IsContainer() && n.IsBlank(desired):
		p.judge(Empty)
	case n.IsDefault(desired), p.respellsDefault():
		p.judge(Default)
	case p.mayBeLeftOut():
		p.judge(LeftOut)
	case desired.Len() == 0 || !n.Allows(desired.Kind()) || n.IsDocument(desired):
		p.judge(NoReason)
	case desired.Kind() == document.Array:
		p.compareItems()
	default:
		p.compareMembers()
		if p.Verdict != Different && p.switchesOn() {
			p.judge(NoReason)
		}
	}
}

// respellsDefault reports whether a rule makes the declared text another spelling of the default.
func (p *Place) respellsDefault() bool {
	return p.Desired.Kind() == document.String && p.Node.IsDefault(document.NewString(respell(p.Node, p.Desired.Text(), p.comparer.Resource)))
}

// mayBeLeftOut reports whether the declared value is "", false or {} at a place where reads may leave that out.
func (p *Place) mayBeLeftOut() bool {
	isNested := p.Parent != nil && p.Parent.Parent != nil
	isTheOnlyChoice := p.Desired.Kind() == document.Object && isNested && p.Parent.Desired.Len() == 1
	meansSomething := isTheOnlyChoice || p.Node.Is(schema.Verbatim|schema.Entry) || p.Node.Default().IsSet()
	return (p.Desired.IsEmpty() || p.Desired.IsFalse()) && !meansSomething
}

// switchesOn reports whether an object that spells out defaults may mean something just by being there.
// A member's default holds inside the object, and says nothing of the object's absence.
func (p *Place) switchesOn() bool {
	return !p.Node.Holds(schema.CreateOnly|schema.Fixed) && slices.ContainsFunc(p.Parts, func(member *Place) bool {
		isDeliberate := p.Node.Requires(member.Key) || p.Intent != AsBefore
		return isDeliberate && member.Reason == Default && !member.Desired.IsFalse()
	})
}
