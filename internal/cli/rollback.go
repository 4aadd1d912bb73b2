package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/launchtemplate"
)

func newRollbackCommand(a *app) *cobra.Command {
	var (
		allowLoss []string
		rollout   rolloutFlags
		many      fleetFlags
	)
	cmd := &cobra.Command{
		Use:   "rollback [TEMPLATE...]",
		Short: "Undo a launch template's last change, or take it back to an earlier version",
		Long: `Rollback makes a new version with exactly the data of an earlier one, so that groups on $Latest go back too.
Without --to, it undoes the last change to the data. The tags of the template itself stay as they are.

It is blocked if it would leave a group on the version that it undoes, and then names the flag that
moves the group. Running it again only finishes the job: it never undoes a rollback unless --to says so.`,
		Example: `  cc-patch rollback web --follow --sandbox
  cc-patch rollback web --to 1 --follow --set-default --sandbox`,
		Args:              arguments(0, anyNumber),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	output := addFormat(cmd, formatText, formatJSON)
	cmd.Flags().Var(versionFlag{&rollout.Rollback}, "to", "go back to this `VERSION`, a number or '$Default'")
	addAllowLoss(cmd, &allowLoss)
	rollout.addGroupFlags(a, cmd)
	many.addFlags(a, cmd)
	yes := addYes(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if rollout.Rollback == "" {
			rollout.Rollback = launchtemplate.Previous
		}
		if many.selects(args) {
			return a.applyMany(cmd.Context(), many.newRun(launchtemplate.TemplateType, args, &declaration{allowLoss: allowLoss}, &rollout, output), *yes)
		}
		if len(args) == 0 {
			return errors.New("name the launch template: rollback TEMPLATE, or rollback --where CONDITION")
		}
		planned, err := a.planRequest(cmd.Context(), a.resource(launchtemplate.TemplateType, args[0]), ccpatch.Request{AllowLoss: allowLoss}, rollout.options())
		if err != nil {
			return err
		}
		return a.carryOut(cmd.Context(), planned, output, *yes)
	}
	return cmd
}
