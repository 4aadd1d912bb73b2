package schema

import (
	"errors"
	"slices"

	"github.com/ccpatch/ccpatch/internal/document"
)

// LeaveOut compiles the schema anew with all the built-in rules but one, which it lacks at one path, and with no others.
// The target is the key under which the rule lists that path: the schema's type, or AnyType.
//
// It lets a test show what a rule does. It changes the schema in place, so the schema must not be in use.
func (s *Schema) LeaveOut(target string, omitted PlacedRule) error {
	common, commonErr := commonRules()
	builtIn, builtInErr := BuiltInFor(s.typeName)
	if err := errors.Join(commonErr, builtInErr); err != nil {
		return err
	}
	s.floating, s.placed, s.variants = nil, nil, &variants{byRules: map[string]*Schema{}}
	s.writeOnly, s.createOnly, s.readOnly, s.conditional, s.warnings = nil, nil, nil, nil, nil
	s.anchored = s.ownRules()
	found := false
	for _, rules := range []*Rules{common, builtIn} {
		kept := &Rules{}
		for _, rule := range rules.all {
			at := slices.IndexFunc(rule.At[target], func(path document.Path) bool { return slices.Equal(path, omitted.Path) })
			if !found && at >= 0 && rule.Kind == omitted.Kind && document.Equal(rule.Arguments, omitted.Arguments) {
				rule, found = rule.withoutPath(target, at), true
			}
			kept.add(rule)
		}
		s.addRules(kept, rules != common)
	}
	s.build()
	if !found {
		return errors.New("the schema has no such built-in rule")
	}
	return nil
}

// withoutPath returns a copy of the rule that names only the target, and lacks the path with the given index.
func (r *Rule) withoutPath(target string, index int) *Rule {
	shorter := *r
	shorter.At = map[string][]document.Path{target: slices.Delete(slices.Clone(r.At[target]), index, index+1)}
	return &shorter
}
