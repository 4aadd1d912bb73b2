package cli

import (
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/spf13/cobra"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators/all"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/render"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// typeSummary is what the schema command prints.
type typeSummary struct {
	Type                    string          `json:"type"`
	Updatable               bool            `json:"updatable"`
	WriteOnly               []writeOnlyPath `json:"writeOnly"`
	CreateOnly              []string        `json:"createOnly"`
	ConditionallyCreateOnly []string        `json:"conditionallyCreateOnly"`
	ReadOnly                []string        `json:"readOnly"`
	Warnings                []string        `json:"warnings"`
}

type writeOnlyPath struct {
	Path string `json:"path"`
	// Class is rebuilt, secret, directive, create-only or unknown.
	Class string `json:"class"`
	// Actions are the IAM actions that rebuilding needs.
	Actions []string `json:"actions,omitempty"`
}

func newSchemaCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "schema TYPE",
		Short: "Show what is write-only, create-only and read-only, and what can be rebuilt",
		Long: `Schema lists a type's restricted paths. Each write-only path has a class:

  rebuilt      read from the owning service, with the IAM actions shown
  secret       never read; only a declaration can supply it
  directive    steers one update, and is sent only when declared
  create-only  never sent in an update
  unknown      not rebuilt; only a declaration can supply it`,
		Example:           "  cc-patch schema AWS::EC2::LaunchTemplate --sandbox",
		Args:              arguments(1, 1),
		ValidArgsFunction: a.completeType,
	}
	output := addFormat(cmd, formatText, formatJSON)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := a.schema(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		summary := summarise(s)
		if output.name == formatJSON {
			return printJSON(a, summary)
		}
		summary.describe(a.out)
		return nil
	}
	return cmd
}

func summarise(s *ccpatch.Schema) typeSummary {
	compiled, hydrators := schema.Of(s), all.New(aws.Config{})
	summary := typeSummary{
		Type: s.TypeName(), Updatable: !compiled.Immutable(), WriteOnly: []writeOnlyPath{},
		ConditionallyCreateOnly: append([]string{}, document.Pointers(compiled.ConditionallyCreateOnly())...),
		CreateOnly:              append([]string{}, s.CreateOnly()...), ReadOnly: append([]string{}, s.ReadOnly()...), Warnings: append([]string{}, compiled.Warnings()...),
	}
	for _, pointer := range s.WriteOnly() {
		entry := writeOnlyPath{pointer, "unknown", hydrators.Actions(s.TypeName(), pointer)}
		switch n := compiled.At(document.ParsePointer(pointer)); {
		case n.Is(schema.Directive):
			entry.Class, entry.Actions = "directive", nil
		case entry.Actions != nil:
			entry.Class = "rebuilt"
		case n.Is(schema.Secret):
			entry.Class = "secret"
		case n.Is(schema.CreateOnly):
			entry.Class = "create-only"
		}
		summary.WriteOnly = append(summary.WriteOnly, entry)
	}
	return summary
}

func (s typeSummary) describe(p *render.Printer) {
	p.Line(render.Bold, "%s", s.Type)
	if !s.Updatable {
		p.Line(render.Yellow, "This type has no update handler: every change needs a replacement.")
	}
	rows := [][]string{{"  PATH", "CLASS", "IAM ACTIONS"}}
	for _, entry := range s.WriteOnly {
		rows = append(rows, []string{"  " + render.Dotted(entry.Path), entry.Class, strings.Join(entry.Actions, ", ")})
	}
	if len(s.WriteOnly) > 0 {
		p.Heading("Write-only")
		p.Table(rows)
	}
	list := func(heading string, lines []string, show func(string) string) {
		if len(lines) > 0 {
			p.Heading(heading)
		}
		for _, line := range lines {
			p.Line(render.Plain, "  %s", show(line))
		}
	}
	list("Create-only", s.CreateOnly, render.Dotted)
	list("Conditionally create-only", s.ConditionallyCreateOnly, render.Dotted)
	list("Read-only", s.ReadOnly, render.Dotted)
	list("Warnings", s.Warnings, strings.TrimSpace)
}
