package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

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

// placeOf names a request's region if that is not exec's own, and its account if the credentials tell it.
func (e *execution) placeOf(ctx context.Context, cfg aws.Config) (place string) {
	own, _ := e.awsConfig(ctx)
	if cfg.Region != own.Region {
		place = " in " + cfg.Region
	}
	if credentials, _ := cfg.Credentials.Retrieve(ctx); credentials.AccountID != "" {
		place += " of account " + credentials.AccountID
	}
	return place
}

// report tells of one repair, with paths and no values.
func (e *execution) report(place string, planned *live.Planned, warnings []ccpatch.Finding) {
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
	case slices.ContainsFunc(planned.Steps, func(step live.Step) bool { return step.Kind == live.StepTagging }):
		outcome = "Only tags change, so they are written through the Resource Groups Tagging API and the patch is not sent."
	case has(codes.TagsOnly):
		outcome = "Only the template's own tags change, so they are written through EC2 and no version is made."
	case repaired.Sound:
		style, outcome = render.Faint, fmt.Sprint("The patch is sound, and is sent as ", repaired.Patch)
	}
	e.logging.Lock()
	defer e.logging.Unlock()
	e.log.Line(style, "cc-patch: %s%s: %s", planned.State.Resource, place, outcome)
	findings := slices.DeleteFunc(slices.Concat(repaired.Findings, warnings), func(f ccpatch.Finding) bool { return isRoutine(f, repaired) })
	for i, finding := range findings {
		// The usual hint names flags that exec does not have.
		if finding.Code == codes.MayDestroy && finding.Severity == ccpatch.SeverityError {
			findings[i].Fix = "To send the value on purpose, run exec with --allow-loss " + render.ShellWord(finding.Path) + "."
		}
	}
	e.log.Findings(findings)
	needsPrior := has(codes.AmbiguousIndex, codes.Dropped, codes.Unreadable, codes.WouldLose, codes.MayDestroy)
	if repaired.Stopped() && e.declarations.Load() == nil && needsPrior {
		e.log.Line(render.Yellow, "  To give exec the declaration that the patch was made from, name the tool's state or saved plan with --state FILE.")
	}
}

// isRoutine reports whether a finding says nothing that the tool's own plan has not shown.
func isRoutine(finding ccpatch.Finding, repaired *ccpatch.Repaired) bool {
	if finding.Code == codes.IndexMeant {
		// An index that was in doubt has either stopped the repair, or would have hit another item.
		return !slices.ContainsFunc(repaired.Faults, func(fault ccpatch.Finding) bool {
			return fault.Code == codes.WrongItem && strings.HasPrefix(finding.Path, fault.Path+"/")
		})
	}
	return finding.Severity == ccpatch.SeverityInfo && !slices.Contains([]string{codes.Kept, codes.Effect}, finding.Code)
}
