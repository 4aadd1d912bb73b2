package cli

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/render"
)

type versionSummary struct {
	Number      int64     `json:"number"`
	Latest      bool      `json:"latest"`
	Default     bool      `json:"default"`
	CreatedAt   time.Time `json:"createdAt"`
	CreatedBy   string    `json:"createdBy"`
	Description string    `json:"description"`
}

type versionDiff struct {
	Changes  []ccpatch.Change  `json:"changes"`
	Findings []ccpatch.Finding `json:"findings"`
}

func newVersionsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "versions ID [FROM TO]",
		Short: "List a launch template's versions, or show the difference between two",
		Example: `  cc-patch versions web --sandbox
  cc-patch versions web 1 3 --sandbox`,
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
		from, fromErr := strconv.ParseInt(args[1], 10, 64)
		to, toErr := strconv.ParseInt(args[len(args)-1], 10, 64)
		if len(args) != 3 || fromErr != nil || toErr != nil {
			return errors.New("to compare versions, give two numbers: versions ID FROM TO")
		}
		diff, err := c.templates.Diff(cmd.Context(), args[0], from, to)
		if err != nil {
			return err
		}
		if output.name == formatJSON {
			return printJSON(a, versionDiff{diff.Changes, diff.Findings})
		}
		a.out.Line(render.Bold, "%s, from version %d to version %d: %d changed", args[0], from, to, len(diff.Changes))
		a.out.Changes(diff.MaskedChanges())
		a.out.Findings(diff.Findings)
		return nil
	}
	return cmd
}

func (a *app) listVersions(ctx context.Context, c *clients, template string, output *format) error {
	versions, err := c.templates.Versions(ctx, template)
	if err != nil {
		return err
	}
	summaries := make([]versionSummary, len(versions))
	rows := [][]string{{"VERSION", "ALIAS", "CREATED", "BY", "DESCRIPTION"}}
	for i, v := range versions {
		summaries[i] = versionSummary{v.Number, i == len(versions)-1, v.Default, v.CreatedAt.UTC(), v.CreatedBy, v.Description}
		var aliases []string
		if v.Default {
			aliases = append(aliases, "$Default")
		}
		if summaries[i].Latest {
			aliases = append(aliases, "$Latest")
		}
		rows = append(rows, []string{strconv.FormatInt(v.Number, 10), strings.Join(aliases, " "), v.CreatedAt.UTC().Format(time.RFC3339), v.CreatedBy, v.Description})
	}
	if output.name == formatJSON {
		return printJSON(a, summaries)
	}
	a.out.Table(rows)
	return nil
}
