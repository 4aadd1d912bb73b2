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
	"github.com/ccpatch/ccpatch/live"
)

// resource is one change under review.
type resource struct {
	*terraform.Change
	// typeName is the Cloud Control type, or the one that a resource of the aws provider matches.
	typeName string
	kind     kind
	// schema may be nil.
	schema *ccpatch.Schema
	// before and after are set for awscc, given a schema, and for aws_cloudcontrolapi_resource.
	// What is unknown in after is only what the configuration derives; open also has what the provider will fill in.
	before, after dialect.Model
	open          []document.Path
	// properties is what an aws_cloudcontrolapi_resource last read.
	properties document.Value
	// patch is what the provider will send, if patchKnown.
	patch      ccpatch.Patch
	patchKnown bool
	// awaitsVersion says that the resource refers to a launch template that gets a new version in this plan.
	awaitsVersion bool

	// state is the resource, if it was read, and client is what read it.
	state  *live.State
	client *live.Client
	// outside is how a launch template or an imported resource differs from what Terraform believes, if it was read.
	outside *drift.Result
	// repaired is what exec would make of the patch.
	repaired *ccpatch.Repaired
	// failure says why a read for the resource failed, if one did.
	failure string
	// underExec says that the provider's patch will go through exec.
	underExec bool

	findings []ccpatch.Finding
	reported map[ccpatch.Finding]bool
}

func (v *review) newResource(ctx context.Context, change *terraform.Change) *resource {
	r := &resource{Change: change, typeName: cmp.Or(change.TypeName(), classicTypes[change.Type]), underExec: v.UnderExec, reported: map[ccpatch.Finding]bool{}}
	r.kind = kinds[r.typeName]
	switch {
	case r.isAWSCC():
		r.schema = v.schema(ctx, schemaKey{region: r.Place.Region, typeName: r.typeName})
		r.readAttributes()
	case r.isGeneric() && r.typeName != "":
		r.schema = v.schema(ctx, schemaKey{r.Place.Region, r.typeName, r.After.Get("type_version_id").Text(), r.Schema})
		r.readDesiredState()
	case r.kind == launchConfiguration && r.Action == terraform.Replace:
		r.schema = v.schema(ctx, schemaKey{region: r.Place.Region, typeName: r.typeName})
	}
	if r.lacksSchema() {
		r.notChecked(nil, "There is no schema for this type, so the resource was not checked.", "Give the schemas with --schemas, or run the check without --offline.")
	}
	r.patch, r.patchKnown = r.providerPatch()
	return r
}

func (r *resource) lacksSchema() bool {
	changesDesiredState := r.isGeneric() && r.Action != terraform.NoOp
	return r.schema == nil && (r.isAWSCC() || changesDesiredState)
}

func (r *resource) root() *schema.Node { return schema.Of(r.schema).Root() }

func (r *resource) node(path document.Path) *schema.Node { return schema.Of(r.schema).At(path) }

func (r *resource) readAttributes() {
	if r.schema == nil {
		return
	}
	r.before, r.after = r.Before.Model(r.schema), r.After.Model(r.schema)
	r.open = r.after.Unknown
	r.after.Unknown = slices.DeleteFunc(slices.Clone(r.open), func(path document.Path) bool { return !r.Derives(r.named(path)) })
	if r.Action != terraform.NoOp {
		for _, path := range r.after.Unmatched {
			r.notChecked(path, "This attribute is not in the schema that was found for the type, so it was not checked.", "To check it, "+fixSchemas)
		}
	}
}

func (r *resource) readDesiredState() {
	// With no earlier state, before is simply empty.
	r.before, _ = r.Before.DesiredState()
	r.properties, _ = document.ParseString(r.Before.Get("properties").Text())
	var err error
	r.after, err = r.After.DesiredState()
	if err != nil {
		r.after.Values = document.Value{}
		r.reportAt(ccpatch.SeverityError, codes.PatchFails, nil, "The provider cannot read "+sentence(err.Error()), "Build desired_state with jsonencode.")
	}
	r.open = r.after.Unknown
	if len(r.open) > 0 && r.Action == terraform.Update {
		r.notChecked(nil, "The desired_state is not known until the apply, so the patch could not be checked.",
			"Apply with `cc-patch exec -- terraform apply`, which checks and repairs the patch then.")
	}
}

// declared returns what the resource will be, in the names of its configuration.
func (r *resource) declared() document.Value {
	if r.isGeneric() {
		return r.after.Values
	}
	return r.After.Value
}

// isSensitive reports whether a value of declared is sensitive.
func (r *resource) isSensitive(path document.Path) bool {
	if r.isGeneric() {
		return r.after.IsSensitive(path)
	}
	return r.After.IsSensitive(path...)
}

// named returns a path of the model in the names of the configuration.
func (r *resource) named(path document.Path) document.Path {
	if r.isGeneric() || r.schema == nil {
		return path
	}
	return terraform.AttributePath(r.schema, path)
}

// printable cuts a path of the model short of any key that is part of a secret.
func (r *resource) printable(path document.Path) document.Path {
	if len(path) == 0 {
		return path
	}
	return r.before.Printable(r.schema, r.after.Printable(r.schema, path))
}

// dotted returns a path of the model as messages give it.
func (r *resource) dotted(path document.Path) string {
	return render.Dotted(r.named(r.printable(path)).String())
}

// report adds a finding at a path of the model.
func (r *resource) report(severity ccpatch.Severity, code string, path document.Path, message, fix string) {
	r.reportAt(severity, code, r.named(r.printable(path)), message, fix)
}

// reportAt adds a finding at a path in the names of the configuration.
func (r *resource) reportAt(severity ccpatch.Severity, code string, path document.Path, message, fix string) {
	finding := ccpatch.Finding{Code: code, Severity: severity, Path: path.String(), Message: message, Fix: fix}
	if !r.reported[finding] {
		r.reported[finding] = true
		r.findings = append(r.findings, finding)
	}
}

func (r *resource) notChecked(path document.Path, message, fix string) {
	r.report(ccpatch.SeverityInfo, codes.NotChecked, path, message, fix)
}

// holding returns the properties of a model that have or hold one of the traits.
func holding(root *schema.Node, model document.Value, traits schema.Trait) document.Value {
	return model.Map(func(_ int, key string, member document.Value) document.Value {
		if root.Member(key).Holds(traits) {
			return member
		}
		return document.Value{}
	})
}
