package repair

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/finding"
	"github.com/ccpatch/ccpatch/internal/patch"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Outcome is what Cloud Control does with one operation.
type Outcome string

// The outcomes.
const (
	Accepted Outcome = "accepted"
	Refused  Outcome = "refused"
	// Unconfirmed means that no documentation or public report says.
	Unconfirmed Outcome = "unconfirmed"
)

// Verdict is ccpatch.Verdict, which documents the fields.
type Verdict struct {
	Op      string
	Path    string
	Outcome Outcome
	Error   string
	Reason  string
}

// strictPatcher applies a patch as Cloud Control does: strictly, and to a read with no write-only values.
type strictPatcher struct {
	*repairer
	root    *place
	carried allowance
}

// diagnose says what AWS would make of the given patch. It carries on past
// a refused operation, as AWS does not, so that all of them are reported.
func (r *repairer) diagnose(plan *patch.Plan) ([]Verdict, []finding.Finding) {
	read := r.asRead(nil, r.Live)
	s := strictPatcher{repairer: r, root: &place{value: read}}
	verdicts := make([]Verdict, len(r.Patch))
	for i := range r.Patch {
		op := &r.Patch[i]
		verdicts[i] = s.try(op)
		verdicts[i].Op, verdicts[i].Path = op.Name, op.Path.String()
	}
	patched := s.root.current()
	// An item that leaves its list takes its read-only members along, as it does in the plan.
	readOnly := slices.DeleteFunc(slices.Clone(r.Schema.ReadOnly()), func(pattern document.Path) bool {
		return slices.Equal(plan.Target.SelectJSON(pattern), patched.SelectJSON(pattern))
	})
	r.blame(verdicts, readOnly, read, patched, "ValidationException", "readOnlyProperties", "read-only")
	r.blame(verdicts, r.Schema.CreateOnly(), read, patched, "NotUpdatableException", "createOnlyProperties", "create-only")
	return verdicts, r.faults(plan, patched, verdicts)
}

func (s *strictPatcher) try(op *Operation) Verdict {
	if op.unrooted {
		return Verdict{Outcome: Unconfirmed, Reason: "The path has no leading slash, so AWS is expected to skip its first part."}
	}
	verdict := s.apply(op)
	for _, path := range []document.Path{op.From, op.Path} {
		pointer := s.writeOnlyAround(path)
		addsWhole := op.Name == opAdd && len(path) == len(pointer)
		if pointer != nil && !addsWhole {
			return writeOnlyVerdict(op, pointer, verdict)
		}
	}
	if verdict.Outcome == Accepted && len(op.Path) == 0 && op.Name != opTest {
		return Verdict{Outcome: Unconfirmed, Reason: "The operation replaces the whole resource, and it is not known how AWS checks that."}
	}
	return verdict
}

// writeOnlyAround returns the outermost write-only place on path, or nil.
func (r *repairer) writeOnlyAround(path document.Path) document.Path {
	n := r.Schema.Root()
	for depth, segment := range path {
		n = n.Child(segment)
		if n.Is(schema.WriteOnly) {
			return path[:depth+1]
		}
	}
	return nil
}

func writeOnlyVerdict(op *Operation, pointer document.Path, applied Verdict) Verdict {
	reason := fmt.Sprintf("%s is write-only, so it is missing from the document that AWS patches. AWS accepts only an add operation with the whole value.", pointer)
	switch {
	case applied.Outcome == Refused:
		return Verdict{Outcome: Refused, Error: applied.Error, Reason: reason}
	case op.Name != opAdd && op.Name != opReplace:
		return Verdict{Outcome: Unconfirmed, Reason: reason}
	}
	return refused(reason, "Invalid patch update: writeOnlyProperties [%s] can only be updated using 'add' operation", pointer)
}

func refused(reason, format string, args ...any) Verdict {
	return Verdict{Outcome: Refused, Reason: reason, Error: "ValidationException: " + fmt.Sprintf(format, args...)}
}

func (s *strictPatcher) apply(op *Operation) Verdict {
	value := op.Value
	switch op.Name {
	case opTest:
		if !document.Equal(s.root.at(op.Path).current(), value) {
			return refused("GetResource returns another value here.", "[TEST Operation] value mismatch")
		}
		return Verdict{Outcome: Accepted}
	case opMove, opCopy:
		source := s.root.at(op.From)
		if source == nil {
			return missing(op, op.From, ":")
		}
		if s.carried > maxCarried || !s.carried.admits(source.current()) {
			return Verdict{Outcome: Unconfirmed, Reason: "The patch moves and copies too much data for its result to be worked out."}
		}
		value = source.current()
		if op.Name == opMove && len(op.From) > 0 {
			s.root.markEdited(op.From)
			s.root.at(op.From[:len(op.From)-1]).remove(op.From[len(op.From)-1])
		}
	}
	if len(op.Path) == 0 {
		s.root = &place{value: value}
		return Verdict{Outcome: Accepted}
	}
	return s.write(op, value)
}

func (s *strictPatcher) write(op *Operation, value document.Value) Verdict {
	parent, key := s.root.at(op.Path[:len(op.Path)-1]), op.Path[len(op.Path)-1]
	if !parent.open() {
		return missing(op, op.Path, ":")
	}
	s.root.markEdited(op.Path)
	switch takesOut := op.Name == opRemove || op.Name == opReplace; {
	case takesOut && parent.remove(key):
	case op.Name == opReplace:
		return missing(op, op.Path, " :")
	case op.Name == opRemove && !parent.isList():
		return Verdict{Outcome: Accepted, Reason: "There is no value at this path, so the operation does nothing."}
	case op.Name == opRemove:
		return outOfBounds(op, parent)
	}
	if value.Exists() && !parent.add(key, &place{value: value}) {
		return outOfBounds(op, parent)
	}
	return Verdict{Outcome: Accepted}
}

// missing returns AWS's error for a path that leads nowhere. AWS puts a space before the colon when only the last key is missing.
func missing(op *Operation, path document.Path, colon string) Verdict {
	return refused("GetResource returns nothing at this path. It leaves out values that are unset or empty.",
		"[%s Operation] noSuchPath in source, path provided%s /%s", strings.ToUpper(op.Name), colon, path)
}

func outOfBounds(op *Operation, list *place) Verdict {
	return refused(fmt.Sprintf("The list has %d items, and the first has the index 0.", len(list.items)),
		"[%s Operation] index Out of bound, index is greater than %d", strings.ToUpper(op.Name), len(list.items))
}

// blame refuses the first accepted operation that reaches each protected pattern whose values differ once patched.
func (r *repairer) blame(verdicts []Verdict, patterns []document.Path, read, patched document.Value, code, list, trait string) {
	for _, pattern := range patterns {
		if slices.Equal(read.SelectJSON(pattern), patched.SelectJSON(pattern)) {
			continue
		}
		for i := range r.Patch {
			if verdicts[i].Outcome == Accepted && slices.ContainsFunc(r.Patch[i].targets(), pattern.Overlaps) {
				verdicts[i].Outcome = Refused
				verdicts[i].Error = fmt.Sprintf("%s: Invalid patch update: %s [/properties%s] cannot be updated", code, list, pattern)
				verdicts[i].Reason = fmt.Sprintf("The operation changes %s, which is %s.", pattern, trait)
				break
			}
		}
	}
}
