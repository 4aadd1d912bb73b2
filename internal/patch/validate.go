package patch

import (
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/finding"
	"github.com/ccpatch/ccpatch/internal/option"
	"github.com/ccpatch/ccpatch/internal/policy"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// validate reports how the sent model breaks the schema, and makes the repairs that are certain.
// What the patch brings in blocks it. What the read already had only warns, since AWS accepts many such models.
func (u *update) validate() {
	violations, err := u.Schema.Validate(u.sent)
	if err != nil {
		u.findings.Add(finding.Warning, codes.NotValidated, nil, "A part of the schema is not valid JSON Schema, or is too complex, so the values there were not validated.", "")
	}
	violations = u.sendWhatValidityNeeds(violations)
	var blanks *document.PathSet
	for _, violation := range violations {
		if u.isRemovableBlank(violation, u.sent, u.isInLive(violation, u.sent)) {
			blanks = blanks.With(violation.Path)
		}
	}
	if blanks != nil {
		u.sent = blanks.RemoveFrom(u.sent)
		violations, _ = u.Schema.Validate(u.sent)
	}
	for _, violation := range violations {
		u.reportViolation(violation, u.isInLive(violation, u.sent))
	}
	for _, change := range u.changes {
		if name := policy.EmptyList(schema.EmbeddedJSON(change.After)); name != "" {
			u.findings.Add(finding.Warning, codes.MaybeInvalid, change.Path, "This policy has an empty "+name+", which IAM refuses.", "Remove the statement, or the whole policy, instead.")
		}
	}
}

// isInLive reports whether the read already had a violation. It validates the read only if it must, and then once.
func (u *update) isInLive(violation schema.Violation, target document.Value) bool {
	if path := violation.Path; len(path) > 0 && target.Get(path[0]).Exists() && document.Same(target.Get(path[0]), u.Live.Get(path[0])) {
		return true
	}
	if u.liveViolations == nil {
		u.liveViolations = map[violationKey]bool{}
		violations, _ := u.Schema.Validate(u.Live)
		for _, v := range violations {
			u.liveViolations[keyOf(v, u.Live)] = true
		}
	}
	return u.liveViolations[keyOf(violation, target)]
}

// violationKey identifies a violation across two models, in which its item may have moved.
type violationKey struct{ pattern, message, scalar string }

func keyOf(violation schema.Violation, model document.Value) violationKey {
	return violationKey{violation.Path.Pattern().String(), violation.Message, model.At(violation.Path).Text()}
}

// isRemovableBlank reports whether a violation is an empty optional value, which means the same when left out.
func (u *update) isRemovableBlank(violation schema.Violation, target document.Value, inLive bool) bool {
	path := violation.Path
	isKnownHarmless := inLive || violation.Keyword == schema.KeywordMinItems
	if len(path) == 0 || !schema.HoldsNoValue(target.At(path)) || !isKnownHarmless {
		return false
	}
	parent, key := path[:len(path)-1], path[len(path)-1]
	isOptional := target.At(parent).Kind() == document.Object && !u.Schema.At(parent).Requires(key)
	return isOptional && !violation.Unsure && !u.Schema.At(path).Is(schema.CreateOnly)
}

// isInSystemTag reports whether a path of the sent model leads to one of AWS's own tags, or into one.
func (u *update) isInSystemTag(path document.Path) bool {
	for depth := range path {
		if u.Schema.At(path[:depth]).IsSystemTagIn(document.Member{Key: path[depth], Value: u.sent.At(path[:depth+1])}) {
			return true
		}
	}
	return false
}

func (u *update) reportViolation(violation schema.Violation, inLive bool) {
	n, path := u.Schema.At(violation.Path), violation.Path
	missing, problem := violation.Keyword == schema.KeywordRequired, "This value "+violation.Message+"."
	switch {
	case missing && n.Is(schema.WriteOnly) && n.Is(schema.CreateOnly):
		u.findings.Add(finding.Error, codes.RequiredCreateOnly, path,
			"The schema makes this property required, write-only and create-only at once, so Cloud Control refuses an update both with and without it.",
			"Make the change through the service's own API.")
	case missing && n.Is(schema.OutermostWriteOnly):
		message := "Every update must send this value, but it cannot be read and is not declared."
		if effect := n.Sending().Effect; effect != "" {
			message += " Sending it " + effect + "."
		}
		u.findings.Add(finding.Error, codes.RequiredWriteOnly, path, message, option.Declare+".")
	case inLive && n.Rule(schema.KindRefused) != nil:
		// A rule knows this fault of the read, and says when an update must repair it.
	case inLive && u.isInSystemTag(path):
		u.findings.Add(finding.Info, codes.LiveInvalid, path, "This is one of AWS's own tags, which the schema does not allow for. It is sent as it was read.", "")
	case inLive:
		u.findings.Add(finding.Warning, codes.LiveInvalid, path, problem+" Your change is not the cause, since AWS returns the resource like this, but AWS may refuse the update for it.", "")
	case violation.Unsure:
		u.findings.Add(finding.Warning, codes.MaybeInvalid, path, problem+" AWS may read this part of the schema differently, and accept it.", "")
	default:
		u.findings.Add(finding.Error, codes.Invalid, path, problem, "Correct the declaration.")
	}
}
