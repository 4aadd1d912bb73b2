package schema

import (
	"archive/zip"
	"io/fs"
	"slices"
	"testing"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/testenv"
)

func loadRegistry(t *testing.T) map[string]*Schema {
	t.Helper()
	archive, err := zip.OpenReader(testenv.Schemas(t))
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	schemas := map[string]*Schema{}
	for _, file := range archive.File {
		data, err := fs.ReadFile(archive, file.Name)
		if err != nil {
			t.Fatal(err)
		}
		s, err := Parse(data)
		if err != nil {
			t.Fatalf("%s: %v", file.Name, err)
		}
		schemas[s.TypeName()] = s
	}
	return schemas
}

func TestEverySchemaOfTheRegistryLoadsAndValidates(t *testing.T) {
	schemas := loadRegistry(t)
	for name, s := range schemas {
		if _, err := s.root.askValidator(document.NewObject()); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	if len(schemas) < 1665 {
		t.Errorf("only %d schemas", len(schemas))
	}
}

// takesEffect reports whether a rule is in force at a node.
func takesEffect(rule *Rule, n *Node) bool {
	described := len(n.facets) > 0 || n.Is(Entry)
	return described && (n.Is(rule.trait) || slices.Contains(n.rules, rule) ||
		rule.Kind == KindIdentity && slices.Equal(n.identity, rule.Members) || rule.Kind == KindDefault && document.Equal(n.defaultValue, rule.Value))
}

// eachProperty visits every property of a schema, entering each subschema once.
func eachProperty(n *Node, entered map[*document.Member]bool, visit func(name string, n *Node)) {
	if len(n.facets) == 0 {
		return
	}
	last := n.facets[len(n.facets)-1].Members()
	if len(last) == 0 || entered[&last[0]] {
		return
	}
	entered[&last[0]] = true
	for _, name := range n.names {
		visit(name, n.Member(name))
		eachProperty(n.Member(name), entered, visit)
	}
	eachProperty(n.Item(), entered, visit)
	eachProperty(n.Member(""), entered, visit)
}

// TestEveryBuiltInRuleTakesEffect finds each path of each rule in the registry, with the rule in force there.
// What each kind of rule then does is tested in the root package.
func TestEveryBuiltInRuleTakesEffect(t *testing.T) {
	schemas := loadRegistry(t)
	type property struct {
		typeName, name string
		node           *Node
	}
	var properties []property
	for typeName, s := range schemas {
		eachProperty(s.root, map[*document.Member]bool{}, func(name string, n *Node) { properties = append(properties, property{typeName, name, n}) })
	}
	rules, _ := BuiltIn()
	for _, rule := range rules.All() {
		for typeName, paths := range rule.At {
			for _, path := range paths {
				anywhere := func(p property) bool {
					if typeName != AnyType && p.typeName != typeName || !segmentMatches(path[1], p.name) {
						return false
					}
					for _, segment := range path[2:] {
						p.node = p.node.Child(segment)
					}
					return takesEffect(rule, p.node)
				}
				defined := path
				if rule.Kind == KindRefused {
					defined = path[:len(path)-1] // Reads return some members that the schema lacks.
				}
				floats := len(path) > 0 && path[0] == anyDepth
				if s := schemas[typeName]; floats && !slices.ContainsFunc(properties, anywhere) || !floats && (s == nil || !s.Defines(defined) || !takesEffect(rule, s.At(path))) {
					t.Errorf("the %s rule has no effect at %s %s", rule.Kind, typeName, path)
				}
			}
		}
	}
}
