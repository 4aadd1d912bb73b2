package repair

import (
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/finding"
	"github.com/ccpatch/ccpatch/internal/patch"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// A tool makes its patch by comparing two declarations. Given the first of them, the prior,
// the patch gives the second, and the planner carries the difference over to the resource.

// interpretOnPrior applies the patch to the prior. It returns a mismatch if the patch cannot have been made from it.
func (r *repairer) interpretOnPrior() (in *interpreter, refusal, mismatch *finding.Finding) {
	in = &interpreter{repairer: r, start: r.Prior, fromPrior: true}
	if r.PriorPredatesRefresh {
		mismatch = in.refreshPrior()
		if mismatch != nil {
			return nil, nil, mismatch
		}
	}
	in.root = &place{value: in.start}
	for i := range r.Patch {
		op := &r.Patch[i]
		if reason := in.misfit(op); reason != "" {
			return nil, nil, priorMismatch(op.Path, reason)
		}
		switch refusal := in.apply(op); {
		case refusal == nil:
		case refusal.Code == codes.NoSuchPath:
			return nil, nil, priorMismatch(op.Path, "The patch uses this path, but the last declaration does not have it.")
		default:
			return nil, refusal, nil
		}
	}
	return in, in.finish(r.Schema.Root(), in.root), nil
}

func priorMismatch(path document.Path, reason string) *finding.Finding {
	mismatch := warning(codes.PriorMismatch, path, reason+" The last declaration is therefore not used to repair this patch.", "")
	return &mismatch
}

// misfit says why a comparison that starts from the prior cannot have given the operation, or returns "".
func (in *interpreter) misfit(op *Operation) string {
	if op.Name == opTest {
		return "The patch tests this value, and a test is about the resource itself."
	}
	n := in.Schema.At(op.Path)
	// After a refresh, the readable values are those of the resource and say nothing about the prior.
	if in.PriorPredatesRefresh && !n.Is(schema.WriteOnly) {
		return ""
	}
	held, _ := in.read(op.Path, testing)
	switch op.Name {
	case opRemove, opReplace:
		if !held.Exists() {
			return "The patch changes this value, but the last declaration does not have it."
		}
	case opAdd:
		// Providers add their write-only values to every patch, changed or not.
		if n.Holds(schema.WriteOnly) || len(op.Path) == 0 {
			return ""
		}
		parent, _ := in.read(op.Path[:len(op.Path)-1], testing)
		if !parent.IsSet() {
			return "The patch adds this inside a value that the last declaration does not have."
		}
		if parent.Kind() == document.Array {
			return ""
		}
	}
	if op.Value.Exists() && document.Equal(held, op.Value) {
		return "The patch sets this to the value that the last declaration has already."
	}
	return ""
}

// declareFromPrior returns the planner's request. It leaves out what a tool keeps beside the properties, such as awscc's ID.
func (in *interpreter) declareFromPrior() patch.Request {
	properties := func(_ int, key string, member document.Value) document.Value {
		if in.writes(key) || in.Schema.Root().HasProperty(key) {
			return member
		}
		return document.Value{}
	}
	request := in.Request.Request
	request.Prior, request.Desired = in.start.Map(properties), in.root.current().Map(properties)
	request.Mode, request.Partial = patch.OnlyChanges, false
	return request
}
