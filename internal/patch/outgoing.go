package patch

import (
	"slices"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// dropIllegal removes from the target the values that a change has made illegal, such as a volume's Iops when its type becomes gp2.
func (u *update) dropIllegal() {
	for rule := range u.Schema.RulesOf(schema.KindRefused) {
		if !u.changes.touch(rule.IfChanged...) {
			continue
		}
		var illegal *document.PathSet
		for path, value := range u.target.Select(rule.Path) {
			if !u.Schema.At(path).Is(schema.CreateOnly|schema.ReadOnly) && refuses(rule.Rule, u.target, path, value) && !u.insistsAt(path) {
				illegal, u.changes = illegal.With(path), u.changes.withImplied(Change{Path: path, From: path, Before: value})
			}
		}
		u.target = illegal.RemoveFrom(u.target)
	}
}

// refuses reports whether a refused rule fits the value at path in model.
func refuses(rule *schema.Rule, model document.Value, path document.Path, value document.Value) bool {
	switch {
	case rule.IfEmpty && !schema.HoldsNoValue(value):
		return false
	case rule.Value.Exists() && !schema.Fits(rule.Value, value):
		return false
	}
	return rule.Applies(model, path)
}

// refusesInAnyUpdate reports whether a rule refuses the value at path in model, whatever else changes.
func refusesInAnyUpdate(rule *schema.Rule, model document.Value, path document.Path, value document.Value) bool {
	return rule.Kind == schema.KindRefused && len(rule.IfChanged) == 0 && refuses(rule, model, path, value)
}

// outgoing is the target as the update handler should get it: without what
// may not or need not be sent, and without what reads return but updates refuse.
type outgoing struct {
	sent document.Value
	// accompanying lists the unchanged write-only values that are sent all the same, and withheld those that are left out.
	accompanying, withheld []document.Path
	// quieted lists the options that nobody chose, and that are sent so that the update does nothing more.
	quieted []document.Path
}

// sender makes one outgoing model.
type sender struct {
	*update
	// model is the target with the values that rules supply.
	model document.Value
	made  outgoing
}

// makeOutgoing returns the outgoing model. It has the needed write-only values even if they have not changed.
func (u *update) makeOutgoing(needed []document.Path) outgoing {
	s := sender{update: u, model: u.target, made: outgoing{accompanying: slices.Clip(needed)}}
	// An added parent is written as declared, which may spell out a create-only default.
	for _, pattern := range u.Schema.CreateOnly() {
		isNestedMember := len(pattern) > 1 && !slices.Contains(pattern, document.Wildcard)
		if isNestedMember && !u.Live.At(pattern).Exists() && !u.Schema.At(pattern).Is(schema.WriteOnly) {
			s.model = s.model.WithAt(pattern, document.Value{})
		}
	}
	s.applySendRules()
	s.made.sent = s.sendable(u.Schema.Root(), make(document.Path, 0, 8), s.model)
	return s.made
}

func (s *sender) sendable(n *schema.Node, path document.Path, value document.Value) document.Value {
	switch {
	case n.Is(schema.OutermostWriteOnly) && n.Is(schema.CreateOnly):
		return s.Live.At(path)
	case n.Is(schema.SentIfChanged) && !s.mustSend(n, path):
		return s.withhold(n, path)
	case n.Is(schema.OutermostWriteOnly):
		value = withoutCreateOnly(n, value)
	case n.Is(schema.CreateOnly) && n.Holds(schema.WriteOnly):
		return s.Live.At(path)
	case n.Is(schema.CreateOnly | schema.ReadOnly):
		return value
	}
	if s.isRefused(n, path, value) {
		return document.Value{}
	}
	container := value
	value = value.Map(func(i int, key string, member document.Value) document.Value {
		return s.sendable(n.Inside(container, key), append(path, container.Segment(i)), member)
	})
	isEmptied := value.Len() == 0 && container.Len() > 0 && len(path) > 0
	if isEmptied && n.Holds(schema.WriteOnly) && !s.Live.At(path).Exists() && !s.Schema.At(path[:len(path)-1]).Requires(path[len(path)-1]) {
		return document.Value{}
	}
	return s.withoutStandIns(n, path, oneOfEach(n, value, func(rule *schema.Rule) bool { return s.repairsNow(rule, path) }))
}

// repairsNow reports whether a repair that a rule limits to certain updates is due in this one.
func (u *update) repairsNow(rule *schema.Rule, path document.Path) bool {
	topLevel := path[:min(1, len(path))]
	return !rule.IfWritten || u.changes.touch(topLevel) || u.changes.touch(rule.IfChanged...)
}

// isRefused reports whether a value is one that reads return and updates refuse.
func (s *sender) isRefused(n *schema.Node, path document.Path, value document.Value) bool {
	for _, rule := range n.Rules() {
		if !refusesInAnyUpdate(rule, s.model, path, value) {
			continue
		}
		isDeclaredWriteOnly := n.Is(schema.WriteOnly) && s.root.Desired.At(path).IsSet()
		isWanted := s.changes.write(path) || isDeclaredWriteOnly
		switch {
		case rule.IfEmpty, rule.IfWritten && s.repairsNow(rule, path), !rule.IfWritten && !isWanted:
			return true
		}
	}
	return false
}
