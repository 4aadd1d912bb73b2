package patch

import (
	"slices"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/finding"
)

// update turns a decision whose changes can be made in place into what is sent.
type update struct {
	*decision
	outgoing
	// liveViolations and liveScalars index the read, once that is needed.
	liveViolations map[violationKey]bool
	liveScalars    document.ScalarIndex
}

func (u *update) complete(plan *Plan) {
	u.dropIllegal()
	u.outgoing = u.makeOutgoing(nil)
	if u.declared.HasUnknown {
		u.findings.Add(finding.Info, codes.UnknownValue, nil, "Some values are not known yet, so there is no patch.", "Plan again once they are known.")
	} else {
		u.validate()
		u.checkForbidden(u.Schema.Root(), make(document.Path, 0, 8), u.sent)
		plan.Operations = u.operations()
	}
	u.checkLoss()
	u.checkFixed()
	u.checkChangedAlone()
	u.checkOneAtATime()
	u.reportEffects()
	u.reportCautions()
	u.reportConditional()
	u.reportKept()
	plan.Action, plan.Target, plan.Recomputed = Update, u.result(), u.recomputed()
	if slices.ContainsFunc(u.findings, func(f finding.Finding) bool { return f.Severity == finding.Error }) {
		plan.Action, plan.Operations = Blocked, nil
	}
}

// result returns the resource as the update leaves it: what is sent, and the values that the service keeps.
func (u *update) result() document.Value {
	model := u.sent
	for _, path := range u.withheld {
		if lastIndex(path) < 0 {
			model = model.WithAt(path, u.target.At(path))
		}
	}
	return model
}
