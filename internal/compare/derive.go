package compare

import (
	"slices"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Derive adds the write-only values that rules work out from the read itself, where hydration has not read them.
// Another spelling of a readable value is worked out only where the declaration has it, or where one of the edited patterns leads into it.
func (r *Resource) Derive(declared document.Value, edited ...document.Path) {
	var rules []schema.PlacedRule
	for rule := range r.Schema.RulesOf(schema.KindDerived) {
		// A pattern does not say which item of a list is edited, and the others must keep their spelling.
		leadsInside := func(pattern document.Path) bool {
			return len(pattern) > len(rule.Path) && rule.Path.Covers(pattern) && !slices.Contains(rule.Path, document.Wildcard)
		}
		if slices.ContainsFunc(edited, leadsInside) {
			always := *rule.Rule
			always.OnlyIfDeclared, rule.Rule = false, &always
		}
		if !rule.OnlyIfDeclared || declared.Has(rule.Path) {
			rules = append(rules, rule)
		}
	}
	slices.Reverse(rules)
	for _, rule := range rules {
		isRead := document.AnyCovers(r.Known, rule.Path) || r.Live.Has(rule.Path)
		if !isRead && r.Schema.At(rule.Path).Is(schema.WriteOnly) {
			r.deriveAt(rule.Path, rules, declared)
		}
	}
}

// deriveAt makes a pattern known if, at each of its places, one of the rules has an answer. The first that has one wins.
func (r *Resource) deriveAt(pattern document.Path, rules []schema.PlacedRule, declared document.Value) {
	// The places are those in each item that the read has.
	items, inside := pattern.CutAfterItems()
	hydrated := r.Hydrated
	for item := range r.Live.Select(items) {
		path := item.Child(inside...)
		want := r.declaredAt(path, declared)
		var value document.Value
		for i := 0; !value.Exists() && i < len(rules); i++ {
			if slices.Equal(rules[i].Path, pattern) {
				value = r.answer(rules[i].Rule, path, want)
			}
		}
		switch {
		case !value.Exists():
			return
		case value.IsSet() && len(items) > 0:
			// The read's list is laid under it, so that each item keeps its index.
			list := path[:slices.Index(pattern, document.Wildcard)]
			hydrated = hydrated.WithAt(list, document.Overlay(r.Live.At(list), hydrated.At(list))).WithAt(path, value)
		case value.IsSet():
			hydrated = hydrated.WithAt(path, value)
		}
	}
	r.Hydrated, r.Known = hydrated, append(slices.Clip(r.Known), pattern)
}

// declaredAt returns what a declaration has for a place of the read. Its lists may be in another order.
func (r *Resource) declaredAt(path document.Path, declared document.Value) document.Value {
	for depth, segment := range path {
		if list := r.Live.At(path[:depth]); list.Kind() == document.Array && declared.Kind() == document.Array {
			index, _ := document.ParseIndex(segment)
			declared = declared.Index(slices.Index(Pair(r.Schema.At(path[:depth]), declared, list), index))
		} else {
			declared = declared.Get(segment)
		}
	}
	return declared
}

// answer returns what a rule says of the value at a path: the value, null if there is none to add, or Absent if the rule cannot tell.
func (r *Resource) answer(rule *schema.Rule, path document.Path, declared document.Value) document.Value {
	if rule.OnlyIfDeclared && !declared.IsSet() {
		return document.NewNull()
	}
	if !rule.Applies(r.Live, path) {
		return document.Value{}
	}
	n := r.Schema.At(path)
	value := n.Coerce(r.evaluate(rule, path))
	switch {
	case value.IsEmpty():
		value = document.NewNull()
	case value.IsSet() && !n.Allows(value.Kind()):
		return document.Value{}
	}
	if rule.UnlessDeclared && declared.IsSet() && !Holds(n, value, declared) {
		return document.Value{}
	}
	return value
}

func (r *Resource) evaluate(rule *schema.Rule, path document.Path) document.Value {
	switch {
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
