package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/fleet"
	"github.com/ccpatch/ccpatch/internal/render"
	"github.com/ccpatch/ccpatch/internal/words"
	"github.com/ccpatch/ccpatch/live"
)

// summarise says how far a run got, and what to do next. Its last line counts the groups that were not reached.
func (r *run) summarise(plan *fleet.Plan, report *fleet.Report, err error) {
	hasRun := plan.Action == ccpatch.ActionUpdate
	switch {
	case isSingle(plan) && err != nil && len(live.OwnSteps(plan.Members[0].Steps)) > 0:
		describeSteps(r.log, "The rollout stopped", &report.Results[0])
	case !isSingle(plan) && (hasRun || report.Count(fleet.StatusBlocked) > 0):
		r.forPeople().Line(render.Plain, "")
		r.forPeople().Table(summaryRows(report))
	}
	var unverified, left sharedFindings
	var rolledBack []string
	for _, result := range report.Results {
		if result.Outcome == nil {
			continue
		}
		unverified.add(result.Name, result.Outcome.Unverified)
		left.add(result.Name, result.Outcome.Left)
		if result.Outcome.RolledBack {
			rolledBack = append(rolledBack, result.Name)
		}
	}
	unverified.isSingle, left.isSingle = isSingle(plan), isSingle(plan)
	unverified.describe(r.log, "Reading back could not confirm these changes")
	left.describe(r.log, "The rollback left this")
	behind := describeBehind(report.Behind())
	switch {
	case err != nil:
		if last := sentences(describeStop(plan, report), describeRollback(plan, report, rolledBack), r.nextStep(report), behind); last != "" {
			r.log.Line(render.Plain, "%s", last)
		}
	case hasRun:
		style, done := describeSuccess(plan, report, len(unverified.distinct) == 0)
		if behind != "" {
			style = render.Yellow
		}
		r.log.Line(style, "%s", sentences(done, r.whereItRan(), behind))
	case behind != "":
		r.log.Line(render.Yellow, "%s", sentences("Nothing was written.", behind))
	}
}

// forPeople returns where text goes: to standard output, unless that is for a program.
func (r *run) forPeople() *render.Printer {
	if r.output.name == formatText && r.saveAs != "-" {
		return r.out
	}
	return r.log
}

func (r *run) whereItRan() string {
	if r.sandbox {
		return "This was the sandbox: nothing on AWS changed."
	}
	return ""
}

// sentences joins those that are not empty.
func sentences(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(sentence string) bool { return sentence == "" }), " ")
}

func describeSuccess(plan *fleet.Plan, report *fleet.Report, isVerified bool) (render.Style, string) {
	updated, wereDone := 0, 0
	for _, result := range report.Results {
		if result.Status == fleet.StatusDone && result.Outcome.Wrote {
			updated++
		} else if result.Status == fleet.StatusDone {
			wereDone++
		}
	}
	style, text := render.Green, fmt.Sprintf("Done: %s updated, and verified by reading back.", words.Count(updated, "resource"))
	switch {
	case updated == 0 && wereDone > 0:
		text, wereDone = "Done: the plan had been carried out already, so nothing was written.", 0
	case updated == 0:
		style, text = render.Yellow, "Nothing was written."
	case !isVerified:
		style, text = render.Yellow, fmt.Sprintf("Done: Cloud Control reported a success for %s, but reading back could not confirm the changes above.", words.Count(updated, "resource"))
	case isSingle(plan):
		text = "Done, and verified by reading back."
	}
	if wereDone > 0 {
		text += fmt.Sprintf(" It had been carried out already for %d more.", wereDone)
	}
	if n := report.Count(fleet.StatusSkipped); n > 0 {
		style, text = render.Yellow, fmt.Sprintf("%s The run skipped %s that no longer met the conditions.", text, words.Count(n, "resource"))
	}
	if n := report.Count(fleet.StatusBlocked); n > 0 {
		style, text = render.Yellow, fmt.Sprintf("%s The run left out %s that cannot be updated.", text, words.Count(n, "resource"))
	}
	return style, text
}

func describeBehind(groups []string) string {
	switch len(groups) {
	case 0:
		return ""
	case 1:
		return "1 group still launches the old value: " + groups[0] + "."
	}
	return fmt.Sprintf("%d groups still launch the old value: %s.", len(groups), words.Some(groups))
}

func describeStop(plan *fleet.Plan, report *fleet.Report) string {
	if isSingle(plan) {
		return ""
	}
	return fmt.Sprintf("The run stopped with %d done, %d failed, %d interrupted and %d not started.",
		report.Count(fleet.StatusDone), report.Count(fleet.StatusFailed), report.Count(fleet.StatusInterrupted), report.Count(fleet.StatusNotStarted))
}

func describeRollback(plan *fleet.Plan, report *fleet.Report, rolledBack []string) string {
	switch {
	case len(rolledBack) == 0:
		return ""
	case isSingle(plan):
		return "The run was rolled back: the steps marked undone were put back."
	case report.Count(fleet.StatusDone) > 0:
		return fmt.Sprintf("These were rolled back: %s. Those that are done keep the change.", words.Some(rolledBack))
	}
	return fmt.Sprintf("These were rolled back: %s.", words.Some(rolledBack))
}

// nextStep says how to go on after a failure, or nothing where a second run could only fail again.
func (r *run) nextStep(report *fleet.Report) string {
	anyFailure := func(is func(result *fleet.Result) bool) bool {
		return slices.ContainsFunc(report.Results, func(result fleet.Result) bool { return result.Err != nil && is(&result) })
	}
	choosesAfresh := func(f ccpatch.Finding) bool { return f.Code == codes.RollbackUnnamed || f.Code == codes.RemovedByIndex }
	switch {
	case anyFailure(func(result *fleet.Result) bool { return slices.ContainsFunc(result.Objections, choosesAfresh) }):
		return "A second run of this command would choose afresh what to take away, so read its plan before you confirm it."
	case anyFailure(func(result *fleet.Result) bool { return errors.Is(result.Err, live.ErrStale) }):
		return "What the plan was made from has changed. Make a new plan, and read it."
	case len(report.Results) == 1 && anyFailure(func(result *fleet.Result) bool { return result.Outcome.RolledBack || !mayPass(result.Err) }):
		return ""
	case r.savedIn != "" && anyFailure(func(result *fleet.Result) bool { return result.Outcome.RolledBack }):
		return "A plan that was rolled back cannot be applied again, so make a new one."
	case len(report.Results) > 1:
		return "Once the cause is gone, the same command does what is left."
	case len(live.OwnSteps(report.Results[0].Steps)) > 0:
		return "Run the same command again to finish it."
	}
	return ""
}

// refusalCodes are those with which Cloud Control and the services refuse a request for what it says.
var refusalCodes = []string{"InvalidRequest", "ValidationException", "ValidationError", "InvalidParameterException", "InvalidParameterValue", "TagLimitExceeded"}

// mayPass reports whether a failure could pass, unlike AWS's refusal of the change itself.
func mayPass(err error) bool {
	return !slices.Contains(refusalCodes, errorCode(err)) && !errors.As(err, new(*live.NotAppliedError))
}

// describeSteps writes each of a resource's steps with its status.
func describeSteps(p *render.Printer, heading string, result *fleet.Result) {
	if result.Outcome == nil {
		return
	}
	p.Heading(heading)
	for i, step := range result.Outcome.Steps {
		p.Line(render.Plain, "  %d. %-11s  %s", i+1, step.Status, step.Description)
	}
}

// summaryRows has a row for each resource that went wrong, and one for all those of any other status.
func summaryRows(report *fleet.Report) [][]string {
	rows := [][]string{{"STATUS", "COUNT", "RESOURCES", "STOPPED AT"}}
	names := map[fleet.Status][]string{}
	var troubled [][]string
	for _, result := range report.Results {
		if result.Err == nil {
			names[result.Status] = append(names[result.Status], result.Name)
			continue
		}
		row := []string{string(result.Status), "1", result.Name}
		if at := slices.IndexFunc(result.Outcome.Steps, wentWrong); at >= 0 {
			row = append(row, fmt.Sprintf("step %d of %d: %s", at+1, len(result.Steps), result.Outcome.Steps[at].Description))
		}
		troubled = append(troubled, row)
	}
	for _, status := range []fleet.Status{fleet.StatusDone, fleet.StatusPartlyDone, fleet.StatusUnchanged, fleet.StatusSkipped, fleet.StatusBlocked, fleet.StatusNotStarted} {
		if len(names[status]) > 0 {
			rows = append(rows, []string{string(status), fmt.Sprint(len(names[status])), words.Some(names[status])})
		}
	}
	if len(troubled) == 0 {
		rows[0] = rows[0][:3]
	}
	return append(rows, troubled...)
}

func wentWrong(step live.Step) bool {
	return step.Status == live.StepFailed || step.Status == live.StepInterrupted || step.Status == live.StepStale
}
