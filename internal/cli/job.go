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
	"github.com/ccpatch/ccpatch/internal/render"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
)

// job is a plan together with the way to carry it out.
type job struct {
	title string
	plan  *ccpatch.Plan
	// rollout is set for a launch template.
	rollout *launchtemplate.Rollout
	run     func(context.Context) error
}

// followAll is what a bare --follow stands for.
const followAll = "*"

// rolloutFlags are the flags that only launch templates take.
type rolloutFlags struct {
	follow []string
	launchtemplate.Options
}

func (f *rolloutFlags) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&f.follow, "follow", nil, "move the numbered groups that were on the latest version; or, as --follow=a,b, these `GROUPS` or node groups")
	flags.Lookup("follow").NoOptDefVal = followAll
	flags.BoolVar(&f.SetDefault, "set-default", false, "make the version the template's default")
	flags.BoolVar(&f.Refresh, "refresh", false, "replace the instances of the groups that use the version, and wait")
	flags.Int64Var(&f.ExpectVersion, "expect-version", 0, "stop unless the latest version is `N`")
}

func (f *rolloutFlags) given() bool {
	return len(f.follow) > 0 || f.SetDefault || f.Refresh || f.ExpectVersion != 0
}

func (f *rolloutFlags) options() launchtemplate.Options {
	options := f.Options
	for _, name := range f.follow {
		switch name = strings.TrimSpace(name); name {
		case followAll, "true":
			options.Follow = true
		case "false":
		default:
			options.Groups = append(options.Groups, name)
		}
	}
	return options
}

// planJob reads a resource and plans its change.
func (a *app) planJob(ctx context.Context, typeName, identifier string, d *declaration, rollout *rolloutFlags) (*job, error) {
	switch {
	case typeName != launchtemplate.TemplateType && rollout.given():
		return nil, fmt.Errorf("--follow, --set-default, --refresh and --expect-version are for %s only", launchtemplate.TemplateType)
	case d.isEmpty() && !rollout.given():
		return nil, errNothingDeclared
	}
	request, err := d.request(ctx, a, typeName)
	if err != nil {
		return nil, err
	}
	return a.planRequest(ctx, typeName, identifier, request, rollout.options())
}

func (a *app) planRequest(ctx context.Context, typeName, identifier string, request ccpatch.Request, options launchtemplate.Options) (*job, error) {
	c, err := a.aws(ctx)
	if err != nil {
		return nil, err
	}
	if typeName == launchtemplate.TemplateType {
		return rolloutJob(c.templates.Plan(ctx, identifier, request, options))
	}
	var planned *live.Planned
	apply := c.live.Apply
	if typeName == launchtemplate.GroupType {
		planned, err = c.templates.PlanGroup(ctx, identifier, request)
		apply = c.templates.ApplyGroup
	} else {
		planned, err = c.live.Plan(ctx, live.Resource{Type: typeName, Identifier: identifier, RoleArn: a.roleArn}, request)
	}
	if err != nil {
		return nil, err
	}
	run := func(ctx context.Context) error {
		_, err := apply(ctx, planned)
		return err
	}
	return &job{title: typeName + " " + identifier, plan: planned.Plan, run: run}, nil
}

func rolloutJob(rollout *launchtemplate.Rollout, err error) (*job, error) {
	if err != nil {
		return nil, err
	}
	title := fmt.Sprintf("%s %s (%s, version %d)", launchtemplate.TemplateType, rollout.Template.Name, rollout.Template.ID, rollout.Template.Latest)
	return &job{title, rollout.Plan, rollout, rollout.Run}, nil
}

func (j *job) hasWork() bool {
	return j.plan.Action == ccpatch.ActionUpdate || j.rollout != nil && len(j.rollout.Steps) > 0
}

// verdict returns the exit status of a plan that cannot be applied, or nil.
func (j *job) verdict() error {
	if j.plan.Stopped() {
		return exitBlocked
	}
	return nil
}

func (j *job) describe(p *render.Printer) {
	p.Plan(j.title, j.plan)
	if j.rollout != nil && len(j.rollout.Steps) > 0 {
		p.Heading("Steps")
		for i, step := range j.rollout.Steps {
			p.Line(render.Plain, "  %d. %s", i+1, step.Description)
		}
	}
}

// print writes the plan on standard output.
func (a *app) print(j *job, output *format) error {
	switch {
	case output.name == formatText:
		j.describe(a.out)
		return nil
	case output.name == formatJSON && j.rollout != nil:
		brief := *j.rollout
		brief.Plan = brief.WithoutDetails()
		return printJSON(a, brief)
	case output.name == formatJSON:
		return printJSON(a, j.plan.WithoutDetails())
	case len(j.plan.Patch) == 0:
		// An empty patch is never printed: sent on to Cloud Control, it would not finish.
		a.log.Line(render.Plain, "There is no patch: the action is %s.", j.plan.Action)
		a.log.Findings(j.plan.Findings)
		return nil
	}
	_, err := io.WriteString(a.stdout, j.plan.Patch.Document()+"\n")
	return err
}

// carryOut shows a job, asks unless yes, runs it, and says how far it got.
// For programs the plan is printed last, so that its steps have their status.
func (a *app) carryOut(ctx context.Context, j *job, output *format, yes bool) error {
	if output.name == formatText {
		j.describe(a.out)
	} else if !yes && j.hasWork() {
		j.describe(a.log)
	}
	err := j.verdict()
	if err == nil && j.hasWork() {
		if !yes {
			if err := a.confirm(ctx); err != nil {
				return err
			}
		}
		err = a.run(ctx, j)
	}
	if output.name != formatText {
		err = errors.Join(err, a.print(j, output))
	}
	return err
}

func (a *app) run(ctx context.Context, j *job) error {
	a.log.Line(render.Plain, "")
	err := j.run(ctx)
	switch {
	case err == nil && a.sandbox:
		a.log.Line(render.Green, "Done, and verified by reading back. This was the sandbox: nothing on AWS changed.")
	case err == nil:
		a.log.Line(render.Green, "Done, and verified by reading back.")
	case j.rollout != nil:
		a.log.Heading("The rollout stopped")
		for i, step := range j.rollout.Steps {
			a.log.Line(render.Plain, "  %d. %-11s  %s", i+1, step.Status, step.Description)
		}
		var refusal *live.UpdateError
		if !errors.As(err, new(*live.NotAppliedError)) && (!errors.As(err, &refusal) || refusal.Code != "InvalidRequest" && refusal.Code != "ValidationException") {
			a.log.Line(render.Plain, "Run the same command again to finish it.")
		}
	}
	if errors.Is(err, context.Canceled) && err.Error() == context.Canceled.Error() {
		return errors.New("interrupted")
	}
	return err
}

func (a *app) confirm(ctx context.Context) error {
	if a.files.StdinUsed() {
		return errors.New("standard input held a file, so nobody can be asked: give --yes")
	}
	fmt.Fprint(a.stderr, "\nApply this? [y/N] ")
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(a.files.Stdin).ReadString('\n')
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
