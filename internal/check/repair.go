package check

import (
	"context"
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/terraform"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
)

// providerPatch returns the patch that the provider will send, and whether that can be told from the plan.
func (r *resource) providerPatch() (patch ccpatch.Patch, known bool) {
	hasBothSides := r.schema != nil && r.before.Values.Exists() && r.after.Values.Exists()
	if r.Action != terraform.Update || !hasBothSides {
		return nil, false
	}
	if r.isGeneric() {
		// The provider makes no call if only its other arguments change.
		changed := r.Before.Get("desired_state").Text() != r.After.Get("desired_state").Text()
		return terraform.DesiredStatePatch(r.before.Values, r.after.Values), changed
	}
	patch = terraform.AWSCCPatch(r.schema, r.before.Values, r.desired())
	return patch, len(patch) > 0
}

// desired returns what the resource will be, with each value that is not known yet as it was.
func (r *resource) desired() document.Value {
	desired := r.after.Values
	for _, path := range r.open {
		// An index may by now be another item's.
		if slices.Equal(path, path.Pattern()) {
			desired = desired.WithAt(path, r.before.Values.At(path))
		}
	}
	return desired
}

// recordedRead returns what GetResource returns, as far as the plan tells.
func (r *resource) recordedRead() document.Value {
	if r.properties.Kind() == document.Object {
		return r.properties
	}
	return document.Overlay(document.NewObject(), r.root().Without(r.before.Values, schema.WriteOnly))
}

// offlineState stands in for a resource that was not read.
func (r *resource) offlineState(read, writeOnly document.Value) *live.State {
	return &live.State{
		Resource: live.Resource{Type: r.typeName, Identifier: r.Before.Get("id").Text()}, Schema: r.schema, Offline: true,
		Live: read.JSON(), Hydration: ccpatch.Hydration{Values: writeOnly.JSON(), Known: r.schema.WriteOnly()},
	}
}

// repair makes the repair that exec would make of the provider's patch. For a resource that
// was not read, the plan's own record stands in for it, write-only values included.
func (r *resource) repair(ctx context.Context) {
	if !r.patchKnown {
		return
	}
	request := ccpatch.RepairRequest{
		Patch: r.patch.Document(), ResendsWriteOnly: r.isAWSCC(), IndexesDeclared: r.isGeneric(),
		Prior: r.before.Values.JSON(), PriorSecrets: document.Pointers(slices.Concat(r.before.Sensitive, r.after.Sensitive)),
	}
	if r.state != nil {
		planned, err := r.client.RepairState(ctx, r.state, request)
		if err == nil {
			r.keep(planned.Repaired)
			if err := r.state.FailedRead(); err != nil {
				r.failure = err.Error()
			}
			return
		}
		r.state, r.failure = nil, "its patch could not be tried on what AWS holds"+r.cause(err)
	}
	recorded := r.offlineState(r.recordedRead(), holding(r.root(), r.before.Values, schema.WriteOnly))
	planned, err := launchtemplate.Offline().RepairState(ctx, recorded, request)
	if err != nil {
		r.cannotPlan(err)
		return
	}
	r.keep(planned.Repaired)
}

// keep stores a repair. Its models are needed only to compare outside changes with, and a large plan has many.
func (r *resource) keep(repaired *ccpatch.Repaired) {
	kept := *repaired
	kept.Patch, kept.Changes = nil, nil
	if r.outside == nil {
		kept.Plan = *kept.WithoutDetails()
	}
	r.repaired = &kept
}

// cause ends a sentence with an error, unless that could quote a sensitive value.
func (r *resource) cause(err error) string {
	if len(r.after.Sensitive)+len(r.before.Sensitive) > 0 {
		return "."
	}
	return ": " + sentence(err.Error())
}

func (r *resource) cannotPlan(err error) {
	r.notChecked(nil, "The declaration could not be checked against its schema"+r.cause(err), "Correct the declaration, or "+fixSchemas)
}
