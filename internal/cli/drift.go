package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/dialect"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/drift"
	"github.com/ccpatch/ccpatch/internal/input"
	"github.com/ccpatch/ccpatch/internal/render"
	"github.com/ccpatch/ccpatch/internal/selector"
	"github.com/ccpatch/ccpatch/internal/textfile"
	"github.com/ccpatch/ccpatch/internal/words"
	"github.com/ccpatch/ccpatch/live"
)

// driftFlags are the flags of drift.
type driftFlags struct {
	desired     string
	concurrency int
	ignore      []string
}

func newDriftCommand(a *app) *cobra.Command {
	var f driftFlags
	cmd := &cobra.Command{
		Use:   "drift {FILE... | TYPE ID --desired FILE}",
		Short: "Find where resources differ from their declarations, including write-only values",
		Long: `Drift compares what you have declared with what AWS holds. That includes write-only values, such as
a launch template's data, which Terraform and Pulumi cannot see. It changes nothing.

A file can be a Terraform or OpenTofu state (awscc and aws_cloudcontrolapi_resource), a Pulumi stack
export (aws-native), or a list of {"type", "identifier", "desired"} in JSON Lines, JSON or YAML.
Each resource is read in the region that its file names. A value that cannot be compared, such as a
password, is reported as not checked, and never as in sync.

The exit status is 2 if any resource has drifted or was deleted. Otherwise it is 1 if a read failed,
or if none of a file's resources could be compared, and 0 if not. Text output masks secrets; JSON output does not.`,
		Example: `  tofu show -json | cc-patch drift -
  pulumi stack export --show-secrets | cc-patch drift -
  cc-patch drift prod.tfstate --ignore DesiredCapacity --ignore 'Tags.kubernetes.io/*'
  cc-patch drift AWS::EC2::LaunchTemplate web --desired web.yaml`,
		Args: arguments(1, math.MaxInt),
	}
	output := addFormat(cmd, formatText, formatJSON)
	cmd.Flags().StringVar(&f.desired, "desired", "", "the declaration of one resource, in this JSON or YAML `FILE`")
	cmd.Flags().IntVar(&f.concurrency, "concurrency", drift.DefaultConcurrency, "read at most `N` resources at once")
	addIgnore(cmd, &f.ignore)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if f.concurrency < 1 {
			return errors.New("--concurrency must be at least 1")
		}
		states, err := a.readDeclared(cmd.Context(), args, f.desired)
		if err != nil {
			return err
		}
		if f.desired != "" {
			args = []string{f.desired}
		}
		return a.drift(cmd.Context(), args, states, &f, output)
	}
	return cmd
}

func (a *app) readDeclared(ctx context.Context, args []string, desired string) ([]*dialect.State, error) {
	if desired != "" || strings.Count(args[0], "::") == 2 {
		if desired == "" || len(args) != 2 {
			return nil, errors.New("for one resource, the form is: cc-patch drift TYPE ID --desired FILE")
		}
		typeName, err := a.fullTypeName(ctx, args[0])
		if err != nil {
			return nil, err
		}
		state, err := a.readOneDeclared(ctx, typeName, args[1], desired)
		return []*dialect.State{state}, err
	}
	var states []*dialect.State
	declared := 0
	for _, name := range args {
		text, err := dialect.ReadFile(&a.files, name)
		if err != nil {
			return nil, err
		}
		state, err := drift.Parse(name, text)
		if err != nil {
			return nil, textfile.Named(input.Label(name), err)
		}
		states, declared = append(states, state), declared+len(state.Resources)
	}
	if declared == 0 {
		return nil, errors.New("nothing to compare: the input has no resource of awscc, aws_cloudcontrolapi_resource or aws-native, and no declaration")
	}
	return states, nil
}

func (a *app) readOneDeclared(ctx context.Context, typeName, identifier, name string) (*dialect.State, error) {
	s, err := a.schema(ctx, typeName)
	if err != nil {
		return nil, err
	}
	model, err := a.files.Model(name, s)
	return &dialect.State{Resources: []dialect.Resource{{
		Type: typeName, Identifier: identifier, Typed: true, Place: dialect.PlaceOf("", identifier),
		Model: func(*ccpatch.Schema) (dialect.Model, error) {
			values, err := document.Parse(model)
			return dialect.Model{Values: values}, err
		},
	}}}, err
}

func (a *app) checker(ctx context.Context) (*drift.Checker, error) {
	cfg, err := a.awsConfig(ctx)
	if err != nil {
		return nil, err
	}
	if err := a.signIn(ctx, cfg); err != nil {
		return nil, err
	}
	checker := drift.New(cfg.Region, func(region string) (*live.Client, error) {
		c, err := a.awsIn(ctx, region)
		if err != nil {
			return nil, err
		}
		return c.live, nil
	})
	checker.RoleArn = a.roleArn
	if render.IsTerminal(a.stderr) {
		checker.Progress = progressBar(a.stderr)
	}
	return checker, nil
}

const clearLine = "\r\x1b[K"

// progressBar returns a function that redraws one line, and clears it at the end.
func progressBar(terminal io.Writer) func(done, total int) {
	const width, steps = 30, 200
	return func(done, total int) {
		switch filled := width * done / total; {
		case done == total:
			_, _ = fmt.Fprint(terminal, clearLine)
		case done%(total/steps+1) == 0:
			_, _ = fmt.Fprintf(terminal, "%s[%s%s] %d/%d", clearLine, strings.Repeat("#", filled), strings.Repeat(" ", width-filled), done, total)
		}
	}
}

// drift compares the states, which were read from the files.
func (a *app) drift(ctx context.Context, files []string, states []*dialect.State, f *driftFlags, output *format) error {
	checker, err := a.checker(ctx)
	if err != nil {
		return err
	}
	text := driftPrinter{Printer: a.out, printed: map[*drift.Result]bool{}}
	checker.Concurrency = f.concurrency
	for _, text := range f.ignore {
		if _, err := selector.Parse(text); err != nil {
			return fmt.Errorf("--ignore: %w", err)
		}
	}
	checker.Ignore = f.ignore
	checker.Stalled = func(ready []*drift.Result, awaited []string) {
		if checker.Progress != nil {
			_, _ = fmt.Fprint(a.stderr, clearLine)
		}
		for _, result := range ready {
			if output.name == formatText {
				text.result(result)
			}
		}
		a.log.Line(render.Faint, "Still waiting for AWS to answer about %s.", words.Some(awaited))
	}
	report := newDriftReport(checker.Check(ctx, states...), states)
	if output.name == formatText {
		text.report(report)
	} else if err := printJSON(a, report); err != nil {
		return err
	}
	for _, unused := range checker.UnusedIgnore(report.Resources) {
		a.log.Error(render.Yellow, "An --ignore fits none of the resources: ", unused)
	}
	uncompared := drift.Uncompared(states, report.Resources)
	for _, i := range uncompared {
		a.log.Line(render.Red, "cc-patch: nothing in %s was compared. Its resources are in another account than your credentials, or declare no value that is not ignored.", input.Label(files[i]))
	}
	switch {
	case report.unfinished > 0:
		return ctx.Err()
	case report.Summary[drift.Drifted]+report.Summary[drift.Deleted] > 0:
		return exitFound
	case report.Summary[drift.Failed] > 0, len(uncompared) > 0:
		return exitError
	}
	return nil
}
