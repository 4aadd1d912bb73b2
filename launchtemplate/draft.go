package launchtemplate

import (
	"encoding/json"
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
	"github.com/ccpatch/ccpatch/live"
)

// draft is a plan in the making. It starts as a copy of the planner's, which is never changed.
type draft struct {
	ccpatch.Plan
	// result is the draft's own copy of the details that its plan answers from.
	result *patch.Plan
	// faults are what had to be mended in the patch.
	faults []ccpatch.Finding
}

func newDraft(plan *ccpatch.Plan) *draft {
	result := *patch.Of(plan)
	d := &draft{Plan: *plan, result: &result}
	patch.Attach(&d.Plan, d.result)
	d.Patch, d.Changes, d.Findings = slices.Clone(plan.Patch), slices.Clone(plan.Changes), slices.Clone(plan.Findings)
	return d
}

func (d *draft) finish() *live.Planned {
	plan := d.Plan
	return &live.Planned{Plan: &plan, Procedure: live.Procedure{Faults: d.faults}}
}

// block adds an error finding. The plan then has no patch.
func (d *draft) block(code, path, message, fix string) {
	d.Findings = append(d.Findings, ccpatch.Finding{Code: code, Severity: ccpatch.SeverityError, Path: path, Message: message, Fix: fix})
	d.Patch = ccpatch.Patch{}
	if d.Action != ccpatch.ActionReplace {
		d.Action = ccpatch.ActionBlocked
	}
}

// addFindings blocks the plan if any of them is an error.
func (d *draft) addFindings(findings []ccpatch.Finding) {
	for _, finding := range findings {
		if isError(finding) {
			d.block(finding.Code, finding.Path, finding.Message, finding.Fix)
		} else {
			d.Findings = append(d.Findings, finding)
		}
	}
}

func (d *draft) note(severity ccpatch.Severity, code, message, fix string) {
	d.Findings = append(d.Findings, ccpatch.Finding{Code: code, Severity: severity, Message: message, Fix: fix})
}

// dropChanges takes out the changes that will not be made, from the details too. Drop is given their paths alone.
func (d *draft) dropChanges(drop func(ccpatch.Change) bool) {
	d.Changes = slices.DeleteFunc(d.Changes, drop)
	d.result.Changes = slices.DeleteFunc(slices.Clone(d.result.Changes), func(c patch.Change) bool { return drop(ccpatch.Change{Path: c.Path.String()}) })
}

// write makes the patch set a top-level property or, if the value is absent, leave it out.
func (d *draft) write(path string, value document.Value, reason string) {
	d.Patch = withValue(d.Patch, path, value, reason)
}

func withValue(operations ccpatch.Patch, path string, value document.Value, reason string) ccpatch.Patch {
	operations = slices.DeleteFunc(slices.Clone(operations), func(op ccpatch.Operation) bool { return op.Path == path })
	if !value.Exists() {
		return operations
	}
	return append(operations, ccpatch.Operation{Op: "add", Path: path, Value: value.JSON(), Reason: reason})
}

func isError(f ccpatch.Finding) bool { return f.Severity == ccpatch.SeverityError }

// currentOf returns the resource as a plan found it, and targetOf as the plan leaves it.
func currentOf(plan *ccpatch.Plan) document.Value { return patch.Of(plan).Current }

func targetOf(plan *ccpatch.Plan) document.Value { return patch.Of(plan).Target }

// model parses a read, a hydration or a value of a change, which the public types hold as JSON.
func model(data json.RawMessage) document.Value {
	value, _ := document.Parse(data)
	return value
}
