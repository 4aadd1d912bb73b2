package schema

import (
	"slices"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/policy"
)

// This file says what one value means at a place.

// IsDocument reports whether a value is a JSON document, which is compared and written in one piece.
func (n *Node) IsDocument(value document.Value) bool {
	if !value.IsContainer() {
		return false
	}
	isFreeFormPolicy := len(n.names) == 0 && policy.Is(value)
	return isFreeFormPolicy || n.Is(Whole)
}

// IsDefault reports whether a value is the one that the place has when it is unset.
func (n *Node) IsDefault(value document.Value) bool {
	return !n.Is(Verbatim) && n.IsValue(n.defaultValue, value)
}

// WritableDefault returns the single value that an update can write to make the place as if it were unset, or Absent.
// A schema's own default does not count if it is 0 or free text, since many of those are placeholders that AWS refuses.
func (n *Node) WritableDefault() document.Value {
	value := n.shownDefault
	if !value.IsSet() {
		value = n.defaultValue
	}
	isPlaceholder := value.Text() == "0" || value.Kind() == document.String && !slices.Contains(n.Enum(), value.Text())
	if !value.IsScalar() || value.IsEmpty() || isPlaceholder && n.Rule(KindDefault) == nil {
		return document.Value{}
	}
	return n.Coerce(value)
}

// ReadsAsUnset reports whether a value from a read is what reads show for a place that is not set.
func (n *Node) ReadsAsUnset(value document.Value) bool {
	return !value.IsSet() || n.IsDefault(value) || n.IsValue(n.shownDefault, value) || n.IsBlank(value)
}

// IsValue reports whether a value is a known one, once both have the schema's type.
func (n *Node) IsValue(known, value document.Value) bool {
	return known.IsSet() && document.Equal(n.Coerce(known), n.Coerce(value))
}

// IsBlank reports whether a value is empty in a way that says nothing.
// An empty object is not, unless it is a map: many stand for a choice, as in {"Block": {}}.
func (n *Node) IsBlank(value document.Value) bool {
	switch value.Kind() {
	case document.Array:
		return HoldsNoValue(value)
	case document.Object:
		isNoChoice := n.isMap || n.Is(Tags|Whole|Verbatim)
		return value.IsEmpty() && isNoChoice
	default:
		return value.IsEmpty() && !n.Is(Verbatim|WriteOnly|Entry)
	}
}

// HoldsNoValue reports whether a value is empty, or is a list of nothing but nulls.
func HoldsNoValue(value document.Value) bool {
	if value.Kind() != document.Array {
		return value.IsEmpty()
	}
	return !slices.ContainsFunc(value.Members(), func(item document.Member) bool { return item.Value.IsSet() })
}

// Written returns a declared value as it is sent: without its nulls and read-only members.
func (n *Node) Written(value document.Value) document.Value {
	if n.IsDocument(value) {
		return value
	}
	return value.Map(func(_ int, key string, member document.Value) document.Value {
		child := n.Inside(value, key)
		isNullMember := !member.IsSet() && value.Kind() == document.Object
		if isNullMember || child.Is(ReadOnly) {
			return document.Value{}
		}
		return child.Written(member)
	})
}

// Contains reports whether anything inside a value has one of the traits.
func (n *Node) Contains(value document.Value, traits Trait) bool {
	return !document.Same(n.Without(value, traits), value)
}

// IsAddedByService reports whether a rule describes an item, a statement or a map's key as one that AWS adds here.
func (n *Node) IsAddedByService(part document.Value) bool {
	return slices.ContainsFunc(n.rules, func(rule *Rule) bool {
		return rule.Kind == KindAdditive && rule.Value.Exists() && Fits(rule.Value, part)
	})
}

// ReadName returns the name under which reads return the member here, which is declared under key.
func (n *Node) ReadName(key string) string {
	for _, rule := range n.rules {
		if rule.ReadAs != "" {
			return rule.ReadAs
		}
	}
	return key
}

// DisplacedBy returns the members that key displaces in an object here.
func (n *Node) DisplacedBy(key string) []string {
	var others []string
	for _, rule := range n.rules {
		position := slices.Index(rule.Members, key)
		isDerived := position > 0 && rule.Kind == KindDisplaces
		if rule.IsChoice() && position >= 0 && !isDerived {
			others = append(others, rule.Members...)
		}
	}
	return slices.DeleteFunc(others, func(other string) bool { return other == key })
}

// IsSpeltOtherwise reports whether an object leaves a member out because it has another spelling of it, which removes nothing.
func (n *Node) IsSpeltOtherwise(key string, object document.Value) bool {
	return !object.Get(key).Exists() && slices.ContainsFunc(n.rules, func(rule *Rule) bool {
		return rule.Kind == KindExclusive && slices.Contains(rule.Members, key) && object.FirstSet(rule.Members) != ""
	})
}

// MembersBeyond names what an object from a read has, at any depth, beyond two declarations of it
// and beyond what reads show for an unset value. Either declaration may be absent.
func (n *Node) MembersBeyond(read, desired, prior document.Value) (names []string) {
	if read.Kind() != document.Object || n.IsDocument(read) {
		return nil
	}
	for _, held := range read.Members() {
		// The key of a map is the user's own text, which a finding does not repeat.
		member, name := n.Member(held.Key), document.Wildcard
		if n.HasProperty(held.Key) {
			name = held.Key
		}
		isNothing := n.HasProperty(held.Key) && (member.Is(ReadOnly) || member.ReadsAsUnset(held.Value) || n.IsSpeltOtherwise(held.Key, desired))
		switch {
		case desired.Get(held.Key).IsSet():
			for _, inside := range member.MembersBeyond(held.Value, desired.Get(held.Key), prior.Get(held.Key)) {
				names = append(names, name+"."+inside)
			}
		case !isNothing && !desired.Get(held.Key).Exists() && !prior.Get(held.Key).IsSet():
			names = append(names, name)
		}
	}
	return slices.Compact(names)
}
