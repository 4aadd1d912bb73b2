package compare

import (
	"slices"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Derive adds the write-only values that rules work out from the read itself, where hydration has not read them.
// Another spelling of a readable value is worked out only if the declaration has it.
func (r *Resource) Derive(declared document.Value) {
	var rules []schema.PlacedRule
	for rule := range r.Schema.RulesOf(schema.KindDerived) {
		if !rule.OnlyIfDeclared || declared.Has(rule.Path) {
			rules = append(rules, rule)
		}
	}
	slices.Reverse(rules)
	for _, rule := range rules {
		if !document.AnyCovers(r.Known, rule.Path) && r.Schema.At(rule.Path).Is(schema.WriteOnly) {
			r.deriveAt(rule.Path, rules)
		}
	}
}

// deriveAt makes a pattern known if, at each of its places, one of the rules has an answer. The first that has one wins.
func (r *Resource) deriveAt(pattern document.Path, rules []schema.PlacedRule) {
	// The places are those in each item that the read has.
	items := len(pattern)
	for items > 0 && pattern[items-1] != document.Wildcard {
		items--
	}
	hydrated := r.Hydrated
	for item := range r.Live.Select(pattern[:items]) {
		path := item.Child(pattern[items:]...)
		var value document.Value
		for i := 0; !value.Exists() && i < len(rules); i++ {
			if slices.Equal(rules[i].Path, pattern) {
				value = r.answer(rules[i].Rule, path)
			}
		}
		switch {
		case !value.Exists():
			return
		case value.IsSet():
			// The read is laid under it, so that each item keeps its index.
			hydrated = document.Overlay(r.Live, hydrated).WithAt(path, r.Schema.At(path).Coerce(value))
		}
	}
	r.Hydrated, r.Known = hydrated, append(slices.Clip(r.Known), pattern)
}

// answer returns what a rule says of the value at a path: the value, null if it is unset, or Absent if the rule cannot tell.
func (r *Resource) answer(rule *schema.Rule, path document.Path) document.Value {
	switch {
	case !rule.Applies(r.Live, path):
		return document.Value{}
	case rule.Transform() != nil:
		return append(rule.Transform().Results(r.Live, r.Live.At(path[:len(path)-1])), document.Value{})[0]
	case len(rule.From) == 0:
		return rule.Value
	}
	from := slices.Clone(rule.From)
	for depth := range min(len(from), len(path)) {
		if from[depth] == document.Wildcard {
			from[depth] = path[depth]
		}
	}
	if value := r.Live.At(from); value.IsSet() {
		return value
	}
	return document.Value{}
}
