package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

func newApplyCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "apply {TYPE [ID...] | FILE}",
		Short: "Update one resource or many, wait, and verify by reading back",
		Long: `Apply shows the plan and asks you to confirm it. Before each step it reads again, and stops if someone
has changed what the step would overwrite. After the update it reads the resource once more, and fails
if a change is missing. It never creates or deletes a resource.

For a launch template it can take several steps: it makes a version, sets the default version, moves each
Auto Scaling group, replaces their instances, and changes the tags of the template itself.
After a failure or an interrupt, the same command finishes the job.

Given several IDs, or --where, it shows one plan, asks once, and updates several resources at a time.
If any of them is blocked, none is updated. After a failure it starts no more.

Given a FILE from plan --out, it asks nothing and does exactly that plan, or what is left of it.`,
		Example: `  cc-patch apply AWS::EC2::LaunchTemplate web --set LaunchTemplateData.InstanceType=m7i.large --follow --sandbox
  cc-patch apply AWS::EC2::LaunchTemplate web legacy --set LaunchTemplateData.ImageId=ami-0fedcba9876543210 --follow --refresh --canary 1 --sandbox
  cc-patch apply AWS::SQS::Queue "$url" --desired queue.yaml --yes
  cc-patch apply plan.json`,
		Args:              arguments(1, anyNumber),
		ValidArgsFunction: a.completeType,
	}
	r := &run{app: a, cmd: cmd, output: addFormat(cmd, formatText, formatJSON, formatPatch)}
	r.declared.addFlags(a, cmd)
	r.rollout.addFlags(a, cmd)
	r.many.addFlags(a, cmd)
	r.addYes()
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		if isPlanInPlaceOfType(args) {
			plan, err := r.load(ctx, args[0], "yes", "rollback-on-failure")
			if err != nil {
				return err
			}
			if r.rollout.RollbackOnFailure {
				plan = plan.RollingBackOnFailure()
			}
			return r.carryOut(ctx, plan, true)
		}
		if len(args) == 1 && len(r.many.where) == 0 {
			return errors.New("name the resource: cc-patch apply TYPE ID, or cc-patch apply TYPE --where CONDITION")
		}
		plan, err := r.plan(ctx, args[0], args[1:])
		if err != nil {
			return err
		}
		return r.carryOut(ctx, plan, r.yes)
	}
	return cmd
}
