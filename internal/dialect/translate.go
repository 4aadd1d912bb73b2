// Package dialect turns what Terraform and Pulumi record of a resource into a model in the schema's own names.
package dialect

import (
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Model is a declaration in the schema's names.
type Model struct {
	// Values lacks what is unknown or unmatched.
	Values document.Value
	// Unknown lists the values that cannot be had. A list with an unknown item is unknown whole.
	Unknown []document.Path
	// Sensitive lists the patterns that the tool marks as secret.
	Sensitive []document.Path
	// Unmatched lists the members that the schema has no name for. Each ends in the tool's spelling.
	Unmatched []document.Path
}

// Translate matches names to the schema whatever their case and underscores, leaves the
// keys of maps and JSON documents alone, and drops nulls. An unknown value is
// [document.Pending]. The marks have the shape of the values, with true at each secret.
func Translate(s *ccpatch.Schema, values, marks document.Value) Model {
	var t translator
	t.Values = t.translate(schema.Of(s).Root(), values, marks)
	return t.Model
}

type translator struct {
	Model
	path document.Path
}

func (t *translator) translate(n *schema.Node, value, marks document.Value) document.Value {
	// Terraform writes a block as a list of one.
	if value.Kind() == document.Array && value.Len() <= 1 && !n.Allows(document.Array) && len(n.Properties()) > 0 {
		value = value.Index(0)
		if !marks.IsTrue() {
			marks = marks.Child("0")
		}
	}
	hasMembers := len(n.Properties()) > 0 || n.IsMap() || len(t.path) == 0
	isObject := value.Kind() == document.Object && hasMembers
	isList := value.Kind() == document.Array && n.Typed() && n.Allows(document.Array) && !slices.ContainsFunc(value.Members(), isPending)
	// A value that is not walked, such as a JSON document, is secret if any part of it is.
	hasSecretPart := !isObject && !isList && Holds(marks, document.Value.IsTrue)
	if marks.IsTrue() || hasSecretPart {
		t.Sensitive = append(t.Sensitive, t.path.Pattern())
	}
	switch {
	case isObject:
		return t.translateObject(n, value, marks)
	case isList:
		return value.Map(func(i int, _ string, item document.Value) document.Value {
			return t.inside(value.Segment(i), n.Item(), item, marks.Child(value.Segment(i)))
		})
	case Holds(value, IsUnknown):
		t.Unknown = append(t.Unknown, slices.Clone(t.path))
		return document.Value{}
	}
	return value
}

func (t *translator) translateObject(n *schema.Node, object, marks document.Value) document.Value {
	var members []document.Member
	for _, member := range object.Members() {
		if !member.Value.IsSet() {
			continue
		}
		name := propertyFor(n, member.Key)
		// Two spellings of one property cannot both stand.
		isTaken := func() bool { return object.Get(name).IsSet() || hasKey(members, name) }
		isSecondSpelling := name != member.Key && isTaken()
		if name == "" || isSecondSpelling {
			if !IsUnknown(member.Value) {
				t.Unmatched = append(t.Unmatched, t.path.Child(member.Key))
			}
			continue
		}
		members = append(members, document.Member{Key: name, Value: t.inside(name, n.Member(name), member.Value, marks.Get(member.Key))})
	}
	return document.NewObject(members...)
}

func (t *translator) inside(segment string, n *schema.Node, value, marks document.Value) document.Value {
	t.path = append(t.path, segment)
	defer func() { t.path = t.path[:len(t.path)-1] }()
	return t.translate(n, value, marks)
}

// propertyFor returns the schema's name for a member, or "".
func propertyFor(n *schema.Node, key string) string {
	if n.HasProperty(key) || len(n.Properties()) == 0 {
		return key
	}
	if name := n.PropertyLike(key); name != "" {
		return name
	}
	if n.IsMap() {
		return key
	}
	return ""
}

func hasKey(members []document.Member, key string) bool {
	return slices.ContainsFunc(members, func(m document.Member) bool { return m.Key == key })
}

// Get returns the member of an object that has the name in any spelling, or Absent.
func Get(object document.Value, name string) document.Value {
	for _, member := range object.Members() {
		if document.SameName(member.Key, name) {
			return member.Value
		}
	}
	return document.Value{}
}

// IsUnknown reports whether the value itself is not known.
func IsUnknown(value document.Value) bool { return value.Kind() == document.Pending }

func isPending(member document.Member) bool { return IsUnknown(member.Value) }

// Holds reports whether the value, or any inside it, passes the test.
func Holds(value document.Value, test func(document.Value) bool) bool {
	return test(value) || slices.ContainsFunc(value.Members(), func(m document.Member) bool { return Holds(m.Value, test) })
}

// IsSensitive reports whether the value at path is, holds or lies in a secret.
func (m *Model) IsSensitive(path document.Path) bool {
	return slices.ContainsFunc(m.Sensitive, path.Overlaps)
}

// Printable returns path up to the first key that is itself part of a secret. The schema's own names are none.
func (m *Model) Printable(s *ccpatch.Schema, path document.Path) document.Path {
	n := schema.Of(s).Root()
	for depth, segment := range path {
		inSecret := slices.ContainsFunc(m.Sensitive, func(secret document.Path) bool { return secret.Covers(path[:depth]) })
		if inSecret && !n.HasProperty(segment) && n.Allows(document.Object) {
			return path[:depth]
		}
		n = n.Child(segment)
	}
	return path
}
