// Package check reviews a Terraform or OpenTofu plan for the faults that Cloud Control
// and launch templates are known for. It changes nothing, and its findings hold no secret.
package check

import (
	"context"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/drift"
	"github.com/ccpatch/ccpatch/internal/terraform"
	"github.com/ccpatch/ccpatch/live"
)

// Options says where a review gets what the plan lacks.
type Options struct {
	// SchemasIn returns the source that is asked for a schema that the plan does not carry. The region is "" if the plan does not say.
	SchemasIn func(region string) (live.Schemas, error)
	// Fallback, if set, is asked for a schema that the source lacks.
	Fallback live.Schemas
	// SchemasFirst asks the source even for a schema that the plan carries.
	SchemasFirst bool
	// SchemasExpected says that the source should work, so that a fault in it is a failure. Offline there may simply be none.
	SchemasExpected bool
	// Checker returns the way to read resources, and is called only if any needs reading. It is nil offline.
	Checker func() (*drift.Checker, error)
	// UnderExec reviews the updates that cc-patch exec will send, in place of the provider's own.
	UnderExec bool
}

// Report is the result of a review.
type Report struct {
	// Findings are in the order of the plan's resources.
	Findings []Finding `json:"findings"`
	// Resources counts those that were reviewed.
	Resources int `json:"resources"`
	// Failures say which reads failed, or that nothing could be checked. A resource that was not read is checked from the plan alone.
	Failures []string `json:"failures"`
}

// Finding is a finding on one resource. Its path is in the names that the configuration uses.
type Finding struct {
	// Address is empty for the plan as a whole.
	Address string `json:"address"`
	ccpatch.Finding
}

// Count returns how many findings have the severity.
func (r *Report) Count(severity ccpatch.Severity) (n int) {
	for i := range r.Findings {
		if r.Findings[i].Severity == severity {
			n++
		}
	}
	return n
}

// Read reads a plan for [Plan].
func Read(text string) (*terraform.Plan, error) { return terraform.ReadPlan(text, isReviewed) }

// review holds the state of one review.
type review struct {
	Options
	schemas   map[schemaKey]*ccpatch.Schema
	resources []*resource
	failures  []string
}

// Plan reviews a plan.
func Plan(ctx context.Context, plan *terraform.Plan, options Options) (*Report, error) {
	v := &review{Options: options, schemas: map[schemaKey]*ccpatch.Schema{}, failures: []string{}}
	for _, change := range plan.Changes {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		v.resources = append(v.resources, v.newResource(ctx, change))
	}
	uses := findUses(v.resources)
	if err := v.readAndRepair(ctx, uses); err != nil {
		return nil, err
	}
	groups := groupsByConfiguration(v.resources)
	for _, r := range v.resources {
		r.checkCreation(ctx)
		r.checkUpdate()
		r.checkRemovals()
		r.checkImport()
		r.checkOutsideChange()
		r.checkClassicTemplate()
		r.checkReplacement(groups)
	}
	for i := range uses {
		uses[i].check()
	}
	if len(v.failures) == 0 && v.checkedNothing() {
		v.fail("nothing was checked, since there is no schema for the plan's resources; give --schemas, or run the check without --offline")
	}
	return v.report(plan), nil
}

// checkedNothing reports whether the plan changes resources, and none of those has the schema that its review needs.
func (v *review) checkedNothing() bool {
	changed := slices.DeleteFunc(slices.Clone(v.resources), func(r *resource) bool { return r.Action == terraform.NoOp })
	return len(changed) > 0 && !slices.ContainsFunc(changed, func(r *resource) bool { return !r.lacksSchema() })
}

func (v *review) report(plan *terraform.Plan) *Report {
	report := &Report{Findings: []Finding{}, Resources: len(v.resources), Failures: v.failures}
	if plan.Incomplete {
		report.Findings = append(report.Findings, Finding{Finding: ccpatch.Finding{
			Code: codes.Incomplete, Severity: ccpatch.SeverityWarning,
			Message: "Terraform did not finish this plan, or deferred some changes, so those were not checked.", Fix: "Make a complete plan, and check that one.",
		}})
	}
	for _, r := range v.resources {
		for _, finding := range r.findings {
			report.Findings = append(report.Findings, Finding{r.Address, finding})
		}
	}
	return report
}

func (v *review) fail(err string) {
	// When every read fails for one reason, a few examples are enough.
	const most = 10
	if len(v.failures) < most && !slices.Contains(v.failures, err) {
		v.failures = append(v.failures, err)
	}
}

// sentence ends text with a full stop.
func sentence(text string) string { return strings.TrimSuffix(text, ".") + "." }

// list names the first few of many. A finding has room for more of them than a heading has.
func list(names []string) string {
	const most = 12
	names = slices.Compact(slices.Clone(names))
	if len(names) > most {
		return strings.Join(names[:most], ", ") + " and more"
	}
	return strings.Join(names, ", ")
}
