package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
)

func newPlanCommand(a *app) *cobra.Command {
	var (
		liveFile, batch string
		detailedExit    bool
	)
	cmd := &cobra.Command{
		Use:   "plan {TYPE [ID...] | FILE}",
		Short: "Show what an update would change, and its patch",
		Long: `Plan shows how a resource would change, and writes nothing. It reads the resource from Cloud Control, and
reads the values that Cloud Control hides, such as a launch template's data, from their own service.
You can name a launch template by its ID or its name, and its plan shows what each group would get.
With --live, the resource comes from a file, and is not read from AWS. --verbose adds the patch.

Given several IDs, or --where, it makes one plan for all of those resources, and groups those with the same changes.

With --out, it saves the plan for apply FILE. Given such a FILE, it shows that plan and how far it has got.

With --batch, it plans many requests from one file. Each line is {"type","live","prior","desired"},
where "live" is what GetResource returned. Give "identifier" instead to have the resource read from AWS.
It answers each line with one line of JSON, in order. A bad line gets {"error"}.

Text output masks secrets. JSON and patch output do not.`,
		Example: `  cc-patch plan AWS::EC2::LaunchTemplate web --set LaunchTemplateData.InstanceType=m7i.large --sandbox
  cc-patch plan AWS::EC2::LaunchTemplate --where 'LaunchTemplateData.InstanceType=t*' --set LaunchTemplateData.EbsOptimized=true --sandbox
  cc-patch plan AWS::SQS::Queue --live read.json --prior old.yaml --desired new.yaml -o patch`,
		Args:              arguments(0, anyNumber),
		ValidArgsFunction: a.completeType,
	}
	r := &run{app: a, cmd: cmd, output: addFormat(cmd, formatText, formatJSON, formatPatch)}
	r.declared.addFlags(a, cmd)
	r.rollout.addFlags(a, cmd)
	r.many.addFlags(a, cmd)
	r.addOut()
	cmd.Flags().StringVar(&liveFile, "live", "", "take the resource from this `FILE`, as GetResource returned it")
	cmd.Flags().StringVar(&batch, "batch", "", "plan each line of this `FILE`, or of - for standard input")
	cmd.Flags().BoolVar(&detailedExit, "detailed-exitcode", false, "exit 2 if there is something to change")
	for _, other := range []string{"live", "desired", "prior", flagSet, flagSetFile, flagUnset, flagAdd, flagRemove, "detailed-exitcode", "where"} {
		cmd.MarkFlagsMutuallyExclusive("batch", other)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		var isPending bool
		fromFile := batch != "" || liveFile != ""
		isMany := len(args) > 2 || len(r.many.where) > 0
		switch ctx := cmd.Context(); {
		case r.rollout.given() && fromFile:
			return errors.New("a rollout is planned from AWS, so it takes neither --live nor --batch")
		case r.saveAs != "" && fromFile:
			return errors.New("only a plan that is read from AWS can be applied, so --out takes neither --live nor --batch")
		case batch != "" && (len(args) > 0 || r.output.name == formatPatch):
			return errors.New("--batch takes its types and identifiers from the file, and answers in JSON")
		case batch != "":
			return a.planBatch(ctx, batch, r.declared.options())
		case isPlanInPlaceOfType(args):
			isPending, err = r.inspect(ctx, args[0])
		case len(args) == 0, len(args) == 1 && !isMany && liveFile == "":
			return errors.New("name the resource: plan TYPE ID, plan TYPE --where CONDITION, or plan TYPE --live FILE")
		case isMany && liveFile != "":
			return errors.New("--live holds one resource, so it takes neither several IDs nor --where")
		case liveFile != "":
			isPending, err = r.planFromFile(ctx, args[0], liveFile)
		default:
			isPending, err = r.planFromAWS(ctx, args[0], args[1:])
		}
		if err == nil && detailedExit && isPending {
			return exitFound
		}
		return err
	}
	return cmd
}

// planFromAWS shows a plan, and reports whether it has anything to change.
func (r *run) planFromAWS(ctx context.Context, typeName string, identifiers []string) (isPending bool, _ error) {
	if err := r.checkSaveAs(""); err != nil {
		return false, err
	}
	plan, err := r.plan(ctx, typeName, identifiers)
	if err != nil {
		return false, err
	}
	return plan.Action == ccpatch.ActionUpdate, cmp.Or(r.show(ctx, plan), verdict(plan))
}

// planFromFile is planFromAWS for a resource that a file holds.
func (r *run) planFromFile(ctx context.Context, typeName, liveFile string) (isPending bool, _ error) {
	if r.declared.isEmpty() {
		return false, errNothingDeclared
	}
	schema, err := r.schema(ctx, typeName)
	if err != nil {
		return false, err
	}
	request, err := r.declared.request(ctx, r.app, typeName)
	if err != nil {
		return false, err
	}
	state := &live.State{Resource: live.Resource{Type: typeName}, Schema: schema, Offline: true}
	if state.Live, err = r.files.Model(liveFile, schema); err != nil {
		return false, err
	}
	planned, err := launchtemplate.Offline(r.allowValues...).PlanState(ctx, state, request)
	if err != nil {
		return false, err
	}
	if err = r.print(planned, r.output); err == nil && planned.Stopped() {
		err = exitBlocked
	}
	return planned.Action == ccpatch.ActionUpdate, err
}
