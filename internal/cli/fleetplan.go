package cli

import (
	"cmp"
	"fmt"
	"slices"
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
			p.AlikeChanges(alike.Names, alike.Unmasked, alike.Changes)
		}
	}
	if len(plan.Skipped) > 0 {
		p.Heading(fmt.Sprint(len(plan.Skipped), " left alone, because a service such as EKS or Batch manages them"))
		p.Names(plan.Skipped)
	}
	if a.showDiff {
		describeFleetDiffs(p, plan)
	}
	describeFleetGroups(p, plan)
	if !plan.Stopped() {
		describeFleetSteps(p, plan)
	}
	var findings sharedFindings
	for i := range plan.Members {
		findings.add(plan.Members[i].Name, p.Shown(plan.Members[i].Findings))
	}
	findings.describe(p, "Findings")
	if len(plan.Findings) > 0 {
		p.Heading("Left out")
		p.Findings(plan.Findings)
	}
	if plan.Stopped() {
		p.Line(render.Plain, "")
		p.Line(render.Plain, "Nothing can be applied while any resource cannot be updated. Mend it, or update the others with --skip-blocked.")
	}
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
		p.AlikeChanges(alike.Names, alike.Unmasked, alike.Changes)
	}
}

// sharedFindings holds each finding once, with the names of the resources that have it.
type sharedFindings struct {
	distinct []ccpatch.Finding
	names    map[ccpatch.Finding][]string
	// isSingle says that there is only one resource, which needs no naming.
	isSingle bool
}

func (s *sharedFindings) add(name string, findings []ccpatch.Finding) {
	if s.names == nil {
		s.names = map[ccpatch.Finding][]string{}
	}
	for _, finding := range findings {
		if s.names[finding] == nil {
			s.distinct = append(s.distinct, finding)
		}
		s.names[finding] = append(s.names[finding], name)
	}
}

// describe writes the findings, errors first. Of those with one code that differ only in their words, it writes the first few.
func (s *sharedFindings) describe(p *render.Printer, heading string) {
	const few = 5
	if len(s.distinct) == 0 {
		return
	}
	p.Heading(heading)
	if s.isSingle {
		p.Findings(s.distinct)
		return
	}
	severities := []ccpatch.Severity{ccpatch.SeverityError, ccpatch.SeverityWarning, ccpatch.SeverityInfo}
	byKind := func(a, b ccpatch.Finding) int {
		return cmp.Or(slices.Index(severities, a.Severity)-slices.Index(severities, b.Severity), cmp.Compare(a.Code, b.Code), cmp.Compare(a.Path, b.Path))
	}
	for rest := slices.SortedStableFunc(slices.Values(s.distinct), byKind); len(rest) > 0; {
		var others []string
		n := 0
		for ; n < len(rest) && byKind(rest[0], rest[n]) == 0; n++ {
			if finding := rest[n]; n < few || p.Verbose {
				finding.Message += " (In " + words.Some(s.names[finding]) + ".)"
				p.Findings([]ccpatch.Finding{finding})
			} else {
				others = append(others, s.names[finding]...)
			}
		}
		if len(others) > 0 {
			p.Line(render.Plain, "  There are more like that in %s. --verbose shows them all.", words.Some(others))
		}
		rest = rest[n:]
	}
}

// describeFleetDiffs writes each different diff once.
func describeFleetDiffs(p *render.Printer, plan *fleet.Plan) {
	var firsts []*fleet.Member
	names := map[string][]string{}
	textOf := func(member *fleet.Member) string {
		var text strings.Builder
		(&render.Printer{Out: &text}).TextDiffs(member.State.Schema, member.Plan, "")
		return text.String()
	}
	for i := range plan.Members {
		text := textOf(&plan.Members[i])
		if names[text] == nil {
			firsts = append(firsts, &plan.Members[i])
		}
		names[text] = append(names[text], plan.Members[i].Name)
	}
	for _, member := range firsts {
		p.TextDiffs(member.State.Schema, member.Plan, " in "+words.Some(names[textOf(member)]))
	}
}

func describeFleetSteps(p *render.Printer, plan *fleet.Plan) {
	var canaries, unfinished, spelledOut []string
	steps, rollsBack := map[live.StepKind]int{}, false
	for i := range plan.Members {
		member := &plan.Members[i]
		if member.Canary {
			canaries = append(canaries, member.Name)
		}
		if member.Unfinished && member.Action == ccpatch.ActionUpdate {
			unfinished = append(unfinished, member.Name)
		}
		rollsBack = rollsBack || member.RollsBackOnFailure && len(member.Steps) > 0
		for _, step := range live.OwnSteps(member.Steps) {
			steps[step.Kind]++
			// A count would hide that moving a node group replaces its nodes.
			if p.Verbose || step.ReplacesNodes {
				spelledOut = append(spelledOut, member.Name+": "+step.Description)
			}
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
		{launchtemplate.StepVersion, "Make %s.", "new version"},
		{launchtemplate.StepDefault, "Change the default version of %s.", "template"},
		{launchtemplate.StepGroup, "Move %s.", "group"},
		{launchtemplate.StepRefresh, "Replace the instances of %s.", "group"},
		{launchtemplate.StepTags, "Change the tags of %s.", "template"},
		{live.StepTagging, "Change the tags of %s through the Resource Groups Tagging API.", "resource"},
	} {
		if n := steps[kind.kind]; n > 0 {
			p.Line(render.Plain, "  "+kind.format, words.Count(n, kind.noun))
		}
	}
	for _, step := range spelledOut {
		p.Line(render.Plain, "    %s", step)
	}
	if len(unfinished) > 0 {
		p.Line(render.Plain, "  Finish what an earlier run started: %s.", words.Some(unfinished))
	}
	if len(canaries) > 0 {
		p.Line(render.Plain, "  Finish %s first, and start the others only if that succeeds.", words.Some(canaries))
	}
	if rollsBack {
		p.Line(render.Plain, "  If a step fails, revert what was done to that resource.")
	}
}
