// Package schema compiles a CloudFormation resource schema, together with the
// rules that no schema holds, into a tree that answers questions about each place in a model.
package schema

import (
	"errors"
	"fmt"
	"iter"
	"net/url"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
)

// Schema is a compiled resource schema. It is safe for concurrent use.
type Schema struct {
	source   document.Value
	typeName string
	root     *Node
	warnings []string

	writeOnly, createOnly, readOnly, conditional []document.Path

	// anchored holds the rules whose paths start at the root, lowest rank first.
	anchored []match
	// floating holds the rules that apply at any depth, a set for each source of rules.
	floating []*ruleSet
	// placed lists the rules that name this type, or that a user gave for all types.
	placed    []PlacedRule
	validator validator

	variants *variants
	// settled says which conditional rules hold. It is nil in the schema that Parse returns.
	settled map[*Rule]bool
}

// PlacedRule is a rule at one of its paths.
type PlacedRule struct {
	*Rule
	Path document.Path
}

// Parse compiles a schema with the built-in rules and then the given ones, of which the last wins.
func Parse(data []byte, extra ...*Rules) (*Schema, error) {
	source, err := document.Parse(data)
	if err != nil {
		return nil, err
	}
	s := &Schema{source: source, typeName: source.Get("typeName").Text(), variants: &variants{byRules: map[string]*Schema{}}}
	if s.typeName == "" || source.Get("properties").Kind() != document.Object {
		return nil, errors.New("not a CloudFormation resource schema: it needs typeName and properties")
	}
	common, commonErr := commonRules()
	builtIn, builtInErr := BuiltInFor(s.typeName)
	if err := errors.Join(commonErr, builtInErr); err != nil {
		return nil, err
	}
	s.anchored = s.ownRules()
	for _, rules := range append([]*Rules{common, builtIn}, extra...) {
		s.addRules(rules, rules != common)
	}
	s.build()
	for _, rules := range extra {
		err = errors.Join(err, s.checkSpelling(rules))
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// addRules takes in one source of rules, which outranks the earlier ones. Within it, a rule for this type outranks one for all.
func (s *Schema) addRules(rules *Rules, listed bool) {
	for _, name := range []string{AnyType, s.typeName} {
		set := rules.byType[name]
		if set == nil {
			continue
		}
		s.floating = append(s.floating, set)
		s.anchored = appendRanked(s.anchored, set.anchored, len(s.floating))
		for _, rule := range set.rules {
			if len(rule.When) > 0 && !rule.judgesResult() {
				s.variants.conditional = append(s.variants.conditional, rule)
			}
			for _, path := range rule.At[name] {
				if listed {
					s.placed = append(s.placed, PlacedRule{rule, path})
				}
			}
		}
	}
}

func (s *Schema) build() {
	s.root = s.newNode(nil, "", []document.Value{s.source}, slices.Clone(s.anchored))
	s.listPointers()
}

// Rules returns the rules that name this type, and those that a user gave for all types, lowest rank first.
func (s *Schema) Rules() []PlacedRule { return s.placed }

// RulesOf yields the rules of one kind that are in force at a path that starts at the root.
func (s *Schema) RulesOf(kind RuleKind) iter.Seq[PlacedRule] {
	return func(yield func(PlacedRule) bool) {
		for _, m := range s.anchored {
			if m.rule.Kind == kind && s.inForce(m.rule) && !yield(PlacedRule{m.rule, m.rest}) {
				return
			}
		}
	}
}

// ownRules turns the schema's pointer lists and transforms into rules of the lowest rank.
func (s *Schema) ownRules() []match {
	var matches []match
	add := func(rule *Rule, pointer string) {
		if path := document.ParsePointer(pointer); len(path) > 1 && path[0] == "properties" {
			matches = append(matches, match{rule: rule, rest: path[1:]})
		} else {
			s.warn(pointer)
		}
	}
	for _, list := range []struct {
		keyword string
		trait   Trait
	}{
		{"writeOnlyProperties", WriteOnly},
		{"createOnlyProperties", CreateOnly},
		{"readOnlyProperties", ReadOnly},
		{"conditionalCreateOnlyProperties", ConditionallyCreateOnly},
	} {
		rule := &Rule{trait: list.trait}
		for _, pointer := range s.source.Get(list.keyword).Items() {
			add(rule, pointer.Text())
		}
	}
	for _, member := range s.source.Get("propertyTransform").Members() {
		add(&Rule{Kind: KindTransform, transform: newTransform(member.Value.Text())}, member.Key)
	}
	tags := s.source.Get("tagging").Get("tagProperty").Text()
	if strings.HasPrefix(tags, "/properties/") {
		add(&Rule{trait: Tags}, tags)
	}
	return matches
}

// listPointers collects the patterns of each restricted kind that name something.
func (s *Schema) listPointers() {
	lists := map[Trait]*[]document.Path{
		WriteOnly: &s.writeOnly, CreateOnly: &s.createOnly, ReadOnly: &s.readOnly, ConditionallyCreateOnly: &s.conditional,
	}
	for _, m := range s.anchored {
		list := lists[m.rule.trait]
		switch {
		case list == nil || !s.inForce(m.rule):
		case slices.ContainsFunc(*list, func(p document.Path) bool { return slices.Equal(p, m.rest) }):
		case s.Defines(m.rest):
			*list = append(*list, m.rest)
		default:
			s.warnOfOwn(m)
		}
	}
	for _, list := range lists {
		slices.SortFunc(*list, slices.Compare)
	}
}

// warnOfOwn reports a pointer of the schema's own that names nothing. A rule may be for another release of the schema.
func (s *Schema) warnOfOwn(m match) {
	if m.rank == 0 {
		s.warn("/properties" + m.rest.String())
	}
}

func (s *Schema) warn(pointer string) {
	s.warnings = append(s.warnings, fmt.Sprintf("The schema lists %s, which names no property, so it is skipped.", pointer))
}

// TypeName returns the resource type, such as AWS::SQS::Queue.
func (s *Schema) TypeName() string { return s.typeName }

// Source returns the schema document.
func (s *Schema) Source() document.Value { return s.source }

// Root returns the node of the whole model.
func (s *Schema) Root() *Node { return s.root }

// Warnings describes the schema's defects.
func (s *Schema) Warnings() []string { return s.warnings }

// WriteOnly returns the write-only patterns, sorted. One may lie under another.
func (s *Schema) WriteOnly() []document.Path { return s.writeOnly }

// Stateful returns the outermost write-only patterns whose values are part of the resource, and do not merely steer a call.
func (s *Schema) Stateful() []document.Path {
	return slices.DeleteFunc(slices.Clone(s.writeOnly), func(pattern document.Path) bool {
		n := s.At(pattern)
		return !n.Is(OutermostWriteOnly) || n.Is(Directive|ReadOnly)
	})
}

// Losable returns the stateful patterns whose values an update may drop by leaving them out.
func (s *Schema) Losable() []document.Path {
	return slices.DeleteFunc(s.Stateful(), func(pattern document.Path) bool { return s.At(pattern).Is(CreateOnly | KeptIfOmitted) })
}

// CreateOnly returns the create-only patterns, sorted.
func (s *Schema) CreateOnly() []document.Path { return s.createOnly }

// ReadOnly returns the read-only patterns, sorted.
func (s *Schema) ReadOnly() []document.Path { return s.readOnly }

// ConditionallyCreateOnly returns the patterns that only some updates can change, sorted.
func (s *Schema) ConditionallyCreateOnly() []document.Path { return s.conditional }

// Immutable reports whether the schema lists its handlers and none of them updates.
func (s *Schema) Immutable() bool {
	handlers := s.source.Get("handlers")
	return handlers.Len() > 0 && !handlers.Get("update").Exists()
}

// PrimaryIdentifier returns the paths whose values, joined by "|", identify a resource.
func (s *Schema) PrimaryIdentifier() []document.Path {
	var paths []document.Path
	for _, pointer := range s.source.Get("primaryIdentifier").Texts() {
		paths = append(paths, document.ParsePointer(strings.TrimPrefix(pointer, "/properties")))
	}
	return paths
}

// At returns the node of a path or pattern.
func (s *Schema) At(path document.Path) *Node { return s.root.At(path) }

// resolve returns the subschema that a $ref names, or Absent. Nothing outside the schema is loaded.
func (s *Schema) resolve(reference string) document.Value {
	fragment, isLocal := strings.CutPrefix(reference, "#")
	pointer, err := url.PathUnescape(fragment)
	if !isLocal || err != nil {
		return document.Value{}
	}
	return s.source.At(document.ParsePointer(pointer))
}

// Defines reports whether a model may hold a value at a path or pattern.
func (s *Schema) Defines(path document.Path) bool {
	node := s.root
	for _, segment := range path {
		if !node.isItem(segment) && !node.Accepts(segment) {
			return false
		}
		node = node.Child(segment)
	}
	return true
}
