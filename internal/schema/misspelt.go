package schema

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/ccpatch/ccpatch/internal/document"
)

// checkSpelling refuses a user's rules that misspell this type, or a path in it.
// Such a rule would otherwise do nothing, and a secret that it names would be shown.
func (s *Schema) checkSpelling(rules *Rules) error {
	var errs []error
	for i, rule := range rules.all {
		for typeName, paths := range rule.At {
			var err error
			switch {
			case typeName == s.typeName:
				err = s.checkPaths(rule, paths)
			case typeName == AnyType:
				err = s.checkPathsForAnyType(rule, paths)
			case misspells(typeName, s.typeName):
				err = fmt.Errorf("there is no type %q; did you mean %s?", typeName, s.typeName)
			}
			if err != nil {
				errs = append(errs, fmt.Errorf("rule %d (%s): %w", i+1, rule.Kind, err))
			}
		}
	}
	return errors.Join(errs...)
}

func (s *Schema) checkPaths(rule *Rule, paths []document.Path) error {
	for _, path := range paths {
		if rule.Kind == KindRefused && len(path) > 1 {
			// Reads return some members that the schema lacks.
			path = path[:len(path)-1]
		}
		if !s.mayHave(path) {
			return s.noSuchProperty(path)
		}
		if rule.IsChoice() && !floats(path) && !s.mayHave(path.Child(rule.Members[0])) {
			return s.noSuchProperty(path.Child(rule.Members[0]))
		}
	}
	related := slices.Concat(rule.With, rule.Needs, rule.IfChanged, rule.QuietFor, []document.Path{rule.From})
	for _, condition := range rule.When {
		related = append(related, condition.Path)
	}
	for _, path := range related {
		if !s.mayHave(path) {
			return s.noSuchProperty(path)
		}
	}
	return nil
}

// checkPathsForAnyType looks only at secret rules. A type need not have the property that a rule for all types
// names, so the rule counts as misspelt only if the type has one whose name is a slip away.
func (s *Schema) checkPathsForAnyType(rule *Rule, paths []document.Path) error {
	for _, path := range paths {
		if rule.trait != Secret || s.mayHave(path) {
			continue
		}
		if typed, meant := s.firstUnknownName(path); isSlip(strings.TrimSuffix(typed, "s"), strings.TrimSuffix(meant, "s")) {
			return s.noSuchProperty(path)
		}
	}
	return nil
}

func floats(path document.Path) bool { return len(path) > 0 && path[0] == AnyDepth }

// mayHave reports whether a rule's path can name anything in a model.
func (s *Schema) mayHave(path document.Path) bool {
	typed, _ := s.firstUnknownName(path)
	return typed == ""
}

// firstUnknownName returns the first segment of a rule's path that names nothing, and the name that it may misspell.
func (s *Schema) firstUnknownName(path document.Path) (typed, meant string) {
	if floats(path) {
		names := propertyNames(nil, s.source)
		if len(path) == 1 || slices.ContainsFunc(names, func(name string) bool { return segmentMatches(path[1], name) }) {
			return "", ""
		}
		return path[1], Nearest(path[1], names)
	}
	node := s.root
	for _, segment := range path {
		isPattern := strings.HasPrefix(segment, document.Wildcard) || segment == anyEntry
		if isPattern && !node.isItem(segment) {
			return "", ""
		}
		// Many schemas leave an object open although they describe all of its members.
		meant := Nearest(segment, node.names)
		mayBeOwnKey := node.Accepts(segment) && meant == ""
		isKnown := node.isItem(segment) || node.HasProperty(segment) || mayBeOwnKey
		if !isKnown {
			return segment, meant
		}
		node = node.Child(segment)
	}
	return "", ""
}

// propertyNames appends the name of every property that a schema describes, at any depth.
func propertyNames(names []string, subschema document.Value) []string {
	for _, property := range subschema.Get("properties").Members() {
		names = append(names, property.Key)
	}
	for _, member := range subschema.Members() {
		names = propertyNames(names, member.Value)
	}
	return names
}

func (s *Schema) noSuchProperty(path document.Path) error {
	hint := ""
	if _, meant := s.firstUnknownName(path); meant != "" {
		hint = fmt.Sprintf("; did you mean %s?", meant)
	}
	return fmt.Errorf("%s is not a property of %s%s", strings.Replace(path.String(), "/"+AnyDepth, AnyDepth, 1), s.typeName, hint)
}

// misspells reports whether typed is a slip for the name of a type, rather than the name of another.
func misspells(typed, typeName string) bool {
	if strings.EqualFold(typed, typeName) {
		return true
	}
	got, want := strings.Split(typed, "::"), strings.Split(typeName, "::")
	if len(got) != len(want) {
		return false
	}
	slips := 0
	for i := range got {
		if strings.EqualFold(got[i], want[i]) {
			continue
		}
		// Short service names lie close together, as SNS and SQS do.
		isAnotherService := i == 1 && hasBuiltInService(typed)
		if isAnotherService || startsAnotherWord(got[i], want[i]) || !isSlip(strings.ToLower(got[i]), strings.ToLower(want[i])) {
			return false
		}
		slips++
	}
	return slips == 1
}

// startsAnotherWord reports whether two names of one length first differ at the start of a word, as LocationEFS and LocationNFS do.
func startsAnotherWord(typed, meant string) bool {
	if len(typed) != len(meant) {
		return false
	}
	for i := range len(typed) {
		if typed[i] != meant[i] {
			isCapital, afterCapital := unicode.IsUpper(rune(typed[i])), i > 0 && unicode.IsUpper(rune(typed[i-1]))
			return isCapital && !afterCapital && typed[i+1:] == meant[i+1:]
		}
	}
	return false
}

// isSlip reports whether two different names are one letter apart, or have two letters swapped.
// Names that differ in a digit, as IPv4 and IPv6 do, are both meant.
func isSlip(typed, meant string) bool {
	digits := func(name string) string {
		return strings.Map(func(r rune) rune {
			if r < '0' || r > '9' {
				return -1
			}
			return r
		}, name)
	}
	if meant == "" || digits(typed) != digits(meant) {
		return false
	}
	sorted := func(name string) string { return string(slices.Sorted(slices.Values([]byte(name)))) }
	distance := editDistance(typed, meant)
	isSwap := distance == 2 && sorted(typed) == sorted(meant)
	return distance == 1 || isSwap
}
