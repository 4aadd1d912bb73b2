// Package patch is the planner. It decides over a comparison what the resource should become, and turns that
// into operations that Cloud Control accepts. It knows no resource type: all that differs by type comes from the schema and its rules.
package patch

import (
	"github.com/ccpatch/ccpatch/internal/compare"
	"github.com/ccpatch/ccpatch/internal/declare"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/finding"
	"github.com/ccpatch/ccpatch/internal/selector"
)

// Request is the parsed form of ccpatch.Request, which documents the fields.
type Request struct {
	compare.Resource
	declare.Input
	Lossy, Failed, AllowLoss []document.Path
	Ignore                   []selector.Resolved
	Partial, Prune           bool
	TriesRefused             bool
	Mode                     Mode
	// WasApplied and WasImported say where Prior came from. Neither is set if the caller does not know.
	WasApplied, WasImported bool
}

// Action is what a plan calls for.
type Action string

// The actions.
const (
	None    Action = "none"
	Update  Action = "update"
	Replace Action = "replace"
	Blocked Action = "blocked"
)

// Plan is the planner's result.
type Plan struct {
	// Resource is what the plan was made from.
	*compare.Resource
	Action     Action
	Operations []Operation
	Changes    []Change
	Findings   finding.List
	Recomputed []document.Path
	// Current is live with the hydrated values, and Target is the model to reach.
	Current, Target document.Value
	// Comparison is what the plan was decided from. A repair that is refused has none.
	Comparison *compare.Place
}

// facts is all that is known before anything is decided. Nothing changes it.
type facts struct {
	*Request
	declared *declare.Declarations
	// root is the comparison of the whole model.
	root *compare.Place
}

// gather reads the declarations and compares the resource with them. An error means that the declaration is malformed.
func gather(r Request) (*facts, error) {
	current := r.Current()
	declared, err := declare.Read(&r.Resource, current, r.Input)
	if err != nil {
		return nil, err
	}
	r.Schema = declared.Schema
	f := &facts{Request: &r, declared: declared}
	f.root = compare.Models(compare.Input{
		Resource: &r.Resource, Current: current, Prior: declared.Prior, Desired: declared.Desired, HasPrior: f.hasPrior(), Typed: declared.Typed,
		IgnoredCurrent: selector.Set(r.Schema, r.Ignore, current), IgnoredDesired: selector.Set(r.Schema, r.Ignore, declared.Desired),
	})
	return f, nil
}

// hasPrior reports whether a value that prior lacks was not declared last time. An empty prior says nothing, and a repair's is only a read.
func (f *facts) hasPrior() bool { return f.Prior.Len() > 0 && f.Mode != Repairing }

// Make plans one request. An error means that the declaration is malformed.
//
// Data flows one way:
//
//  1. Read desired, prior and the edits as two declarations (package declare).
//  2. Compare the resource with them, once (package compare).
//  3. Decide what each place should become, by the tables in table.go (decide.go).
//  4. If a create-only value changes, stop with a replacement (replace.go).
//  5. Make the model that the handler should get (outgoing.go, sending.go), and validate it (validate.go).
//  6. Block whatever would lose a value (loss.go) or be refused (refusals.go), and say what the update will do (effects.go).
//  7. Compare that model with live, which gives the operations (operations.go).
func Make(r Request) (*Plan, error) {
	f, err := gather(r)
	if err != nil {
		return nil, err
	}
	d := decide(f)
	plan := &Plan{Resource: &f.Resource, Action: None, Current: f.root.Current, Target: f.root.Current, Comparison: f.root}
	switch isForbidden := d.checkTags(); {
	case len(d.changes) == 0 && isForbidden:
		plan.Action = Blocked
	case len(d.changes) == 0:
		d.reportIdleOptions()
	case d.reportReplacement():
		plan.Action, plan.Target = Replace, d.target
	default:
		(&update{decision: d}).complete(plan)
	}
	plan.Changes, plan.Findings = d.changes, d.findings
	return plan, nil
}

// Unproven returns the places where a KMS alias stands against a key, which a look-up can settle.
func (plan *Plan) Unproven() []*compare.Place {
	if plan.Comparison == nil {
		return nil
	}
	return appendAliases(nil, plan.Comparison)
}

func appendAliases(places []*compare.Place, p *compare.Place) []*compare.Place {
	if p.Reason == compare.Alias && p.Owner != compare.Ignored {
		return append(places, p)
	}
	for _, part := range p.Parts {
		places = appendAliases(places, part)
	}
	return places
}
