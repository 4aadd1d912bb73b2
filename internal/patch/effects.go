package patch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/finding"
	"github.com/ccpatch/ccpatch/internal/option"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// This file says what an update does besides changing values.

// Acts reports whether a value asks for anything. False, "" and [] do not, but {} can ask for the defaults.
func Acts(value document.Value) bool {
	isBlank := value.IsEmpty() && value.Kind() != document.Object
	return value.IsSet() && !value.IsFalse() && !isBlank
}

// reportEffects names what each write-only value does by being sent, or by being left out.
func (u *update) reportEffects() {
	for _, pattern := range u.Schema.WriteOnly() {
		n := u.Schema.At(pattern)
		if !n.Is(schema.OutermostWriteOnly) || n.Is(schema.CreateOnly) {
			continue
		}
		rule, isSent, isActing := n.Sending(), false, false
		for _, value := range u.sent.Select(pattern) {
			if u.isSupplied(pattern, value) {
				isSent, isActing = true, isActing || Acts(value)
			}
		}
		switch {
		case document.AnyCovers(u.quieted, pattern):
			u.findings.Add(finding.Info, codes.Effect, pattern, fmt.Sprintf("This option is sent as %s, since the change takes effect with that, and an update without it %s.", rule.Quiet.JSON(), cmp.Or(rule.Omitting, "does more")), "To choose otherwise, "+option.Choose+".")
		case isActing && rule.Effect != "":
			u.reportEffect(pattern, rule)
		case !isSent && rule.Policy == schema.SendOption && rule.Omitting != "":
			fix := "To choose, " + option.Choose + "."
			if rule.Quiet.Exists() {
				fix = "To avoid that, " + option.DeclareAs + strings.Trim(string(rule.Quiet.JSON()), `"`) + "."
			}
			u.findings.Add(finding.Warning, codes.Effect, pattern, "This option is not sent, and an update without it "+rule.Omitting+".", fix)
		}
		if isSent {
			u.checkCompanions(pattern, rule)
		}
		if rule.Evidence == schema.Guessed {
			u.reportGuess(pattern, isSent)
		}
	}
}

func (u *update) reportEffect(pattern document.Path, rule *schema.Rule) {
	// The ordinary result of a change that the user made is no warning, and a provider would show one on every apply.
	severity, opening := finding.Warning, "This value has not changed, but the update must send it, which "
	isUnreadableChange := func(c Change) bool { return c.Unreadable && pattern.Overlaps(c.Path) }
	switch {
	case rule.Policy == schema.SendOption:
		severity, opening = finding.Info, "Sending this option "
	case !u.changes.write(pattern):
	case rule.Risk == schema.Destroys || rule.Risk == schema.Fails:
		opening = "Sending this value "
	case u.declared.Typed.At(pattern[:firstWildcard(pattern)]) == nil && slices.ContainsFunc(u.changes, isUnreadableChange):
		opening = "This value cannot be read, and no prior declaration has it, so it may be unchanged. Sending it "
	default:
		severity, opening = finding.Info, "Sending this value "
	}
	u.findings.Add(severity, codes.Effect, pattern, opening+rule.Effect+".", "")
}

// checkCompanions blocks a value that is useless without another, which the update lacks.
// It only warns if prior had the one without the other, since AWS has then accepted that before.
func (u *update) checkCompanions(pattern document.Path, rule *schema.Rule) {
	for _, needed := range rule.Needs {
		isReported := slices.ContainsFunc(u.findings, func(f finding.Finding) bool { return f.Code == codes.RequiredWriteOnly && f.Path == needed.String() })
		if u.sent.Has(needed) || isReported {
			continue
		}
		severity := finding.Error
		if u.hasPrior() && u.Prior.Has(pattern) && !u.Prior.Has(needed) && u.Desired.Exists() {
			severity = finding.Warning
		}
		u.findings.Add(severity, codes.RequiredWriteOnly, needed,
			fmt.Sprintf("AWS needs this value together with %s, but it cannot be read and is not declared.", strings.Join(pattern, ".")), option.Declare+".")
	}
}

func (u *update) reportGuess(pattern document.Path, isSent bool) {
	const opening, fix = "No rule says what the handler does with this write-only value. ", "A rule of kind send settles it."
	switch {
	case isSent:
		u.findings.Add(finding.Info, codes.GuessedPolicy, pattern, opening+"Sending it is a guess from its name and description.", fix)
	case slices.ContainsFunc(u.withheld, pattern.Covers):
		u.findings.Add(finding.Warning, codes.GuessedPolicy, pattern, opening+"It has not changed, and leaving it out is a guess from its name and description.", fix)
	}
}

// reportCautions gives the warnings that rules attach to a change.
func (u *update) reportCautions() {
	for rule := range u.Schema.RulesOf(schema.KindCaution) {
		isResent := u.Schema.At(rule.Path).Is(schema.WriteOnly) && u.sent.Has(rule.Path)
		isWritten := isResent || u.changes.touch(rule.Path)
		if isWritten && rule.Applies(u.sent, rule.Path) {
			u.findings.Add(finding.Warning, codes.Caution, rule.Path, rule.Message, "")
		}
	}
	for _, change := range u.changes {
		if u.Schema.At(change.Path).Is(schema.Deferred) {
			u.findings.Add(finding.Info, codes.Effect, change.Path, "AWS makes this change later, in the next maintenance window.", "")
		}
	}
}

// recomputed returns the read-only values that the update will change.
func (u *update) recomputed() []document.Path {
	var paths []document.Path
	for rule := range u.Schema.RulesOf(schema.KindRecomputed) {
		if u.changes.touch(rule.IfChanged...) {
			paths = append(paths, rule.Path)
		}
	}
	return paths
}

// firstWildcard returns the depth of a pattern's first wildcard, or its length.
func firstWildcard(pattern document.Path) int {
	return slices.Index(pattern.Child(document.Wildcard), document.Wildcard)
}
