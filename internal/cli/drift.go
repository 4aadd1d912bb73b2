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
	"github.com/ccpatch/ccpatch/internal/textfile"
)

// driftReport is what drift prints.
type driftReport struct {
	Resources []drift.Result       `json:"resources"`
	Summary   map[drift.Status]int `json:"summary"`
	// Skipped counts the resources in the files that Cloud Control does not manage.
	Skipped int `json:"skipped"`
}

func newDriftCommand(a *app) *cobra.Command {
	var (
		desired     string
		concurrency int
	)
	cmd := &cobra.Command{
		Use:   "drift {FILE... | TYPE ID --desired FILE}",
		Short: "Compare declarations with what is really there, write-only values included",
		Long: `Drift compares declarations with the hydrated resources. Each file is recognised by its content:
a Terraform or OpenTofu state (awscc and aws_cloudcontrolapi_resource), a Pulumi stack export
(aws-native), or a list of {"type", "identifier", "desired"} in JSON Lines, JSON or YAML.
What could not be compared is reported as not checked. Text masks secrets; JSON carries real values.

Exit status: 2 if any resource drifted or was deleted; otherwise 1 if any failed; otherwise 0.`,
		Example: `  tofu show -json | cc-patch drift -
  pulumi stack export --show-secrets | cc-patch drift -
  cc-patch drift AWS::EC2::LaunchTemplate web --desired web.yaml`,
		Args: arguments(1, math.MaxInt),
	}
	output := addFormat(cmd, formatText, formatJSON)
	cmd.Flags().StringVar(&desired, "desired", "", "the declaration of one resource, in this JSON or YAML `FILE`")
	cmd.Flags().IntVar(&concurrency, "concurrency", drift.DefaultConcurrency, "read at most `N` resources at once")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if concurrency < 1 {
			return errors.New("--concurrency must be at least 1")
		}
		states, err := a.readDeclared(cmd.Context(), args, desired)
		if err != nil {
			return err
		}
		report, err := a.drift(cmd.Context(), states, concurrency)
		if err != nil {
			return err
		}
		return a.printDrift(report, output)
	}
	return cmd
}

func (a *app) readDeclared(ctx context.Context, args []string, desired string) ([]*dialect.State, error) {
	if desired != "" || strings.Count(args[0], "::") == 2 {
		if desired == "" || len(args) != 2 {
			return nil, errors.New("for one resource, the form is: cc-patch drift TYPE ID --desired FILE")
		}
		state, err := a.readOneDeclared(ctx, args[0], args[1], desired)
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
		Type: typeName, Identifier: identifier, Place: dialect.PlaceOf("", identifier),
		Model: func(*ccpatch.Schema) (dialect.Model, error) {
			values, err := document.Parse(model)
			return dialect.Model{Values: values}, err
		},
	}}}, err
}

func (a *app) checker(ctx context.Context) (*drift.Checker, error) {
	c, err := a.aws(ctx)
	if err != nil {
		return nil, err
	}
	checker := drift.New(c.config, c.live)
	checker.RoleArn = a.roleArn
	if render.IsTerminal(a.stderr) {
		checker.Progress = progressBar(a.stderr)
	}
	return checker, nil
}

// progressBar returns a function that redraws one line, and clears it at the end.
func progressBar(terminal io.Writer) func(done, total int) {
	const width, steps, clearLine = 30, 200, "\r\x1b[K"
	return func(done, total int) {
		switch filled := width * done / total; {
		case done == total:
			_, _ = fmt.Fprint(terminal, clearLine)
		case done%(total/steps+1) == 0:
			_, _ = fmt.Fprintf(terminal, "%s[%s%s] %d/%d", clearLine, strings.Repeat("#", filled), strings.Repeat(" ", width-filled), done, total)
		}
	}
}

func (a *app) drift(ctx context.Context, states []*dialect.State, concurrency int) (*driftReport, error) {
	checker, err := a.checker(ctx)
	if err != nil {
		return nil, err
	}
	checker.Concurrency = concurrency
	report := &driftReport{Summary: map[drift.Status]int{drift.InSync: 0, drift.Drifted: 0, drift.Deleted: 0, drift.NotChecked: 0, drift.Failed: 0}}
	if report.Resources, err = checker.Check(ctx, states...); err != nil {
		return nil, err
	}
	for i := range report.Resources {
		report.Summary[report.Resources[i].Status]++
	}
	for _, state := range states {
		report.Skipped += state.Skipped
	}
	return report, nil
}

func (a *app) printDrift(report *driftReport, output *format) error {
	if output.name == formatText {
		describeDrift(a.out, report)
	} else if err := printJSON(a, report); err != nil {
		return err
	}
	switch count := report.Summary; {
	case count[drift.Drifted]+count[drift.Deleted] > 0:
		return exitFound
	case count[drift.Failed] > 0:
		return exitError
	}
	return nil
}

func describeDrift(p *render.Printer, report *driftReport) {
	count := report.Summary
	for i := range report.Resources {
		if result := &report.Resources[i]; result.Status != drift.InSync {
			describeResult(p, result)
			p.Line(render.Plain, "")
		}
	}
	p.Line(render.Bold, "%d in sync, %d drifted, %d deleted, %d not fully checked, %d failed",
		count[drift.InSync], count[drift.Drifted], count[drift.Deleted], count[drift.NotChecked], count[drift.Failed])
	if report.Skipped > 0 {
		p.Line(render.Plain, "Resources of other providers, which were not checked: %d", report.Skipped)
	}
}

func describeResult(p *render.Printer, result *drift.Result) {
	title := strings.TrimSpace(result.Type + " " + result.Identifier)
	if result.Name != "" {
		title = strings.TrimSuffix(result.Name+" ("+title+")", " ()")
	}
	verdicts := map[drift.Status]string{
		drift.Drifted: "drifted (- declared, + actual)", drift.Deleted: "deleted", drift.NotChecked: "not fully checked", drift.Failed: "failed",
	}
	p.Line(render.Bold, "%s: %s", title, verdicts[result.Status])
	for _, difference := range result.Differences {
		if p.Changes([]ccpatch.Change{difference.Masked}); difference.Unnamed {
			p.Line(render.Green, "    + (set, but the schema has no place for it)")
		}
	}
	for _, gap := range result.Gaps {
		p.Line(render.Yellow, "  not checked: %s", strings.TrimSpace(render.Dotted(gap.Path)+" "+gap.Reason))
	}
	if result.Error != "" {
		p.Lines(render.Red, "  error: ", result.Error)
	}
}
