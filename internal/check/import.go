package check

import (
	"cmp"
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/render"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/terraform"
)

const notImported = "This value is write-only, so the import did not read it."

// overwritesImport reports whether awscc is about to update a resource whose write-only values it has never seen.
// The import may be an earlier one, which shows in a required value that the state lacks.
func (r *resource) overwritesImport() bool {
	if !r.isAWSCC() || r.schema == nil || r.Action != terraform.Update {
		return false
	}
	losable := schema.Of(r.schema).Losable()
	return r.Importing && len(losable) > 0 || slices.ContainsFunc(losable, func(path document.Path) bool {
		return len(path) == 1 && r.root().Requires(path[0]) && !r.before.Values.Has(path)
	})
}

// checkImport reports the write-only values that the first update after an import drops.
func (r *resource) checkImport() {
	if !r.overwritesImport() {
		return
	}
	fix := "Declare the whole value, which `cc-patch get " + r.typeName + " ID -o hcl` prints."
	if r.state != nil && r.repaired != nil && !r.repaired.Stopped() {
		if r.underExec {
			return
		}
		fix += " Or apply with `cc-patch exec -- terraform apply`, which keeps what is not declared."
	}
	for _, pattern := range schema.Of(r.schema).Losable() {
		isUnknown := slices.ContainsFunc(r.after.Unknown, pattern.Overlaps)
		mayBeContainer := isUnknown && !r.node(pattern).Allows(document.String)
		hasParent := r.after.Values.Has(pattern[:len(pattern)-1])
		switch {
		case r.outside != nil && slices.Contains(r.outside.State.Hydration.Known, pattern.String()):
			r.reportWiped(pattern, fix)
		case r.after.Values.At(pattern).IsContainer() || mayBeContainer:
			r.report(ccpatch.SeverityWarning, codes.ImportWipes, pattern,
				notImported+" The update replaces all of it, and wipes every setting other than "+r.memberNames(pattern)+".",
				fix+" Without --offline, the check lists the settings that it can read.")
		case r.after.Values.Has(pattern) || !hasParent || isUnknown:
		case r.node(pattern).Is(schema.HarmfulToOmit):
			r.report(ccpatch.SeverityWarning, codes.ImportWipes, pattern, notImported+" An update that leaves it out resets or deletes it.", "Declare it.")
		default:
			r.notChecked(pattern, notImported+" If it is set, the update may drop it.", "Declare it if it is set.")
		}
	}
}

func (r *resource) reportWiped(pattern document.Path, fix string) {
	var wiped []string
	for _, difference := range r.outside.Differences {
		path := document.ParsePointer(difference.Path)
		if difference.Declared == nil && pattern.Covers(path) {
			named := r.named(r.printable(path))
			wiped = append(wiped, cmp.Or(render.Dotted(named[min(len(pattern), len(named)):].String()), "all of it"))
		}
	}
	if len(wiped) > 0 {
		r.report(ccpatch.SeverityError, codes.ImportWipes, pattern, notImported+" The update wipes "+list(wiped)+".", fix)
	}
	for _, path := range r.after.Unknown {
		if pattern.Overlaps(path) {
			r.notChecked(path, "This value is not known until the apply, so it was not compared with the one that it replaces.", fix)
		}
	}
}

// memberNames names what the configuration declares inside a value.
func (r *resource) memberNames(path document.Path) string {
	var names []string
	for _, member := range r.after.Values.At(path).Members() {
		if r.node(path).HasProperty(member.Key) {
			names = append(names, r.named(path.Child(member.Key))[len(path)])
		}
	}
	if len(names) == 0 {
		return "those that are declared"
	}
	return list(names)
}
