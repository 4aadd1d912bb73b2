package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
)

func newPlanCommand(a *app) *cobra.Command {
	var (
		declared        declaration
		rollout         rolloutFlags
		many            fleetFlags
		liveFile, batch string
		detailedExit    bool
	)
	cmd := &cobra.Command{
		Use:   "plan TYPE [ID...]",
		Short: "Show what an update would change, and its patch",
		Long: `Plan shows how a resource would change, and writes nothing. It reads the resource from Cloud Control, and
reads the values that Cloud Control hides, such as a launch template's data, from their own service.
You can name a launch template by its ID or its name, and its plan shows what each group would get.
With --live, the resource comes from a file, and is not read from AWS. --verbose adds the patch.

Given several IDs, or --where, it makes one plan for all of those resources, and groups those with the same changes.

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
	output := addFormat(cmd, formatText, formatJSON, formatPatch)
	declared.addFlags(a, cmd)
	rollout.addFlags(a, cmd)
	many.addFlags(a, cmd)
	cmd.Flags().StringVar(&liveFile, "live", "", "take the resource from this `FILE`, as GetResource returned it")
	cmd.Flags().StringVar(&batch, "batch", "", "plan each line of this `FILE`, or of - for standard input")
	cmd.Flags().BoolVar(&detailedExit, "detailed-exitcode", false, "exit 2 if there is something to change")
	for _, other := range []string{"live", "desired", "prior", flagSet, flagSetFile, flagUnset, flagAdd, flagRemove, "detailed-exitcode", "where"} {
		cmd.MarkFlagsMutuallyExclusive("batch", other)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		var planned *live.Planned
		fromFile := batch != "" || liveFile != ""
		suitsBatch := len(args) == 0 && output.name != formatPatch
		switch ctx := cmd.Context(); {
		case rollout.given() && fromFile:
			return errors.New("a rollout is planned from AWS, so it takes neither --live nor --batch")
		case batch != "" && !suitsBatch:
			return errors.New("--batch takes its types and identifiers from the file, and answers in JSON")
		case batch != "":
			return a.planBatch(ctx, batch, declared.options())
		case len(args) == 0:
			return errors.New("name the resource: plan TYPE ID, plan TYPE --where CONDITION, or plan TYPE --live FILE")
		case many.selects(args[1:]) && liveFile != "":
			return errors.New("--live holds one resource, so it takes neither several IDs nor --where")
		case many.selects(args[1:]):
			return a.planMany(ctx, many.newRun(args[0], args[1:], &declared, &rollout, output), detailedExit)
		case len(args) == 1 && liveFile == "":
			return errors.New("name the resource: plan TYPE ID, plan TYPE --where CONDITION, or plan TYPE --live FILE")
		case liveFile != "":
			planned, err = a.planFromFile(ctx, args[0], liveFile, &declared)
		default:
			planned, err = a.planResource(ctx, args[0], args[1], &declared, &rollout)
		}
		if err != nil {
			return err
		}
		if err := a.print(planned, output); err != nil {
			return err
		}
		if detailedExit && planned.Action == ccpatch.ActionUpdate {
			return exitFound
		}
		return verdict(planned)
	}
	return cmd
}

func (a *app) planFromFile(ctx context.Context, typeName, liveFile string, declared *declaration) (*live.Planned, error) {
	if declared.isEmpty() {
		return nil, errNothingDeclared
	}
	schema, err := a.schema(ctx, typeName)
	if err != nil {
		return nil, err
	}
	request, err := declared.request(ctx, a, typeName)
	if err != nil {
		return nil, err
	}
	state := &live.State{Resource: live.Resource{Type: typeName}, Schema: schema, Offline: true}
	if state.Live, err = a.files.Model(liveFile, schema); err != nil {
		return nil, err
	}
	return launchtemplate.Offline(a.allowValues...).PlanState(ctx, state, request)
}
