package cli

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/render"
	"github.com/ccpatch/ccpatch/internal/terraform"
	"github.com/ccpatch/ccpatch/live"
)

func newGetCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "get TYPE ID",
		Short: "Print a resource's properties, including the write-only ones",
		Long: `Get prints a resource's properties. It adds the write-only ones that Cloud Control hides, such as a launch
template's data, where their own service can be asked, and it leaves out the read-only ones.
You can edit the JSON or YAML and pass it to plan or apply as --desired. The HCL is an awscc resource
with an import block, and declares the write-only values so that the next update does not wipe them.

Text output masks secrets. JSON, YAML and HCL do not.`,
		Example:           "  cc-patch get AWS::EC2::LaunchTemplate web -o yaml --sandbox",
		Args:              arguments(2, 2),
		ValidArgsFunction: a.completeType,
	}
	var version string
	cmd.Flags().Var(versionFlag{&version}, "version", "print this `VERSION` of a launch template, a number or '$Default', and not the latest")
	output := addFormat(cmd, formatText, formatJSON, "yaml", "hcl")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		state, err := a.get(cmd.Context(), args[0], args[1], version)
		if err != nil {
			return err
		}
		model, err := state.Model()
		if err != nil {
			return err
		}
		if err := a.warnOfGaps(state); err != nil {
			return err
		}
		return a.printModel(state, model, output)
	}
	return cmd
}

func (a *app) get(ctx context.Context, typeName, identifier, version string) (*live.State, error) {
	c, err := a.aws(ctx)
	if err != nil {
		return nil, err
	}
	if version != "" {
		return c.templates.GetVersion(ctx, a.resource(typeName, identifier), version)
	}
	return c.live.Get(ctx, a.resource(typeName, identifier))
}

// warnOfGaps names what the model lacks, since giving it back as a declaration speaks for those values.
func (a *app) warnOfGaps(state *live.State) error {
	unread, err := state.Unread()
	// No update sends a create-only value, so none can lose one.
	unread = slices.DeleteFunc(unread, func(path string) bool { return slices.Contains(state.Schema.CreateOnly(), path) })
	warn := func(paths []string, why string) {
		for i, path := range paths {
			paths[i] = render.Dotted(path)
		}
		if len(paths) > 0 {
			a.log.Line(render.Yellow, "warning: these values are left out, because %s: %s", why, strings.Join(paths, ", "))
		}
	}
	warn(append(unread, state.Hydration.Hidden...), "they are write-only and cannot be read")
	warn(state.Hydration.Lossy, "the schema has no place for them")
	return err
}

func (a *app) printModel(state *live.State, model json.RawMessage, output *format) error {
	switch output.name {
	case formatJSON:
		return printJSON(a, model)
	case "yaml":
		value, err := document.Parse(model)
		if err != nil {
			return err
		}
		return render.YAML(a.stdout, value)
	case "hcl":
		text, err := terraform.Import(state.Schema, state.Identifier, model)
		if err == nil {
			_, err = a.stdout.Write(text)
		}
		return err
	}
	var err error
	if !a.showSecrets {
		model, err = state.Schema.Mask("", model)
	}
	if err == nil {
		a.out.Lines(render.Plain, "", render.Indented(model))
	}
	return err
}
