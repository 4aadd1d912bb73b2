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
	for _, op := range plan.Patch {
		if t.failedTests < guardAttempts && read.At(document.ParsePointer(op.Path)).IsContainer() {
			paths = append(paths, op.Path)
		}
	}
	for _, path := range paths {
		if value := read.At(document.ParsePointer(path)); value.Exists() {
			guards = append(guards, ccpatch.Operation{Op: "test", Path: path, Value: value.JSON()})
		}
	}
	return guards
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
