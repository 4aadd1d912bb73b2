package cli

import "github.com/spf13/cobra"

func newApplyCommand(a *app) *cobra.Command {
	var (
		declared declaration
		rollout  rolloutFlags
	)
	cmd := &cobra.Command{
		Use:   "apply TYPE ID",
		Short: "Update a resource, wait, and verify by reading back",
		Long: `Apply shows the plan and asks. It then reads again, refuses a plan that has gone stale, writes,
waits, and fails unless every change reads back. It never creates or deletes a resource.

For a launch template the plan is a rollout: its own tags, a new version, the default, each group,
and instance refreshes. After a failure or an interrupt, the same command finishes the job.`,
		Example: `  cc-patch apply AWS::EC2::LaunchTemplate web --set LaunchTemplateData.InstanceType=m7i.large --follow --sandbox
  cc-patch apply AWS::SQS::Queue "$url" --desired queue.yaml --yes`,
		Args:              arguments(2, 2),
		ValidArgsFunction: a.completeType,
	}
	output := addFormat(cmd, formatText, formatJSON, formatPatch)
	declared.addFlags(a, cmd)
	rollout.addFlags(cmd)
	yes := addYes(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		planned, err := a.planResource(cmd.Context(), args[0], args[1], &declared, &rollout)
		if err != nil {
			return err
		}
		return a.carryOut(cmd.Context(), planned, output, *yes)
	}
	return cmd
}

func addYes(cmd *cobra.Command) *bool {
	return cmd.Flags().BoolP("yes", "y", false, "apply without asking")
}
