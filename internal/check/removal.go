package check

import (
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/compare"
	"github.com/ccpatch/ccpatch/internal/declare"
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
	s := schema.Of(r.schema)
	declared := declare.Normalise(s, kept, configured)
	return r.appendKept(nil, compare.Models(compare.Input{Resource: &compare.Resource{Schema: s, Known: s.WriteOnly()}, Current: kept, Prior: declared, Desired: declared}))
}

func (r *resource) appendKept(paths []document.Path, p *compare.Place) []document.Path {
	for part := range p.All() {
		// The configuration decides which items a list has, unless ignore_changes says otherwise.
		isKeptMember := part.Intent == compare.Undeclared && part.Item == nil && part.Owner == compare.User
		isSent := part.Node.Is(schema.WriteOnly) && !part.Node.Is(schema.CreateOnly|schema.Directive|schema.KeptIfOmitted)
		switch {
		case part.Reason == compare.ByParts:
			paths = r.appendKept(paths, part)
		case isKeptMember && isSent && !isDefaults(part.Node, part.Current) && !r.isOpen(part.Path()):
			paths = append(paths, part.Path())
		}
	}
	return paths
}

// isDefaults reports whether a value holds only the schema's defaults, which awscc fills in itself.
func isDefaults(n *schema.Node, value document.Value) bool {
	if value.Kind() != document.Object {
		return n.IsValue(n.Default(), value) || n.ReadsAsUnset(value)
	}
	return !slices.ContainsFunc(value.Members(), func(m document.Member) bool { return !isDefaults(n.Member(m.Key), m.Value) })
}
