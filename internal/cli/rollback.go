package cli

import (
	"github.com/spf13/cobra"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/launchtemplate"
)

func newRollbackCommand(a *app) *cobra.Command {
	var (
		allowLoss []string
		rollout   rolloutFlags
	)
	cmd := &cobra.Command{
		Use:   "rollback ID --to N",
		Short: "Take a launch template back to an earlier version",
		Long: `Rollback makes a new version with exactly the data and description of version N, so that
groups on $Latest go back too. The template's own tags stay. It is a rollout like that of apply.`,
		Example:           "  cc-patch rollback web --to 1 --follow --set-default --sandbox",
		Args:              arguments(1, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	output := addFormat(cmd, formatText, formatJSON)
	cmd.Flags().StringVar(&rollout.Rollback, "to", "", "the version `N` to go back to")
	_ = cmd.MarkFlagRequired("to")
	addAllowLoss(cmd, &allowLoss)
	rollout.addFlags(cmd)
	yes := addYes(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		planned, err := a.planRequest(cmd.Context(), a.resource(launchtemplate.TemplateType, args[0]), ccpatch.Request{AllowLoss: allowLoss}, rollout.options())
		if err != nil {
			return err
		}
		return a.carryOut(cmd.Context(), planned, output, *yes)
	}
	return cmd
}
