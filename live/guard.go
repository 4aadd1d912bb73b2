package live

import (
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
)

// guardAttempts is how often an update is sent with its guards. If they fail that often while the
// plan stays the same, the cause is no other writer but reads that list items in a changing order.
const guardAttempts = 3

// guards returns the test operations that make Cloud Control refuse the patch if someone has changed
// what it overwrites: the handler's, and one for each list or object that the patch writes whole.
func (p *Planned) guards() ccpatch.Patch {
	guards := slices.Clone(p.Procedure.Guards)
	read := patch.Of(p.Plan).Live
	for _, op := range p.Patch {
		overwritten := read.At(document.ParsePointer(op.Path))
		if op.Op != "test" && overwritten.IsContainer() {
			guards = append(guards, ccpatch.Operation{Op: "test", Path: op.Path, Value: overwritten.JSON()})
		}
	}
	return guards
}
