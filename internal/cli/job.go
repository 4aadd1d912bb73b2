package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/render"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
)

// followAll is what a bare --follow stands for.
const followAll = "*"

// rolloutFlags are the flags that only launch templates take.
type rolloutFlags struct {
	follow []string
	launchtemplate.Options
}

func (f *rolloutFlags) addFlags(a *app, cmd *cobra.Command) {
	cmd.Flags().Var(versionFlag{&f.From}, "from", "build the new version on this `VERSION`, a number or '$Default', and not on the latest")
	f.addGroupFlags(a, cmd)
}

// addGroupFlags adds the flags that a rollback takes too.
func (f *rolloutFlags) addGroupFlags(a *app, cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&f.follow, "follow", nil, "move the groups that are pinned to the version that the change builds on; with --follow=a,b, move these `GROUPS` or node groups from any version")
	flags.Lookup("follow").NoOptDefVal = followAll
	flags.BoolVar(&f.SetDefault, "set-default", false, "make the version the template's default")
	flags.BoolVar(&f.Refresh, "refresh", false, "replace the instances of the groups that use the version, and wait until that is done")
	flags.Var(preferencesFlag{&a.files, &f.RefreshPreferences}, "refresh-preferences", "`PREFERENCES` for the instance refresh, as the aws CLI takes them: Name=value pairs, JSON or file://PATH")
	flags.BoolVar(&f.RollbackOnFailure, "rollback-on-failure", false, "if a step fails, put the groups and the default version back")
	flags.Int64Var(&f.ExpectVersion, "expect-version", 0, "stop unless the latest version is `N`")
}

// versionFlag is a flag that names a version. An empty one is refused, since that is what a shell makes of an unquoted $Default.
type versionFlag struct{ version *string }

func (f versionFlag) String() string { return "" }

func (versionFlag) Type() string { return "string" }

func (f versionFlag) Set(text string) error {
	*f.version = text
	_, err := launchtemplate.Resolve(ec2.Template{}, text)
	return err
}

func (f *rolloutFlags) given() bool {
	options := f.options()
	return len(f.follow) > 0 || !options.IsZero()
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

// planResource reads a resource and plans its change.
func (a *app) planResource(ctx context.Context, typeName, identifier string, d *declaration, rollout *rolloutFlags) (*live.Planned, error) {
	options := rollout.options()
	switch {
	case !options.ApplyTo(typeName):
		return nil, fmt.Errorf("--follow, --set-default, --refresh, --from and the other flags of a rollout are for %s only", launchtemplate.TemplateType)
	case d.isEmpty() && !rollout.given():
		return nil, errNothingDeclared
	}
	request, err := d.request(ctx, a, typeName)
	if err != nil {
		return nil, err
	}
	return a.planRequest(ctx, a.resource(typeName, identifier), request, options)
}

func (a *app) planRequest(ctx context.Context, resource live.Resource, request ccpatch.Request, options launchtemplate.Options) (*live.Planned, error) {
	c, err := a.aws(ctx)
	if err != nil {
		return nil, err
	}
	return c.templates.With(options).Plan(ctx, resource, request)
}

// verdict returns the exit status of a plan that cannot be applied, or nil.
func verdict(planned *live.Planned) error {
	if planned.Stopped() {
		return exitBlocked
	}
	return nil
}

// carryOut shows a plan, asks unless yes, applies it, and says how far it got.
// For programs the plan is printed last, so that its steps have their status.
func (a *app) carryOut(ctx context.Context, planned *live.Planned, output *format, yes bool) error {
	hasWork := planned.Action == ccpatch.ActionUpdate
	if output.name == formatText {
		a.describe(a.out, planned)
	} else if !yes && hasWork {
		a.describe(a.log, planned)
	}
	if hasWork && !yes {
		if err := a.confirm(ctx); err != nil {
			return err
		}
	}
	report, err := *planned, verdict(planned)
	if hasWork {
		var outcome *live.Outcome
		outcome, err = a.apply(ctx, planned)
		report.Steps, report.Version = outcome.Steps, outcome.Version
	}
	if output.name != formatText {
		err = errors.Join(err, a.print(&report, output))
	}
	return err
}

func (a *app) apply(ctx context.Context, planned *live.Planned) (*live.Outcome, error) {
	c, err := a.aws(ctx)
	if err != nil {
		return &live.Outcome{}, err
	}
	a.log.Line(render.Plain, "")
	outcome, err := c.live.Apply(ctx, planned)
	var where string
	if a.sandbox {
		where = " This was the sandbox: nothing on AWS changed."
	}
	switch {
	case err == nil && len(outcome.Unverified) > 0:
		a.log.Line(render.Yellow, "Done. Cloud Control reported a success, but reading back could not confirm the changes below.%s", where)
		a.log.Findings(outcome.Unverified)
	case err == nil:
		a.log.Line(render.Green, "Done, and verified by reading back.%s", where)
	case len(outcome.Steps) > 0:
		a.log.Heading("The rollout stopped")
		for i, step := range outcome.Steps {
			a.log.Line(render.Plain, "  %d. %-11s  %s", i+1, step.Status, step.Description)
		}
		wasUndone := slices.ContainsFunc(outcome.Steps, func(step live.Step) bool { return step.Status == live.StepUndone })
		if wasUndone {
			a.log.Line(render.Plain, "The steps marked undone were put back. The rollback command undoes the new version too.")
		} else if rerunMayHelp(err) {
			a.log.Line(render.Plain, "Run the same command again to finish it.")
		}
	}
	if errors.Is(err, context.Canceled) && err.Error() == context.Canceled.Error() {
		err = errors.New("interrupted")
	}
	return outcome, err
}

// rerunMayHelp reports whether a failure could pass, unlike AWS's refusal of the change itself.
func rerunMayHelp(err error) bool {
	var refusal *live.UpdateError
	if errors.As(err, &refusal) {
		return refusal.Code != "InvalidRequest" && refusal.Code != "ValidationException"
	}
	return !errors.As(err, new(*live.NotAppliedError))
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
