package schema

import (
	"archive/zip"
	"io/fs"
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

// TestEveryPathOfABuiltInRuleIsInTheRegistry covers the paths in a rule's arguments and conditions too.
// Package witness shows that each rule changes a result.
func TestEveryPathOfABuiltInRuleIsInTheRegistry(t *testing.T) {
	schemas := loadRegistry(t)
	rules, err := BuiltIn()
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range rules.All() {
		for typeName, paths := range rule.At {
			if s := schemas[typeName]; s != nil {
				if err := s.checkPaths(rule, paths); err != nil {
					t.Errorf("%s rule: %v", rule.Kind, err)
				}
			} else if typeName != AnyType {
				t.Errorf("a %s rule names the unknown type %s", rule.Kind, typeName)
			}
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
