// Package sample makes models of any resource type from its schema, for tests. The same seed gives the same models.
package sample

import (
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/place"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/testenv"
)

const (
	// attempts is how often a value is drawn before the generator settles for what it has.
	attempts = 12
	// optionalDepth is the depth from which objects get few optional members, and maxDepth ends a recursion of required ones.
	optionalDepth, maxDepth = 5, 24
)

// Generator draws values for one schema.
type Generator struct {
	// Root is the place of the whole model.
	Root place.Place

	schema *schema.Schema
	random *rand.Rand
}

// New returns a generator whose draws depend only on the schema and the seed.
func New(s *schema.Schema, seed string) *Generator {
	hash := fnv.New64a()
	hash.Write([]byte(s.TypeName() + " " + seed))
	return &Generator{Root: place.Root(s), schema: s, random: rand.New(rand.NewPCG(hash.Sum64(), 0))}
}

func pick[T any](g *Generator, choices []T) T { return choices[g.random.IntN(len(choices))] }

// OneIn reports true once in n times.
func (g *Generator) OneIn(n int) bool { return g.random.IntN(n) == 0 }

func shuffle[T any](g *Generator, items []T) []T {
	items = slices.Clone(items)
	g.random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

// Model returns a model with several optional values at each level, read-only and write-only ones among them.
// It is valid, unless the schema requires a value that the generator cannot make.
func (g *Generator) Model() document.Value {
	const breadth = 4
	var model document.Value
	for range attempts {
		if model = g.withoutFaults(g.value(g.Root, breadth)); len(g.faults(model)) == 0 {
			break
		}
	}
	return model
}

// Value returns a small value for a place: one that is not empty, and otherwise has only what is required.
func (g *Generator) Value(p place.Place) document.Value { return g.value(p, 0) }

// Other returns a small value that means something else than each of the given ones, or Absent if it finds none.
// It is no default, unless the place has no other choice and the first given value is set and is no default itself.
func (g *Generator) Other(p place.Place, values ...document.Value) document.Value {
	var fallback document.Value
	for range 2 * attempts {
		drawn := g.Value(p)
		switch {
		case slices.ContainsFunc(values, func(value document.Value) bool { return alike(value, drawn) }):
		case !IsDefault(p.Node, drawn):
			return drawn
		case len(values) > 0 && values[0].IsSet() && !IsDefault(p.Node, values[0]):
			fallback = drawn
		}
	}
	return fallback
}

// IsDefault reports whether a value may mean the same as none. So may an object that holds nothing else.
func IsDefault(n *schema.Node, value document.Value) bool {
	if value.IsEmpty() || alike(n.Default(), value) || alike(n.ShownDefault(), value) || value.IsFalse() && n.Is(schema.CreateOnly) {
		return true
	}
	saysSomething := func(member document.Member) bool { return !IsDefault(n.Member(member.Key), member.Value) }
	return value.Kind() == document.Object && !slices.ContainsFunc(value.Members(), saysSomething)
}

// alike reports whether two values differ in nothing but letter case, order and quotes.
func alike(a, b document.Value) bool {
	if a.IsScalar() {
		return strings.EqualFold(a.Text(), b.Text()) || document.Equal(a, b)
	}
	return a.Exists() && b.Exists() && strings.EqualFold(testenv.Unordered(a), testenv.Unordered(b))
}

// value draws a value whose objects have up to breadth optional members.
func (g *Generator) value(p place.Place, breadth int) document.Value {
	if len(p.Path) > maxDepth {
		return document.Value{}
	}
	if len(p.Path) >= optionalDepth {
		breadth = 0
	}
	switch p.Kind() {
	case document.Object:
		return g.object(p, breadth)
	case document.Array:
		return g.list(p, breadth)
	default:
		return g.scalar(p)
	}
}

func (g *Generator) list(p place.Place, breadth int) document.Value {
	length := max(1, bound(p, "minItems", 0))
	if breadth > 0 {
		length = min(length+g.random.IntN(3), bound(p, "maxItems", length+2))
	}
	var items []document.Value
	for i := 0; len(items) < length && i < length+attempts; i++ {
		if item := g.value(p.Item(), breadth); !hasTwin(p.Node, items, item) {
			items = append(items, item)
		}
	}
	return document.NewArray(items...)
}

func (g *Generator) object(p place.Place, breadth int) document.Value {
	object := document.NewObject()
	if len(p.Node.Properties()) == 0 {
		for i := 0; i < 1+min(breadth, 1) && p.Node.Accepts("key"); i++ {
			key := g.EntryKey(p)
			object = object.With(key, g.value(p.Member(key), breadth))
		}
		return object
	}
	form := p.FormWith(pick(g, p.Node.Properties()))
	optional := shuffle(g, form.Optional)
	if len(p.Path) == 0 {
		breadth *= 2
	}
	names := slices.Concat(form.Required, optional[:min(breadth, len(optional))])
	if len(names) == 0 && len(p.Path) > 0 {
		names = plainest(p, optional)
	}
	for _, name := range names {
		object = object.With(name, g.value(p.Member(name), min(breadth, 3)))
	}
	return object
}

// plainest returns one of the properties, if there are any: by preference a string that can be read and updated.
func plainest(p place.Place, properties []string) []string {
	const restricted = schema.ReadOnly | schema.WriteOnly | schema.CreateOnly
	for _, kind := range []document.Kind{document.String, document.Number, document.Bool} {
		for _, name := range properties {
			member := p.Member(name)
			if member.Kind() == kind && (!member.Node.Is(restricted) || p.Node.Is(restricted)) {
				return []string{name}
			}
		}
	}
	return properties[:min(1, len(properties))]
}

// EntryKey returns a key for an entry of a map.
func (g *Generator) EntryKey(p place.Place) string {
	for _, entry := range p.Keyword("patternProperties").Members() {
		if key, found := g.Matching(entry.Key, 3, 40); found {
			return key
		}
	}
	return g.word(5)
}

// Put returns the model with a value at a path. Each object that it makes on the way has its required members.
// An Absent value is removed, but the objects around it are still made.
func (g *Generator) Put(model document.Value, path document.Path, value document.Value) document.Value {
	return g.put(g.Root, model, path, value)
}

func (g *Generator) put(p place.Place, container document.Value, path document.Path, value document.Value) document.Value {
	if len(path) == 0 {
		return value
	}
	switch {
	case p.Kind() == document.Array:
		index, _ := document.ParseIndex(path[0])
		if !container.Exists() {
			container = document.NewArray()
		}
		for i := container.Len(); i < index; i++ {
			container = container.Append(g.Value(p.Item()))
		}
	case !container.Exists():
		container = document.NewObject()
		for _, name := range p.FormWith(path[0]).Required {
			container = container.With(name, g.Value(p.Member(name)))
		}
	}
	return container.WithAt(path[:1], g.put(p.Child(path[0]), container.Child(path[0]), path[1:], value))
}

// faults returns the paths at which a model breaks its schema.
func (g *Generator) faults(model document.Value) (paths []document.Path) {
	// The error is about a part of the schema that validates nothing, and the other parts still count.
	violations, _ := g.schema.Validate(model)
	for _, violation := range violations {
		paths = append(paths, violation.Path)
	}
	return paths
}

// withoutFaults drops each invalid value, or the nearest optional value around it.
func (g *Generator) withoutFaults(model document.Value) document.Value {
	for {
		before := model
		// Going backwards keeps the indexes of the other faults.
		for _, path := range slices.Backward(g.faults(model)) {
			for len(path) > 0 && (!model.At(path).Exists() || g.isRequired(path)) {
				path = path[:len(path)-1]
			}
			if len(path) > 0 {
				model = model.WithAt(path, document.Value{})
			}
		}
		if document.Same(before, model) {
			return model
		}
	}
}

func (g *Generator) isRequired(path document.Path) bool {
	return g.schema.At(path[:len(path)-1]).Requires(path[len(path)-1])
}

// bound returns a whole-number keyword such as minItems, or fallback if the place has none.
func bound(p place.Place, keyword string, fallback int) int {
	const huge = 1 << 30
	number, err := strconv.ParseFloat(p.Keyword(keyword).Text(), 64)
	if err != nil {
		return fallback
	}
	return int(max(-huge, min(number, huge)))
}
