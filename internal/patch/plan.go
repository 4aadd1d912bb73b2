// Package patch is the planner. It lays the declaration over the hydrated model,
// compares by meaning, and turns the difference into operations that Cloud Control accepts.
// It knows no resource type: all that differs by type comes from the schema and its rules.
package patch

import (
	"slices"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Request is the parsed form of ccpatch.Request, which documents the fields.
type Request struct {
	Schema                         *schema.Schema
	Live, Hydrated, Prior, Desired document.Value
	Options
}

// Options is all of a request that is neither its schema nor a document.
type Options struct {
	Known, Hidden, Lossy        []document.Path
	AllowLoss, Unknown          []document.Path
	Ignore                      []document.Path
	Edits                       []Edit
	Partial, Prune, OnlyChanges bool
	Account, Region             string
	Aliases                     map[string]string
	// Literal says that desired is an order and not a declaration: what it spells
	// otherwise is a change, and a write-only value goes out exactly as it stands there.
	Literal bool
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
	Schema       *schema.Schema
	Action       Action
	Operations   []Operation
	Changes      []Change
	Findings     []Finding
	ReplacePaths []document.Path
	Recomputed   []document.Path
	Unproven     []Unproven
	// Current is live with the hydrated values, and Target is the model to reach.
	Current, Target document.Value

	// Declared and Prior are the two declarations in the schema's types, with the edits made.
	Declared, Prior document.Value
	// EditsOnly says that every declared value is one that the user has just typed.
	EditsOnly bool
}

// Unproven is ccpatch.Unproven, which documents the fields.
type Unproven struct{ Path, Declared, Live string }

// Change is one value that differs between the current model and the target.
type Change struct {
	Path          document.Path
	Before, After document.Value
	// Unreadable says that the old value could not be had.
	Unreadable bool
	// Item names the list item that the change is inside. MaskedChanges sets it.
	Item string
	// Implied marks the removal of a value that a declared one displaces. A read may bring it back.
	Implied bool
}

// planner holds the state of one plan.
type planner struct {
	Request
	current, prior, declared document.Value
	// partlySet lists the unreadable values of which edits set only a part.
	partlySet []document.Path

	// path is the place that the walk has reached.
	path     document.Path
	changes  []Change
	findings []Finding
	// kept lists the undeclared members of write-only values that stay.
	kept []document.Path
	// liveScalars indexes Live, and currentScalars current.
	liveScalars, currentScalars scalarIndex
	liveViolations              map[violationKey]bool
	// againstPrior is set while prior stands in for an unreadable value.
	againstPrior bool
	// verifying is set while a read is compared with what an update sent.
	verifying bool
}

func newPlanner(r *Request) planner {
	// A directive steered an earlier call, and must not be replayed.
	return planner{Request: *r, current: document.Overlay(r.Live, r.Schema.Root().Without(r.Hydrated, schema.Directive)), path: make(document.Path, 0, 4)}
}

// Make plans one request. An error means that the declaration is malformed.
func Make(r Request) (Plan, error) {
	p := newPlanner(&r)
	if err := p.readDeclarations(); err != nil {
		return Plan{}, err
	}
	plan := Plan{Schema: r.Schema, Action: None, Current: p.current, Target: p.current, Declared: p.declared, Prior: p.prior, EditsOnly: !r.Desired.Exists()}
	merged := p.mergeModel()
	if plan.Changes = p.changes; len(p.changes) > 0 {
		plan.Target = merged
		if plan.ReplacePaths = p.replacePaths(); len(plan.ReplacePaths) > 0 {
			plan.Action = Replace
		} else {
			p.planUpdate(&plan)
		}
	}
	plan.Findings = p.findings
	return plan, nil
}

// planUpdate completes a plan whose changes can be made in place.
func (p *planner) planUpdate(plan *Plan) {
	merged := plan.Target
	plan.Target = p.outgoing(merged)
	if len(p.Unknown) > 0 {
		p.report(Info, codes.UnknownValue, nil, "some values are not known yet, so there is no patch", "plan again once they are known")
	} else {
		plan.Target = p.validate(plan.Target)
		p.checkForbidden(p.Schema.Root(), plan.Target, plan.Target)
		plan.Operations = p.operations(merged, plan.Target)
	}
	p.checkLoss(plan.Target)
	p.reportConditional()
	p.reportKept()
	plan.Action = Update
	if slices.ContainsFunc(p.findings, func(f Finding) bool { return f.Severity == Error }) {
		plan.Action, plan.Operations = Blocked, nil
	}
}

// literal reports whether no difference in spelling is forgiven at a place. One that cannot be sent always is.
func (p *planner) literal(n *schema.Node) bool {
	return p.Literal && !n.Is(schema.CreateOnly|schema.SentIfChanged)
}

func (p *planner) enter(segment string) { p.path = append(p.path, segment) }

func (p *planner) leave() { p.path = p.path[:len(p.path)-1] }

// declaredParent returns the declared object around the current place.
func (p *planner) declaredParent() document.Value {
	parent, value := p.declared, p.declared
	for _, segment := range p.path {
		if value.Kind() == document.Object {
			parent = value
		}
		value = value.Child(segment)
	}
	return parent
}

// changed reports whether any change is at, under or above path.
func (p *planner) changed(path document.Path) bool {
	return slices.ContainsFunc(p.changes, func(c Change) bool { return path.Overlaps(c.Path) })
}
