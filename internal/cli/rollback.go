package cli

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ccpatch/ccpatch/fleet"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
)

func newRollbackCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rollback {[TEMPLATE...] | FILE}",
		Short: "Revert a saved plan or one change to launch templates, or restore an earlier version",
		Long: `Rollback reverts one change and keeps the later ones, as git revert does. It is blocked where a later
change touched the same value. For a launch template it makes a new version, so that groups on $Latest go back too.

Given a FILE from plan --out, it reverts what that plan did, on the resources and groups that it reached.
With --where on a template's data, it reverts the change that made the condition true. With --to, it restores
the whole data of that version. Otherwise it reverts the last change to the data, which --yes refuses to choose.

Without a FILE, it is blocked if it would leave a group on what it undoes, and then names the flag that moves the group.`,
		Example: `  cc-patch rollback plan.json
  cc-patch rollback web --follow --sandbox
  cc-patch rollback web --to 1 --follow --set-default --sandbox`,
		Args: arguments(0, anyNumber),
	}
	r := &run{app: a, cmd: cmd, output: addFormat(cmd, formatText, formatJSON)}
	cmd.Flags().Var(versionFlag{&r.rollout.Rollback}, "to", "restore the whole data of this `VERSION`, a number or '$Default'")
	addAllowLoss(cmd, &r.declared.allowLoss)
	a.addAllowValue(cmd)
	r.rollout.addGroupFlags(a, cmd)
	r.many.addFlags(a, cmd)
	r.addYes()
	r.addOut()
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		plan, err := r.planRollback(cmd.Context(), args)
		switch {
		case err != nil:
			return err
		case r.saveAs != "":
			return cmp.Or(r.show(cmd.Context(), plan), verdict(plan))
		}
		return r.carryOut(cmd.Context(), plan, r.yes)
	}
	return cmd
}

func (r *run) planRollback(ctx context.Context, args []string) (*fleet.Plan, error) {
	if isPlanInPlaceOfTemplate(args) {
		return r.planRevert(ctx, args[0])
	}
	// Someone who is used to apply names the type first. No template's name has a colon.
	var typeName string
	if len(args) > 0 {
		typeName = typeMeantBy(args[0])
	}
	isOtherType := typeName != "" && typeName != launchtemplate.TemplateType
	if typeName != "" && strings.Contains(args[0], ":") {
		if isOtherType {
			return nil, errOtherType
		}
		args = args[1:]
	}
	if len(args)+len(r.many.where) == 0 {
		return nil, errors.New("name what to roll back: rollback FILE, rollback TEMPLATE, or rollback --where CONDITION")
	}
	if err := r.checkSaveAs(""); err != nil {
		return nil, err
	}
	r.rollout.Rollback = cmp.Or(r.rollout.Rollback, launchtemplate.Previous)
	plan, err := r.plan(ctx, launchtemplate.TemplateType, args)
	// A name such as awscc_sqs_queue could have been a template's.
	if errors.Is(err, live.ErrNoResource) && isOtherType {
		err = errors.Join(err, errOtherType)
	}
	return plan, err
}

var errOtherType = errors.New("only launch templates keep their versions, so other types are rolled back through a saved plan: " +
	"make the change with plan --out FILE and apply FILE, and revert it with rollback FILE")

// typeMeantBy returns the type that an argument could stand for, or "". It asks AWS nothing, so it leaves a
// name such as xray:group as it is if that is written like a type and is not a well-known one.
func typeMeantBy(argument string) string {
	wanted := withoutProvider(argument)
	byBoth, byResource := typesCalled(wanted, knownTypeNames())
	found := slices.Concat(byBoth, byResource)
	if writtenLikeType.MatchString(argument) {
		found = append(found, argument)
	}
	return cmp.Or(terraformNames[wanted], cmp.Or(found...))
}

var writtenLikeType = regexp.MustCompile(`^[A-Za-z][\w-]*(::?[A-Za-z]\w*){1,2}$`)

func (r *run) planRevert(ctx context.Context, name string) (*fleet.Plan, error) {
	if err := r.checkSaveAs(name); err != nil {
		return nil, err
	}
	saved, err := r.load(ctx, name, "yes", "out", "allow-loss", "allow-value", "canary", "follow", "set-default", "refresh", "refresh-preferences", "expect-version", "rollback-on-failure")
	if err != nil {
		return nil, err
	}
	client, err := r.fleet(ctx)
	if err != nil {
		return nil, err
	}
	// The rollback is planned afresh each time, unlike the plan that it reverts.
	r.savedIn = ""
	plan, err := client.Revert(ctx, saved, r.change())
	if err != nil {
		return nil, err
	}
	return r.asFlagsSay(plan), nil
}
