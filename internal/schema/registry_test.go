package schema

import (
	"archive/zip"
	"io/fs"
	"maps"
	"slices"
	"strings"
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
	return described && (n.Is(rule.trait) || slices.Contains(n.rules, rule))
}

// withRuleInForce returns a type's schema with one built-in rule added once more, without its conditions.
func withRuleInForce(t *testing.T, s *Schema, rule *Rule) (*Schema, *Rule) {
	t.Helper()
	unconditional := *rule
	unconditional.When = nil
	rules := &Rules{}
	rules.add(&unconditional)
	variant := &Schema{source: s.source, typeName: s.typeName, variants: &variants{}}
	variant.anchored = variant.ownRules()
	variant.addRules(rules, true)
	variant.build()
	return variant, &unconditional
}

// TestEveryBuiltInRuleTakesEffect finds each path of each rule in the registry, with the rule in force there.
// What each kind of rule then does is tested in the root package.
func TestEveryBuiltInRuleTakesEffect(t *testing.T) {
	schemas := loadRegistry(t)
	names := map[string]bool{}
	for _, s := range schemas {
		for _, name := range propertyNames(nil, s.source) {
			names[name] = true
		}
	}
	rules, err := BuiltIn()
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range rules.All() {
		for typeName, paths := range rule.At {
			if typeName != AnyType {
				checkRuleAt(t, schemas[typeName], rule, typeName)
				continue
			}
			for _, path := range paths {
				if !slices.ContainsFunc(slices.Collect(maps.Keys(names)), func(name string) bool { return segmentMatches(path[1], name) }) {
					t.Errorf("no type has the place %s of a %s rule", path, rule.Kind)
				}
			}
		}
	}
}

func checkRuleAt(t *testing.T, s *Schema, rule *Rule, typeName string) {
	t.Helper()
	if s == nil {
		t.Errorf("a %s rule names the unknown type %s", rule.Kind, typeName)
		return
	}
	if err := s.checkPaths(rule, rule.At[typeName]); err != nil {
		t.Errorf("%s rule: %v", rule.Kind, err)
	}
	s, rule = withRuleInForce(t, s, rule)
	for _, path := range rule.At[typeName] {
		if !floats(path) && !takesEffect(rule, s.At(path)) {
			t.Errorf("the %s rule has no effect at %s %s", rule.Kind, typeName, path)
		}
	}
}

func TestEveryWriteOnlyPathOfTheRegistryHasAPolicy(t *testing.T) {
	for name, s := range loadRegistry(t) {
		for _, path := range s.WriteOnly() {
			if s.At(path).Sending().Evidence == Guessed && !s.Immutable() {
				t.Errorf("the policy of %s %s is a guess", name, path)
			}
		}
	}
}

func TestNoTypeOfTheRegistryIsTakenForAMisspellingOfAnother(t *testing.T) {
	byPart := map[string][]string{}
	for name := range loadRegistry(t) {
		parts := strings.Split(name, "::")
		byPart["service "+parts[1]] = append(byPart["service "+parts[1]], name)
		byPart["resource "+parts[2]] = append(byPart["resource "+parts[2]], name)
	}
	for _, names := range byPart {
		for _, typed := range names {
			for _, name := range names {
				if typed != name && misspells(typed, name) {
					t.Errorf("%s is taken for %s", typed, name)
				}
			}
		}
	}
}
