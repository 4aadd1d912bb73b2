package check

import (
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/terraform"
)

// checkRemovals reports the write-only values that the plan keeps although the configuration lacks them.
// No read can have put those in the state. A readable one may be the service's default, so it proves nothing.
func (r *resource) checkRemovals() {
	stays := r.Action == terraform.NoOp || r.Action == terraform.Update
	if !r.isAWSCC() || r.schema == nil || !stays {
		return
	}
	kept := holding(r.root(), r.after.Values, schema.WriteOnly)
	if kept.Len() == 0 || !r.HasConfiguration() {
		return
	}
	constants, err := r.Constants()
	if err != nil {
		r.cannotPlan(err)
		return
	}
	configured := terraform.Attributes{Value: constants}.Model(r.schema)
	for _, path := range configured.Unknown {
		if kept.At(path).IsContainer() && r.before.Values.Has(path) {
			r.notChecked(path, "This attribute is not constant, so the plan does not show whether awscc is keeping a setting that you removed from it.",
				"Run `cc-patch get` on the resource, and compare the result with the configuration.")
		}
		kept = kept.WithAt(path, document.Value{})
	}
	for _, path := range r.keptOnly(kept, holding(r.root(), configured.Values, schema.WriteOnly)) {
		r.report(ccpatch.SeverityWarning, codes.RemovalIgnored, path,
			"This is not in the configuration, but awscc keeps it in the state and sends it with every update.",
			"Declare the value that you want. To unset it, run `cc-patch apply --unset` and `terraform state rm`, then import the resource with the file that `cc-patch get -o hcl` prints.")
	}
}

// keptOnly returns the write-only members that kept has and configured lacks.
func (r *resource) keptOnly(kept, configured document.Value) []document.Path {
	if document.Equal(kept, configured) {
		return nil
	}
	plan, err := ccpatch.PlanUpdate(r.schema, ccpatch.Request{
		Live: []byte("{}"), Hydration: ccpatch.Hydration{Values: kept.JSON(), Known: r.schema.WriteOnly()},
		Prior: configured.JSON(), Desired: configured.JSON(), Prune: true,
	})
	if err != nil {
		r.cannotPlan(err)
		return nil
	}
	var paths []document.Path
	for _, change := range plan.Changes {
		path := document.ParsePointer(change.Path)
		value, _ := document.Parse(change.Before)
		// The configuration decides which items a list has, unless ignore_changes says otherwise.
		_, isItem := document.ParseIndex(path[len(path)-1])
		n, isRemovedMember := r.node(path), change.After == nil && !isItem
		if isRemovedMember && n.Is(schema.WriteOnly) && !isDefaults(n, value) && !r.isOpen(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// isDefaults reports whether a value holds only the schema's defaults, which awscc fills in itself.
func isDefaults(n *schema.Node, value document.Value) bool {
	if value.Kind() != document.Object {
		return document.Equal(n.Coerce(n.Default()), n.Coerce(value))
	}
	return !slices.ContainsFunc(value.Members(), func(m document.Member) bool { return !isDefaults(n.Member(m.Key), m.Value) })
}
