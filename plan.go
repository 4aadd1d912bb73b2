package ccpatch

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"sync"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
)

// Action is what a plan calls for.
type Action = patch.Action

// The actions.
const (
	// ActionNone means that the resource is as declared. Make no call.
	ActionNone = patch.None
	// ActionUpdate means that the patch brings the resource to what is declared.
	ActionUpdate = patch.Update
	// ActionReplace means that a create-only value changed; [Plan.ReplacePaths] says which.
	ActionReplace = patch.Replace
	// ActionBlocked means that an update would fail or lose a value; the findings say why.
	ActionBlocked = patch.Blocked
)

// Plan is the answer to a [Request]. Its fields and its JSON carry real values;
// printing or logging it shows none.
type Plan struct {
	Action Action `json:"action"`
	// Patch is empty unless the action is an update.
	Patch Patch `json:"patch"`
	// Changes are the differences between the hydrated model and the target.
	Changes  []Change  `json:"changes"`
	Findings []Finding `json:"findings"`

	replacePaths []document.Path
	details      *details
}

// details is the planner's whole result, with its models. Most callers want only the action
// and the patch, so PlanUpdate keeps just the request, from which the rest is made again on first use.
type details struct {
	once    sync.Once
	request snapshot
	result  *patch.Plan
}

// Patch is a JSON Patch (RFC 6902) against the live document.
type Patch []Operation

// Operation is one step of a patch.
type Operation struct {
	// Op is "add" or "remove", or "test" in a repaired patch.
	Op    string          `json:"op"`
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value,omitempty"`
	// Reason says, for people, why the operation is there.
	Reason string `json:"-"`
}

// Change is one value that differs. Before is missing for a value that is added
// or was not readable, and After for one that is removed.
type Change struct {
	// Path is a JSON Pointer. A removed item has the index that it had; any other, the one that it gets.
	Path   string          `json:"path"`
	Before json.RawMessage `json:"before,omitempty"`
	After  json.RawMessage `json:"after,omitempty"`
	// Unreadable says that the old value is write-only and could not be had, so it may be the same.
	Unreadable bool `json:"unreadable,omitempty"`
	// Item is, for people, the key or name of the list item that the change is inside. Only [Plan.MaskedChanges] sets it.
	Item string `json:"-"`
}

// PlanUpdate works out how to bring a resource to what the request declares.
//
// The target is desired laid over live and hydrated. A value goes only if prior
// had it and desired does not, or it is set to null, unset or pruned. Values are
// compared by meaning. Every write-only value is sent whole, changed or not, and
// nothing create-only or read-only is touched. docs/planning.md has the details.
//
// An error means that the request is malformed. An update that cannot be made
// is not an error but a plan, whose action and findings say so.
func PlanUpdate(s *Schema, request Request) (*Plan, error) {
	later := new(details)
	if err := later.request.take(s, &request); err != nil {
		return nil, err
	}
	arena := document.NewArena()
	defer arena.Release()
	result, err := later.request.plan(arena)
	if err != nil {
		return nil, err
	}
	return exportPlan(&result, later), nil
}

// exportPlan keeps no value of the result, which may lie in an arena.
func exportPlan(result *patch.Plan, rest *details) *Plan {
	plan := &Plan{
		Action: result.Action, Patch: make(Patch, len(result.Operations)),
		Changes: exportChanges(result.Changes), Findings: exportFindings(result.Findings), replacePaths: result.ReplacePaths, details: rest,
	}
	for i, op := range result.Operations {
		plan.Patch[i] = Operation{Op: op.Name(), Path: op.Path.String(), Value: op.JSON, Reason: op.Reason}
	}
	return plan
}

func exportChanges(changes []patch.Change) []Change {
	exported := make([]Change, len(changes))
	for i, c := range changes {
		exported[i] = Change{Path: c.Path.String(), Before: c.Before.JSON(), After: c.After.JSON(), Unreadable: c.Unreadable, Item: c.Item}
	}
	return exported
}

// Needs returns the write-only paths, in the form of [Schema.WriteOnly], whose values
// can affect the plan and are not in the request's Hydration. No others need reading.
func Needs(s *Schema, request Request) ([]string, error) {
	parsed, err := request.parse(s)
	if err != nil {
		return nil, err
	}
	needed, err := patch.Needs(parsed)
	return document.Pointers(needed), err
}

// Model returns the whole model of a resource, fit to be given back as desired: live with the
// hydrated values, and without what is read-only or what reads return but updates refuse.
func Model(s *Schema, live json.RawMessage, hydration Hydration) (json.RawMessage, error) {
	parsed, err := (&Request{Live: live, Hydration: hydration}).parse(s)
	if err != nil {
		return nil, err
	}
	return patch.Model(parsed).JSON(), nil
}

// Stopped reports whether the plan cannot be applied: it is blocked, or needs a replacement.
func (p *Plan) Stopped() bool { return p.Action == ActionBlocked || p.Action == ActionReplace }

// Before returns the hydrated model from which the plan starts.
func (p *Plan) Before() json.RawMessage { return p.planned().Current.JSON() }

// After returns the model that the plan aims at.
func (p *Plan) After() json.RawMessage { return p.planned().Target.JSON() }

// ReplacePaths returns the create-only paths that force a replacement.
func (p *Plan) ReplacePaths() []string { return document.Pointers(p.replacePaths) }

// MaskedChanges returns the changes with each secret replaced by [Masked].
func (p *Plan) MaskedChanges() []Change {
	if p.Action == ActionNone && len(p.Changes) == 0 {
		return []Change{}
	}
	return exportChanges(p.planned().MaskedChanges())
}

// Redact replaces each secret of the plan that occurs in text, such as a service's error message, by [Masked].
func (p *Plan) Redact(text string) string { return p.planned().Redact(text) }

// planned returns the planner's result, which a Plan that was built by hand lacks.
func (p *Plan) planned() *patch.Plan {
	d := p.details
	if d == nil {
		return &patch.Plan{}
	}
	d.once.Do(func() {
		if d.result == nil {
			result, _ := d.request.plan(nil) // It has been planned once without an error.
			d.result = &result
		}
	})
	return d.result
}

// Verify compares a read made after the update with the plan. It returns an
// error finding for each value that did not land or did not survive.
// A write-only value is checked only if the hydration knows it.
func (p *Plan) Verify(live json.RawMessage, hydration Hydration) ([]Finding, error) {
	parsed, err := (&Request{Live: live, Hydration: hydration}).parse((*Schema)(p.planned().Schema))
	if err != nil {
		return nil, err
	}
	return exportFindings(p.planned().Verify(parsed)), nil
}

// String returns the operation without its value.
func (o Operation) String() string { return o.Op + " " + o.Path }

// String returns the change without its values.
func (c Change) String() string { return c.Path }

// String sums the plan up without any value.
func (p Plan) String() string {
	lines := []string{fmt.Sprintf("%s %v", p.Action, p.Patch)}
	for _, finding := range p.Findings {
		lines = append(lines, finding.String())
	}
	return strings.Join(lines, "\n")
}

// LogValue keeps values out of structured logs.
func (p Plan) LogValue() slog.Value { return slog.StringValue(p.String()) }
