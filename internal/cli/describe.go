package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/render"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
)

// describe writes a plan for people: the change, what each group gets, the steps, and last the risks.
func (a *app) describe(p *render.Printer, planned *live.Planned) {
	p.PlanChanges(strings.TrimSpace(planned.State.Type+" "+cmp.Or(planned.State.Title, planned.State.Identifier)), planned.Plan)
	if a.showDiff {
		p.TextDiffs(planned.State.Schema, planned.Plan, "")
	}
	describeEffects(p, planned)
	if steps := live.OwnSteps(planned.Steps); len(steps) > 0 {
		p.Heading("Steps")
		for i, step := range steps {
			p.Line(render.Plain, "  %d. %s", i+1, step.Description)
		}
		if planned.RollsBackOnFailure {
			p.Line(render.Plain, "  If a step fails, revert those that are done.")
		}
	}
	p.PlanFindings(planned.Plan)
}

// describeEffects writes what each group gets. Groups that go from the same version to the same share an entry.
func describeEffects(p *render.Printer, planned *live.Planned) {
	if len(planned.Effects) == 0 {
		return
	}
	p.Heading("What each group gets")
	names := map[[2]int64][]string{}
	way := func(effect *live.Effect) [2]int64 { return [2]int64{effect.From, effect.To} }
	var firsts []live.Effect
	for _, effect := range planned.Effects {
		if names[way(&effect)] == nil {
			firsts = append(firsts, effect)
		}
		names[way(&effect)] = append(names[way(&effect)], nameWithRoute(&effect))
	}
	slices.SortStableFunc(firsts, func(a, b live.Effect) int { return cmp.Compare(b.From, a.From) })
	for _, effect := range firsts {
		who := fmt.Sprintf("  %s, now on version %d:", strings.Join(names[way(&effect)], ", "), effect.From)
		switch {
		case len(effect.Changes) == 0:
			p.Line(render.Plain, "%s the same settings as now", who)
		case repeatsPlan(effect.Changes, planned.Changes):
			p.Line(render.Plain, "%s the change above", who)
		default:
			p.Line(render.Plain, "%s", who)
			p.IndentedChanges("    ", p.Pick(effect.Changes, effect.MaskedChanges))
		}
	}
}

func nameWithRoute(effect *live.Effect) string {
	switch effect.Route {
	case launchtemplate.RouteMove:
		return effect.Target
	case launchtemplate.RouteRefresh:
		return "instances of " + effect.Target
	}
	return fmt.Sprintf("%s (%s)", effect.Target, effect.Route)
}

// repeatsPlan reports whether a group's changes are exactly those of the plan's that concern the same property.
func repeatsPlan(changes, planned []ccpatch.Change) bool {
	property := func(c ccpatch.Change) string { return strings.SplitN(c.Path, "/", 3)[1] }
	planned = slices.DeleteFunc(slices.Clone(planned), func(c ccpatch.Change) bool { return property(c) != property(changes[0]) })
	return slices.EqualFunc(changes, planned, func(a, b ccpatch.Change) bool {
		return a.Path == b.Path && bytes.Equal(a.Before, b.Before) && bytes.Equal(a.After, b.After)
	})
}

// withFlags returns a copy of a plan whose findings name the command line's flags.
func withFlags(flags render.Flags, planned *live.Planned) *live.Planned {
	copied, plan := *planned, *planned.Plan
	copied.Plan, plan.Findings = &plan, flags.InFindings(plan.Findings)
	return &copied
}

// print writes the plan on standard output.
func (a *app) print(planned *live.Planned, output *format) error {
	switch output.name {
	case formatText:
		a.describe(a.out, planned)
		return nil
	case formatJSON:
		return printJSON(a, withFlags(a.out.Flags, planned))
	}
	if slices.ContainsFunc(live.OwnSteps(planned.Steps), func(step live.Step) bool { return step.Kind != launchtemplate.StepVersion }) {
		a.log.Line(render.Yellow, "The patch alone does not do the same as apply, whose steps are to:")
		for _, step := range planned.Steps {
			a.log.Line(render.Plain, "  %s", step.Description)
		}
	}
	return a.printPatch(planned.Plan)
}

func (a *app) printPatch(plan *ccpatch.Plan) error {
	if len(plan.Patch) == 0 {
		// An empty patch is never printed: sent on to Cloud Control, it would not finish.
		a.log.Line(render.Plain, "There is no patch: the action is %s.", plan.Action)
		a.log.Findings(plan.Findings)
		return nil
	}
	_, err := io.WriteString(a.stdout, plan.Patch.Document()+"\n")
	return err
}
