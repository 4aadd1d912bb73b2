package live

import (
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
)

// guards returns the test operations that make Cloud Control refuse a patch if someone has changed what it
// overwrites since the plan's read: one for each of the paths, and one for each list or object that it writes whole.
func (t *tries) guards(plan *ccpatch.Plan, paths []string) (guards ccpatch.Patch) {
	read := patch.Of(plan).Live
	paths = slices.Clone(paths)
	if t.failedTests < guardAttempts {
		paths = append(paths, overwrittenContainers(plan)...)
	}
	for _, path := range paths {
		if value := read.At(document.ParsePointer(path)); value.Exists() {
			guards = append(guards, ccpatch.Operation{Op: "test", Path: path, Value: value.JSON()})
		}
	}
	return guards
}

// overwrittenContainers returns the paths of the lists and objects that a plan writes whole over those that were read.
func overwrittenContainers(plan *ccpatch.Plan) (paths []string) {
	for _, op := range plan.Patch {
		if patch.Of(plan).Live.At(document.ParsePointer(op.Path)).IsContainer() {
			paths = append(paths, op.Path)
		}
	}
	return paths
}

// IsOnePatch reports whether sending its patch to Cloud Control is all that the plan's type needs.
func (p *Planned) IsOnePatch() bool {
	return len(p.Patch) > 0 && len(OwnSteps(p.Steps)) == 0 && len(p.Procedure.Guarded) == 0 && !p.Procedure.Recovers
}

// WritesContainer reports whether the plan writes a readable list or object whole. Sent unguarded,
// that would undo what someone else has put there since the read, which [Client.Apply] prevents.
func (p *Planned) WritesContainer() bool {
	return len(overwrittenContainers(p.Plan)) > 0 || addsContainer(p.Plan)
}

// addsContainer reports whether a plan writes a readable list or object that the resource lacks.
// No test can say that a value is missing, so that write could replace one that someone has just made.
func addsContainer(plan *ccpatch.Plan) bool {
	details := patch.Of(plan)
	return slices.ContainsFunc(plan.Patch, func(op ccpatch.Operation) bool {
		path := document.ParsePointer(op.Path)
		isReadable := !document.AnyCovers(details.Schema.WriteOnly(), path)
		return isReadable && !details.Live.At(path).Exists() && details.Target.At(path).IsContainer()
	})
}
