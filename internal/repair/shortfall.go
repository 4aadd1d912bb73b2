package repair

import (
	"slices"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/finding"
	"github.com/ccpatch/ccpatch/internal/patch"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// appendShortfalls adds a fault wherever the plan has to do more than the given patch for the change to take
// effect: where it writes a default in place of a removal, and where it removes a value that has become illegal.
func (r *repairer) appendShortfalls(faults []finding.Finding, plan *patch.Plan, patched document.Value) []finding.Finding {
	// The plan also removes what a read returns and every update refuses, which is no change of the user's.
	changes := slices.Clone(plan.Changes)
	for _, op := range plan.Operations {
		isChange := slices.ContainsFunc(plan.Changes, func(c patch.Change) bool { return op.Path.Overlaps(c.From) })
		if !op.Value.Exists() && !isChange && r.Schema.At(op.Path).Rule(schema.KindRefused) != nil {
			changes = append(changes, patch.Change{From: op.Path, Before: r.Live.At(op.Path), Implied: true})
		}
	}
	for _, change := range changes {
		if len(change.From) == 0 || !change.Before.IsSet() || r.writeOnlyAround(change.From) != nil {
			continue
		}
		n, parent := r.Schema.At(change.From), change.From[:len(change.From)-1]
		isReported := slices.ContainsFunc(faults, func(f finding.Finding) bool {
			return f.Path == change.From.String() || f.Code == codes.Exclusive && f.Path == parent.String()
		})
		isLeftIn := change.Implied && document.Equal(patched.At(change.From), change.Before)
		switch {
		case isLeftIn && !isReported && !patch.IsEchoed(r.Schema.At(parent), change.From[len(parent)]):
			faults = append(faults, warning(codes.Exclusive, change.From,
				"This value stays in the update because GetResource returns it, but the service refuses it beside the other settings.", "Remove it in the same patch."))
		case change.After.IsSet() && r.removes(change.From, patched):
			message := "The patch removes this value, and many handlers ignore a removal, so the resource may keep it."
			if n.Is(schema.Resets) {
				message = "The patch removes this value, but the handler ignores or refuses that."
			}
			faults = append(faults, warning(codes.NotRemovable, change.From, message, "Set the value that you want. The repaired patch writes the default."))
		}
	}
	return faults
}

// removes reports whether the given patch takes away the value at path, or the attribute in a list that holds it.
func (r *repairer) removes(path document.Path, patched document.Value) bool {
	list := slices.Index(path.Pattern(), document.Wildcard)
	if list < 0 {
		return !patched.Has(path) && slices.ContainsFunc(r.Patch, func(op Operation) bool {
			return op.Path.Covers(path) && (op.Name == opRemove || len(op.Path) < len(path))
		})
	}
	// Other indexes may have shifted, so only a list that got shorter shows anything.
	return r.Schema.At(path[:list]).Is(schema.ResetsItems) && patched.At(path[:list]).Len() < r.Live.At(path[:list]).Len()
}
