package cli

import (
	"cmp"
	"encoding/json"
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
	Rules                   []ruleSummary   `json:"rules"`
}

// ruleSummary is one rule at one of its paths.
type ruleSummary struct {
	Kind schema.RuleKind `json:"kind"`
	Path string          `json:"path"`
	// Arguments holds the rule's condition and arguments, as in a rules file.
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Evidence  schema.Evidence `json:"evidence,omitempty"`
	Source    string          `json:"source"`
	Note      string          `json:"note,omitempty"`
}

type writeOnlyPath struct {
	Path string `json:"path"`
	// Class is rebuilt, secret, directive, create-only or unknown.
	Class string `json:"class"`
	// Actions are the IAM actions that rebuilding needs.
	Actions []string `json:"actions,omitempty"`
	// Policy says when the value is sent, Effect what sending it does, and Evidence what the two rest on.
	Policy   schema.Policy   `json:"policy,omitempty"`
	Effect   string          `json:"effect,omitempty"`
	Evidence schema.Evidence `json:"evidence,omitempty"`
}

func newSchemaCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "schema TYPE",
		Short: "Show a type's write-only, create-only and read-only properties, and its rules",
		Long: `Schema shows what cc-patch knows about a resource type.

GetResource does not return write-only properties. For each one, the class says
where its value can come from:

  rebuilt      It is read from the owning service, with the IAM actions shown.
  secret       It is never read, so only a declaration can supply it.
  directive    It is an option or an order for one update, and has no state to read.
  create-only  It cannot be sent in an update.
  unknown      It is not rebuilt, so only a declaration can supply it.

The next column says which updates send it. The rules that follow hold what the
schema does not say, each with its evidence and its source. Rules that apply to
every type are not listed.`,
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
		n, sending := compiled.At(document.ParsePointer(pointer)), sendingAt(compiled, document.ParsePointer(pointer))
		entry := writeOnlyPath{
			Path: pointer, Class: "unknown", Actions: hydrators.Actions(s.TypeName(), pointer),
			Policy: sending.Policy, Effect: sending.Effect, Evidence: sending.Evidence,
		}
		switch {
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
	summary.Rules = []ruleSummary{}
	for _, rule := range compiled.Rules() {
		entry := ruleSummary{Kind: rule.Kind, Path: strings.Replace(rule.Path.String(), "/**", "**", 1), Evidence: rule.Evidence, Source: rule.Source, Note: rule.Note}
		if rule.Arguments.Len() > 0 {
			entry.Arguments = rule.Arguments.JSON()
		}
		summary.Rules = append(summary.Rules, entry)
	}
	return summary
}

// sendingAt returns the send rule of the outermost write-only value on a path, which decides for all that is inside it.
func sendingAt(s *schema.Schema, path document.Path) *schema.Rule {
	n := s.Root()
	for len(path) > 0 && !n.Is(schema.WriteOnly) {
		n, path = n.Child(path[0]), path[1:]
	}
	return n.Sending()
}

// policyWords says when a value is sent. A create-only value has no policy.
var policyWords = map[schema.Policy]string{
	schema.SendAlways: "always", schema.SendOnChange: "if changed", schema.SendOnce: "if changed",
	schema.SendOption: "if declared", schema.SendEither: "if declared", schema.SendIgnored: "to no effect", "": "never",
}

// describeRules writes the rules, each with the paths that it applies to.
func (s typeSummary) describeRules(p *render.Printer) {
	if len(s.Rules) > 0 {
		p.Heading("Rules")
	}
	var paths []string
	for i, rule := range s.Rules {
		paths = append(paths, cmp.Or(rule.Path, "the resource"))
		if i+1 < len(s.Rules) && rule.differsOnlyInPath(s.Rules[i+1]) {
			continue
		}
		p.Line(render.Plain, "  %s: %s", rule.Kind, strings.Join(paths, ", "))
		for _, detail := range []string{string(rule.Arguments), rule.Note} {
			if detail != "" {
				p.Line(render.Plain, "    %s", detail)
			}
		}
		p.Line(render.Plain, "    Evidence: %s. Source: %s", cmp.Or(rule.Evidence, "not stated"), rule.Source)
		paths = nil
	}
}

func (r ruleSummary) differsOnlyInPath(other ruleSummary) bool {
	return r.Kind == other.Kind && string(r.Arguments) == string(other.Arguments) && r.Evidence == other.Evidence && r.Source == other.Source && r.Note == other.Note
}

func (s typeSummary) describe(p *render.Printer) {
	p.Line(render.Bold, "%s", s.Type)
	if !s.Updatable {
		p.Line(render.Yellow, "This type has no update handler: every change needs a replacement.")
	}
	rows := [][]string{{"  PATH", "CLASS", "SENT", "IAM ACTIONS"}}
	for _, entry := range s.WriteOnly {
		sent := policyWords[entry.Policy]
		if entry.Evidence == schema.Guessed {
			sent += " (a guess)"
		}
		rows = append(rows, []string{"  " + render.Dotted(entry.Path), entry.Class, sent, strings.Join(entry.Actions, ", ")})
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
	s.describeRules(p)
	list("Warnings", s.Warnings, strings.TrimSpace)
}
