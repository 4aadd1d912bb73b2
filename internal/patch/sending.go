package patch

import (
	"slices"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// A handler takes every write-only value that it is sent for a new one. This file decides which are sent.

// applySendRules notes the values that must go with a changed one, and adds those that a rule supplies.
func (s *sender) applySendRules() {
	for rule := range s.Schema.RulesOf(schema.KindSend) {
		n := s.Schema.At(rule.Path)
		if n.Sending() != rule.Rule {
			continue
		}
		if len(rule.With) > 0 && s.model.Has(rule.Path) && s.changes.write(rule.Path) {
			s.made.accompanying = append(s.made.accompanying, rule.With...)
		}
		if slices.Contains(rule.Path, document.Wildcard) {
			s.supplyInItems(rule)
			continue
		}
		switch declared := s.root.Desired.At(rule.Path); {
		case rule.Value.Exists() && !declared.Exists() && !s.model.Has(rule.Path):
			s.model = s.model.WithAt(rule.Path, rule.Value)
		case rule.Quiet.Exists() && !declared.Exists() && !s.model.Has(rule.Path) && s.changesOnly(slices.Concat(rule.QuietFor, s.Schema.TagPlaces())):
			s.model, s.made.quieted = s.model.WithAt(rule.Path, rule.Quiet), append(s.made.quieted, rule.Path)
		case !n.Is(schema.WriteOnly) && declared.IsSet() && s.changes.touch(rule.IfChanged...):
			// Reads respell this value, and the changed one is in the declared spelling.
			s.model = s.model.WithAt(rule.Path, declared)
		}
	}
}

// supplyInItems adds a rule's value to each object that has no alternative to it, in a list that held such an object before.
func (s *sender) supplyInItems(rule schema.PlacedRule) {
	parents, key := rule.Path[:len(rule.Path)-1], rule.Path[len(rule.Path)-1]
	if !rule.Value.Exists() || !s.Live.Has(parents) {
		return
	}
	others := s.Schema.At(parents).DisplacedBy(key)
	for path, parent := range s.model.Select(parents) {
		isDeclared := parent.Get(key).IsSet() && s.root.Desired.Has(rule.Path)
		if !isDeclared && parent.FirstSet(others) == "" {
			s.model = s.model.WithAt(path.Child(key), rule.Value)
		}
	}
}

// changesOnly reports whether every change lies at or under one of the patterns.
func (u *update) changesOnly(patterns []document.Path) bool {
	return !slices.ContainsFunc(u.changes, func(c Change) bool { return !c.Implied && !document.AnyCovers(patterns, c.Path) })
}

// mustSend reports whether a value that is left out where it can be is needed in this update.
func (s *sender) mustSend(n *schema.Node, path document.Path) bool {
	if s.changes.touch(n.Sending().IfChanged...) || document.AnyCovers(s.made.accompanying, path) {
		return true
	}
	// The service keeps a value in a list only as long as its item stays as it was read.
	if depth := lastIndex(path); depth >= 0 {
		path = path[:depth+1]
	}
	return s.changes.write(path)
}

// lastIndex returns the depth of the innermost list index in a path, or -1.
func lastIndex(path document.Path) int {
	for depth, segment := range slices.Backward(path) {
		if _, isIndex := document.ParseIndex(segment); isIndex {
			return depth
		}
	}
	return -1
}

// withhold leaves a value out of the update.
func (s *sender) withhold(n *schema.Node, path document.Path) document.Value {
	if !n.Is(schema.WriteOnly) {
		return s.Live.At(path)
	}
	s.made.withheld = append(s.made.withheld, slices.Clone(path))
	return document.Value{}
}

// sendWhatValidityNeeds sends the withheld values without which the model breaks its schema, and returns the violations that remain.
func (u *update) sendWhatValidityNeeds(violations []schema.Violation) []schema.Violation {
	for _, violation := range violations {
		candidates := slices.DeleteFunc(slices.Clone(u.withheld), func(path document.Path) bool {
			isInDeeperList := lastIndex(path) >= len(violation.Path)
			return isInDeeperList || !violation.Path.Covers(path)
		})
		// One value may be enough, so each is tried alone before all are tried together.
		attempts := slices.Collect(slices.Chunk(candidates, 1))
		if len(candidates) > 1 {
			attempts = append(attempts, candidates)
		}
		for _, paths := range attempts {
			needed := slices.Concat(u.accompanying, paths)
			for _, path := range paths {
				needed = append(needed, u.Schema.At(path).Sending().With...)
			}
			fuller := u.makeOutgoing(needed)
			remaining, _ := u.Schema.Validate(fuller.sent)
			if len(remaining) < len(violations) && !slices.ContainsFunc(remaining, func(v schema.Violation) bool { return slices.Equal(v.Path, violation.Path) }) {
				u.outgoing = fuller
				return u.sendWhatValidityNeeds(remaining)
			}
		}
	}
	return violations
}
