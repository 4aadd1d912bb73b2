package witness

import (
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch/internal/golden"
	"github.com/ccpatch/ccpatch/internal/place"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// subject is one built-in rule at one of its paths.
type subject struct {
	schema.PlacedRule
	// target is the type that the rule names, or schema.AnyType.
	target string
}

// String gives the rule's arguments too, so that the golden file changes with any of them.
func (s subject) String() string {
	text := fmt.Sprintf("%s %s %s", s.target, place.RulePath(s.Path), s.Kind)
	for _, argument := range s.Arguments.Members() {
		text += fmt.Sprintf(" %s=%s", argument.Key, abridged(string(argument.Value.JSON())))
	}
	return text
}

// abridged returns a short text as it is, and the start and a checksum of a long one.
func abridged(text string) string {
	const longest, start = 44, 24
	if characters := []rune(text); len(characters) > longest {
		return fmt.Sprintf("%s…%08x", string(characters[:start]), crc32.ChecksumIEEE([]byte(text)))
	}
	return text
}

func TestEveryBuiltInRuleChangesSomeResult(t *testing.T) {
	types := registryTypes(t)
	rules, err := schema.BuiltIn()
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, rule := range rules.All() {
		for _, target := range slices.Sorted(maps.Keys(rule.At)) {
			for _, path := range rule.At[target] {
				s := subject{schema.PlacedRule{Rule: rule, Path: path}, target}
				witness, tried := findWitness(t, types, s)
				if witness == "" && tried > 0 && target == schema.AnyType {
					witness, _ = findWitness(t, futureTypes(t, path), s)
				}
				if witness == "" && rule.Kind == "secret" && target != schema.AnyType {
					witness, _ = findWitness(t, withNothingWriteOnly(t, types, target), s)
				}
				if witness == "" {
					t.Errorf("no result depends on %s (places tried: %d)", s, tried)
					continue
				}
				lines = append(lines, fmt.Sprintf("%s | %s\n", s, witness))
			}
		}
	}
	slices.Sort(lines)
	golden.Check(t, "testdata/rules.golden", strings.Join(lines, ""))
}

// findWitness describes the first probe that shows the rule, or returns "", and says at how many places it looked.
func findWitness(t *testing.T, types []*resourceType, s subject) (witness string, tried int) {
	t.Helper()
	for _, typ := range types {
		if s.target != schema.AnyType && s.target != typ.schema.TypeName() {
			continue
		}
		patterns := typ.places.Find(s.Rule, s.Path)
		if len(patterns) == 0 {
			continue
		}
		without := typ.without(t, s)
		for _, pattern := range patterns {
			tried++
			if witness = newSite(typ.schema, s.Rule, pattern).witness(typ.schema, without); witness == "" {
				continue
			}
			if s.target == schema.AnyType {
				witness = typ.schema.TypeName() + " " + witness
			}
			return witness, tried
		}
	}
	return "", tried
}
