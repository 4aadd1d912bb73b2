package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/check"
	"github.com/ccpatch/ccpatch/internal/dialect"
	"github.com/ccpatch/ccpatch/internal/drift"
	"github.com/ccpatch/ccpatch/internal/input"
	"github.com/ccpatch/ccpatch/internal/render"
	"github.com/ccpatch/ccpatch/internal/textfile"
	"github.com/ccpatch/ccpatch/internal/words"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/registry"
	"github.com/ccpatch/ccpatch/sandbox"
)

const formatSARIF = "sarif"

func newCheckCommand(a *app) *cobra.Command {
	var (
		offline, underExec bool
		ignored            []string
	)
	cmd := &cobra.Command{
		Use:   "check PLAN.json",
		Short: "Review a Terraform or OpenTofu plan before it is applied",
		Long: `Check reads what "terraform show -json" or "tofu show -json" prints for a saved plan, and finds
the problems that the plan does not show. It works out the patch that the provider will send, and
tries it with the same repair that "cc-patch exec" makes.

It reports patches that AWS will refuse or that change the wrong list item, unchanged secrets and
snapshots that are sent again, imports that wipe a launch template, groups that miss a new version
or move to someone else's, removals that awscc ignores, and launch configurations that are replaced.
Each finding says how to fix it. Check changes nothing, and prints no sensitive value.

Each resource that the plan updates is read, in the region that the plan names. The exit status is 2
if there is a warning or an error. Otherwise it is 1 if a read failed or nothing could be checked,
and 0 if not.`,
		Example: `  tofu plan -out=plan.bin && tofu show -json plan.bin | cc-patch check -
  cc-patch check plan.json --offline -o sarif`,
		Args: arguments(1, 1),
	}
	output := addFormat(cmd, formatText, formatJSON, formatSARIF)
	cmd.Flags().BoolVar(&offline, "offline", false, "make no call to AWS, and say what could not be checked without one")
	cmd.Flags().BoolVar(&underExec, "under-exec", false, "the plan will be applied under cc-patch exec, so leave out the faults that exec repairs")
	cmd.Flags().StringSliceVar(&ignored, "ignore", nil, "leave out the findings with this `CODE` (repeatable)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		for _, code := range ignored {
			if !slices.ContainsFunc(check.Rules(), func(rule check.Rule) bool { return rule.Code == code }) {
				return fmt.Errorf("--ignore: no finding has the code %q; a finding shows its code in square brackets", code)
			}
		}
		report, err := a.check(cmd.Context(), args[0], offline, underExec)
		if err != nil {
			return err
		}
		report.Findings = slices.DeleteFunc(report.Findings, func(f check.Finding) bool { return slices.Contains(ignored, f.Code) })
		return a.printReport(report, args[0], output, offline)
	}
	return cmd
}

func (a *app) check(ctx context.Context, name string, offline, underExec bool) (*check.Report, error) {
	text, err := dialect.ReadFile(&a.files, name)
	if err != nil {
		return nil, err
	}
	plan, err := check.Read(text)
	if err != nil {
		return nil, textfile.Named(input.Label(name), err)
	}
	options := check.Options{SchemasFirst: a.schemasPath != "" || len(a.rulesPaths) > 0, SchemasExpected: a.schemasPath != "" || !offline}
	options.Fallback, options.UnderExec = sandboxSchemas{}, underExec
	// A fault in --rules or in the AWS settings is the command's, and no failure of one resource.
	local, err := a.offlineSchemas(ctx)
	if err != nil {
		return nil, err
	}
	options.SchemasIn = func(string) (live.Schemas, error) { return local, nil }
	if !offline {
		options.SchemasIn = func(region string) (live.Schemas, error) { return a.schemasIn(ctx, region) }
		options.Checker = func() (*drift.Checker, error) { return a.checker(ctx) }
	}
	return check.Plan(ctx, plan, options)
}

// sandboxSchemas are those of the few types that the sandbox has. Asking for one opens no socket.
type sandboxSchemas struct{}

func (sandboxSchemas) Schema(ctx context.Context, typeName, versionID string) (*ccpatch.Schema, error) {
	box, err := sandbox.New(sandbox.Options{})
	if err != nil {
		return nil, err
	}
	return registry.New(box.Config(), registry.Options{}).Schema(ctx, typeName, versionID)
}

func (a *app) printReport(report *check.Report, name string, output *format, offline bool) (err error) {
	switch output.name {
	case formatJSON:
		err = printJSON(a, report)
	case formatSARIF:
		err = printJSON(a, report.SARIF(name, buildVersion()))
	default:
		describeReport(a.out, report)
	}
	for _, failure := range report.Failures {
		a.log.Line(render.Red, "cc-patch: %s", failure)
	}
	if len(report.Failures) > 0 && !offline {
		a.log.Line(render.Plain, "The check is incomplete. To check from the plan alone on purpose, give --offline.")
	}
	switch {
	case err != nil:
		return err
	case report.Count(ccpatch.SeverityError)+report.Count(ccpatch.SeverityWarning) > 0:
		return exitFound
	case len(report.Failures) > 0:
		return exitError
	}
	return nil
}

// describeReport writes the findings by resource, and then what was not checked, by reason.
func describeReport(p *render.Printer, report *check.Report) {
	var gaps []ccpatch.Finding
	notChecked := 0
	addresses, last := map[ccpatch.Finding][]string{}, ""
	for _, finding := range report.Findings {
		if finding.Code == codes.NotChecked {
			notChecked++
			if addresses[finding.Finding] == nil {
				gaps = append(gaps, finding.Finding)
			}
			addresses[finding.Finding] = append(addresses[finding.Finding], finding.Address)
			continue
		}
		if finding.Address != last {
			p.Line(render.Bold, "%s", finding.Address)
		}
		last = finding.Address
		p.Findings([]ccpatch.Finding{finding.Finding})
	}
	if len(gaps) > 0 && last != "" {
		p.Line(render.Plain, "")
	}
	last = ""
	for _, gap := range gaps {
		if heading := words.Some(addresses[gap]); heading != last {
			p.Line(render.Bold, "%s", heading)
			last = heading
		}
		p.Findings([]ccpatch.Finding{gap})
	}
	if len(report.Findings) > 0 {
		p.Line(render.Plain, "")
	}
	p.Line(render.Bold, "Resources reviewed: %d. Errors: %d. Warnings: %d. Things not checked: %d.",
		report.Resources, report.Count(ccpatch.SeverityError), report.Count(ccpatch.SeverityWarning), notChecked)
}
