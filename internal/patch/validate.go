package patch

import (
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// validate reports how the sent model breaks the schema, and returns it with the certain repairs made.
// What the patch brings in blocks it. What the read already had only warns, since AWS accepts many such models.
func (p *planner) validate(merged, sent document.Value) document.Value {
	violations, err := p.Schema.Validate(sent)
	if err != nil {
		p.report(Warning, codes.NotValidated, nil, "A part of the schema is not valid JSON Schema, or is too complex, so the values there were not validated.", "")
	}
	target, violations := p.sendWhatValidityNeeds(merged, sent, violations)
	if len(violations) == 0 {
		return target
	}
	blanks := &pathSet{}
	for _, violation := range violations {
		if p.isRemovableBlank(violation, target, p.isInLive(violation, target)) {
			blanks.add(violation.Path)
		}
	}
	if len(blanks.below) > 0 {
		target = blanks.removeFrom(target)
		violations, _ = p.Schema.Validate(target)
	}
	for _, violation := range violations {
		p.reportViolation(violation, p.isInLive(violation, target))
	}
	return target
}

// isInLive reports whether the read already had a violation. It validates the read only if it must, and then once.
func (p *planner) isInLive(violation schema.Violation, target document.Value) bool {
	if path := violation.Path; len(path) > 0 && target.Get(path[0]).Exists() && document.Same(target.Get(path[0]), p.Live.Get(path[0])) {
		return true
	}
	if p.liveViolations == nil {
		p.liveViolations = map[violationKey]bool{}
		violations, _ := p.Schema.Validate(p.Live)
		for _, v := range violations {
			p.liveViolations[keyOf(v, p.Live)] = true
		}
	}
	return p.liveViolations[keyOf(violation, target)]
}

// violationKey identifies a violation across two models, in which its item may have moved.
type violationKey struct{ pattern, message, scalar string }

func keyOf(violation schema.Violation, model document.Value) violationKey {
	return violationKey{violation.Path.Pattern().String(), violation.Message, model.At(violation.Path).Text()}
}

// isRemovableBlank reports whether a violation is an empty optional value, which means the same when left out.
func (p *planner) isRemovableBlank(violation schema.Violation, target document.Value, inLive bool) bool {
	path := violation.Path
	isKnownHarmless := inLive || violation.Keyword == schema.KeywordMinItems
	if len(path) == 0 || !holdsNoValue(target.At(path)) || !isKnownHarmless {
		return false
	}
	parent, key := path[:len(path)-1], path[len(path)-1]
	isOptional := target.At(parent).Kind() == document.Object && !p.Schema.At(parent).Requires(key)
	return isOptional && !violation.Unsure && !p.Schema.At(path).Is(schema.CreateOnly)
}

func (p *planner) reportViolation(violation schema.Violation, inLive bool) {
	n, path := p.Schema.At(violation.Path), violation.Path
	missing, problem := violation.Keyword == schema.KeywordRequired, "This value "+violation.Message+"."
	switch {
	case missing && n.Is(schema.WriteOnly) && n.Is(schema.CreateOnly):
		p.report(Error, codes.RequiredCreateOnly, path,
			"The schema makes this property required, write-only and create-only at once, so Cloud Control refuses an update both with and without it.",
			"Make the change through the service's own API.")
	case missing && n.Is(schema.OutermostWriteOnly):
		p.report(Error, codes.RequiredWriteOnly, path, "Every update must send this value, but it cannot be read and is not declared.", "Declare it.")
	case inLive && n.Rule(schema.KindRefused) != nil:
		// A rule knows this fault of the read, and says when an update must repair it.
	case inLive:
		p.report(Warning, codes.LiveInvalid, path, problem+" Your change is not the cause, since AWS returns the resource like this, but AWS may refuse the update for it.", "")
	case violation.Unsure:
		p.report(Warning, codes.MaybeInvalid, path, problem+" AWS may read this part of the schema differently, and accept it.", "")
	default:
		p.report(Error, codes.Invalid, path, problem, "Correct the declaration.")
	}
}

// checkForbidden blocks the written values that a rule says the service cannot take.
func (p *planner) checkForbidden(n *schema.Node, model, value document.Value) {
	for _, rule := range n.Rules() {
		if rule.Kind == schema.KindForbidden && p.isForbidden(rule, model, value) {
			p.report(Error, codes.Forbidden, p.path, rule.Message, "")
		}
	}
	for i, member := range value.Members() {
		if len(p.path) > 0 || !document.Same(member.Value, p.Live.Get(member.Key)) {
			p.enter(value.Segment(i))
			p.checkForbidden(n.Inside(value, member.Key), model, member.Value)
			p.leave()
		}
	}
}

// isForbidden reports whether a rule forbids the value at the current place. A rule with no pattern forbids any update of it.
func (p *planner) isForbidden(rule *schema.Rule, model, value document.Value) bool {
	if rule.Pattern == nil {
		return rule.Applies(model, p.path)
	}
	fits := value.IsScalar() && rule.Pattern.MatchString(value.Text())
	return fits && rule.Applies(model, p.path) && !p.liveScalars.holds(p.Live, p.path, value)
}

// pathSet is a set of paths as a tree, so that many can be removed in one pass.
type pathSet struct {
	below map[string]*pathSet
	ends  bool
}

func (s *pathSet) add(path document.Path) {
	for _, segment := range path {
		if s.below == nil {
			s.below = map[string]*pathSet{}
		}
		if s.below[segment] == nil {
			s.below[segment] = &pathSet{}
		}
		s = s.below[segment]
	}
	s.ends = true
}

func (s *pathSet) removeFrom(value document.Value) document.Value {
	switch {
	case s == nil:
		return value
	case s.ends:
		return document.Value{}
	}
	return value.Map(func(i int, _ string, member document.Value) document.Value {
		return s.below[value.Segment(i)].removeFrom(member)
	})
}
