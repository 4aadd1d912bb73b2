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
	Known, Hidden, Lossy, Failed []document.Path
	AllowLoss, Unknown, Ignore   []document.Path
	Edits                        []Edit
	Partial, Prune, OnlyChanges  bool
	Account, Region              string
	Aliases                      map[string]string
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
	Schema     *schema.Schema
	Action     Action
	Operations []Operation
	Changes    []Change
	Findings   []Finding
	Recomputed []document.Path
	Unproven   []Unproven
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
	// Implied marks the removal of a value that another change makes illegal. A read may bring it back.
	Implied bool
}

// planner holds the state of one plan.
type planner struct {
	Request
	current, prior, declared document.Value
	// typed lists the places that edits set or unset, and partlySet the unreadable values of which they set only a part.
	typed, partlySet []document.Path
	// pending lists the places in declared whose values are not known yet.
	pending []document.Path

	// path is the place that the walk has reached, and parent is the declared object around it.
	path   document.Path
	parent document.Value
	// itemNames holds, by depth, the names of the list items on the path. It is kept only for Ignore.
	itemNames map[int]string

	changes  []Change
	findings []Finding
	unproven []Unproven
	// kept lists the undeclared members of write-only values that stay.
	kept []document.Path
	// accompanying lists the unchanged write-only values that must be sent all the same, and withheld those that are left out.
	accompanying, withheld []document.Path

	// liveScalars indexes Live, and currentScalars current.
	liveScalars, currentScalars scalarIndex
	liveViolations              map[violationKey]bool
	// againstPrior is set while prior stands in for an unreadable value.
	againstPrior bool
	// verifying is set while a read is compared with what an update sent.
	verifying bool
}

func newPlanner(r *Request) planner {
	// An option or an order steered an earlier call, and must not be replayed.
	hydrated := r.Schema.Root().Without(r.Hydrated, schema.Directive)
	return planner{Request: *r, current: document.Overlay(r.Live, hydrated), path: make(document.Path, 0, 4)}
}

// Make plans one request. An error means that the declaration is malformed.
//
// It works in these steps, each of which has a file:
//
//  1. Read desired, prior and the edits as two declarations in the schema's types (declare.go).
//  2. Walk them beside the current model, and record what differs in meaning (merge.go).
//  3. If a create-only value differs, stop with a replacement (replace.go).
//  4. Make the model that the handler should get (outgoing.go, sending.go), and validate it (validate.go).
//  5. Block whatever would lose a value (loss.go), and say what the update will do (effects.go).
//  6. Compare that model with live, which gives the operations (operations.go).
func Make(r Request) (Plan, error) {
	p := newPlanner(&r)
	if err := p.readDeclarations(); err != nil {
		return Plan{}, err
	}
	plan := Plan{Schema: p.Schema, Action: None, Current: p.current, Target: p.current, Declared: p.declared, Prior: p.prior, EditsOnly: !r.Desired.Exists()}
	merged := p.mergeModel()
	switch {
	case len(p.changes) == 0:
	case p.needsReplacement():
		plan.Action, plan.Target = Replace, merged
	default:
		p.planUpdate(&plan, merged)
	}
	plan.Changes, plan.Findings, plan.Unproven = p.changes, p.findings, p.unproven
	return plan, nil
}

// planUpdate completes a plan whose changes can be made in place.
func (p *planner) planUpdate(plan *Plan, merged document.Value) {
	merged = p.withoutIllegal(merged)
	sent := p.outgoing(merged)
	if len(p.pending) > 0 {
		p.report(Info, codes.UnknownValue, nil, "Some values are not known yet, so there is no patch.", "Plan again once they are known.")
	} else {
		sent = p.validate(merged, sent)
		p.checkForbidden(p.Schema.Root(), sent, sent)
		plan.Operations = p.operations(merged, sent)
	}
	p.checkLoss(sent)
	p.checkChangedAlone()
	p.reportEffects(sent)
	p.reportCautions(sent)
	p.reportConditional()
	p.reportKept()
	plan.Action, plan.Target, plan.Recomputed = Update, p.withWithheld(sent, merged), p.recomputed()
	if slices.ContainsFunc(p.findings, func(f Finding) bool { return f.Severity == Error }) {
		plan.Action, plan.Operations = Blocked, nil
	}
}

// literal reports whether no difference in spelling is forgiven at a place. One that cannot be sent always is.
func (p *planner) literal(n *schema.Node) bool {
	return p.Literal && !n.Is(schema.CreateOnly|schema.SentIfChanged)
}

// followsOnlyChanges reports whether OnlyChanges holds at a place. Write-only values are always brought to what is declared.
func (p *planner) followsOnlyChanges(n *schema.Node) bool {
	return p.OnlyChanges && !n.Is(schema.WriteOnly)
}

func (p *planner) enter(segment string) { p.path = append(p.path, segment) }

func (p *planner) leave() { p.path = p.path[:len(p.path)-1] }

// isTyped reports whether an edit set the value at the current place.
func (p *planner) isTyped() bool { return document.AnyCovers(p.typed, p.path) }

// hasPrior reports whether a value that prior lacks was not declared last time. An empty prior says nothing.
func (p *planner) hasPrior() bool { return p.Prior.Len() > 0 && !p.Literal }

// isAsBefore reports whether the user declares the same as last time,
// so that a difference is either drift or the service's own doing.
func (p *planner) isAsBefore(v sides) bool { return v.settled() && !p.isTyped() }

// isEdited reports whether the user has just changed the value. With no prior, a declared value is neither edited nor as before.
func (p *planner) isEdited(v sides) bool {
	hasHistory := v.prior.IsSet() || p.hasPrior()
	differsFromPrior := hasHistory && !v.settled()
	return differsFromPrior || p.isTyped()
}

// changed reports whether any change is at, under or above path.
func (p *planner) changed(path document.Path) bool {
	return slices.ContainsFunc(p.changes, func(c Change) bool { return path.Overlaps(c.Path) })
}

// anyChanged reports whether any of the paths has changed.
func (p *planner) anyChanged(paths []document.Path) bool {
	return slices.ContainsFunc(paths, p.changed)
}
