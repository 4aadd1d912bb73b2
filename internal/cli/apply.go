package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

func newApplyCommand(a *app) *cobra.Command {
	var (
		declared declaration
		rollout  rolloutFlags
		many     fleetFlags
	)
	cmd := &cobra.Command{
		Use:   "apply TYPE [ID...]",
		Short: "Update one resource or many, wait, and verify by reading back",
		Long: `Apply shows the plan and asks you to confirm it. It then reads the resource again, and stops if someone
has changed what the plan would overwrite. After the update it reads the resource once more, and fails
if a change is missing. It never creates or deletes a resource.

For a launch template it can take several steps: it changes the tags of the template itself, makes a
version, sets the default version, moves each Auto Scaling group, and replaces their instances.
After a failure or an interrupt, the same command finishes the job.

Given several IDs, or --where, it shows one plan, asks once, and updates several resources at a time.
If any of them is blocked, none is updated. After a failure it starts no more.`,
		Example: `  cc-patch apply AWS::EC2::LaunchTemplate web --set LaunchTemplateData.InstanceType=m7i.large --follow --sandbox
  cc-patch apply AWS::EC2::LaunchTemplate web legacy --set LaunchTemplateData.ImageId=ami-0fedcba9876543210 --follow --refresh --canary 1 --sandbox
  cc-patch apply AWS::SQS::Queue "$url" --desired queue.yaml --yes`,
		Args:              arguments(1, anyNumber),
		ValidArgsFunction: a.completeType,
	}
	output := addFormat(cmd, formatText, formatJSON, formatPatch)
	declared.addFlags(a, cmd)
	rollout.addFlags(a, cmd)
	many.addFlags(a, cmd)
	yes := addYes(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if many.selects(args[1:]) {
			return a.applyMany(cmd.Context(), many.newRun(args[0], args[1:], &declared, &rollout, output), *yes)
		}
		if len(args) == 1 {
			return errors.New("name the resource: cc-patch apply TYPE ID, or cc-patch apply TYPE --where CONDITION")
		}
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
