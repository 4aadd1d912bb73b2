package schema

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ccpatch/ccpatch/internal/document"
)

// Node is all that is known about one place in a model. Nodes are built on first
// use, so recursive schemas cost only what is visited. No method returns a nil
// Node: a place that the schema does not describe takes any value.
type Node struct {
	schema *Schema
	// facets are the subschemas that describe the place: its own, and those behind $ref and combinators.
	facets []document.Value
	// pending are the rules whose paths go on below this place.
	pending []match

	traits, below Trait
	kinds         uint16
	integer       bool
	closed, isMap bool
	// constrained says that only the validator can tell whether a value here is valid.
	constrained bool

	identity, required         []string
	defaultValue, shownDefault document.Value
	// rules are those with arguments that apply here, lowest rank first.
	rules []*Rule

	// names are sorted, and children has a slot for each.
	names    []string
	children []atomic.Pointer[Node]
	item     atomic.Pointer[Node]
	entry    atomic.Pointer[Node]
	// compiled is the first facet as the validator has compiled it.
	compiled atomic.Pointer[compiledSchema]
	// named holds the entries of a map that a rule or pointer singles out.
	named sync.Map
}

// itemName is the name of a node for items. One for the entries of a map has none.
const itemName = "[]"

// newNode builds the child of parent whose rules, with its segment consumed, are matches.
func (s *Schema) newNode(parent *Node, name string, subschemas []document.Value, matches []match) *Node {
	n := &Node{schema: s}
	if parent != nil {
		n.traits = parent.traits & inherited
		// What respells a list or a map respells everything in it.
		n.rules = slices.DeleteFunc(slices.Clone(parent.rules), func(rule *Rule) bool { return rule.Kind != KindRespelt || rule.Pattern == nil })
	}
	for _, subschema := range subschemas {
		n.addFacet(subschema, true)
	}
	slices.Sort(n.names)
	n.names = slices.Compact(n.names)
	n.children = make([]atomic.Pointer[Node], len(n.names))
	if name == "Tags" && parent == s.root {
		n.traits |= Tags
	}
	for rank, set := range s.floating {
		matches = set.appendFloating(matches, name, rank+1)
	}
	// Among rules of one rank, one that keeps a secret has the last word.
	slices.SortStableFunc(matches, func(a, b match) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.rule.trait&Secret, b.rule.trait&Secret))
	})
	for _, m := range matches {
		switch {
		case !s.inForce(m.rule):
		case len(m.rest) > 0:
			n.pending = append(n.pending, m)
			n.below |= m.rule.trait
		default:
			n.apply(m.rule)
		}
	}
	if n.Is(WriteOnly) && parent != nil && !parent.Is(WriteOnly) {
		n.traits |= OutermostWriteOnly
		if n.Rule(KindSend) == nil && !n.Is(CreateOnly|ReadOnly) {
			n.apply(n.guessPolicy(name, parent == s.root))
		}
	}
	if parent != nil && !parent.HasProperty(name) && name != itemName {
		n.traits |= Entry | FreeText
	}
	// Asking builds the node of the items, which in a list of lists would never end.
	if (n.Is(Tags) || strings.HasSuffix(name, "Tags")) && name != itemName && n.IsPairList() {
		n.traits = n.traits&^Ordered | Unordered
	}
	if n.takes(document.String) && n.takes(document.Object) && len(n.names) == 0 {
		n.traits |= Whole
	}
	return n
}

// maxFacets is far above what any place in the registry has. It ends a chain of references before that takes the stack.
const maxFacets = 1000

// addFacet takes in one subschema. One that is not certain is a branch that a value need not match.
func (n *Node) addFacet(facet document.Value, certain bool) {
	seen := func(old document.Value) bool { return document.Same(old, facet) }
	if facet.Kind() != document.Object || slices.ContainsFunc(n.facets, seen) {
		return
	}
	if len(n.facets) == maxFacets {
		n.constrained = true
		return
	}
	n.facets = append(n.facets, facet)
	for _, keyword := range facet.Members() {
		n.constrained = n.constrained || n.schema.constrains(facet, keyword)
		switch value := keyword.Value; keyword.Key {
		case "$ref":
			n.addFacet(n.schema.resolve(value.Text()), certain)
		case "allOf", "anyOf", "oneOf":
			for _, branch := range value.Items() {
				n.addFacet(branch, certain && keyword.Key == "allOf")
			}
			if keyword.Key == "oneOf" {
				n.addAlternatives(value)
			}
		case "required":
			if certain {
				n.required = append(n.required, value.Texts()...)
			}
		default:
			n.addKeyword(keyword.Key, value)
		}
	}
}

func (n *Node) addKeyword(keyword string, value document.Value) {
	switch keyword {
	case "type":
		n.addType(value.Text())
		for _, name := range value.Items() {
			n.addType(name.Text())
		}
	case "properties":
		for _, property := range value.Members() {
			n.names = append(n.names, property.Key)
		}
	case "patternProperties":
		n.isMap = true
	case "additionalProperties":
		n.closed = n.closed || value.IsFalse()
		n.isMap = n.isMap || value.Kind() == document.Object
	case "insertionOrder":
		if value.IsFalse() {
			n.traits = n.traits&^Ordered | Unordered
		} else if !n.Is(Unordered) {
			n.traits |= Ordered
		}
	case "uniqueItems":
		if value.IsTrue() {
			n.traits |= Unique
		}
	case "arrayType":
		if value.Text() == "AttributeList" {
			n.traits |= Additive
		}
	case "default":
		n.defaultValue = value
	}
}

func (n *Node) addType(name string) {
	if name == "integer" {
		n.integer, name = true, "number"
	}
	for kind := document.Null; kind <= document.Object; kind++ {
		if kind.String() == name {
			n.kinds |= 1 << kind
		}
	}
}

// addAlternatives reads a oneOf whose branches each require one member as a choice between those members.
func (n *Node) addAlternatives(branches document.Value) {
	var members []string
	for _, branch := range branches.Items() {
		required := branch.Get("required")
		if required.Len() != 1 || slices.Contains(members, required.Index(0).Text()) {
			return
		}
		members = append(members, required.Index(0).Text())
	}
	n.rules = append(n.rules, &Rule{Kind: KindAlternatives, Members: members})
}

func (n *Node) apply(rule *Rule) {
	n.traits = n.traits&^opposites[rule.trait] | rule.trait
	switch rule.Kind {
	case KindIdentity:
		n.identity = rule.Members
	case KindSend:
		n.traits = n.traits&^sendTraits | rule.trait
	case KindDefault:
		if rule.Shown {
			n.shownDefault = rule.Value
		} else if rule.trait != BlankIsUnset {
			n.defaultValue = rule.Value
		}
	default:
	}
	kind := ruleKinds[rule.Kind]
	hasArguments := len(kind.required)+len(kind.optional) > 0
	isForAnotherObject := rule.IsChoice() && !n.HasProperty(rule.Members[0])
	if hasArguments && !isForAnotherObject {
		n.rules = append(n.rules, rule)
	}
}

// Member returns the node of an object's member.
func (n *Node) Member(key string) *Node {
	if i := n.propertyIndex(key); i >= 0 {
		slot := &n.children[i]
		if child := slot.Load(); child != nil {
			return child
		}
		return n.child(slot, key, func(facet document.Value) []document.Value {
			return []document.Value{facet.Get("properties").Get(key)}
		})
	}
	for _, m := range n.pending {
		if m.rest[0] == key {
			slot, _ := n.named.LoadOrStore(key, new(atomic.Pointer[Node]))
			return n.child(slot.(*atomic.Pointer[Node]), key, entrySchemas)
		}
	}
	return n.child(&n.entry, "", entrySchemas)
}

func entrySchemas(facet document.Value) []document.Value {
	subschemas := []document.Value{facet.Get("additionalProperties")}
	for _, pattern := range facet.Get("patternProperties").Members() {
		subschemas = append(subschemas, pattern.Value)
	}
	return subschemas
}

// Item returns the node of an array's items.
func (n *Node) Item() *Node {
	return n.child(&n.item, itemName, func(facet document.Value) []document.Value {
		return []document.Value{facet.Get("items")}
	})
}

// child returns the node in slot, first building it from what pick finds in each facet.
func (n *Node) child(slot *atomic.Pointer[Node], name string, pick func(document.Value) []document.Value) *Node {
	if child := slot.Load(); child != nil {
		return child
	}
	var subschemas []document.Value
	for _, facet := range n.facets {
		subschemas = append(subschemas, pick(facet)...)
	}
	var matches []match
	for _, m := range n.pending {
		if segmentMatches(m.rest[0], name) {
			matches = append(matches, match{m.rule, m.rest[1:], m.rank})
		}
	}
	slot.CompareAndSwap(nil, n.schema.newNode(n, name, subschemas, matches))
	return slot.Load()
}

// Child returns the node that one segment of a path or pattern leads to.
func (n *Node) Child(segment string) *Node {
	if n.isItem(segment) {
		return n.Item()
	}
	return n.Member(segment)
}

// At returns the node that a path or pattern leads to.
func (n *Node) At(path document.Path) *Node {
	for _, segment := range path {
		n = n.Child(segment)
	}
	return n
}

func (n *Node) isItem(segment string) bool {
	if !n.takes(document.Array) {
		return false
	}
	_, isIndex := document.ParseIndex(segment)
	return isIndex || segment == document.Wildcard || segment == "-"
}

// Inside returns the node of a container's member with the given key, or of its items.
func (n *Node) Inside(container document.Value, key string) *Node {
	if container.Kind() == document.Array {
		return n.Item()
	}
	return n.Member(key)
}

// Is reports whether the place has any of the traits.
func (n *Node) Is(traits Trait) bool { return n.traits&traits != 0 }

// Holds reports whether the place, or a pointer below it, has any of the traits.
func (n *Node) Holds(traits Trait) bool { return (n.traits|n.below)&traits != 0 }

// Without returns the value with every member, at any depth, that has one of the traits removed.
func (n *Node) Without(value document.Value, traits Trait) document.Value {
	if !n.Holds(traits) {
		return value
	}
	return value.Map(func(_ int, key string, member document.Value) document.Value {
		if child := n.Inside(value, key); !child.Is(traits) {
			return child.Without(member, traits)
		}
		return document.Value{}
	})
}

// Typed reports whether the schema states the value's type.
func (n *Node) Typed() bool { return n.kinds != 0 }

// Allows reports whether a value may be of the kind.
func (n *Node) Allows(kind document.Kind) bool { return n.kinds == 0 || n.takes(kind) }

func (n *Node) takes(kind document.Kind) bool { return n.kinds&(1<<kind) != 0 }

// IsList reports whether the schema has a list at the place, and no object.
func (n *Node) IsList() bool { return n.takes(document.Array) && !n.takes(document.Object) }

// IsPlain reports whether the schema has neither a list nor an object at the place.
func (n *Node) IsPlain() bool {
	return n.Typed() && !n.takes(document.Array) && !n.takes(document.Object)
}

// Properties returns the names of the members that the schema describes, sorted.
func (n *Node) Properties() []string { return n.names }

// HasProperty reports whether the schema describes a member of this name.
func (n *Node) HasProperty(key string) bool { return n.propertyIndex(key) >= 0 }

// propertyIndex returns the key's place among the names, or -1.
func (n *Node) propertyIndex(key string) int {
	// Testing for equality mostly ends at the length, so scanning beats both halving and hashing for all but the widest objects.
	const wide = 64
	if len(n.names) < wide {
		return slices.Index(n.names, key)
	}
	if i, found := slices.BinarySearch(n.names, key); found {
		return i
	}
	return -1
}

// IsMap reports whether the schema describes members whose keys the user chooses.
func (n *Node) IsMap() bool { return n.isMap }

// Accepts reports whether an object here may have a member of this name.
func (n *Node) Accepts(key string) bool {
	isOpen := n.isMap || !n.closed
	takesAnyKey := isOpen && n.Allows(document.Object)
	return takesAnyKey || n.HasProperty(key)
}

// Requires reports whether an object here must have the member.
func (n *Node) Requires(key string) bool { return slices.Contains(n.required, key) }

// Default returns the value that means the same as leaving the place unset, or Absent.
func (n *Node) Default() document.Value { return n.defaultValue }

// ShownDefault returns the value that reads show when the place was never set, or Absent.
func (n *Node) ShownDefault() document.Value { return n.shownDefault }

// Sending returns the rule that says when the write-only value here is sent, and what that does.
// Where there is none, as for a readable value, it returns an empty rule.
func (n *Node) Sending() *Rule {
	if rule := n.Rule(KindSend); rule != nil {
		return rule
	}
	return &Rule{}
}

// Enum returns the strings that the schema allows here, or nil for any.
func (n *Node) Enum() []string {
	var values []string
	for _, facet := range n.facets {
		values = append(values, facet.Get("enum").Texts()...)
	}
	return values
}

// DescribedAsJSON reports whether the schema's description of the place speaks of JSON.
func (n *Node) DescribedAsJSON() bool {
	return strings.Contains(strings.ToUpper(n.description()), "JSON")
}

func (n *Node) description() string {
	var texts []string
	for _, facet := range n.facets {
		texts = append(texts, facet.Get("description").Text())
	}
	return strings.Join(texts, " ")
}

// IsPairList reports whether the place is a list of items with a Key and a Value.
func (n *Node) IsPairList() bool {
	key, _ := n.TagMembers()
	return key != ""
}

// Rules returns the rules with arguments that apply here, lowest rank first.
func (n *Node) Rules() []*Rule { return n.rules }

// Rule returns the rule of the kind that wins here, or nil.
func (n *Node) Rule(kind RuleKind) *Rule {
	for _, rule := range slices.Backward(n.rules) {
		if rule.Kind == kind {
			return rule
		}
	}
	return nil
}
