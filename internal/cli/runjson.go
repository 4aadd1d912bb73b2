package cli

import (
	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/fleet"
	"github.com/ccpatch/ccpatch/internal/render"
)

// runJSON is a run as programs get it. For a single resource they get just its member.
type runJSON struct {
	*fleet.Plan
	Members []memberJSON `json:"resources"`
	// Behind names the groups that still launch the old value after an apply.
	Behind []string `json:"behind,omitempty"`
}

type memberJSON struct {
	fleet.Member
	Status fleet.Status `json:"status,omitempty"`
	Error  string       `json:"error,omitempty"`
	// Unverified has the changes that reading back could not confirm.
	Unverified []ccpatch.Finding `json:"unverified,omitempty"`
	// Left has what a rollback on failure did not take back.
	RolledBack bool              `json:"rolledBack,omitempty"`
	Left       []ccpatch.Finding `json:"left,omitempty"`
}

// newRunJSON takes the report of an apply or of an inspection, or nil for a plan.
func newRunJSON(flags render.Flags, plan *fleet.Plan, report *fleet.Report) runJSON {
	worded := *plan
	worded.Findings = flags.InFindings(plan.Findings)
	whole := runJSON{Plan: &worded, Members: make([]memberJSON, len(plan.Members))}
	for i, member := range plan.Members {
		member.Planned = withFlags(flags, member.Planned)
		shown := &whole.Members[i]
		if shown.Member = member; report == nil {
			continue
		}
		result := &report.Results[i]
		if shown.Status = result.Status; result.Err != nil {
			shown.Error = flags.InError(result.Err.Error())
		}
		if outcome := result.Outcome; outcome != nil {
			member.Steps, member.Version = outcome.Steps, outcome.Version
			shown.Unverified, shown.RolledBack, shown.Left = outcome.Unverified, outcome.RolledBack, flags.InFindings(outcome.Left)
		}
	}
	if report != nil {
		whole.Behind = report.Behind()
	}
	return whole
}
