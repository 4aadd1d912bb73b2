package schema

import (
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/secret"
)

// Masked stands in for a secret in text.
const Masked = secret.Masked

// Sensitive reports whether the whole value here is masked: a secret by rule,
// or write-only and not known to be harmless.
func (n *Node) Sensitive() bool {
	// An option that is only true or false, such as ApplyImmediately, has nothing to hide.
	isSwitch := n.Is(Directive) && n.kinds == 1<<document.Bool
	mayBeSecret := n.Is(WriteOnly) && !n.Is(Harmless) && !isSwitch
	return n.Is(Secret) || mayBeSecret
}

// Mask returns the value with each secret in it replaced by Masked. If it holds none, the result is Same as the value.
//
// A value is a secret if its place is Sensitive; if the name that the user gave it says so; if it is the value
// of an environment variable or a request header; or if its text holds one, as a URL with a password does.
// A string is masked whole, unless it is JSON, which is masked member by member.
func (n *Node) Mask(value document.Value) document.Value { return maskPlace{node: n}.mask(value) }

// MaskAt is Mask for the value at a path of model, whose names on the way may mark it as a secret.
func (s *Schema) MaskAt(model document.Value, path document.Path, value document.Value) document.Value {
	place := maskPlace{node: s.root}
	for depth, segment := range path {
		model = EmbeddedJSON(model)
		held := model.Child(segment)
		if depth == len(path)-1 {
			held = value
		} else if !held.IsSet() {
			held = document.NewObject()
		}
		index, isIndex := document.ParseIndex(segment)
		var hidden bool
		inList := model.Kind() == document.Array || place.node.isItem(segment)
		if isIndex && inList {
			hidden, place = place.hidesItem(model, index, held), place.item()
		} else {
			hidden, place = place.hidesMember(model, segment, held), place.member(segment, held)
		}
		if hidden && value.IsSet() {
			return document.NewString(Masked)
		}
		model = model.Child(segment)
	}
	return place.mask(value)
}

// maskPlace is a place in a model, with the environment or set of headers that it is inside, if any.
type maskPlace struct {
	node   *Node
	inside secret.Collection
}

func (p maskPlace) item() maskPlace { return maskPlace{p.node.Item(), p.inside} }

func (p maskPlace) member(key string, value document.Value) maskPlace {
	child := maskPlace{node: p.node.Member(key)}
	if value.IsContainer() || strings.ContainsAny(value.Text(), "=: [{\n") {
		child.inside = secret.CollectionNamed(key)
	}
	// A header's value can lie some levels down, as in Headers/0/Match/Exact. An Environment that the schema describes holds other settings too.
	goesOn := p.inside == secret.Headers || key == "Variables" || !p.node.HasProperty(key)
	if child.inside == secret.NoCollection && goesOn {
		child.inside = p.inside
	}
	return child
}

func (p maskPlace) mask(value document.Value) document.Value {
	isSwitch := value.Kind() == document.Bool && !p.node.Is(WriteOnly)
	switch {
	case !value.IsSet() || isSwitch:
		return value
	case p.node.Sensitive():
		return document.NewString(Masked)
	case value.Kind() == document.String:
		return p.maskText(value)
	}
	return value.Map(func(i int, key string, member document.Value) document.Value {
		if value.Kind() == document.Array {
			if p.hidesItem(value, i, member) {
				return document.NewString(Masked)
			}
			return p.item().mask(member)
		}
		if p.hidesMember(value, key, member) {
			return document.NewString(Masked)
		}
		return p.member(key, member).mask(member)
	})
}

func (p maskPlace) maskText(value document.Value) document.Value {
	if parsed := EmbeddedJSON(value); parsed.IsContainer() {
		if masked := p.mask(parsed); !document.Same(masked, parsed) {
			return document.NewString(string(masked.JSON()))
		}
		return value
	}
	// Text where an object belongs is a slip, such as Password:x in YAML, and may hold any of the object's members.
	standsForObject := !p.node.Allows(document.String) && p.node.takes(document.Object)
	if standsForObject || p.holdsEntry(value.Text()) || secret.InText(value.Text()) {
		return document.NewString(Masked)
	}
	return value
}

// holdsEntry reports whether text spells out a variable or a header with its value, as NAME=value or Name: value.
func (p maskPlace) holdsEntry(text string) bool {
	switch p.inside {
	case secret.Environment:
		return strings.Contains(text, "=")
	case secret.Headers:
		// A log driver's option has only a space between the two.
		hasSpacedValue := p.node.Is(Entry) && strings.Contains(text, " ")
		hasValue := hasSpacedValue || strings.ContainsAny(text, ":=")
		return hasValue && !secret.IsOrdinaryHeader(text) && !secret.IsPlaceholder(text)
	}
	return false
}

// hidesItem reports whether an item is a command's argument that the arguments before it mark as a secret.
func (p maskPlace) hidesItem(list document.Value, index int, item document.Value) bool {
	// A flag such as -p means a password only to some programs, whose name stands a few arguments back.
	const lookBack = 12
	isFlag := func(argument document.Value) bool { return strings.HasPrefix(argument.Text(), "-") }
	hasFlag := isFlag(item) || isFlag(list.Index(index-1))
	if !item.IsScalar() || !hasFlag {
		return false
	}
	var arguments []string
	for i := max(0, index-lookBack); i < index; i++ {
		arguments = append(arguments, list.Index(i).Text())
	}
	return secret.InArgument(append(arguments, item.Text()))
}

// hidesMember reports whether a name that the user chose marks a member of an object as a secret: its own key, or the name beside it in a pair.
func (p maskPlace) hidesMember(object document.Value, key string, member document.Value) bool {
	if !member.IsSet() || member.Kind() == document.Bool {
		return false
	}
	isPlainValue := member.IsScalar() || member.Index(0).IsScalar()
	var hidden bool
	switch {
	case isValueKey(key):
		hasSecretKey := !p.node.HasProperty(key) && secret.IsName(key)
		hidden = hasSecretKey || p.hidesValueOf(object)
	case key == "SearchString" || key == "SearchStringBase64":
		hidden = matchesHeader(object.Get("FieldToMatch"))
	case p.node.HasProperty(key) || isPairName(object, key):
	case member.Kind() == document.Object:
		// An abbreviation is too little to hide a whole object by: a state machine has states named Pass.
		hidden = secret.SpellsSecret(key) && secret.IsName(key)
	case p.inside != secret.NoCollection && isPlainValue:
		hidden = p.inside == secret.Environment || !secret.IsOrdinaryHeader(key)
	default:
		hidden = secret.IsName(key)
	}
	if hidden && member.IsScalar() {
		return !secret.IsPlaceholder(member.Text())
	}
	return hidden
}

// hidesValueOf reports whether an object is a pair of a name and a value, such as a tag, whose value is a secret.
func (p maskPlace) hidesValueOf(pair document.Value) bool {
	// A wider object is a map, and searching it for each of its entries would take quadratic time.
	const widestPair = 32
	for _, member := range pair.Members()[:min(pair.Len(), widestPair)] {
		name := member.Value.Text()
		switch {
		case name == "" || !isNameKey(member.Key):
		case secret.IsName(name):
			return true
		case p.inside == secret.Headers && secret.IsOrdinaryHeader(name):
			return false
		}
	}
	return p.inside != secret.NoCollection
}

// matchesHeader reports whether a web ACL's statement compares a header, a cookie or a query argument, which is how a shared secret is checked.
func matchesHeader(field document.Value) bool {
	if header := field.Get("SingleHeader"); header.IsSet() {
		return !secret.IsOrdinaryHeader(header.Get("Name").Text())
	}
	return field.Get("Headers").IsSet() || field.Get("Cookies").IsSet() || secret.IsName(field.Get("SingleQueryArgument").Get("Name").Text())
}

// The endings of the keys that hold the two halves of a pair.
var (
	nameKeys  = []string{"name", "key", "header"}
	valueKeys = []string{"value", "values", "valueglob", "exact"}
)

func isNameKey(key string) bool { return secret.HasSuffixFold(key, nameKeys) }

func isValueKey(key string) bool { return secret.HasSuffixFold(key, valueKeys) }

// isPairName reports whether a member is the name in an object such as {"name": "A", "value": "b"}.
func isPairName(object document.Value, key string) bool {
	holdsValue := func(m document.Member) bool {
		return strings.EqualFold(m.Key, "value") || strings.EqualFold(m.Key, "valueFrom")
	}
	namesIt := strings.EqualFold(key, "name") || strings.EqualFold(key, "key")
	return namesIt && slices.ContainsFunc(object.Members(), holdsValue)
}
