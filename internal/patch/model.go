package patch

import (
	"slices"

	"github.com/ccpatch/ccpatch/internal/compare"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Model returns the hydrated model as a user would declare it.
func Model(resource compare.Resource) document.Value {
	current := resource.Current()
	resource.Schema = resource.Schema.For(current)
	return modelOf(&resource, current)
}

func modelOf(resource *compare.Resource, current document.Value) document.Value {
	root := resource.Schema.Root()
	return declarable(root, nil, believable(resource, root, nil, current), current)
}

// believable returns a current value without AWS's own tags, and without placeholders.
func believable(resource *compare.Resource, n *schema.Node, path document.Path, value document.Value) document.Value {
	if n.IsDocument(value) {
		return value
	}
	return value.Map(func(i int, key string, member document.Value) document.Value {
		child, path := n.Inside(value, key), append(path, value.Segment(i))
		if n.IsSystemTagIn(value.Members()[i]) || child.Is(schema.OutermostWriteOnly) && !resource.Shows(child, path, member) {
			return document.Value{}
		}
		return believable(resource, child, path, member)
	})
}

// declarable returns a value of a model without what is read-only, and without what reads return but updates refuse.
func declarable(n *schema.Node, path document.Path, value, model document.Value) document.Value {
	if n.IsDocument(value) {
		return value
	}
	rest := value.Map(func(i int, key string, member document.Value) document.Value {
		child, path := n.Inside(value, key), append(path, value.Segment(i))
		isRefused := slices.ContainsFunc(child.Rules(), func(rule *schema.Rule) bool { return refusesInAnyUpdate(rule, model, path, member) })
		if isRefused || child.Is(schema.ReadOnly) {
			return document.Value{}
		}
		return declarable(child, path, member, model)
	})
	return oneOfEach(n, rest, func(*schema.Rule) bool { return true })
}
