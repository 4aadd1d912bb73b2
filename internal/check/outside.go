package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/dialect"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/drift"
	"github.com/ccpatch/ccpatch/internal/render"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/terraform"
)

// readOutside reads the resources of which the plan hides something that matters.
func (v *review) readOutside(ctx context.Context, uses []use) error {
	if v.Checker == nil {
		return nil
	}
	movedTo := map[*resource]bool{}
	for i := range uses {
		if uses[i].movesToExistingVersion() {
			movedTo[uses[i].template] = true
		}
	}
	var imports, templates []*resource
	for _, r := range v.resources {
		switch {
		case r.overwritesImport():
			imports = append(imports, r)
		case r.typeName == templateType && r.before.Values.Exists() && (r.makesVersion() || movedTo[r]):
			templates = append(templates, r)
		}
	}
	if err := v.compare(ctx, imports, true); err != nil {
		return err
	}
	return v.compare(ctx, templates, false)
}

// compare sets each resource's outside: for an import against what will be sent, and otherwise against the state.
func (v *review) compare(ctx context.Context, resources []*resource, imports bool) error {
	if len(resources) == 0 {
		return nil
	}
	checker, err := v.Checker()
	if err != nil {
		v.fail(err.Error())
		return ctx.Err()
	}
	var state dialect.State
	for _, r := range resources {
		model := r.before
		if imports {
			model = r.after
		}
		state.Resources = append(state.Resources, dialect.Resource{
			Type: r.typeName, Identifier: r.Before.Get("id").Text(), Place: r.Place,
			Model: func(*ccpatch.Schema) (dialect.Model, error) { return model, nil },
		})
	}
	checker.Prune = imports
	results, err := checker.Check(ctx, &state)
	if err != nil {
		return err
	}
	for i, r := range resources {
		switch result := &results[i]; {
		case result.Error != "":
			v.fail(r.Address + ": " + result.Error)
		case result.State != nil:
			r.outside = result
		case result.Status == drift.Deleted:
			r.notChecked(nil, "was not found in our account and region, so it was checked as if offline", "run with the settings that the provider has")
		default:
			r.notChecked(nil, "was checked as if offline: it "+result.Gaps[0].Reason, "")
		}
	}
	return nil
}

// hasNewerVersion reports whether the template has had a version made since the plan.
func (r *resource) hasNewerVersion() bool {
	read, _ := document.Parse(r.outside.State.Live)
	return r.typeName == templateType && r.latest() != "" && read.Get("LatestVersionNumber").Text() != r.latest()
}

// wasCompared reports whether outside compares the template's state with the version that the plan calls the latest.
func (r *resource) wasCompared() bool {
	return r.outside != nil && !r.hasNewerVersion() && r.before.Values.Get("LaunchTemplateData").Exists()
}

// outsidePaths names the values at or under a pointer that are neither as the state has them nor as they are to be.
func (r *resource) outsidePaths(pointer string) (names []string) {
	if r.outside == nil {
		return nil
	}
	for _, difference := range r.outside.Differences {
		path := document.ParsePointer(difference.Path)
		actual, _ := document.Parse(difference.Actual)
		planned := r.node(path).Coerce(r.after.Values.At(path))
		adopted := r.Action == terraform.Update && !difference.Unnamed && (document.Equal(planned, actual) || !planned.Exists() && !actual.Exists())
		if document.ParsePointer(pointer).Covers(path) && !adopted {
			names = append(names, r.dotted(path))
		}
	}
	return names
}

// checkOutsideChange reports what a template's new version will do with changes that Terraform cannot see.
func (r *resource) checkOutsideChange() {
	if r.typeName != templateType || r.Type == classicTemplate {
		return
	}
	const fix = "see the change with `cc-patch drift`, and copy what you want to keep into the configuration"
	effect := "; the update undoes that unseen"
	if r.isGeneric() {
		effect = "; a repaired patch carries that into the new version unseen"
	}
	switch differing := r.outsidePaths(""); {
	case r.outside != nil && r.hasNewerVersion():
		r.reportAt(ccpatch.SeverityWarning, codes.OutsideChange, nil, "has another latest version than when the plan was made", "plan again")
	case !r.makesVersion() || r.overwritesImport():
	case len(differing) > 0:
		r.reportAt(ccpatch.SeverityWarning, codes.OutsideChange, nil, "was changed outside the configuration, in "+list(differing)+effect, fix)
	case r.outside == nil && r.surelyChangedOutside():
		r.reportAt(ccpatch.SeverityWarning, codes.OutsideChange, nil, "has versions that were made outside the configuration"+effect, fix)
	case r.outside == nil:
		r.notChecked(nil, "was not read, so a change to its data from outside the configuration would not show", "run without --offline, with access to the template")
	}
}

// overwritesImport reports whether awscc is about to update a resource whose write-only values it has never seen.
// The import may be an earlier one, which shows in a required value that the state lacks.
func (r *resource) overwritesImport() bool {
	if !r.isAWSCC() || r.schema == nil || r.Action != terraform.Update || len(r.losable()) == 0 {
		return false
	}
	return r.Importing || slices.ContainsFunc(r.losable(), func(path document.Path) bool {
		return len(path) == 1 && r.root().Requires(path[0]) && !r.before.Values.Has(path)
	})
}

// losable returns the write-only patterns whose values an update can drop.
func (r *resource) losable() []document.Path {
	return slices.DeleteFunc(slices.Clone(schema.Of(r.schema).WriteOnly()), func(pattern document.Path) bool {
		n := r.node(pattern)
		return !n.Is(schema.OutermostWriteOnly) || n.Is(schema.Directive|schema.CreateOnly|schema.ReadOnly|schema.KeptIfOmitted)
	})
}

// checkImport reports the write-only values that the first update after an import drops.
func (r *resource) checkImport() {
	if !r.overwritesImport() {
		return
	}
	fix := "declare all of it, as `cc-patch get " + r.typeName + " ID -o hcl` prints it"
	for _, pattern := range r.losable() {
		declared, parent := r.after.Values.At(pattern), pattern[:len(pattern)-1]
		switch {
		case r.outside != nil && slices.Contains(r.outside.State.Hydration.Known, pattern.String()):
			r.reportWiped(pattern, fix)
		case declared.IsContainer() || slices.ContainsFunc(r.after.Unknown, pattern.Overlaps) && !r.node(pattern).Allows(document.String):
			r.report(ccpatch.SeverityWarning, codes.ImportWipes, pattern,
				"is write-only, so the import did not read it, and the update replaces it whole: whatever it holds now beyond "+r.memberNames(pattern)+" is wiped",
				fix+"; without --offline, check compares what it can read")
		case r.after.Values.Has(pattern) || !r.after.Values.Has(parent) || slices.ContainsFunc(r.after.Unknown, pattern.Overlaps):
		case r.node(pattern).Is(schema.HarmfulToOmit):
			r.report(ccpatch.SeverityWarning, codes.ImportWipes, pattern, "is write-only, so the import did not read it, and an update without it does harm", "declare it")
		default:
			r.notChecked(pattern, "is write-only and not declared; if it is set, the update after the import may drop it", "declare it if it is set")
		}
	}
}

func (r *resource) reportWiped(pattern document.Path, fix string) {
	var wiped []string
	for _, difference := range r.outside.Differences {
		if path := document.ParsePointer(difference.Path); difference.Declared == nil && pattern.Covers(path) {
			named := r.named(r.printable(path))
			wiped = append(wiped, cmp.Or(render.Dotted(named[min(len(pattern), len(named)):].String()), "all of it"))
		}
	}
	if len(wiped) > 0 {
		r.report(ccpatch.SeverityError, codes.ImportWipes, pattern, "is write-only, so the import did not read it, and the update wipes "+list(wiped), fix)
	}
	for _, path := range r.after.Unknown {
		if pattern.Overlaps(path) {
			r.notChecked(path, "is not known until the apply, so what it replaces was not compared", fix)
		}
	}
}

// memberNames names what the configuration declares inside a value.
func (r *resource) memberNames(path document.Path) string {
	var names []string
	for _, member := range r.after.Values.At(path).Members() {
		if named := r.named(path.Child(member.Key)); r.node(path).HasProperty(member.Key) {
			names = append(names, named[len(path)])
		}
	}
	if len(names) == 0 {
		return "what is declared"
	}
	return list(names)
}
