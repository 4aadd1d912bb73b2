package patch

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// maxProblems bounds the error for a declaration that is wrong throughout.
const maxProblems = 50

// readDeclarations sets p.declared and p.prior: in the schema's types, with the edits made.
// It also settles which of the schema's conditional rules hold for this resource.
func (p *planner) readDeclarations() error {
	desired, prior := p.Desired, p.Prior
	if !desired.Exists() {
		desired = p.unreadablePart(prior)
		prior = desired
	}
	desired, prior, err := p.applyEdits(desired, prior)
	if err != nil {
		return err
	}
	desired, err = p.markUnknown(desired)
	if err != nil {
		return err
	}
	p.Schema = p.Schema.For(desired, p.current, p.Prior)
	var problems []error
	p.declared = p.normalise(p.Schema.Root(), desired, &problems)
	p.prior = p.declared
	if !document.Same(desired, prior) {
		p.prior = p.normalise(p.Schema.Root(), prior, nil)
	}
	if p.OnlyChanges {
		p.keepOutsideTags()
	}
	return errors.Join(problems...)
}

// unreadablePart returns the write-only values of prior that nothing else supplies, the options that steer a call among them.
func (p *planner) unreadablePart(prior document.Value) document.Value {
	part := document.NewObject()
	for _, pattern := range p.Schema.WriteOnly() {
		isRead := p.known(pattern) && !p.Schema.At(pattern).Is(schema.Directive)
		if !isRead && !slices.Contains(pattern, document.Wildcard) {
			part = part.WithAt(pattern, prior.At(pattern))
		}
	}
	return part
}

// normalise returns a declared value in the schema's types. Given problems, it
// also collects what is no value at all: a misspelt property, an unresolved reference or a mask.
func (p *planner) normalise(n *schema.Node, value document.Value, problems *[]error) document.Value {
	if problems != nil && len(*problems) < maxProblems {
		if problem := p.unresolved(n, value); problem != "" {
			*problems = append(*problems, fmt.Errorf("desired: %s %s", p.path, problem))
			return value
		}
	}
	if n.Is(schema.BlankIsUnset) && value.IsEmpty() {
		return document.NewNull()
	}
	value = n.Coerce(value)
	if !value.IsContainer() {
		return value
	}
	wantsText := !n.Allows(value.Kind()) || n.Is(schema.JSONText)
	asText := wantsText && n.Allows(document.String)
	container := value
	value = value.Map(func(i int, key string, member document.Value) document.Value {
		// Most of a declaration is as the resource has it, and needs no look at the schema.
		if len(p.path) == 0 {
			if current := p.current.Get(key); current.IsSet() && document.Equal(member, current) {
				return current
			}
		}
		child := n.Inside(container, key)
		p.enter(container.Segment(i))
		if child.Is(schema.Entry) && problems != nil && container.Kind() == document.Object && !n.Accepts(key) && n.Allows(document.Object) {
			p.refuseUnknown(n, key, problems)
		}
		member = p.normalise(child, member, problems)
		p.leave()
		return member
	})
	switch {
	case asText && p.holdsJSON(n, value):
		if slices.ContainsFunc(p.pending, p.path.Covers) {
			return document.NewPending()
		}
		return document.NewString(string(value.JSON()))
	case n.Is(schema.Unique) && n.Is(schema.Unordered) && value.Len() > 1 && value.Index(0).IsScalar():
		return withoutRepeats(value)
	}
	return value
}

// holdsJSON reports whether a container is meant as JSON text where a string belongs. Elsewhere it is a mistake.
func (p *planner) holdsJSON(n *schema.Node, value document.Value) bool {
	if n.Is(schema.Whole|schema.JSONText) || isPolicy(value) || schema.EmbeddedJSON(p.current.At(p.path)).IsContainer() {
		return true
	}
	holdsObjects := value.Kind() == document.Object || value.Index(0).Kind() == document.Object
	return holdsObjects && n.DescribedAsJSON()
}

// unresolved says what is wrong with a value that stands in for another, unless the resource really holds it.
func (p *planner) unresolved(n *schema.Node, value document.Value) string {
	switch text := value.Text(); {
	case strings.Contains(text, schema.Masked):
		return "holds the mask that text output shows for a secret; take the real value from JSON or YAML output"
	case n.Is(schema.Template):
	case strings.Contains(text, "{{resolve:") && !p.currentScalars.holds(p.current, p.path, value):
		return "holds a dynamic reference ({{resolve:...}}), which only CloudFormation resolves; give the value itself"
	case value.Kind() == document.Object && value.Len() == 1:
		key := value.Members()[0].Key
		isFunction := key == "Ref" || strings.HasPrefix(key, "Fn::")
		if isFunction && !n.HasProperty(key) && !p.current.Has(p.path.Pattern().Child(key)) {
			return fmt.Sprintf("is an unresolved %q, which only CloudFormation resolves; give the value itself", key)
		}
	}
	return ""
}

// refuseUnknown refuses a member that the schema lacks, unless reads return it too.
func (p *planner) refuseUnknown(parent *schema.Node, key string, problems *[]error) {
	if len(*problems) < maxProblems && !p.current.Has(p.path.Pattern()) {
		*problems = append(*problems, fmt.Errorf("desired: %w", p.unknownProperty(parent, p.path, key)))
	}
}

func (p *planner) unknownProperty(parent *schema.Node, path document.Path, key string) error {
	hint := ""
	// What follows a name that runs into its value may be a secret.
	if end := strings.IndexAny(key, ":="); end >= 0 {
		path, hint = path[:len(path)-1].Child(key[:end+1]+"..."), "; in YAML a colon and a space follow a name"
	} else if len(path) == 1 && key == tagsName && len(tagPlaces(parent, nil)) > 0 {
		var places []string
		for _, place := range tagPlaces(parent, nil) {
			places = append(places, strings.Join(place, "."))
		}
		hint = "; this type keeps its tags in " + strings.Join(places, " and ")
	} else if nearest := parent.Suggest(key); nearest != "" {
		hint = fmt.Sprintf("; did you mean %s?", nearest)
	}
	return fmt.Errorf("%s is not a property of %s%s", path, p.Schema.TypeName(), hint)
}

func withoutRepeats(set document.Value) document.Value {
	seen := make(map[string]bool, set.Len())
	return set.Map(func(_ int, _ string, item document.Value) document.Value {
		if item.IsScalar() && seen[item.Text()] {
			return document.Value{}
		}
		seen[item.Text()] = true
		return item
	})
}

// written returns a declared value as it is sent: without its nulls and read-only members.
func written(n *schema.Node, value document.Value) document.Value {
	if isDocument(n, value) {
		return value
	}
	return value.Map(func(_ int, key string, member document.Value) document.Value {
		child := n.Inside(value, key)
		isNullMember := !member.IsSet() && value.Kind() == document.Object
		if isNullMember || child.Is(schema.ReadOnly) {
			return document.Value{}
		}
		return written(child, member)
	})
}
