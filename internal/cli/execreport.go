package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/render"
	"github.com/ccpatch/ccpatch/live"
)

func (e *execution) warn(message string) {
	e.logging.Lock()
	defer e.logging.Unlock()
	e.log.Line(render.Yellow, "cc-patch: %s", strings.TrimPrefix(message, "cc-patch "))
}

func (e *execution) progress(message string) {
	e.logging.Lock()
	defer e.logging.Unlock()
	e.log.Line(render.Faint, "cc-patch: %s", message)
}

// report tells of one repair, with paths and no values. It refuses nothing.
func (e *execution) report(_ context.Context, planned *live.Planned) error {
	repaired := planned.Repaired
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(repaired.Findings, func(f ccpatch.Finding) bool { return slices.Contains(wanted, f.Code) })
	}
	style, outcome := render.Green, fmt.Sprint("The patch is repaired to ", repaired.Patch)
	switch {
	case repaired.Stopped():
		style, outcome = render.Red, "The update is refused."
	case repaired.Action == ccpatch.ActionNone:
		outcome = "The patch changes nothing, so it is not sent."
	case has(codes.TagsOnly):
		outcome = "Only the template's own tags change, so they are written through EC2 and no version is made."
	case repaired.Sound:
		style, outcome = render.Faint, fmt.Sprint("The patch is sound, and is sent as ", repaired.Patch)
	}
	e.logging.Lock()
	defer e.logging.Unlock()
	e.log.Line(style, "cc-patch: %s: %s", planned.State.Resource, outcome)
	e.log.Findings(slices.DeleteFunc(slices.Clone(repaired.Findings), isRoutine))
	if !repaired.Stopped() {
		return nil
	}
	if !repaired.UsedPrior && has(codes.AmbiguousIndex, codes.Dropped, codes.Unreadable, codes.WouldLose, codes.MayDestroy) {
		e.log.Line(render.Yellow, "To give exec the declaration that the patch was made from, name the tool's state or saved plan with --state FILE.")
	}
	for _, finding := range repaired.Findings {
		if finding.Severity == ccpatch.SeverityError && slices.Contains(lossCodes, finding.Code) {
			e.log.Line(render.Yellow, "To accept this loss, run exec with --allow-loss %s.", finding.Path)
		}
	}
	return nil
}

// lossCodes are those of the errors that --allow-loss lifts.
var lossCodes = []string{codes.Dropped, codes.WouldLose, codes.MayDestroy, codes.Lossy}

// isRoutine reports whether a finding says nothing that the tool's own plan has not shown.
func isRoutine(finding ccpatch.Finding) bool {
	return finding.Severity == ccpatch.SeverityInfo && !slices.Contains([]string{codes.IndexMeant, codes.Kept, codes.Effect}, finding.Code)
}
