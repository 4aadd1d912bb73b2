package patch

import (
	"slices"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// A handler takes every write-only value that it is sent for a new one. This file decides which are sent.

// applySendRules notes the values that must go with a changed one, and adds those that a rule supplies.
func (p *planner) applySendRules(target document.Value) document.Value {
	for rule := range p.Schema.RulesOf(schema.KindSend) {
		n := p.Schema.At(rule.Path)
		if n.Sending() != rule.Rule {
			continue
		}
		if len(rule.With) > 0 && target.Has(rule.Path) && p.writes(rule.Path) {
			p.accompanying = append(p.accompanying, rule.With...)
		}
		if slices.Contains(rule.Path, document.Wildcard) {
			continue
		}
		switch declared := p.declared.At(rule.Path); {
		case rule.Value.Exists() && !declared.Exists() && !target.Has(rule.Path):
			target = target.WithAt(rule.Path, rule.Value)
		case !n.Is(schema.WriteOnly) && declared.IsSet() && p.anyChanged(rule.IfChanged):
			// Reads respell this value, and the changed one is in the declared spelling.
			target = target.WithAt(rule.Path, declared)
		}
	}
	return target
}

// mustSend reports whether the value at the current place, which is left out where it can be, is needed in this update.
func (p *planner) mustSend(n *schema.Node) bool {
	if p.anyChanged(n.Sending().IfChanged) || document.AnyCovers(p.accompanying, p.path) {
		return true
	}
	// The service keeps a value in a list only as long as its item stays as it was read.
	scope := p.path
	if depth := lastIndex(p.path); depth >= 0 {
		scope = p.path[:depth+1]
	}
	return p.writes(scope)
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

// withhold leaves the value at the current place out of the update.
func (p *planner) withhold(n *schema.Node) document.Value {
	if !n.Is(schema.WriteOnly) {
		return p.Live.At(p.path)
	}
	p.withheld = append(p.withheld, slices.Clone(p.path))
	return document.Value{}
}

// sendWhatValidityNeeds sends the withheld values without which the model breaks its schema.
func (p *planner) sendWhatValidityNeeds(merged, sent document.Value, violations []schema.Violation) (document.Value, []schema.Violation) {
	for _, violation := range violations {
		needed := slices.DeleteFunc(slices.Clone(p.withheld), func(path document.Path) bool {
			isInDeeperList := lastIndex(path) >= len(violation.Path)
			return isInDeeperList || !violation.Path.Covers(path)
		})
		// One value may be enough, so each is tried alone before all are tried together.
		attempts := slices.Collect(slices.Chunk(needed, 1))
		if len(needed) > 1 {
			attempts = append(attempts, needed)
		}
		for _, paths := range attempts {
			accompanying, withheld := p.accompanying, p.withheld
			for _, path := range paths {
				p.accompanying = slices.Concat(p.accompanying, []document.Path{path}, p.Schema.At(path).Sending().With)
			}
			fuller := p.outgoing(merged)
			remaining, _ := p.Schema.Validate(fuller)
			if len(remaining) < len(violations) && !slices.ContainsFunc(remaining, func(v schema.Violation) bool { return slices.Equal(v.Path, violation.Path) }) {
				return p.sendWhatValidityNeeds(merged, fuller, remaining)
			}
			p.accompanying, p.withheld = accompanying, withheld
		}
	}
	return sent, violations
}

// withWithheld returns the resource as the update leaves it: what is sent, and the values that the service keeps.
func (p *planner) withWithheld(sent, merged document.Value) document.Value {
	for _, path := range p.withheld {
		if lastIndex(path) < 0 {
			sent = sent.WithAt(path, merged.At(path))
		}
	}
	return sent
}
