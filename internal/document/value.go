// Package document holds immutable JSON values and the paths into them.
//
// Numbers keep their digits, object members are sorted by key, and every
// change returns a new value that shares what it left alone.
package document

import (
	"iter"
	"slices"
	"strconv"
	"strings"
)

// Kind is the JSON type of a Value.
type Kind uint8

// The kinds. Absent is the zero Value: what a lookup that finds nothing returns.
// Pending stands for a value that is not known yet; it equals nothing.
const (
	Absent Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
	Pending
)

// String returns the JSON Schema name of the kind.
func (k Kind) String() string {
	return [...]string{"nothing", "null", "boolean", "number", "string", "array", "object", "unknown"}[k]
}

// Value is an immutable JSON value. It has four fields in four words, the most that the compiler
// keeps in registers; a slice in place of the pointer makes every plan a tenth slower.
type Value struct {
	// text is a scalar's content, or the source text of a parsed container.
	text string
	// members is nil if count is 0.
	members *[]Member
	count   int32
	kind    Kind
}

func newContainer(kind Kind, members []Member) Value {
	if len(members) == 0 {
		return Value{kind: kind}
	}
	return Value{kind: kind, members: &members, count: int32(len(members))}
}

// Member is a member of an object or, with an empty Key, an item of an array.
type Member struct {
	Key   string
	Value Value
}

// NewNull returns null.
func NewNull() Value { return Value{kind: Null, text: "null"} }

// NewBlank returns the null of a YAML key with nothing after it. Only IsBlank tells it from another null.
func NewBlank() Value { return Value{kind: Null} }

// IsBlank reports whether v is what NewBlank returns.
func (v Value) IsBlank() bool { return v.kind == Null && v.text == "" }

// NewPending returns a value that is not known yet.
func NewPending() Value { return Value{kind: Pending} }

// NewBool returns a boolean.
func NewBool(b bool) Value { return Value{kind: Bool, text: strconv.FormatBool(b)} }

// NewString returns a string.
func NewString(s string) Value { return Value{kind: String, text: s} }

// NewInt returns an integer.
func NewInt(n int64) Value { return Value{kind: Number, text: strconv.FormatInt(n, 10)} }

// NewArray returns an array of the items that are not Absent.
func NewArray(items ...Value) Value {
	members := make([]Member, 0, len(items))
	for _, item := range items {
		if item.Exists() {
			members = append(members, Member{Value: item})
		}
	}
	return newContainer(Array, members)
}

// NewObject returns an object of the members that are not Absent.
// It takes over the slice, whose keys must be distinct.
func NewObject(members ...Member) Value {
	members = slices.DeleteFunc(members, func(m Member) bool { return !m.Value.Exists() })
	sortMembers(members)
	return newContainer(Object, members)
}

func sortMembers(members []Member) {
	slices.SortFunc(members, func(a, b Member) int { return strings.Compare(a.Key, b.Key) })
}

// Kind returns the value's type.
func (v Value) Kind() Kind { return v.kind }

// Exists reports whether v is anything but Absent.
func (v Value) Exists() bool { return v.kind != Absent }

// IsSet reports whether v is neither Absent nor null.
func (v Value) IsSet() bool { return v.kind > Null }

// IsScalar reports whether v is a boolean, a number or a string.
func (v Value) IsScalar() bool { return v.kind >= Bool && v.kind <= String }

// IsContainer reports whether v is an array or an object.
func (v Value) IsContainer() bool { return v.kind == Array || v.kind == Object }

// IsEmpty reports whether v is "", [] or {}.
func (v Value) IsEmpty() bool {
	if v.kind == String {
		return v.text == ""
	}
	return v.IsContainer() && v.Len() == 0
}

// IsTrue reports whether v is the boolean true.
func (v Value) IsTrue() bool { return v.kind == Bool && v.text == "true" }

// IsFalse reports whether v is the boolean false.
func (v Value) IsFalse() bool { return v.kind == Bool && v.text == "false" }

// Text returns a string's content, a number's digits, "true" or "false", and otherwise "".
func (v Value) Text() string {
	if v.IsScalar() {
		return v.text
	}
	return ""
}

// Source returns the text from which a container was parsed, or a scalar's Text.
func (v Value) Source() string { return v.text }

// Len returns the number of members or items.
func (v Value) Len() int { return int(v.count) }

// Members returns an object's members in key order, or an array's items.
// The caller must not modify them.
func (v Value) Members() []Member {
	if v.members == nil {
		return nil
	}
	return *v.members
}

// Items yields an array's items, and nothing for any other kind.
func (v Value) Items() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		for i := 0; v.kind == Array && i < v.Len(); i++ {
			if !yield(i, v.Members()[i].Value) {
				return
			}
		}
	}
}

// Slice returns an array's items in a new slice, and nothing for any other kind.
func (v Value) Slice() []Value {
	if v.kind != Array {
		return nil
	}
	items := make([]Value, v.Len())
	for i, item := range v.Members() {
		items[i] = item.Value
	}
	return items
}

// Append returns the array with more items at its end. Anything but an array counts as an empty one.
func (v Value) Append(items ...Value) Value { return NewArray(append(v.Slice(), items...)...) }

// FirstSet returns the first of the keys under which an object has a value, or "".
func (v Value) FirstSet(keys []string) string {
	for _, key := range keys {
		if v.Get(key).IsSet() {
			return key
		}
	}
	return ""
}

// Texts returns the Text of each item of an array.
func (v Value) Texts() []string {
	var texts []string
	for _, item := range v.Items() {
		texts = append(texts, item.Text())
	}
	return texts
}

// Index returns an array's item, or Absent.
func (v Value) Index(i int) Value {
	if v.kind != Array || i < 0 || i >= v.Len() {
		return Value{}
	}
	return v.Members()[i].Value
}

// Get returns an object's member, or Absent.
func (v Value) Get(key string) Value {
	// Testing for equality mostly ends at the length, so a short run is scanned rather than halved.
	const shortRun = 16
	if v.kind != Object {
		return Value{}
	}
	members := v.Members()
	for len(members) > shortRun {
		if middle := len(members) / 2; members[middle].Key <= key {
			members = members[middle:]
		} else {
			members = members[:middle]
		}
	}
	for i := range members {
		if members[i].Key == key {
			return members[i].Value
		}
	}
	return Value{}
}

// With returns the object with one member set or, if member is Absent, removed.
// Anything but an object counts as an empty one.
func (v Value) With(key string, member Value) Value { return v.WithAll([]Member{{key, member}}) }

// WithAll is With for several members at once, which must be in key order.
func (v Value) WithAll(updates []Member) Value {
	if len(updates) == 0 {
		return v
	}
	var old []Member
	if v.kind == Object {
		old = v.Members()
	}
	members := make([]Member, 0, len(old)+len(updates))
	for _, update := range updates {
		for len(old) > 0 && old[0].Key <= update.Key {
			if old[0].Key != update.Key {
				members = append(members, old[0])
			}
			old = old[1:]
		}
		if update.Value.Exists() {
			members = append(members, update)
		}
	}
	return newContainer(Object, append(members, old...))
}

// Map returns the container with each member or item replaced by what f returns,
// and dropped where that is Absent. If f changes nothing, the result is Same as v.
// For an array, f's key is empty.
func (v Value) Map(f func(i int, key string, member Value) Value) Value {
	var mapped []Member
	members := v.Members()
	for i := range members {
		old := &members[i]
		value := f(i, old.Key, old.Value)
		if mapped == nil {
			if identical(value, old.Value) {
				continue
			}
			mapped = append(make([]Member, 0, len(members)), members[:i]...)
		}
		if value.Exists() {
			mapped = append(mapped, Member{old.Key, value})
		}
	}
	if mapped == nil {
		return v
	}
	return newContainer(v.kind, mapped)
}

// Pair is what two objects hold under one key. Either side may be Absent.
type Pair struct {
	Key         string
	Left, Right Value
}

// Zip yields the members of two objects side by side, in key order.
// Anything but an object counts as an empty one.
func Zip(left, right Value) iter.Seq[Pair] {
	return func(yield func(Pair) bool) {
		var a, b []Member
		if left.kind == Object {
			a = left.Members()
		}
		if right.kind == Object {
			b = right.Members()
		}
		for len(a) > 0 || len(b) > 0 {
			var pair Pair
			switch {
			case len(a) > 0 && len(b) > 0 && a[0].Key == b[0].Key:
				pair, a, b = Pair{a[0].Key, a[0].Value, b[0].Value}, a[1:], b[1:]
			case len(b) == 0, len(a) > 0 && a[0].Key < b[0].Key:
				pair, a = Pair{Key: a[0].Key, Left: a[0].Value}, a[1:]
			default:
				pair, b = Pair{Key: b[0].Key, Right: b[0].Value}, b[1:]
			}
			if !yield(pair) {
				return
			}
		}
	}
}

// Overlay returns base with top laid over it: objects member by member, arrays
// of objects item by item, and anything else replaced. A null in top changes nothing.
func Overlay(base, top Value) Value {
	switch {
	case !top.IsSet():
		return base
	case base.kind == Object && top.kind == Object:
		members := make([]Member, 0, base.Len()+top.Len())
		for pair := range Zip(base, top) {
			members = append(members, Member{pair.Key, Overlay(pair.Left, pair.Right)})
		}
		return NewObject(members...)
	case base.Index(0).kind == Object && top.kind == Array && top.Len() <= base.Len():
		return base.Map(func(i int, _ string, item Value) Value { return Overlay(item, top.Index(i)) })
	}
	return top
}
