package check

import (
	"context"
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/dialect"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/drift"
	"github.com/ccpatch/ccpatch/internal/render"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/terraform"
)

const (
	templateType      = ec2.LaunchTemplateType
	groupType         = "AWS::AutoScaling::AutoScalingGroup"
	configurationType = "AWS::AutoScaling::LaunchConfiguration"
	nodeGroupType     = "AWS::EKS::Nodegroup"
)

// resource is one change under review.
type resource struct {
	*terraform.Change
	// typeName is the Cloud Control type, or the one that a resource of the aws provider matches.
	typeName string
	// schema may be nil.
	schema *ccpatch.Schema
	// before and after are set for awscc, given a schema, and for aws_cloudcontrolapi_resource.
	// What is unknown in after is only what the configuration derives; open also has what the provider will fill in.
	before, after dialect.Model
	open          []document.Path
	// properties is what an aws_cloudcontrolapi_resource last read.
	properties document.Value
	// outside is how the resource differs from what Terraform believes, if it was read.
	outside  *drift.Result
	findings []ccpatch.Finding
}

func (v *review) newResource(ctx context.Context, change *terraform.Change) *resource {
	r := &resource{Change: change, typeName: change.TypeName()}
	switch r.Type {
	case classicTemplate:
		r.typeName = templateType
	case classicConfiguration:
		r.typeName = configurationType
	case classicGroup:
		r.typeName = groupType
	case classicNodeGroup:
		r.typeName = nodeGroupType
	}
	switch {
	case r.isAWSCC():
		r.schema = v.schema(ctx, schemaKey{typeName: r.typeName})
		r.readAttributes()
	case r.isGeneric() && r.typeName != "":
		r.schema = v.schema(ctx, schemaKey{r.typeName, r.After.Get("type_version_id").Text(), r.Schema})
		r.readDesiredState()
	case r.Type == classicTemplate && r.exposesTags(), r.Type == classicConfiguration && r.Action == terraform.Replace:
		r.schema = v.schema(ctx, schemaKey{typeName: r.typeName})
	}
	if r.schema == nil && (r.isAWSCC() || r.isGeneric() && r.Action != terraform.NoOp) {
		r.notChecked(nil, "no schema for its type is at hand", "give --schemas, or run without --offline")
	}
	return r
}

func (r *resource) isAWSCC() bool { return terraform.IsAWSCC(r.Type) }

// isGeneric reports whether the resource is an aws_cloudcontrolapi_resource.
func (r *resource) isGeneric() bool { return r.Type == terraform.CloudControlResource }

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
			r.notChecked(path, "is not in the schema at hand", "give newer schemas with --schemas")
		}
	}
}

func (r *resource) readDesiredState() {
	// With no earlier state, before is simply empty.
	r.before, _ = r.Before.DesiredState()
	r.properties, _ = document.ParseString(r.Before.Get("properties").Text())
	var err error
	if r.after, err = r.After.DesiredState(); err != nil {
		r.after.Values = document.Value{}
		r.reportAt(ccpatch.SeverityError, codes.PatchFails, nil, err.Error(), "make it with jsonencode")
	}
	if r.open = r.after.Unknown; len(r.open) > 0 && r.Action == terraform.Update {
		r.notChecked(nil, "desired_state is not known until the apply, so neither is the patch", fixWithExec)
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
	if len(r.findings) == 0 || r.findings[len(r.findings)-1] != finding {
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
