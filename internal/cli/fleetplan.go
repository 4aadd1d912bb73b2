package cli

import (
	"fmt"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/fleet"
	"github.com/ccpatch/ccpatch/internal/render"
	"github.com/ccpatch/ccpatch/internal/words"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
)

// describeFleet writes one plan for many resources. Its length follows the number of different changes, and not of resources.
func (a *app) describeFleet(p *render.Printer, plan *fleet.Plan) {
	sections := []struct {
		action  ccpatch.Action
		verdict string
	}{
		{ccpatch.ActionUpdate, "to update"}, {ccpatch.ActionNone, "with no change"},
		{ccpatch.ActionReplace, "to replace"}, {ccpatch.ActionBlocked, "blocked"},
	}
	counts := []string{fmt.Sprint(len(plan.Members), " selected")}
	for _, section := range sections {
		if n := plan.Count(section.action); n > 0 {
			counts = append(counts, fmt.Sprint(n, " ", section.verdict))
		}
	}
	p.Line(render.Bold, "%s: %s", plan.Type, strings.Join(counts, ", "))
	for _, section := range sections {
		for _, alike := range plan.Alike(section.action) {
			p.Heading(fmt.Sprint(len(alike.Names), " ", section.verdict))
			p.Names(alike.Names)
			p.AlikeChanges(alike.Names, alike.Changes)
		}
	}
	if len(plan.Skipped) > 0 {
		p.Heading(fmt.Sprint(len(plan.Skipped), " left alone, because an AWS service manages them"))
		p.Names(plan.Skipped)
	}
	describeFleetGroups(p, plan)
	describeFleetFindings(p, plan)
	if plan.Stopped() {
		p.Line(render.Plain, "")
		p.Line(render.Plain, "Nothing can be applied until those that cannot be updated are mended, or are left out of the selection.")
		return
	}
	describeFleetSteps(p, plan)
}

func describeFleetGroups(p *render.Printer, plan *fleet.Plan) {
	asPlanned, others := plan.Groups()
	if len(asPlanned) > 0 {
		p.Heading(words.Count(len(asPlanned), "group") + " will launch with those changes and no others")
		p.Names(asPlanned)
	}
	for _, alike := range others {
		if len(alike.Changes[0]) == 0 {
			p.Heading(words.Count(len(alike.Names), "group") + " will launch from another version with the same settings")
		} else {
			p.Heading(words.Count(len(alike.Names), "group") + " will launch with these changes from today's version")
		}
		p.Names(alike.Names)
		p.AlikeChanges(alike.Names, alike.Changes)
	}
}

// describeFleetFindings writes each finding once, after the names of the resources that have it.
func describeFleetFindings(p *render.Printer, plan *fleet.Plan) {
	var distinct []ccpatch.Finding
	names := map[ccpatch.Finding][]string{}
	for i := range plan.Members {
		for _, finding := range plan.Members[i].Findings {
			if names[finding] == nil {
				distinct = append(distinct, finding)
			}
			names[finding] = append(names[finding], plan.Members[i].Name)
		}
	}
	if len(distinct) > 0 {
		p.Heading("Findings")
	}
	for _, finding := range distinct {
		finding.Message += " (" + words.Some(names[finding]) + ")"
		p.Findings([]ccpatch.Finding{finding})
	}
}

func describeFleetSteps(p *render.Printer, plan *fleet.Plan) {
	var canaries, unfinished []string
	steps := map[live.StepKind]int{}
	for i := range plan.Members {
		member := &plan.Members[i]
		if member.Canary {
			canaries = append(canaries, member.Name)
		}
		if member.Unfinished {
			unfinished = append(unfinished, member.Name)
		}
		for _, step := range member.Steps {
			steps[step.Kind]++
		}
	}
	if len(steps)+len(canaries) == 0 {
		return
	}
	p.Heading("Steps")
	for _, kind := range []struct {
		kind         live.StepKind
		format, noun string
	}{
		{launchtemplate.StepTags, "Change the tags of %s.", "template"},
		{launchtemplate.StepVersion, "Make %s.", "new version"},
		{launchtemplate.StepDefault, "Change the default version of %s.", "template"},
		{launchtemplate.StepGroup, "Move %s.", "group"},
		{launchtemplate.StepRefresh, "Replace the instances of %s.", "group"},
	} {
		if n := steps[kind.kind]; n > 0 {
			p.Line(render.Plain, "  "+kind.format, words.Count(n, kind.noun))
		}
	}
	if len(unfinished) > 0 {
		p.Line(render.Plain, "  Finish what an earlier run started: %s.", words.Some(unfinished))
	}
	if len(canaries) > 0 {
		p.Line(render.Plain, "  Finish %s first, and start the others only if that succeeds.", words.Some(canaries))
	}
}
