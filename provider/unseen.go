package provider

import (
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/live"
)

// checkUnseen returns findings about the verbatim settings that a resource has, and that neither the state nor the plan shows.
func (c *call) checkUnseen(planned *live.Planned) (findings []ccpatch.Finding) {
	if planned.Action != ccpatch.ActionUpdate {
		return nil
	}
	shown := setOf(slices.Concat(pathsIn(c.schema, c.state, schema.Verbatim), pathsIn(c.schema, c.planned, schema.Verbatim)))
	hasOwnUnseen := slices.ContainsFunc(c.private.Own, func(digest string) bool { return !shown.hasDigest(digest) })
	for _, path := range document.ParsePointers(planned.State.Hydration.Failed) {
		if hasOwnUnseen && c.schema.At(path).Is(schema.Verbatim) {
			findings = append(findings, ccpatch.Finding{
				Code: codes.WouldLose, Severity: ccpatch.SeverityError, Path: path.String(),
				Message: "This value has settings that are not configured. It could not be read, so the update would drop them.",
			})
		}
	}
	read, _ := document.Parse(planned.State.Hydration.Values) // It is absent if nothing was read.
	var last document.Path
	for _, path := range pathsIn(c.schema, read, schema.Verbatim) {
		isNew := c.private.Own != nil && !c.private.Own.has(path) && !c.private.Outside.has(path) && !shown.has(path)
		if isInsideLast := last != nil && last.Covers(path); isNew && !isInsideLast {
			last = path
			findings = append(findings, ccpatch.Finding{
				Code: codes.OutsideChange, Severity: ccpatch.SeverityWarning, Path: path.String(),
				Message: "Someone has added this setting since the last refresh, so the plan does not show what becomes of it.",
				Fix:     "Refresh, and plan again.",
			})
		}
	}
	return findings
}
