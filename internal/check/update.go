package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/terraform"
	"github.com/ccpatch/ccpatch/launchtemplate"
)

const (
	fixWithExec = "Apply with `cc-patch exec -- terraform apply`, which repairs the patch."
	fixOnline   = "Run the check without --offline, with permission to read the resource."
	fixSchemas  = "give newer schemas with --schemas."
	fixValue    = "Change the value."
)

// forbiddenCodes are the planner's findings about a value that the schema allows and the service does not.
var forbiddenCodes = []string{codes.Forbidden, codes.MetadataTags, codes.TemplateTags}

// failingCodes are its findings about an update that AWS refuses, with or without a repair.
var failingCodes = []string{codes.Invalid, codes.CreateOnly, codes.RequiredWriteOnly, codes.RequiredCreateOnly, codes.PatchTooLarge, codes.MissingVersion}

// checkCreation reports the values of a new resource that the schema or the service refuses.
func (r *resource) checkCreation(ctx context.Context) {
	isNew := r.Action == terraform.Create || r.Action == terraform.Replace
	if !isNew || r.schema == nil || !r.after.Values.Exists() {
		return
	}
	// It is planned as an update of a resource that has only what no update can set.
	start := r.root().Without(holding(r.root(), r.after.Values, schema.CreateOnly), schema.WriteOnly)
	planned, err := launchtemplate.Offline().PlanState(ctx, r.offlineState(start, document.Value{}), ccpatch.Request{Desired: r.after.Values.JSON()})
	if err != nil {
		r.cannotPlan(err)
		return
	}
	r.reportBrokenTemplate(planned.Findings)
	for _, finding := range r.errorsAmong(planned.Findings) {
		switch {
		case slices.Contains(forbiddenCodes, finding.Code):
			r.reportAs(codes.Forbidden, finding)
		case finding.Code == codes.Invalid:
			r.reportAs(codes.PatchFails, finding)
		}
	}
}

// reportBrokenTemplate passes on the faults of a launch template's data, of which some are only warnings.
func (r *resource) reportBrokenTemplate(findings []ccpatch.Finding) {
	for _, finding := range findings {
		switch {
		case r.mayNotHold(finding):
		case finding.Code == codes.BrokenTemplate:
			r.reportAs(codes.BrokenTemplate, finding)
		case finding.Code == codes.UnlistedValue:
			finding.Severity, finding.Fix = ccpatch.SeverityWarning, "Correct the value, unless AWS has added it lately."
			r.reportAs(codes.BrokenTemplate, finding)
		}
	}
}

// reportAs passes one of the planner's findings on under a code of the review's.
func (r *resource) reportAs(code string, finding ccpatch.Finding) {
	r.report(finding.Severity, code, document.ParsePointer(finding.Path), finding.Message, cmp.Or(finding.Fix, fixValue))
}

// errorsAmong returns the errors that hold whatever the plan leaves open.
func (r *resource) errorsAmong(findings []ccpatch.Finding) []ccpatch.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f ccpatch.Finding) bool {
		return f.Severity != ccpatch.SeverityError || r.mayNotHold(f)
	})
}

func (r *resource) mayNotHold(finding ccpatch.Finding) bool {
	// If the provider has a name that our schema lacks, the two schemas are not the same.
	otherSchema := finding.Code == codes.Invalid && len(r.after.Unmatched) > 0
	versionIsComing := finding.Code == codes.MissingVersion && r.awaitsVersion
	return otherSchema || versionIsComing || r.isOpen(document.ParsePointer(finding.Path))
}

// isOpen reports whether the value at path is, holds or lies in one that is not known until the apply.
func (r *resource) isOpen(path document.Path) bool {
	return len(path) > 0 && slices.ContainsFunc(r.open, path.Overlaps)
}

// checkUpdate reports what AWS does with the provider's patch, and whether exec would repair it.
func (r *resource) checkUpdate() {
	if r.repaired == nil {
		return
	}
	obstacles := r.errorsAmong(r.repaired.Findings)
	var refused []document.Path
	if !r.underExec {
		refused = r.reportProviderPatch(len(obstacles) == 0)
	}
	for _, obstacle := range obstacles {
		r.reportObstacle(obstacle, refused)
	}
	r.reportBrokenTemplate(r.repaired.Findings)
	r.reportEffects()
	r.checkOrder()
}

// reportProviderPatch reports what AWS does with the patch as the provider sends it, and returns the paths of the operations that it refuses.
func (r *resource) reportProviderPatch(isRepairable bool) (refused []document.Path) {
	fix := fixWithExec
	if !isRepairable {
		fix = "Change the configuration. `cc-patch exec` would refuse this update too."
	}
	for _, verdict := range r.repaired.Verdicts {
		r.reportVerdict(verdict, fix)
		if verdict.Outcome == ccpatch.OutcomeRefused {
			refused = append(refused, document.ParsePointer(verdict.Path))
		}
	}
	// AWS stops at a refused operation, and then the rest of the patch does nothing.
	if len(refused) == 0 {
		for _, fault := range r.repaired.Faults {
			r.reportFault(fault, fix)
		}
	}
	return refused
}

func (r *resource) reportVerdict(verdict ccpatch.Verdict, fix string) {
	path := document.ParsePointer(verdict.Path)
	why := sentence(verdict.Reason)
	if verdict.Error != "" {
		why += " AWS answers: " + verdict.Error
	}
	if len(r.printable(path)) < len(path) {
		why = "The rest of the path is sensitive, so the reason is not shown."
	}
	switch verdict.Outcome {
	case ccpatch.OutcomeRefused:
		if r.node(path).Is(schema.CreateOnly | schema.ReadOnly) {
			fix = "Undo the change, or replace the resource with -replace."
		}
		r.report(ccpatch.SeverityError, codes.PatchFails, path, fmt.Sprintf("AWS refuses the provider's %q operation here. %s", verdict.Op, why), fix)
	case ccpatch.OutcomeUnconfirmed:
		r.report(ccpatch.SeverityWarning, codes.PatchFails, path, fmt.Sprintf("AWS may refuse or ignore the provider's %q operation here. %s", verdict.Op, why), fix)
	case ccpatch.OutcomeAccepted:
	}
}

// reportFault reports what is wrong with the provider's patch as a whole.
func (r *resource) reportFault(fault ccpatch.Finding, fix string) {
	code := fault.Code
	switch {
	case code == codes.Invalid && r.mayNotHold(fault):
		return
	case code == codes.Invalid:
		code = codes.PatchFails
	case code == codes.NotRemovable:
		code = codes.RemovalIgnored
	case code == codes.WrongItem:
		fault.Severity = ccpatch.SeverityError
	case code == codes.Omitted && r.overwritesImport(), code == codes.Dropped && r.outside != nil:
		// The findings on imports and on outside changes say more about these.
		return
	}
	r.report(fault.Severity, code, document.ParsePointer(fault.Path), fault.Message, fix)
}

// reportObstacle reports an error of the repair, for which exec would refuse the update.
func (r *resource) reportObstacle(obstacle ccpatch.Finding, refused []document.Path) {
	path := document.ParsePointer(obstacle.Path)
	switch {
	case obstacle.Code == codes.BrokenTemplate:
	case slices.Contains(forbiddenCodes, obstacle.Code):
		r.reportAs(codes.Forbidden, obstacle)
	case slices.Contains(failingCodes, obstacle.Code):
		if !slices.ContainsFunc(refused, path.Overlaps) {
			r.reportAs(codes.PatchFails, obstacle)
		}
		// A pipeline that gives --ignore patch-fails must still hear of this.
		r.report(ccpatch.SeverityWarning, codes.ExecRefuses, nil,
			"No repair can make this patch work, so `cc-patch exec` would refuse it.", "Correct what the patch-fails findings name.")
	default:
		r.report(ccpatch.SeverityWarning, codes.ExecRefuses, path, "`cc-patch exec` would refuse this update. "+obstacle.Message, cmp.Or(obstacle.Fix, fixValue))
	}
}

// reportEffects passes on what the update does by sending a write-only value, with or without exec.
// Nothing can avoid that, so it is a warning only if it destroys data.
func (r *resource) reportEffects() {
	for _, finding := range r.repaired.Findings {
		if finding.Code != codes.Effect {
			continue
		}
		path := document.ParsePointer(finding.Path)
		severity, fix := ccpatch.SeverityInfo, finding.Fix
		if r.node(path).Sending().Risk == schema.Destroys {
			severity, fix = ccpatch.SeverityWarning, cmp.Or(fix, "Apply the plan only if you mean that.")
		}
		r.report(severity, codes.Effect, path, finding.Message, fix)
	}
}

// checkOrder notes each list in which awscc's patch picks an item by its position, unless the resource was read.
// awscc's state keeps the configuration's order, so the plan does not show the order that AWS has.
func (r *resource) checkOrder() {
	if !r.isAWSCC() || r.state != nil || r.underExec || r.failure != "" {
		return
	}
	for _, op := range r.patch {
		path := document.ParsePointer(op.Path)
		for depth := range path {
			list := r.before.Values.At(path[:depth])
			hasSeveralItems := list.Kind() == document.Array && list.Len() > 1
			if hasSeveralItems && r.node(path[:depth]).Is(schema.Unordered|schema.Tags) {
				r.notChecked(path[:depth], "The patch picks an item of this list by its index. If AWS holds the items in another order, the wrong item changes.",
					"Run the check without --offline to see the order. `cc-patch exec -- terraform apply` changes the right item in any order.")
			}
		}
	}
}
