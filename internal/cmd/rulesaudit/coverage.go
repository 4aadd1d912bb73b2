package main

import (
	"fmt"
	"slices"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/place"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// guessedPolicies lists the write-only values that an update may send, and whose policy is a guess.
func guessedPolicies(schemas []*schema.Schema) (lines []string) {
	for _, s := range schemas {
		for _, path := range s.WriteOnly() {
			if rule := s.At(path).Sending(); rule.Evidence == schema.Guessed && !s.Immutable() {
				lines = append(lines, fmt.Sprintf("%s %s: guessed to be %s", s.TypeName(), path, rule.Policy))
			}
		}
	}
	return lines
}

// strandedRules lists the rules that name a type or a path that no schema has.
func strandedRules(schemas []*schema.Schema, rules *schema.Rules) (lines []string) {
	byTarget := map[string][]*place.Index{}
	for _, s := range schemas {
		index := place.NewIndex(s)
		byTarget[s.TypeName()] = []*place.Index{index}
		byTarget[schema.AnyType] = append(byTarget[schema.AnyType], index)
	}
	for _, rule := range rules.All() {
		for target, paths := range rule.At {
			if byTarget[target] == nil {
				lines = append(lines, target+": the type has gone")
				continue
			}
			for _, path := range slices.Concat(paths, pathsInArguments(rule)) {
				if !slices.ContainsFunc(byTarget[target], func(index *place.Index) bool { return len(index.Find(rule, path)) > 0 }) {
					lines = append(lines, fmt.Sprintf("%s %s: named by a rule of kind %s", target, place.RulePath(path), rule.Kind))
				}
			}
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func pathsInArguments(rule *schema.Rule) []document.Path {
	paths := slices.Concat(rule.IfChanged, rule.With, rule.Needs)
	for _, condition := range rule.When {
		paths = append(paths, condition.Path)
	}
	return paths
}
