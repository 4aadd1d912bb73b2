package sample

import (
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Resource is a resource that a user once declared, and that the service and others have added to since.
type Resource struct {
	// Actual is all that the resource has, write-only values included.
	Actual document.Value
	// Declared is the user's part of Actual. Its unordered lists are in another order.
	Declared document.Value
}

// Resource returns a resource whose two models are as valid as those of Model.
func (g *Generator) Resource() Resource {
	actual := g.Model()
	whole := g.Root.Node.Without(actual, schema.ReadOnly)
	resource := Resource{Actual: g.shuffleSets(g.Root.Node, actual), Declared: whole}
	for range attempts {
		if part := g.usersPart(g.Root.Node, whole); len(g.faults(part)) <= len(g.faults(whole)) {
			resource.Declared = part
			break
		}
	}
	return resource
}

// usersPart leaves out some optional members and some items, but empties nothing and takes no item's key.
func (g *Generator) usersPart(n *schema.Node, value document.Value) document.Value {
	left := value.Len()
	return value.Map(func(_ int, key string, member document.Value) document.Value {
		if left > 1 && !n.Requires(key) && g.OneIn(4) {
			left--
			return document.Value{}
		}
		part := g.usersPart(n.Inside(value, key), member)
		if value.Kind() == document.Array && ItemKey(n, part) != ItemKey(n, member) {
			return member
		}
		return part
	})
}

func (g *Generator) shuffleSets(n *schema.Node, value document.Value) document.Value {
	value = value.Map(func(_ int, key string, member document.Value) document.Value {
		return g.shuffleSets(n.Inside(value, key), member)
	})
	if value.Kind() == document.Array && n.Is(schema.Unordered) && !n.Is(schema.WriteOnly) {
		return document.NewArray(shuffle(g, value.Slice())...)
	}
	return value
}

// Live returns what GetResource shows of a model.
func Live(s *schema.Schema, model document.Value) document.Value {
	return s.Root().Without(model, schema.WriteOnly)
}
