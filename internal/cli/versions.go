package cli

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ccpatch/ccpatch/internal/render"
	"github.com/ccpatch/ccpatch/internal/words"
	"github.com/ccpatch/ccpatch/launchtemplate"
)

func newVersionsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "versions ID [FROM TO]",
		Short: "List a launch template's versions, or show the difference between two",
		Long: `Versions lists each version with its image, its description, and the groups, node groups, fleets and
compute environments that launch from it. FROM and TO are numbers, '$Latest' or '$Default'.

Text output masks secrets. JSON output does not.`,
		Example: `  cc-patch versions web --sandbox
  cc-patch versions web '$Default' '$Latest' --sandbox`,
		Args:              arguments(1, 3),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	output := addFormat(cmd, formatText, formatJSON)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := a.aws(cmd.Context())
		if err != nil {
			return err
		}
		if len(args) == 1 {
			return a.listVersions(cmd.Context(), c, args[0], output)
		}
		if len(args) != 3 {
			return errors.New("to compare versions, give two numbers or aliases: versions TEMPLATE FROM TO")
		}
		diff, err := c.templates.Diff(cmd.Context(), args[0], args[1], args[2])
		if err != nil {
			return err
		}
		if output.name == formatJSON {
			return printJSON(a, diff)
		}
		a.out.Line(render.Bold, "%s, from version %d to version %d: %d changed", args[0], diff.From, diff.To, len(diff.Changes))
		a.out.Changes(a.out.Pick(diff.Changes, diff.MaskedChanges))
		a.out.Findings(diff.Findings)
		return nil
	}
	return cmd
}

func (a *app) listVersions(ctx context.Context, c *clients, template string, output *format) error {
	versions, unchecked, err := c.templates.Versions(ctx, template)
	if err != nil {
		return err
	}
	for _, search := range unchecked {
		a.log.Line(render.Yellow, "warning: the list of who uses each version lacks the kind %s, which could not be read: %s", search.Kind, search.Reason)
	}
	if output.name == formatJSON {
		return printJSON(a, versions)
	}
	rows := [][]string{{"VERSION", "ALIAS", "IMAGE", "USED BY", "CREATED", "BY", "DESCRIPTION"}}
	for i := range versions {
		v := &versions[i]
		var aliases []string
		if v.Default {
			aliases = append(aliases, launchtemplate.Default)
		}
		if v.Latest {
			aliases = append(aliases, launchtemplate.Latest)
		}
		image, description := v.MaskedImageID, v.MaskedDescription
		if a.showSecrets {
			image, description = v.ImageID, v.Description
		}
		rows = append(rows, []string{
			strconv.FormatInt(v.Number, 10), strings.Join(aliases, " "), image, words.Some(v.UsedBy), v.CreatedAt.Format(time.RFC3339), v.CreatedBy, description,
		})
	}
	a.out.Table(rows)
	return nil
}
