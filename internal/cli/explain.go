package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/clientlog"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/render"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
)

// explainFlags are the flags of explain.
type explainFlags struct {
	patch, log, message string
	live, prior         string
	request             ccpatch.RepairRequest
}

// explanation is what explain prints. Repaired is nil if only an error message was given.
type explanation struct {
	*ccpatch.Repaired
	// Errors are those that the log or the message shows.
	Errors []ccpatch.Finding `json:"errors,omitempty"`

	title  string
	schema *ccpatch.Schema
}

func newExplainCommand(a *app) *cobra.Command {
	var f explainFlags
	cmd := &cobra.Command{
		Use:   "explain [TYPE [ID]]",
		Short: "Say why a patch fails, and print the patch that works",
		Long: `Explain says for each operation of a patch whether AWS takes it, the error that it gives and why,
and what the patch would silently drop. Then it prints the patch that works. It writes nothing.

It also finds the request in a TF_LOG=debug or aws --debug log, which then names the type and the
resource, and it explains a pasted error message. With --live it reads no resource from AWS.

It exits 2 if the given patch would fail or drop something, and 0 if it is sound.
Text output masks secrets. JSON and patch output carry real values.`,
		Example: `  echo '[{"op":"replace","path":"/LaunchTemplateData/InstanceType","value":"m7i.large"}]' |
    cc-patch explain AWS::EC2::LaunchTemplate web --patch - --sandbox
  cc-patch explain --log terraform.log
  cc-patch explain --error 'noSuchPath in source, path provided: //LaunchTemplateData/InstanceType'`,
		Args:              arguments(0, 2),
		ValidArgsFunction: a.completeType,
	}
	output := addFormat(cmd, formatText, formatJSON, formatPatch)
	flags := cmd.Flags()
	flags.StringVar(&f.patch, "patch", "", "the patch, or a log or message that holds it: a `FILE`, or - for standard input")
	flags.StringVar(&f.log, "log", "", "the same as --patch `FILE`")
	flags.StringVar(&f.message, "error", "", "explain this error `MESSAGE`")
	flags.StringVar(&f.live, "live", "", "take the resource from this `FILE`, as GetResource returned it")
	flags.StringVar(&f.prior, "prior", "", "with --live, take the write-only values from this `FILE` of what was last declared")
	flags.BoolVar(&f.request.ResendsWriteOnly, "resends-write-only", false, "the patch's author sends every write-only value that it has, as awscc does")
	addAllowLoss(cmd, &f.request.AllowLoss)
	cmd.MarkFlagsMutuallyExclusive("patch", "log", "error")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		args = append(args, "", "")
		e, err := a.explain(cmd.Context(), live.Resource{Type: args[0], Identifier: args[1]}, &f)
		if err != nil {
			return err
		}
		if err := a.printExplanation(e, output); err != nil {
			return err
		}
		if e.Repaired == nil || !e.Sound {
			return exitFound
		}
		return nil
	}
	return cmd
}

func (a *app) explain(ctx context.Context, resource live.Resource, f *explainFlags) (e *explanation, err error) {
	log, err := a.readEvidence(&resource, f)
	switch {
	case err != nil:
		return nil, err
	case f.request.Patch == "":
		return a.explainMessage(ctx, resource.Type, log)
	case resource.Type == "" || resource.Identifier == "" && f.live == "":
		return nil, errors.New("name the resource: explain TYPE ID --patch FILE, or explain TYPE --live FILE --patch FILE")
	case f.live != "":
		e, err = a.explainFromFile(ctx, resource.Type, f)
	case f.prior != "":
		return nil, errors.New("--prior goes with --live; without it the write-only values are read from AWS")
	default:
		e, err = a.explainFromAWS(ctx, resource, f.request)
	}
	if err != nil {
		return nil, err
	}
	e.Errors = clientlog.Errors(log, e.schema)
	return e, nil
}

func (a *app) explainMessage(ctx context.Context, typeName string, text []byte) (e *explanation, err error) {
	if e = (&explanation{}); len(clientlog.Errors(text, nil)) == 0 {
		return nil, errors.New("the input is no JSON Patch, and holds neither an UpdateResource request nor an error that cc-patch knows; " +
			"a log needs TF_LOG=debug or aws --debug")
	}
	if typeName != "" {
		e.schema, err = a.schema(ctx, typeName)
	}
	e.Errors = clientlog.Errors(text, e.schema)
	return e, err
}

func (a *app) explainFromAWS(ctx context.Context, resource live.Resource, request ccpatch.RepairRequest) (*explanation, error) {
	c, err := a.aws(ctx)
	if err != nil {
		return nil, err
	}
	resource.RoleArn = cmp.Or(a.roleArn, resource.RoleArn)
	planned, err := c.live.Repair(ctx, resource, request)
	if err != nil {
		return nil, err
	}
	return &explanation{Repaired: planned.Repaired, title: planned.State.String(), schema: planned.State.Schema}, nil
}

func (a *app) explainFromFile(ctx context.Context, typeName string, f *explainFlags) (e *explanation, err error) {
	e = &explanation{title: typeName}
	if e.schema, err = a.schema(ctx, typeName); err != nil {
		return nil, err
	}
	if f.request.Live, err = a.files.Model(f.live, e.schema); err != nil {
		return nil, err
	}
	prior, err := a.files.Model(f.prior, e.schema)
	if err != nil {
		return nil, err
	}
	if prior != nil {
		f.request.Hydration = declaredHydration(e.schema, prior)
	}
	state := &live.State{Resource: live.Resource{Type: typeName}, Schema: e.schema, Live: f.request.Live, Hydration: f.request.Hydration, Offline: true}
	planned, err := launchtemplate.Offline().RepairState(ctx, state, f.request)
	if err != nil {
		return nil, err
	}
	e.Repaired = planned.Repaired
	return e, nil
}

// declaredHydration takes a declaration's word for the write-only values outside lists.
func declaredHydration(s *ccpatch.Schema, prior []byte) (hydration ccpatch.Hydration) {
	declared, _ := document.Parse(prior)
	values := document.NewObject()
	for _, pattern := range schema.Of(s).WriteOnly() {
		if value := declared.At(pattern); value.Exists() || !declared.Has(pattern) {
			values, hydration.Known = values.WithAt(pattern, value), append(hydration.Known, pattern.String())
		}
	}
	hydration.Values = values.JSON()
	return hydration
}

func (a *app) printExplanation(e *explanation, output *format) error {
	switch {
	case output.name == formatJSON:
		brief, repaired := *e, *e.Repaired
		repaired.Plan, brief.Repaired = *repaired.WithoutDetails(), &repaired
		return printJSON(a, brief)
	case output.name == formatText:
		e.describe(a.out)
		return nil
	case e.Repaired == nil:
		a.log.Line(render.Plain, "There is no patch: an error message holds no values.")
		a.log.Findings(e.Errors)
		return nil
	}
	if len(e.Patch) > 0 {
		a.log.Findings(notable(e.Findings))
	}
	return a.printPatch(&e.Plan)
}

func (e *explanation) describe(p *render.Printer) {
	if e.Repaired == nil {
		p.Line(render.Bold, "The error means:")
		p.Findings(e.Errors)
		return
	}
	p.Line(render.Bold, "%s: %s", e.title, e.summary())
	if len(e.Errors) > 0 {
		p.Heading("Errors in the log")
		p.Findings(e.Errors)
	}
	p.Heading("The given patch")
	styles := map[ccpatch.Outcome]render.Style{ccpatch.OutcomeRefused: render.Red, ccpatch.OutcomeUnconfirmed: render.Yellow}
	for i, verdict := range e.Verdicts {
		p.Line(styles[verdict.Outcome], "  %d. %s %s: %s", i+1, verdict.Op, verdict.Path, verdict.Outcome)
		if verdict.Error != "" {
			p.Line(render.Plain, "     AWS: %s", verdict.Error)
		}
		if verdict.Reason != "" {
			p.Line(render.Plain, "     why: %s", verdict.Reason)
		}
	}
	p.Findings(e.Faults)
	p.Line(render.Plain, "")
	p.Plan("What it means", &e.Plan)
	if len(e.Patch) > 0 {
		p.Heading("The patch that works (-o patch prints it with its secrets)")
		e.describePatch(p)
	}
}

func (e *explanation) summary() string {
	for _, verdict := range e.Verdicts {
		if verdict.Outcome == ccpatch.OutcomeRefused {
			return "AWS refuses this patch"
		}
	}
	if e.Sound {
		return "the patch is sound"
	}
	return "the patch may fail or drop something"
}

func (e *explanation) describePatch(p *render.Printer) {
	target, _ := document.Parse(e.After())
	masked := make(ccpatch.Patch, len(e.Patch))
	for i, op := range e.Patch {
		value, _ := document.Parse(op.Value)
		op.Value = schema.Of(e.schema).MaskAt(target, document.ParsePointer(op.Path), value).JSON()
		masked[i] = op
	}
	p.Lines(render.Plain, "  ", render.Indented([]byte(masked.Document())))
}

// notable returns the warnings and errors among findings.
func notable(findings []ccpatch.Finding) (kept []ccpatch.Finding) {
	for _, finding := range findings {
		if finding.Severity != ccpatch.SeverityInfo {
			kept = append(kept, finding)
		}
	}
	return kept
}
