package cli

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ccpatch/ccpatch/internal/render"
	"github.com/ccpatch/ccpatch/launchtemplate"
)

func newRefsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "refs ID",
		Short: "List what refers to a launch template, and which version each uses",
		Long: `Refs searches Auto Scaling groups, EKS node groups, EC2 and Spot fleets, and Batch compute environments.
A group that EKS or Batch manages is shown under its owner.

A service that cannot be read is reported as unchecked, and the command exits 1. It exits 0 if you only
lack permission for a service and references were found elsewhere, because the template is then known to be in use.`,
		Example:           "  cc-patch refs web --sandbox",
		Args:              arguments(1, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	output := addFormat(cmd, formatText, formatJSON)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := a.aws(cmd.Context())
		if err != nil {
			return err
		}
		usage, err := c.templates.Refs(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		if output.name == formatJSON {
			err = printJSON(a, usage)
		} else {
			describeUsage(a.out, usage)
		}
		return cmp.Or(err, incompleteUsage(usage))
	}
	return cmd
}

// incompleteUsage returns an error if a search failed, or if one was denied and the others found
// nothing. A script must not take either for proof that the template is unused.
func incompleteUsage(usage *launchtemplate.Usage) error {
	for _, unchecked := range usage.Unchecked {
		if !unchecked.Denied || len(usage.References) == 0 {
			return fmt.Errorf("the search for each %s did not succeed, so more may refer to the template than is listed", unchecked.Kind)
		}
	}
	return nil
}

func describeUsage(p *render.Printer, usage *launchtemplate.Usage) {
	p.Line(render.Bold, "%s (%s): latest version %d, default %d", usage.Name, usage.ID, usage.LatestVersion, usage.DefaultVersion)
	p.Line(render.Plain, "")
	rows := [][]string{{"KIND", "NAME", "VERSION", "USES", "STATE", "PLACE"}}
	for _, reference := range usage.References {
		kind, state := string(reference.Kind), "latest"
		switch {
		case reference.Deleted:
			state = "DELETED"
		case reference.Behind:
			state = "behind"
		}
		if owner := reference.Owner; owner != nil {
			kind, state = "  "+kind, strings.TrimSpace(state+", managed by "+string(owner.Kind)+" "+owner.Name)
		}
		rows = append(rows, []string{kind, reference.Name, reference.Version, strconv.FormatInt(reference.Resolves, 10), state, render.Dotted(reference.Place)})
	}
	switch {
	case len(usage.References) > 0:
		p.Table(rows)
	case len(usage.Unchecked) > 0:
		p.Line(render.Plain, "No reference was found in the services that could be read.")
	default:
		p.Line(render.Plain, "Nothing refers to it.")
	}
	for _, unchecked := range usage.Unchecked {
		p.Line(render.Yellow, "unchecked: %s: %s", unchecked.Kind, unchecked.Reason)
	}
}
