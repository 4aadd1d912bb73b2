// Package repair turns another tool's patch into one that works. To learn what the patch means, it
// applies it to the prior or, with none that fits, to the hydrated model. It asks the planner for the result.
package repair

import (
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/finding"
	"github.com/ccpatch/ccpatch/internal/option"
	"github.com/ccpatch/ccpatch/internal/patch"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Request is a planner's request with a foreign patch in place of desired. ccpatch.RepairRequest documents the fields.
type Request struct {
	patch.Request
	Patch                                 []Operation
	PriorPredatesRefresh, IndexesDeclared bool
	PriorSecrets                          []document.Path
}

// Result is the plan for what a foreign patch means, and what AWS would make of the patch as it is.
type Result struct {
	*patch.Plan
	// Guards are the caller's tests that go ahead of the plan's operations.
	Guards []Operation
	// Verdicts has one entry for each operation given.
	Verdicts []Verdict
	// Faults are what is wrong with the given patch as a whole.
	Faults []finding.Finding
	// UsedPrior says that the patch was read against the prior.
	UsedPrior bool
}

// repairer holds the state of one repair.
type repairer struct {
	*Request
	// unknown lists the write-only patterns that can hold a value and were not read.
	unknown []document.Path
	// hydrated is live with the hydrated values; base is that without the values that cannot be believed.
	hydrated, base document.Value
	// mismatch says why the prior was set aside, if it was.
	mismatch *finding.Finding
}

func newRepairer(request *Request) *repairer {
	r := &repairer{Request: request, hydrated: request.Current()}
	r.unknown = r.Unread(r.asRead(nil, r.hydrated))
	var doubted *document.PathSet
	for _, pattern := range slices.Concat(r.Schema.WriteOnly(), r.Hidden) {
		n := r.Schema.At(pattern)
		for path, value := range r.hydrated.Select(pattern) {
			if n.Is(schema.Directive) || !r.Shows(n, path, value) {
				doubted = doubted.With(path)
			}
		}
	}
	r.base = doubted.RemoveFrom(r.hydrated)
	return r
}

// Needs returns the unknown write-only patterns whose values can affect the repair.
func Needs(request *Request) []document.Path {
	r := newRepairer(request)
	if len(r.unknown) == 0 {
		return nil
	}
	compared := func(pattern document.Path) bool { return r.addresses(pattern) || r.Prior.Has(pattern) }
	if !slices.ContainsFunc(r.unknown, compared) {
		if in, refusal := r.interpret(); refusal != nil || document.Equal(in.root.current(), in.start) {
			return nil
		}
	}
	return slices.DeleteFunc(r.unknown, func(pattern document.Path) bool {
		return r.Schema.At(pattern).Is(schema.CreateOnly) && !compared(pattern)
	})
}

// Declared returns what a patch's author declares, as far as that can be told without the resource:
// the prior, with the values that the patch writes or removes outside lists.
func Declared(prior document.Value, operations []Operation) document.Value {
	declared := document.NewObject().WithAll(prior.Members())
	for _, op := range operations {
		if len(op.Path) > 0 && op.Name != opTest && !slices.Contains(op.Path.Pattern(), document.Wildcard) && !slices.Contains(op.Path, "-") {
			declared = declared.WithAt(op.Path, op.Value)
		}
	}
	return declared
}

// addresses reports whether an operation of the patch names a path at, above or under the pattern.
func (r *repairer) addresses(pattern document.Path) bool {
	return slices.ContainsFunc(r.Patch, func(op Operation) bool {
		if op.From != nil && pattern.Overlaps(op.From) {
			return true
		}
		return pattern.Overlaps(op.Path)
	})
}

// Make repairs one patch. A patch whose meaning cannot be told gives a blocked plan.
func Make(request *Request) *Result {
	r := newRepairer(request)
	in, refusal := r.interpret()
	result := &Result{UsedPrior: r.Prior.Exists() && r.mismatch == nil}
	if refusal == nil {
		result.Plan, refusal = in.plan()
	}
	if refusal != nil {
		result.Plan = &patch.Plan{Resource: &r.Resource, Action: patch.Blocked, Findings: []finding.Finding{*refusal}, Current: r.hydrated, Target: r.hydrated}
	}
	if r.mismatch != nil {
		result.Findings = slices.Insert(result.Findings, 0, *r.mismatch)
	}
	result.Verdicts, result.Faults = r.diagnose(result.Plan)
	if refusal == nil {
		result.Findings = append(result.Findings, in.indexFindings()...)
		result.Faults = append(result.Faults, in.wrongItems()...)
	}
	if result.Action == patch.Update {
		result.Guards = in.guards
	}
	return result
}

// plan asks the planner for the model that the patch means.
func (in *interpreter) plan() (*patch.Plan, *finding.Finding) {
	if in.fromPrior {
		return runPlanner(in.declareFromPrior())
	}
	request, sent := in.declare(), in.sentWhole()
	var dropped []document.Path
	for _, path := range sent {
		dropped = appendMissing(dropped, path, in.base.At(path), request.Desired.At(path))
		dropped = append(dropped, in.replaceUnreadParts(&request, path)...)
	}
	plan, refusal := runPlanner(request)
	if refusal != nil {
		return nil, refusal
	}
	plan.Findings = slices.DeleteFunc(plan.Findings, func(f finding.Finding) bool { return f.Code == codes.Kept })
	for _, change := range plan.Changes {
		if !change.After.Exists() && document.AnyCovers(sent, change.Path) {
			dropped = append(dropped, change.Path)
		}
	}
	in.reportDropped(plan, dropped)
	return plan, in.checkUnreadable(plan, request.Desired)
}

func runPlanner(request patch.Request) (*patch.Plan, *finding.Finding) {
	if document.TooDeep(string(request.Desired.JSON())) {
		return nil, refuse(codes.Invalid, nil, "After the patch, the resource is "+document.ErrTooDeep.Error()+".", "")
	}
	plan, err := patch.Make(request)
	if err != nil {
		return nil, refuse(codes.Invalid, nil, "The patched resource is not valid: "+strings.NewReplacer("desired: ", "", "\n", "; ").Replace(err.Error()), "")
	}
	// The tool would take any answer but a refusal to mean that the item has changed or gone.
	if i := slices.IndexFunc(plan.Findings, func(f finding.Finding) bool { return f.Code == codes.ItemNotFound }); i >= 0 {
		refusal := plan.Findings[i]
		refusal.Severity, refusal.Fix = finding.Error, "Refresh the tool's state, and plan again."
		return nil, &refusal
	}
	return plan, nil
}

// replaceUnreadParts changes the request so that a value that the patch sends whole also replaces
// the parts of it that could not be read. It returns those that the patch leaves out.
func (in *interpreter) replaceUnreadParts(request *patch.Request, path document.Path) []document.Path {
	unread := slices.DeleteFunc(slices.Concat(request.Lossy, request.Hidden), func(part document.Path) bool { return !path.Covers(part) })
	if len(unread) == 0 {
		return nil
	}
	request.Lossy = slices.DeleteFunc(slices.Clone(request.Lossy), path.Covers)
	// With parts unread, the value as a whole cannot be found unchanged.
	request.Hidden = append(slices.DeleteFunc(slices.Clone(request.Hidden), path.Covers), path)
	request.Prior, request.Hydrated = request.Prior.Without(path), request.Hydrated.Without(path)
	in.unreadable = append(in.unreadable, path)
	return slices.DeleteFunc(unread, request.Desired.Has)
}

// reportDropped blocks a plan that loses settings only because the patch sends the value around them whole.
// The tool may be removing them, or may never have known of them, as after an import. A list is
// always declared whole, so an item that goes is only reported.
func (in *interpreter) reportDropped(plan *patch.Plan, dropped []document.Path) {
	const message = "The resource has this now, but the patch replaces the write-only value that holds it and leaves it out."
	slices.SortFunc(dropped, slices.Compare)
	for _, path := range slices.CompactFunc(dropped, slices.Equal) {
		isItem := isIndex(path[len(path)-1]) && in.Schema.At(path[:len(path)-1]).Allows(document.Array)
		if isItem || document.AnyCovers(in.AllowLoss, path) {
			plan.Findings = append(plan.Findings, warning(codes.Dropped, path, message+" The update removes it.", ""))
			continue
		}
		plan.Findings = append(plan.Findings, *refuse(codes.Dropped, path, message+" Nothing shows whether the tool means to remove it or has never known of it, as after an import.",
			"Put the setting in the patch, "+option.Prior+", or "+option.AllowLoss+"."))
		if plan.Action == patch.Update {
			plan.Action, plan.Operations = patch.Blocked, nil
		}
	}
}

// appendMissing appends the members outside lists that before has and after lacks. The planner's changes leave out defaults.
func appendMissing(paths []document.Path, path document.Path, before, after document.Value) []document.Path {
	for pair := range document.Zip(before, after) {
		switch {
		case pair.Right.IsSet():
			paths = appendMissing(paths, path.Child(pair.Key), pair.Left, pair.Right)
		case pair.Left.IsSet() && !pair.Left.IsEmpty() && after.Kind() == document.Object:
			paths = append(paths, path.Child(pair.Key))
		}
	}
	return paths
}

// declare returns the planner's request: prior is the hydrated model and
// desired the patched one, both cut down to the properties that differ or are written.
func (in *interpreter) declare() patch.Request {
	request, meant := in.Request.Request, in.root.current()
	written := func(_ int, key string, member document.Value) document.Value {
		if in.writes(key) {
			return member
		}
		return document.Value{}
	}
	request.Prior, request.Desired, request.Mode = in.base.Map(written), meant.Map(written), patch.Repairing
	// Rewriting a parent is not asking to drop what its author cannot see or cannot change.
	for _, pattern := range slices.Concat(in.Schema.WriteOnly(), in.Schema.CreateOnly()) {
		n := in.Schema.At(pattern)
		if n.Is(schema.OutermostWriteOnly|schema.CreateOnly) && meant.Count(pattern) < in.base.Count(pattern) && !in.writesWithin(pattern) {
			request.Prior = request.Prior.Without(pattern)
		}
	}
	return request
}

// writes reports whether the patch sets, edits or removes a top-level property.
func (in *interpreter) writes(property string) bool {
	held := in.root.child(property)
	return held == nil || held.edited || held.own
}

func (r *repairer) writesWithin(pattern document.Path) bool {
	return slices.ContainsFunc(r.Patch, func(op Operation) bool { return slices.ContainsFunc(op.targets(), pattern.Covers) })
}

// sentWhole returns the write-only values outside lists that the patch spells out.
func (in *interpreter) sentWhole() []document.Path {
	var paths []document.Path
	for _, pattern := range in.Schema.WriteOnly() {
		if held := in.root.at(pattern); held != nil && held.own && held.value.IsSet() && in.Schema.At(pattern).Is(schema.OutermostWriteOnly) {
			paths = append(paths, pattern)
		}
	}
	return paths
}

// checkUnreadable sees to it that an operation on an unreadable value never passes for done when nothing is sent for it.
func (in *interpreter) checkUnreadable(plan *patch.Plan, desired document.Value) *finding.Finding {
	for _, path := range in.unreadable {
		n := in.Schema.At(path)
		switch {
		case n.Is(schema.Directive):
		case plan.Action == patch.None:
			return refuse(codes.NothingToSend, path, "This value cannot be read, and no update can change it as the patch asks.",
				"Take the operation out of the patch, or make the change through the service's own API.")
		case n.Is(schema.KeptIfOmitted) && !desired.Has(path):
			plan.Findings = append(plan.Findings, patch.NotRemovable(path))
		}
	}
	return nil
}

// asRead returns the value at path as GetResource shows it.
func (r *repairer) asRead(path document.Path, value document.Value) document.Value {
	for _, pattern := range r.Schema.WriteOnly() {
		if len(pattern) > len(path) && pattern.Overlaps(path) {
			value = value.Without(pattern[len(path):])
		}
	}
	return value
}
