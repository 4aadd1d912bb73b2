package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/fleet"
	"github.com/ccpatch/ccpatch/internal/render"
	"github.com/ccpatch/ccpatch/launchtemplate"
)

// run is a command line that plans, applies or rolls back, for one resource or many.
type run struct {
	*app
	cmd      *cobra.Command
	declared declaration
	rollout  rolloutFlags
	many     fleetFlags
	output   *format
	yes      bool
	// saveAs is the file to which the plan is saved, and savedIn the one from which it came. Either may be empty.
	saveAs, savedIn string
}

func (r *run) addYes() {
	r.cmd.Flags().BoolVarP(&r.yes, "yes", "y", false, "apply without asking, unless the plan needs a person to look at it")
}

// change returns what the flags say beside the declaration.
func (r *run) change() fleet.Change {
	return fleet.Change{Request: r.declared.options(), Rollout: r.rollout.options(), Canaries: r.many.canary, Unattended: r.yes && r.saveAs == ""}
}

func (r *run) fleet(ctx context.Context) (*fleet.Client, error) {
	if r.many.parallel < 1 {
		return nil, errors.New("--parallel must be 1 or more")
	}
	c, err := r.aws(ctx)
	if err != nil {
		return nil, err
	}
	c.fleet.Parallel = r.many.parallel
	return c.fleet, nil
}

// plan checks the command line, and makes its plan.
func (r *run) plan(ctx context.Context, typeName string, identifiers []string) (*fleet.Plan, error) {
	change := r.change()
	selection, err := r.many.selection(r.app, typeName, identifiers)
	switch {
	case err != nil:
		return nil, err
	case !selection.IsSingle() && r.output.name == formatPatch:
		return nil, errManyPatches
	case !selection.IsSingle() && len(identifiers) > 0 && r.many.idsAfterFollow():
		// In "--follow web", web was meant as a group, and a template often has the same name.
		return nil, errors.New("the groups to move follow an equals sign, as in --follow=a,b, and the IDs of many resources go before --follow")
	case !change.Rollout.ApplyTo(typeName):
		return nil, fmt.Errorf("--follow, --set-default, --refresh, --from and the other flags of a rollout are for %s only", launchtemplate.TemplateType)
	case r.declared.isEmpty() && !r.rollout.given():
		return nil, errNothingDeclared
	}
	if change.Request, err = r.declared.request(ctx, r.app, typeName); err != nil {
		return nil, err
	}
	client, err := r.fleet(ctx)
	if err != nil {
		return nil, err
	}
	plan, err := client.Plan(ctx, selection, change)
	if err != nil {
		return nil, err
	}
	return r.asFlagsSay(plan), nil
}

var errManyPatches = errors.New("many resources have a patch each, so -o patch cannot show them; -o json has them all")

func (r *run) asFlagsSay(plan *fleet.Plan) *fleet.Plan {
	if r.many.skipsBlocked {
		return plan.SkippingBlocked()
	}
	return plan
}

// describeAll writes a plan for people.
func (r *run) describeAll(p *render.Printer, plan *fleet.Plan) {
	if isSingle(plan) {
		r.describe(p, plan.Members[0].Planned)
	} else {
		r.describeFleet(p, plan)
	}
}

func isSingle(plan *fleet.Plan) bool { return plan.Selection.IsSingle() && len(plan.Members) == 1 }

// printAll writes a plan on standard output. The report, which may be nil, gives programs each status.
func (r *run) printAll(plan *fleet.Plan, report *fleet.Report) error {
	switch {
	case r.output.name == formatText:
		r.describeAll(r.out, plan)
		return nil
	case r.output.name == formatPatch:
		return r.print(plan.Members[0].Planned, r.output)
	case isSingle(plan):
		return printJSON(r.app, newRunJSON(r.out.Flags, plan, report).Members[0])
	}
	return printJSON(r.app, newRunJSON(r.out.Flags, plan, report))
}

// verdict returns the exit status of a plan with a resource that cannot be updated, or nil.
func verdict(plan *fleet.Plan) error {
	if plan.Count(ccpatch.ActionBlocked)+plan.Count(ccpatch.ActionReplace) > 0 {
		return exitBlocked
	}
	return nil
}

// carryOut shows a plan, asks unless that is settled, applies it, and says how far it got.
// For programs the plan is printed last, so that its steps have their status.
func (r *run) carryOut(ctx context.Context, plan *fleet.Plan, isApproved bool) error {
	hasWork := plan.Action == ccpatch.ActionUpdate
	if r.output.name == formatText {
		r.describeAll(r.out, plan)
	} else if hasWork && !isApproved {
		r.describeAll(r.log, plan)
	}
	if hasWork && !isApproved {
		if err := r.confirm(ctx); err != nil {
			return err
		}
	}
	report := plan.Report()
	var err error
	if hasWork {
		if report, err = r.apply(ctx, plan); err != nil {
			err = &runError{err, plan}
		}
	}
	r.explainRefusal(plan)
	if !plan.Stopped() {
		r.summarise(plan, report, err)
	}
	if r.output.name != formatText {
		err = errors.Join(err, r.printAll(plan, report))
	}
	if err == nil {
		return verdict(plan)
	}
	return err
}

func (r *run) apply(ctx context.Context, plan *fleet.Plan) (*fleet.Report, error) {
	c, err := r.aws(ctx)
	if err != nil {
		return plan.Report(), err
	}
	r.log.Line(render.Plain, "")
	if isSingle(plan) {
		return c.fleet.Apply(ctx, plan, nil)
	}
	progress := render.NewProgress(r.log, plan.Count(ccpatch.ActionUpdate))
	defer progress.Close()
	if c.live.Progress = progress.Note; r.verbose {
		c.live.Progress = progress.Say
	}
	return c.fleet.Apply(ctx, plan, func(result fleet.Result) {
		if result.Status == fleet.StatusRunning {
			progress.Started()
			return
		}
		progress.Ended(result.Name, result.Err)
		if result.Canary && result.Status == fleet.StatusDone {
			progress.Say(fmt.Sprintf("The canary %s is done.", result.Name))
		}
	})
}

func (a *app) confirm(ctx context.Context) error {
	if a.files.StdinUsed() {
		return errors.New("standard input held a file, so nobody can be asked: give --yes")
	}
	fmt.Fprint(a.stderr, "\nApply this? [y/N] ")
	answers := make(chan string, 1)
	go func() {
		const longestAnswer = 1024
		answer, _ := bufio.NewReader(io.LimitReader(a.files.Stdin, longestAnswer)).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case answer := <-answers:
		if answer == "y" || answer == "yes" {
			return nil
		}
	case <-ctx.Done():
	}
	a.log.Line(render.Plain, "")
	return errors.New("not confirmed, so nothing was written; --yes applies without asking")
}
