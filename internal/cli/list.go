package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/fleet"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/render"
	"github.com/ccpatch/ccpatch/internal/words"
)

// formatIDs is one identifier a line, for a shell to pass on.
const formatIDs = "ids"

func newListCommand(a *app) *cobra.Command {
	var (
		many                fleetFlags
		inUse, detailedExit bool
	)
	cmd := &cobra.Command{
		Use:   "list TYPE [ID...]",
		Short: "List the resources of a type that meet some conditions",
		Long: `List shows the resources of a type, with the value that each --where condition looked at.
It reads write-only values, such as a launch template's data, only if a condition needs them.

For a launch template the conditions are about the latest version. With --in-use they are about each
version that a group, a node group, a fleet or a Batch compute environment launches from, and the
exit status is 2 if any version meets them.

Text output masks secrets. JSON output does not.`,
		Example: `  cc-patch list AWS::SQS::Queue --where Tags.team=storefront --sandbox
  cc-patch list AWS::EC2::LaunchTemplate --in-use --where 'LaunchTemplateData.MetadataOptions.HttpTokens!=required' --sandbox`,
		Args:              arguments(1, anyNumber),
		ValidArgsFunction: a.completeType,
	}
	output := addFormat(cmd, formatText, formatJSON, formatIDs)
	many.addWhere(a, cmd)
	cmd.Flags().BoolVar(&inUse, "in-use", false, "look at the launch template versions that are in use, and exit 2 if any is listed")
	cmd.Flags().BoolVar(&detailedExit, "detailed-exitcode", false, "exit 2 if any resource is listed")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		selection, err := many.selection(a, args[0], args[1:])
		if err != nil {
			return err
		}
		c, err := a.aws(cmd.Context())
		if err != nil {
			return err
		}
		client := c.fleet
		if inUse {
			return a.audit(cmd.Context(), client, selection, output)
		}
		listing, err := client.Survey(cmd.Context(), selection)
		if err != nil {
			return err
		}
		if err := a.printResources(listing.Resources, selection, output); err != nil {
			return err
		}
		a.printLeftOut(listing)
		switch {
		case detailedExit && len(listing.Resources) > 0:
			return exitFound
		case detailedExit && listing.Complete() != nil:
			return errors.New("nothing was found, but not every resource could be tested, so there may be something")
		}
		return nil
	}
	return cmd
}

func (a *app) printLeftOut(listing *fleet.Listing) {
	a.log.Findings(listing.Findings)
	if a.verbose {
		for _, identifier := range listing.LeftOut {
			a.log.Line(render.Faint, "left out: %s", identifier)
		}
	}
}

func (a *app) printResources(resources []fleet.Resource, selection fleet.Selection, output *format) error {
	if output.name == formatJSON {
		return printJSON(a, resources)
	}
	paths := conditionPaths(selection.Where)
	hasNames := slices.ContainsFunc(resources, func(r fleet.Resource) bool { return r.Name != "" })
	rows := [][]string{append([]string{"NAME", "ID"}, paths...)}
	for _, resource := range resources {
		rows = append(rows, append([]string{resource.Name, resource.Identifier}, valueCells(paths, a.pickValues(resource.Values, resource.Masked))...))
		if output.name == formatIDs {
			a.out.Line(render.Plain, "%s", resource.Identifier)
		}
	}
	for i := 0; !hasNames && i < len(rows); i++ {
		rows[i] = rows[i][1:]
	}
	switch {
	case len(resources) == 0:
		a.log.Line(render.Plain, "No %s was found.", selection.Type)
	case output.name == formatText:
		a.out.Table(rows)
	}
	if slices.ContainsFunc(paths, func(path string) bool { return strings.Contains(path, "LaunchTemplateData") }) {
		a.log.Line(render.Faint, "This looked at each template's latest version. Groups may launch from older ones, which --in-use looks at.")
	}
	return nil
}

// conditionPaths returns each path once.
func conditionPaths(conditions []ccpatch.Condition) (paths []string) {
	for _, condition := range conditions {
		if !slices.Contains(paths, condition.Path) {
			paths = append(paths, condition.Path)
		}
	}
	return paths
}

func valueCells(paths []string, values map[string][]json.RawMessage) []string {
	const widest = 60
	cells := make([]string, len(paths))
	for i, path := range paths {
		var texts []string
		for _, raw := range values[path] {
			text := string(raw)
			if value, _ := document.Parse(raw); value.IsScalar() {
				text = value.Text()
			}
			texts = append(texts, text)
		}
		cell := []rune(strings.Join(texts, ", "))
		switch {
		case len(texts) == 0:
			cells[i] = "(not set)"
		case len(cell) > widest:
			cells[i] = string(cell[:widest]) + "..."
		default:
			cells[i] = string(cell)
		}
	}
	return cells
}

func (a *app) audit(ctx context.Context, client *fleet.Client, selection fleet.Selection, output *format) error {
	audit, err := client.Audit(ctx, selection)
	if err != nil {
		return err
	}
	if err := a.printAudit(audit, conditionPaths(selection.Where), output); err != nil {
		return err
	}
	for _, deleted := range audit.Deleted {
		a.log.Line(render.Yellow, "warning: version %d of %s does not exist, so %s cannot launch from it.", deleted.Version, deleted.Name, deleted.UsedBy[0].Name)
	}
	if len(audit.WithoutTemplate) > 0 {
		a.log.Line(render.Yellow, "warning: these groups use a launch configuration and not a template, so they were not checked: %s", words.Some(audit.WithoutTemplate))
	}
	for _, unchecked := range audit.Unchecked {
		a.log.Line(render.Yellow, "warning: no %s was checked: %s", unchecked.Kind, unchecked.Reason)
	}
	switch {
	case len(audit.Found) > 0:
		return exitFound
	case len(audit.Unchecked) > 0:
		return errors.New("nothing was found, but some services could not be read, so there may be something")
	}
	return nil
}

func (a *app) printAudit(audit *fleet.Audit, paths []string, output *format) error {
	if output.name == formatJSON {
		return printJSON(a, audit)
	}
	rows := [][]string{append([]string{"TEMPLATE", "VERSION", "USED BY", "KIND"}, paths...)}
	versions := 0
	for i, found := range audit.Found {
		for _, user := range found.UsedBy {
			version := fmt.Sprint(found.Version)
			if user.Version != version {
				version += " (" + user.Version + ")"
			}
			if found.ImageOverride != "" {
				user.Name += " (image override)"
			}
			rows = append(rows, append([]string{found.Name, version, user.Name, string(user.Kind)}, valueCells(paths, a.pickValues(found.Values, found.Masked))...))
		}
		isFirstOfTemplate := i == 0 || audit.Found[i-1].Identifier != found.Identifier
		if isFirstOfTemplate || audit.Found[i-1].Version != found.Version {
			versions++
		}
		if output.name == formatIDs && isFirstOfTemplate {
			a.out.Line(render.Plain, "%s", found.Identifier)
		}
	}
	if output.name == formatText && len(audit.Found) > 0 {
		// A group that refers to one version at several places gets one row.
		a.out.Table(slices.CompactFunc(rows, slices.Equal))
	}
	a.log.Line(render.Plain, "Found %d of the %s in use.", versions, words.Count(audit.Checked, "version"))
	return nil
}

func (a *app) pickValues(unmasked, masked map[string][]json.RawMessage) map[string][]json.RawMessage {
	if a.showSecrets {
		return unmasked
	}
	return masked
}
