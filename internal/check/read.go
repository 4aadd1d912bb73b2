package check

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/dialect"
	"github.com/ccpatch/ccpatch/internal/drift"
)

// purpose is why a resource is read.
type purpose int

const (
	notRead purpose = iota
	// forImport compares an imported resource with what its first update will send.
	forImport
	// forOutsideChange compares a launch template with Terraform's state.
	forOutsideChange
	// forRepair only lets the provider's patch be tried on what AWS holds.
	forRepair
)

// readAndRepair reads the resources about which the plan leaves something out, and repairs each provider's patch.
func (v *review) readAndRepair(ctx context.Context, uses []use) error {
	movedTo := map[*resource]bool{}
	for i := range uses {
		u := &uses[i]
		if u.movesToExistingVersion() {
			movedTo[u.template] = true
		}
		if u.template != nil && u.template.makesVersion() {
			u.user.awaitsVersion = true
		}
	}
	wanted := map[purpose][]*resource{}
	for _, r := range v.resources {
		why := r.purpose(movedTo[r])
		wanted[why] = append(wanted[why], r)
	}
	if v.Checker != nil && len(wanted[notRead]) < len(v.resources) {
		v.read(ctx, wanted)
	}
	var repairs errgroup.Group
	repairs.SetLimit(drift.DefaultConcurrency)
	for _, r := range v.resources {
		repairs.Go(func() error {
			r.repair(ctx)
			return ctx.Err()
		})
	}
	err := repairs.Wait()
	for _, r := range v.resources {
		if r.failure != "" {
			v.fail(r.Address + ": " + r.failure)
		}
	}
	return err
}

// purpose returns why the resource is read. isMovedTo says that a group moves to this template's latest version.
func (r *resource) purpose(isMovedTo bool) purpose {
	isRecordedTemplate := r.kind == launchTemplate && r.before.Values.Exists()
	versionMatters := isMovedTo || r.makesVersion()
	switch {
	case r.overwritesImport():
		return forImport
	case isRecordedTemplate && versionMatters:
		return forOutsideChange
	case r.patchKnown:
		return forRepair
	}
	return notRead
}

func (v *review) read(ctx context.Context, wanted map[purpose][]*resource) {
	checker, err := v.Checker()
	if err != nil {
		v.fail(err.Error())
		return
	}
	skippedAll := true
	for _, why := range []purpose{forImport, forOutsideChange, forRepair} {
		checker.Prune = why == forImport
		results := checker.Check(ctx, declarations(wanted[why], why))
		for i, r := range wanted[why] {
			r.take(why, &results[i])
			skippedAll = skippedAll && results[i].WasSkipped()
		}
	}
	if skippedAll {
		v.fail("none of the plan's resources was read, since they are or may be in another account; run the check with the credentials that the provider uses")
	}
}

// declarations returns what each resource is compared with.
func declarations(resources []*resource, why purpose) *dialect.State {
	var state dialect.State
	for _, r := range resources {
		model := map[purpose]dialect.Model{forImport: r.after, forOutsideChange: r.before}[why]
		state.Resources = append(state.Resources, dialect.Resource{
			Type: r.typeName, TypeVersionID: r.After.Get("type_version_id").Text(), Identifier: r.Before.Get("id").Text(), Place: r.Place,
			Model: func(*ccpatch.Schema) (dialect.Model, error) { return model, nil },
		})
	}
	return &state
}

func (r *resource) take(why purpose, result *drift.Result) {
	switch {
	case result.Error != "":
		r.failure = result.Error
	case result.State != nil:
		r.state, r.client = result.State, result.Client
		if why != forRepair {
			r.outside = result
		}
	case result.Status == drift.Deleted:
		r.failure = "the resource does not exist in this account and region; run the check with the credentials and the region that the provider uses"
	default:
		r.notChecked(nil, "The resource was checked from the plan alone, because it was not read. "+result.Gaps[0].Reason, "")
	}
}
