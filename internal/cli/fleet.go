package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/fleet"
	"github.com/ccpatch/ccpatch/internal/render"
	"github.com/ccpatch/ccpatch/internal/words"
	"github.com/ccpatch/ccpatch/live"
)

// anyNumber is the most arguments of a command that takes several identifiers.
const anyNumber = math.MaxInt

// fleetFlags are the flags of a run on many resources.
type fleetFlags struct {
	where            []string
	canary, parallel int
	// idsAfterFollow reports whether any argument comes after a --follow that has no value.
	idsAfterFollow func() bool
}

// watchedFlag is a flag that calls a function as it is parsed.
type watchedFlag struct {
	pflag.Value
	onSet func(text string)
}

func (f watchedFlag) Set(text string) error {
	f.onSet(text)
	return f.Value.Set(text)
}

func (f *fleetFlags) addWhere(a *app, cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.where, "where", nil, "take only the resources that meet this `CONDITION`: PATH=PATTERN or PATH!=PATTERN, with * as a wildcard in both (repeatable)")
	_ = cmd.RegisterFlagCompletionFunc("where", a.completePath)
}

// addFlags must come after those of rolloutFlags.
func (f *fleetFlags) addFlags(a *app, cmd *cobra.Command) {
	follow, argsBefore := cmd.Flags().Lookup("follow"), anyNumber
	follow.Value = watchedFlag{follow.Value, func(text string) {
		if text == followAll {
			argsBefore = min(argsBefore, cmd.Flags().NArg())
		}
	}}
	f.idsAfterFollow = func() bool { return cmd.Flags().NArg() > argsBefore }
	f.addWhere(a, cmd)
	cmd.Flags().BoolVar(&a.showDiff, "show-diff", false, "show the lines that change in user data, with any secrets in them, and in other long text")
	cmd.Flags().IntVar(&f.canary, "canary", 0, "when updating many resources, finish `N` of them first, including their instance refreshes")
	cmd.Flags().IntVar(&f.parallel, "parallel", fleet.DefaultParallel, "when updating many resources, work on `N` at a time")
}

// selects reports whether a command with these identifiers is a run on many resources.
func (f *fleetFlags) selects(identifiers []string) bool {
	return len(identifiers) > 1 || len(f.where) > 0
}

func (f *fleetFlags) selection(a *app, typeName string, identifiers []string) (fleet.Selection, error) {
	selection := fleet.Selection{Type: typeName, Identifiers: identifiers, RoleArn: a.roleArn}
	if slices.Contains(identifiers, "") {
		return selection, errors.New("one of the IDs is empty, as happens when a shell variable is not set")
	}
	for i, text := range f.where {
		condition, err := ccpatch.ParseCondition(text)
		if err != nil {
			return selection, fmt.Errorf("--where number %d: %w", i+1, err)
		}
		selection.Where = append(selection.Where, condition)
	}
	return selection, nil
}

// fleetRun is a command line that plans, applies or rolls back many resources.
type fleetRun struct {
	*fleetFlags
	typeName    string
	identifiers []string
	declared    *declaration
	rollout     *rolloutFlags
	output      *format
}

func (f *fleetFlags) newRun(typeName string, identifiers []string, declared *declaration, rollout *rolloutFlags, output *format) *fleetRun {
	return &fleetRun{f, typeName, identifiers, declared, rollout, output}
}

// planFleet checks the command line, and makes its plan.
func (a *app) planFleet(ctx context.Context, r *fleetRun) (*fleet.Plan, error) {
	change := fleet.Change{Rollout: r.rollout.options(), Canaries: r.canary}
	switch {
	case r.output.name == formatPatch:
		return nil, errors.New("many resources have a patch each, so -o patch cannot show them; -o json has them all")
	case len(r.identifiers) > 0 && r.idsAfterFollow():
		// In "--follow web", web was meant as a group, and a template often has the same name.
		return nil, errors.New("the groups to move follow an equals sign, as in --follow=a,b, and the IDs of many resources go before --follow")
	case r.parallel < 1:
		return nil, errors.New("--parallel must be 1 or more")
	case r.declared.isEmpty() && !r.rollout.given():
		return nil, errNothingDeclared
	}
	selection, err := r.selection(a, r.typeName, r.identifiers)
	if err != nil {
		return nil, err
	}
	change.Request, err = r.declared.request(ctx, a, r.typeName)
	if err != nil {
		return nil, err
	}
	c, err := a.aws(ctx)
	if err != nil {
		return nil, err
	}
	return fleet.New(c.live, c.templates).Plan(ctx, selection, change)
}

func (a *app) planMany(ctx context.Context, r *fleetRun, detailedExit bool) error {
	plan, err := a.planFleet(ctx, r)
	if err != nil {
		return err
	}
	if r.output.name == formatJSON {
		err = printJSON(a, newFleetJSON(plan, nil))
	} else {
		a.describeFleet(a.out, plan)
	}
	switch {
	case err != nil:
		return err
	case plan.Stopped():
		return exitBlocked
	case detailedExit && plan.Action == ccpatch.ActionUpdate:
		return exitFound
	}
	return nil
}

// applyMany shows the plan, asks unless yes, applies it, and sums up. For programs the plan is printed last, with each status.
func (a *app) applyMany(ctx context.Context, r *fleetRun, yes bool) error {
	plan, err := a.planFleet(ctx, r)
	if err != nil {
		return err
	}
	hasWork, summary := plan.Action == ccpatch.ActionUpdate, a.log
	if r.output.name == formatText {
		a.describeFleet(a.out, plan)
		summary = a.out
	} else if hasWork && !yes {
		a.describeFleet(a.log, plan)
	}
	if hasWork && !yes {
		if err := a.confirm(ctx); err != nil {
			return err
		}
	}
	report := plan.Report()
	switch {
	case plan.Stopped():
		err = exitBlocked
	case hasWork:
		report, err = a.runFleet(ctx, plan, r.parallel)
		a.summarise(summary, report, err)
	}
	if r.output.name == formatJSON {
		err = errors.Join(err, printJSON(a, newFleetJSON(plan, report)))
	}
	return err
}

func (a *app) runFleet(ctx context.Context, plan *fleet.Plan, parallel int) (*fleet.Report, error) {
	c, err := a.aws(ctx)
	if err != nil {
		return plan.Report(), err
	}
	a.log.Line(render.Plain, "")
	progress := render.NewProgress(a.log, plan.Count(ccpatch.ActionUpdate))
	defer progress.Close()
	client := *c.live
	client.Progress = progress.Note
	if a.verbose {
		client.Progress = progress.Say
	}
	many := fleet.New(&client, c.templates)
	many.Parallel = parallel
	return many.Apply(ctx, plan, func(result fleet.Result) {
		if result.Status == fleet.StatusRunning {
			progress.Started()
			return
		}
		progress.Ended(result.Name, result.Err)
		if result.Canary && result.Err == nil {
			progress.Say(fmt.Sprintf("The canary %s is done.", result.Name))
		}
	})
}

// summarise writes a table of the resources that were started, and what to do next.
func (a *app) summarise(p *render.Printer, report *fleet.Report, err error) {
	p.Line(render.Plain, "")
	p.Table(summaryRows(report))
	done, where := words.Count(report.Count(fleet.StatusDone), "resource"), ""
	if a.sandbox {
		where = " This was the sandbox: nothing on AWS changed."
	}
	var unverified sharedFindings
	for _, result := range report.Results {
		if result.Outcome != nil {
			unverified.add(result.Name, result.Outcome.Unverified)
		}
	}
	switch {
	case err != nil:
		a.log.Line(render.Plain, "The run stopped with %d done, %d failed, %d interrupted and %d not started. Once the cause is gone, the same command does what is left.",
			report.Count(fleet.StatusDone), report.Count(fleet.StatusFailed), report.Count(fleet.StatusInterrupted), report.Count(fleet.StatusNotStarted))
	case len(unverified.distinct) > 0:
		a.log.Line(render.Yellow, "Done: Cloud Control reported a success for %s.%s", done, where)
	default:
		a.log.Line(render.Green, "Done: %s updated, and verified by reading back.%s", done, where)
	}
	unverified.describe(a.log, "Reading back could not confirm these changes")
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
	for _, status := range []fleet.Status{fleet.StatusDone, fleet.StatusUnchanged, fleet.StatusNotStarted} {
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
	return step.Status == live.StepFailed || step.Status == live.StepInterrupted
}

// fleetJSON is a run on many resources as programs get it.
type fleetJSON struct {
	*fleet.Plan
	Members []memberJSON `json:"resources"`
}

type memberJSON struct {
	fleet.Member
	Status fleet.Status `json:"status,omitempty"`
	Error  string       `json:"error,omitempty"`
	// Unverified has the changes that reading back could not confirm.
	Unverified []ccpatch.Finding `json:"unverified,omitempty"`
}

// newFleetJSON takes the report of an apply, or nil for a plan.
func newFleetJSON(plan *fleet.Plan, report *fleet.Report) fleetJSON {
	members := make([]memberJSON, len(plan.Members))
	for i, member := range plan.Members {
		member.Planned = withFlags(member.Planned)
		members[i].Member = member
		if report == nil {
			continue
		}
		result := &report.Results[i]
		members[i].Status = result.Status
		if result.Outcome != nil {
			member.Steps, member.Version, members[i].Unverified = result.Outcome.Steps, result.Outcome.Version, result.Outcome.Unverified
		}
		if result.Err != nil {
			members[i].Error = result.Err.Error()
		}
	}
	return fleetJSON{plan, members}
}
