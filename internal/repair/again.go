package repair

import (
	"slices"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/finding"
	"github.com/ccpatch/ccpatch/internal/patch"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// sentAgain returns what the given patch does by repeating write-only values that have not changed.
// A value that the repaired patch must send too is left to the plan's own findings.
func (r *repairer) sentAgain(plan *patch.Plan, patched document.Value) (faults []finding.Finding) {
	for _, pattern := range r.Schema.WriteOnly() {
		n := r.Schema.At(pattern)
		rule := n.Sending()
		if !n.Is(schema.OutermostWriteOnly) || !n.Is(schema.SentIfChanged) || rule.Effect == "" {
			continue
		}
		isSent := false
		for _, value := range patched.Select(pattern) {
			isSent = isSent || patch.Acts(value)
		}
		sameAs := func(model document.Value) bool {
			return slices.Equal(model.SelectJSON(pattern), patched.SelectJSON(pattern))
		}
		priorShowsIt := r.mismatch == nil && sameAs(r.Prior)
		isUnchanged := priorShowsIt || sameAs(r.base)
		if isSent && isUnchanged && !sends(plan, pattern) {
			faults = append(faults, finding.Finding{
				Code: codes.SentAgain, Severity: severityOfRepeating(rule), Path: pattern.String(),
				Message: "This value has not changed, but the patch sends it again, which " + rule.Effect + ".", Fix: "Leave it out of the patch.",
			})
		}
	}
	return faults
}

func sends(plan *patch.Plan, pattern document.Path) bool {
	return slices.ContainsFunc(plan.Operations, func(op patch.Operation) bool {
		return op.Path.Overlaps(pattern) && op.Value.Has(pattern[min(len(op.Path), len(pattern)):])
	})
}

// severityOfRepeating grades the effect of sending a value again.
func severityOfRepeating(rule *schema.Rule) finding.Severity {
	switch rule.Risk {
	case schema.Destroys:
		return finding.Error
	case schema.NoRisk:
		return finding.Info
	default:
		return finding.Warning
	}
}
