package patch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// This file says what an update does besides changing values.

// acts reports whether a value asks for anything. False, "" and [] do not, but {} can ask for the defaults.
func acts(value document.Value) bool {
	isBlank := value.IsEmpty() && value.Kind() != document.Object
	return value.IsSet() && !value.IsFalse() && !isBlank
}

// reportEffects names what each write-only value does by being sent, or by being left out.
func (p *planner) reportEffects(sent document.Value) {
	for _, pattern := range p.Schema.WriteOnly() {
		n := p.Schema.At(pattern)
		if !n.Is(schema.OutermostWriteOnly) || n.Is(schema.CreateOnly) {
			continue
		}
		rule, isSent, isActing := n.Sending(), false, false
		for _, value := range sent.Select(pattern) {
			if p.isSupplied(pattern, value) {
				isSent, isActing = true, isActing || acts(value)
			}
		}
		switch {
		case isActing && rule.Effect != "":
			p.reportEffect(pattern, rule)
		case !isSent && rule.Policy == schema.SendOption && rule.Omitting != "":
			p.report(Warning, codes.Effect, pattern, "This option is not sent, and an update without it "+rule.Omitting+".", "To choose, declare it.")
		}
		if isSent {
			p.checkCompanions(pattern, rule, sent)
		}
		if rule.Evidence == schema.Guessed {
			p.reportGuess(pattern, isSent)
		}
	}
}

func (p *planner) reportEffect(pattern document.Path, rule *schema.Rule) {
	// The ordinary result of a change that the user made is no warning, and a provider would show one on every apply.
	severity, opening := Warning, "This value has not changed, but the update must send it, which "
	isUnreadableChange := func(c Change) bool { return c.Unreadable && pattern.Overlaps(c.Path) }
	switch {
	case rule.Policy == schema.SendOption:
		severity, opening = Info, "Sending this option "
	case !p.writes(pattern):
	case rule.Risk == schema.Destroys || rule.Risk == schema.Fails:
		opening = "Sending this value "
	case !slices.ContainsFunc(p.typed, pattern.Overlaps) && slices.ContainsFunc(p.changes, isUnreadableChange):
		opening = "This value cannot be read, and no prior declaration has it, so it may be unchanged. Sending it "
	default:
		severity, opening = Info, "Sending this value "
	}
	p.report(severity, codes.Effect, pattern, opening+rule.Effect+".", "")
}

// checkCompanions blocks a value that is useless without another, which the update lacks.
// It only warns if prior had the one without the other, since AWS has then accepted that before.
func (p *planner) checkCompanions(pattern document.Path, rule *schema.Rule, sent document.Value) {
	for _, needed := range rule.Needs {
		isReported := slices.ContainsFunc(p.findings, func(f Finding) bool { return f.Code == codes.RequiredWriteOnly && f.Path == needed.String() })
		if sent.Has(needed) || isReported {
			continue
		}
		severity := Error
		if p.hasPrior() && p.Prior.Has(pattern) && !p.Prior.Has(needed) && p.Desired.Exists() {
			severity = Warning
		}
		p.report(severity, codes.RequiredWriteOnly, needed,
			fmt.Sprintf("AWS needs this value together with %s, but it cannot be read and is not declared.", strings.Join(pattern, ".")), "Declare it.")
	}
}

func (p *planner) reportGuess(pattern document.Path, isSent bool) {
	const opening, fix = "No rule says what the handler does with this write-only value. ", "A rule of kind send settles it."
	switch {
	case isSent:
		p.report(Info, codes.GuessedPolicy, pattern, opening+"Sending it is a guess from its name and description.", fix)
	case slices.ContainsFunc(p.withheld, pattern.Covers):
		p.report(Warning, codes.GuessedPolicy, pattern, opening+"It has not changed, and leaving it out is a guess from its name and description.", fix)
	}
}

// reportCautions gives the warnings that rules attach to a change.
func (p *planner) reportCautions(sent document.Value) {
	for rule := range p.Schema.RulesOf(schema.KindCaution) {
		isResent := p.Schema.At(rule.Path).Is(schema.WriteOnly) && sent.Has(rule.Path)
		isWritten := isResent || p.changed(rule.Path)
		if isWritten && rule.Applies(sent, rule.Path) {
			p.report(Warning, codes.Caution, rule.Path, rule.Message, "")
		}
	}
	for _, change := range p.changes {
		if p.Schema.At(change.Path).Is(schema.Deferred) {
			p.report(Info, codes.Effect, change.Path, "AWS makes this change later, in the next maintenance window.", "")
		}
	}
}

// checkChangedAlone blocks a change that the handler takes only in an update of its own.
func (p *planner) checkChangedAlone() {
	if !p.Schema.Root().Holds(schema.Alone) {
		return
	}
	var alone, other document.Path
	for _, change := range p.changes {
		switch n := p.Schema.At(change.Path); {
		case change.Implied || n.Is(schema.Directive):
		case n.Is(schema.Alone):
			alone = change.Path
		default:
			other = change.Path
		}
	}
	if alone != nil && other != nil {
		p.report(Error, codes.SeparateUpdates, alone,
			fmt.Sprintf("AWS refuses to change this property in the same update as any other, such as %s.", other[0]), "Make the two changes one after the other.")
	}
}

// recomputed returns the read-only values that the update will change.
func (p *planner) recomputed() []document.Path {
	var paths []document.Path
	for rule := range p.Schema.RulesOf(schema.KindRecomputed) {
		if p.anyChanged(rule.IfChanged) {
			paths = append(paths, rule.Path)
		}
	}
	return paths
}
