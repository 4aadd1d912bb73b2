package selector

import (
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/policy"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Place is an exact place in a model. Its value is Absent where the model has none.
type Place struct {
	Path  document.Path
	Node  *schema.Node
	Value document.Value
	// InDocument says that the place is inside a JSON document, and InPolicy that the document is an IAM policy.
	InDocument, InPolicy bool
}

// Root returns the place of a whole model.
func Root(s *schema.Schema, model document.Value) Place { return Place{Node: s.Root(), Value: model} }

// Child returns a member or an item of a place that Next or AsList has opened.
func (p Place) Child(segment string) Place {
	p.Path, p.Node, p.Value = p.Path.Child(segment), p.Node.Inside(p.Value, segment), p.Value.Child(segment)
	return p
}

// open returns the place with the container that its value is, spells or would be.
func (p Place) open() Place {
	container := schema.EmbeddedJSON(p.Value)
	isText := p.Value.Kind() == document.String && container.IsContainer()
	p.InDocument = p.InDocument || isText || p.Node.IsDocument(container)
	p.InPolicy = p.InPolicy || p.InDocument && policy.Is(container)
	if p.Value = container; !container.IsSet() && p.Node.IsList() {
		p.Value = document.NewArray()
	}
	return p
}

// AsList returns the place opened. Where a policy's grammar has a list, a single value is a list of one, and none is an empty list.
func (p Place) AsList() Place {
	if p = p.open(); p.InPolicy && policy.HoldsList(p.Path) {
		p.Value = policy.AsList(p.Value)
	}
	return p
}

// Step is what the start of a path means at one place.
type Step struct {
	// Container is the place, opened.
	Container Place
	// Condition is set for a step that goes nowhere, and only tests the value there.
	Condition *Condition
	// Segments are the members or items that the step names. A member that it names outright is among them even if it is missing.
	Segments []string
	// IsEvery says that the step stands for any number of them, through a * or a condition.
	IsEvery bool
	// IsFiltered says that Rest starts with a condition, which each item must meet.
	IsFiltered bool
	// Name is the name, key or index as the schema spells it, or else as it was typed. IsIndex says which it is.
	Name    string
	IsIndex bool
	Rest    Path
}

// Next resolves the start of a path, which must not be at its end. With no value at the place, it goes by the schema alone.
func (p Path) Next(at Place) Step {
	first := p.parts[0]
	isInLoneStatement := at.Value.Kind() == document.Object && !first.isBracketed && policy.IsStatementMember(first.text)
	step := Step{Container: at.open(), Rest: p.with(p.parts[1:])}
	if !isInLoneStatement {
		step.Container = at.AsList()
	}
	container := step.Container
	switch isList := container.Value.Kind() == document.Array; {
	case first.condition != nil && isList:
		step.Segments, step.IsEvery, step.IsFiltered, step.Rest = allSegments(container.Value), true, true, p
	case first.condition != nil:
		step.Condition = first.condition
	case isList:
		p.findItems(&step)
	default:
		p.findMembers(&step)
	}
	return step
}

func allSegments(container document.Value) []string {
	segments := make([]string, container.Len())
	for i := range segments {
		segments[i] = container.Segment(i)
	}
	return segments
}

func (p Path) findItems(step *Step) {
	n, list, first := step.Container.Node, step.Container.Value, p.parts[0]
	if index, isIndex := first.index(); isIndex {
		if step.Name, step.IsIndex = first.text, true; index < list.Len() {
			step.Segments = []string{first.text}
		}
		return
	}
	key := n.ItemKey(list)
	switch namesMember := len(p.parts) == 2 && n.Item().HasProperty(p.parts[1].text); {
	case n.IsPairList() && first.isName():
		keyName, valueName := n.TagMembers()
		key = schema.ItemKey{keyName}
		if !namesMember {
			first, step.Rest = p.joined()
		}
		if step.Rest.IsEnd() && !p.namesTag {
			step.Rest = p.with([]part{{text: valueName}})
		}
	case n.Item().IsPlain():
		first, step.Rest = p.joined()
	}
	step.pick(first, func(i int) document.Value { return key.Name(list.Index(i)) })
}

func (p Path) findMembers(step *Step) {
	n, object, first := step.Container.Node, step.Container.Value, p.parts[0]
	if name := n.PropertyLike(first.text); name != "" && (name == first.text || !n.IsMap()) {
		first.text = name
	} else if p.isOneKey(step.Container) {
		first, step.Rest = p.joined()
	}
	if step.Container.InPolicy {
		first.text = policy.SpellingIn(step.Container.Path, object, first.text)
	}
	step.pick(first, func(i int) document.Value { return document.NewString(object.Members()[i].Key) })
	if !step.IsEvery {
		step.Segments = []string{first.text}
	}
}

// pick chooses the members or items with a name. A * in it stands for any text, unless one has exactly that name.
func (s *Step) pick(wanted part, nameOf func(i int) document.Value) {
	container := s.Container.Value
	collect := func(fits func(name document.Value) bool) {
		for i := range container.Len() {
			if fits(nameOf(i)) {
				s.Segments = append(s.Segments, container.Segment(i))
			}
		}
	}
	if s.Name = wanted.text; !wanted.isStar() {
		collect(func(name document.Value) bool { return name.Exists() && name.Text() == wanted.text })
	}
	if s.IsEvery = wanted.isGlob() && len(s.Segments) == 0; s.IsEvery {
		collect(func(name document.Value) bool { return document.MatchesGlob(wanted.text, name.Text()) })
	}
}

// isOneKey reports whether the start of the path is one key with dots in it, as in Labels.example.com/pool.
func (p Path) isOneKey(at Place) bool {
	first := p.parts[0]
	if len(at.Node.Properties()) > 0 || schema.EmbeddedJSON(at.Value.Get(first.text)).IsContainer() {
		return false
	}
	joined, _ := p.joined()
	isContainer := func(m document.Member) bool { return m.Value.IsContainer() }
	holdsOnlyScalars := !at.InDocument && at.Value.Len() > 0 && !slices.ContainsFunc(at.Value.Members(), isContainer)
	return at.Node.Member(first.text).IsPlain() || at.Value.Get(joined.text).Exists() || holdsOnlyScalars
}

// joined returns the leading parts as one name, up to the first that stands in quotes or brackets.
func (p Path) joined() (part, Path) {
	end := slices.IndexFunc(p.parts, func(part part) bool { return part.isQuoted || part.isBracketed })
	if end == 0 {
		return p.parts[0], p.with(p.parts[1:])
	}
	if end < 0 {
		end = len(p.parts)
	}
	return part{text: strings.Join(p.with(p.parts[:end]).Literal(), p.separator)}, p.with(p.parts[end:])
}

// Find returns the places that the path names under a place. One whose last name is missing has no value.
func (p Path) Find(at Place) []Place { return p.appendFound(nil, at) }

func (p Path) appendFound(found []Place, at Place) []Place {
	if p.IsEnd() {
		return append(found, at)
	}
	step := p.Next(at)
	if step.Condition != nil && step.Condition.Holds(at) {
		return step.Rest.appendFound(found, at)
	}
	if step.Container.Value.IsContainer() {
		for _, segment := range step.Segments {
			found = step.Rest.appendFound(found, step.Container.Child(segment))
		}
	}
	return found
}
