package check

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/dialect"
	"github.com/ccpatch/ccpatch/internal/drift"
	"github.com/ccpatch/ccpatch/live"
)

const fromPlanAlone = "The resource was checked from the plan alone, because "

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
	var client *live.Client
	if v.Checker != nil && len(wanted[notRead]) < len(v.resources) {
		client = v.read(ctx, wanted)
	}
	var repairs errgroup.Group
	repairs.SetLimit(drift.DefaultConcurrency)
	for _, r := range v.resources {
		repairs.Go(func() error {
			r.repair(ctx, client)
			return ctx.Err()
		})
	}
	return repairs.Wait()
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

// read reads the wanted resources. It returns the client that read them, or nil if there is none to be had.
func (v *review) read(ctx context.Context, wanted map[purpose][]*resource) *live.Client {
	purposes := []purpose{forImport, forOutsideChange, forRepair}
	checker, err := v.Checker()
	if err != nil {
		for _, why := range purposes {
			for _, r := range wanted[why] {
				v.readFailed(r, why, "", err.Error())
			}
		}
		return nil
	}
	for _, why := range purposes {
		checker.Prune = why == forImport
		results := checker.Check(ctx, declarations(wanted[why], why))
		for i, r := range wanted[why] {
			v.take(r, why, &results[i])
		}
	}
	return checker.Client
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

func (v *review) take(r *resource, why purpose, result *drift.Result) {
	switch {
	case result.Error != "":
		v.readFailed(r, why, r.Address+": ", result.Error)
	case result.State != nil:
		r.state = result.State
		if why != forRepair {
			r.outside = result
		}
	case result.Status == drift.Deleted:
		r.notChecked(nil, fromPlanAlone+"it was not found in this account and region.", "Run the check with the credentials and the region that the provider uses.")
	default:
		r.notChecked(nil, fromPlanAlone+"it was not read. "+result.Gaps[0].Reason, "")
	}
}

// readFailed fails the review if a finding depends on the read. Any other update can be checked
// nearly as well from the plan, so the review needs no permission to read every type.
func (v *review) readFailed(r *resource, why purpose, prefix, message string) {
	if why == forRepair {
		r.notChecked(nil, fromPlanAlone+"it could not be read: "+sentence(message), "")
		return
	}
	v.fail(prefix + message)
}
