package check

import (
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/drift"
	"github.com/ccpatch/ccpatch/internal/patch"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/terraform"
)

// hasNewerVersion reports whether the template has had a version made since the plan.
func (r *resource) hasNewerVersion() bool {
	read, _ := document.Parse(r.outside.State.Live)
	return r.latest() != "" && read.Get(latestProperty).Text() != r.latest()
}

// wasCompared reports whether outside compares the template's state with the version that the plan calls the latest.
func (r *resource) wasCompared() bool {
	return r.outside != nil && !r.hasNewerVersion() && r.before.Values.Get(dataProperty).Exists()
}

// outsideChanges returns the values at or under a path that are neither as the state has them nor as they are to be.
func (r *resource) outsideChanges(within document.Path) (changes []drift.Difference) {
	if r.outside == nil {
		return nil
	}
	for _, difference := range r.outside.Differences {
		adopted := r.Action == terraform.Update && difference.IsIn(schema.Of(r.schema), r.after.Values)
		if within.Covers(document.ParsePointer(difference.Path)) && !adopted {
			changes = append(changes, difference)
		}
	}
	return changes
}

func (r *resource) listChanges(changes []drift.Difference) string {
	var names []string
	for _, difference := range changes {
		names = append(names, r.dotted(document.ParsePointer(difference.Path)))
	}
	return list(names)
}

// checkOutsideChange reports what a template's new version will do with changes that Terraform cannot see.
func (r *resource) checkOutsideChange() {
	if r.kind != launchTemplate || r.isClassic() {
		return
	}
	const fix = "See the change with `cc-patch drift`, and copy what you want to keep into the configuration."
	changes := r.outsideChanges(nil)
	switch {
	case r.outside != nil && r.hasNewerVersion():
		r.reportAt(ccpatch.SeverityWarning, codes.OutsideChange, nil, "The template's latest version has changed since the plan was made.", "Plan again.")
	case !r.makesVersion() || r.overwritesImport():
	case len(changes) > 0:
		r.reportAt(ccpatch.SeverityWarning, codes.OutsideChange, nil,
			"The template was changed outside Terraform, in "+r.listChanges(changes)+", and the plan does not show it."+r.fateOf(changes), fix)
	case r.outside == nil && r.surelyChangedOutside():
		r.reportAt(ccpatch.SeverityWarning, codes.OutsideChange, nil,
			"The template has versions that were made outside Terraform. The plan does not show what they changed, and the update may undo it.", fix)
	case r.outside == nil:
		r.notChecked(nil, "The template was not read, so a change that was made to it outside Terraform would go unnoticed.", fixOnline)
	}
}

// fateOf says what the update does with outside changes: awscc by itself, and exec by the repair that it would make.
func (r *resource) fateOf(changes []drift.Difference) (sentences string) {
	if r.isAWSCC() {
		sentences = " The provider's update undoes that change."
	}
	if r.state == nil || r.repaired == nil || r.repaired.Stopped() {
		return sentences
	}
	after := patch.Of(&r.repaired.Plan).Target
	kept := slices.DeleteFunc(slices.Clone(changes), func(d drift.Difference) bool { return !d.IsIn(schema.Of(r.schema), after) })
	switch len(kept) {
	case 0:
		return sentences + " Under `cc-patch exec`, the new version has what is declared."
	case len(changes):
		return sentences + " Under `cc-patch exec`, the new version keeps it."
	}
	return sentences + " Under `cc-patch exec`, the new version keeps " + r.listChanges(kept) + ", and has the rest as declared."
}
