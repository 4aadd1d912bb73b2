package declare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/policy"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/selector"
)

// maxProblems bounds the error for a declaration that is wrong throughout.
const maxProblems = 50

// normaliser gives a declaration the schema's types. It can also collect what
// is no value at all: a misspelt property, an unresolved reference or a mask.
type normaliser struct {
	schema  *schema.Schema
	current document.Value
	scalars document.ScalarIndex

	collectsProblems bool
	problems         []error
}

// Normalise returns a declaration in the schema's types, whatever is wrong with it.
func Normalise(s *schema.Schema, current, declared document.Value) document.Value {
	return (&normaliser{schema: s, current: current}).normaliseModel(declared)
}

func (z *normaliser) normaliseModel(model document.Value) document.Value {
	root, path := z.schema.Root(), make(document.Path, 0, 8)
	if z.refuses(root, path, model) {
		return model
	}
	return model.Map(func(_ int, key string, member document.Value) document.Value {
		// Most of a declaration is as the resource has it, and needs no look at the schema.
		if current := z.current.Get(key); current.IsSet() && document.Equal(member, current) {
			return current
		}
		return z.normaliseMember(root, append(path, key), member)
	})
}

func (z *normaliser) normaliseMember(object *schema.Node, path document.Path, member document.Value) document.Value {
	key := path[len(path)-1]
	n := object.Member(key)
	isUnknown := n.Is(schema.Entry) && !object.Accepts(key) && object.Allows(document.Object)
	if isUnknown && z.wantsProblems() && !z.current.Has(path.Pattern()) {
		z.problems = append(z.problems, fmt.Errorf("desired: %w", selector.UnknownProperty(z.schema, object, path)))
	}
	return z.normalise(n, path, member)
}

func (z *normaliser) normalise(n *schema.Node, path document.Path, value document.Value) document.Value {
	if z.refuses(n, path, value) {
		return value
	}
	if n.Is(schema.BlankIsUnset) && value.IsEmpty() {
		return document.NewNull()
	}
	container := n.Coerce(value)
	if !container.IsContainer() {
		return container
	}
	value = container.Map(func(i int, key string, member document.Value) document.Value {
		if container.Kind() == document.Array {
			return z.normalise(n.Item(), append(path, container.Segment(i)), member)
		}
		return z.normaliseMember(n, append(path, key), member)
	})
	wantsText := !n.Allows(value.Kind()) || n.Is(schema.JSONText)
	switch {
	case wantsText && n.Allows(document.String) && z.holdsJSON(n, path, value):
		return document.NewString(string(value.JSON()))
	case n.Is(schema.Unique) && n.Is(schema.Unordered) && value.Len() > 1 && value.Index(0).IsScalar():
		return withoutRepeats(value)
	}
	return value
}

// holdsJSON reports whether a container is meant as JSON text where a string belongs. Elsewhere it is a mistake.
func (z *normaliser) holdsJSON(n *schema.Node, path document.Path, value document.Value) bool {
	if n.Is(schema.Whole|schema.JSONText) || policy.Is(value) || schema.EmbeddedJSON(z.current.At(path)).IsContainer() {
		return true
	}
	holdsObjects := value.Kind() == document.Object || value.Index(0).Kind() == document.Object
	return holdsObjects && n.DescribedAsJSON()
}

func (z *normaliser) wantsProblems() bool { return z.collectsProblems && len(z.problems) < maxProblems }

// refuses notes a value that only stands in for another, unless the resource really holds it, and reports whether it did.
func (z *normaliser) refuses(n *schema.Node, path document.Path, value document.Value) bool {
	var problem string
	switch text := value.Text(); {
	case !z.wantsProblems():
	case strings.Contains(text, schema.Masked):
		problem = "holds the mask that text output shows for a secret; take the real value from JSON or YAML output"
	case n.Is(schema.Template):
	case strings.Contains(text, "{{resolve:") && !z.scalars.Holds(z.current, path, value):
		problem = "holds a dynamic reference ({{resolve:...}}), which only CloudFormation resolves; give the value itself"
	case value.Kind() == document.Object && value.Len() == 1:
		key := value.Members()[0].Key
		isFunction := key == "Ref" || strings.HasPrefix(key, "Fn::")
		if isFunction && !n.HasProperty(key) && !z.current.Has(path.Pattern().Child(key)) {
			problem = fmt.Sprintf("is an unresolved %q, which only CloudFormation resolves; give the value itself", key)
		}
	}
	if problem != "" {
		z.problems = append(z.problems, fmt.Errorf("desired: %s %s", slices.Clone(path), problem))
	}
	return problem != ""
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
