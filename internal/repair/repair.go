// Package repair turns another tool's patch into one that works. It applies the
// patch to the hydrated model to learn what it means, and asks the planner for that.
package repair

import (
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Request is a planner's request with a foreign patch in place of the declarations.
type Request struct {
	patch.Request
	Patch []Operation
}

// Result is the plan for what a foreign patch means, and what AWS would make of the patch as it is.
type Result struct {
	*patch.Plan
	// Guards are the caller's tests that go ahead of the plan's operations.
	Guards []Operation
	// Verdicts has one entry for each operation given.
	Verdicts []Verdict
	// Faults are what is wrong with the given patch as a whole.
	Faults []patch.Finding
}

// repairer holds the state of one repair.
type repairer struct {
	*Request
	// unknown lists the write-only patterns that can hold a value and were not read.
	unknown []document.Path
	// hydrated is live with the hydrated values; base is that without the values that cannot be believed.
	hydrated, base document.Value
}

func newRepairer(request *Request) (*repairer, error) {
	r := &repairer{Request: request, hydrated: document.Overlay(request.Live, request.Hydrated)}
	// Pruning against an empty declaration is the request to which every value matters.
	unknown, err := patch.Needs(&patch.Request{Schema: r.Schema, Live: r.asRead(nil, r.hydrated), Desired: document.NewObject(), Options: patch.Options{Known: r.Known, Prune: true}})
	r.unknown = unknown
	r.base = without(r.hydrated, r.Hidden...)
	for _, pattern := range r.Schema.WriteOnly() {
		// What a read shows for a secret may be a placeholder.
		n := r.Schema.At(pattern)
		if n.Is(schema.Directive) || document.AnyCovers(unknown, pattern) && (n.Sensitive() || r.base.At(pattern).IsEmpty()) {
			r.base = without(r.base, pattern)
		}
	}
	return r, err
}

// Needs returns the unknown write-only patterns whose values can affect the repair.
func Needs(request *Request) ([]document.Path, error) {
	r, err := newRepairer(request)
	if err != nil || len(r.unknown) == 0 {
		return nil, err
	}
	addressed := func(pattern document.Path) bool {
		return slices.ContainsFunc(r.Patch, func(op Operation) bool {
			return pattern.Overlaps(op.Path) || op.From != nil && pattern.Overlaps(op.From)
		})
	}
	if !slices.ContainsFunc(r.unknown, addressed) {
		if in, refusal := r.interpret(); refusal != nil || document.Equal(in.root.current(), r.base) {
			return nil, nil
		}
	}
	return slices.DeleteFunc(r.unknown, func(pattern document.Path) bool {
		return r.Schema.At(pattern).Is(schema.CreateOnly|schema.SentIfChanged) && !addressed(pattern)
	}), nil
}

// Make repairs one patch. A patch whose meaning cannot be told gives a blocked plan.
func Make(request *Request) (*Result, error) {
	r, err := newRepairer(request)
	if err != nil {
		return nil, err
	}
	result := &Result{}
	in, refusal := r.interpret()
	if refusal == nil {
		result.Plan, refusal = in.plan()
	}
	switch {
	case refusal != nil:
		result.Plan = &patch.Plan{Schema: r.Schema, Action: patch.Blocked, Findings: []patch.Finding{*refusal}, Current: r.hydrated, Target: r.hydrated}
	case result.Action == patch.Update:
		result.Guards = in.guards
	}
	result.Verdicts, result.Faults = r.diagnose(result.Plan)
	return result, nil
}

// plan asks the planner for the model that the patch means.
func (in *interpreter) plan() (*patch.Plan, *patch.Finding) {
	request, sent := in.declare(), in.sentWhole()
	if document.TooDeep(string(request.Desired.JSON())) {
		return nil, refuse(codes.Invalid, nil, "the patched model is "+document.ErrTooDeep.Error(), "")
	}
	// The caller's word replaces even the parts of a value that could not be read.
	var dropped []document.Path
	for _, path := range sent {
		dropped = appendMissing(dropped, path, in.base.At(path), request.Desired.At(path))
		under := func(other document.Path) bool { return path.Covers(other) }
		unread := slices.DeleteFunc(slices.Concat(request.Lossy, request.Hidden), func(other document.Path) bool { return !under(other) })
		if len(unread) > 0 {
			request.Lossy = slices.DeleteFunc(slices.Clone(request.Lossy), under)
			// With parts unread, the value as a whole cannot be found unchanged.
			request.Hidden = append(slices.DeleteFunc(slices.Clone(request.Hidden), under), path)
			request.Prior, request.Hydrated = without(request.Prior, path), without(request.Hydrated, path)
			dropped = append(dropped, slices.DeleteFunc(unread, request.Desired.Has)...)
			in.blind = append(in.blind, path)
		}
	}
	plan, err := patch.Make(request)
	if err != nil {
		return nil, refuse(codes.Invalid, nil, strings.NewReplacer("desired: ", "", "\n", "; ").Replace(err.Error()), "")
	}
	for _, change := range plan.Changes {
		if !change.After.Exists() && document.AnyCovers(sent, change.Path) {
			dropped = append(dropped, change.Path)
		}
	}
	plan.Findings = slices.DeleteFunc(plan.Findings, func(f patch.Finding) bool { return f.Code == codes.Kept })
	slices.SortFunc(dropped, slices.Compare)
	for _, path := range slices.CompactFunc(dropped, slices.Equal) {
		plan.Findings = append(plan.Findings, warning(codes.Dropped, path,
			"is set now, and goes: the patch sends the write-only value around it whole, without it", "to keep it, put it in that value"))
	}
	return &plan, in.checkBlind(&plan, request.Desired)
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
		if held := in.root.child(key); held == nil || held.edited || held.own {
			return member
		}
		return document.Value{}
	}
	request.Prior, request.Desired, request.Literal = in.base.Map(written), meant.Map(written), true
	// Rewriting a parent is not asking to drop what its author cannot see or cannot change.
	for _, pattern := range slices.Concat(in.Schema.WriteOnly(), in.Schema.CreateOnly()) {
		n := in.Schema.At(pattern)
		if n.Is(schema.OutermostWriteOnly|schema.CreateOnly) && meant.Count(pattern) < in.base.Count(pattern) && !in.writesWithin(pattern) {
			request.Prior = without(request.Prior, pattern)
		}
	}
	return request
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

// checkBlind sees to it that an operation on an unreadable value never passes for done when nothing is sent for it.
func (in *interpreter) checkBlind(plan *patch.Plan, desired document.Value) *patch.Finding {
	for _, path := range in.blind {
		n := in.Schema.At(path)
		switch {
		case n.Is(schema.Directive):
		case plan.Action == patch.None:
			return refuse(codes.NothingToSend, path, "cannot be read, and no update can change it as the patch asks",
				"leave the operation out, or make the change through the service's own API")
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
			value = without(value, pattern[len(path):])
		}
	}
	return value
}

// without returns the value with everything that the patterns select removed.
func without(value document.Value, patterns ...document.Path) document.Value {
	for _, pattern := range patterns {
		if len(pattern) == 0 {
			return document.Value{}
		}
		container := value
		value = value.Map(func(i int, _ string, member document.Value) document.Value {
			if pattern[0] == document.Wildcard || pattern[0] == container.Segment(i) {
				return without(member, pattern[1:])
			}
			return member
		})
	}
	return value
}
