package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/clientlog"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/pace"
	"github.com/ccpatch/ccpatch/internal/render"
	"github.com/ccpatch/ccpatch/internal/rewrite"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
)

// explainFlags are the flags of explain.
type explainFlags struct {
	patch, log, message string
	requestToken        string
	live, prior         string
	request             ccpatch.RepairRequest
}

func newExplainCommand(a *app) *cobra.Command {
	var f explainFlags
	cmd := &cobra.Command{
		Use:   "explain [TYPE [ID]]",
		Short: "Say why an update failed, and print the patch that works",
		Long: `Explain goes through a JSON Patch one operation at a time. It says whether AWS accepts each one,
which error AWS gives and why, and what the patch would remove without warning. Then it prints
the patch that works. It changes nothing.

You can give it a log instead of a patch: the output of Terraform with TF_LOG=debug, or of the
aws CLI with --debug. It lists the updates in the log with each one's errors, and explains the last
that failed. Give TYPE and ID to choose another. It also explains an error message on its own,
and fetches the error of an update that failed after it had started, given its request token.

The exit status is 2 if the update failed, or if the patch would fail or do harm.
It is 0 if the patch is sound or the request succeeded. Text output masks secrets; JSON and patch output do not.`,
		Example: `  echo '[{"op":"replace","path":"/LaunchTemplateData/InstanceType","value":"m7i.large"}]' |
    cc-patch explain AWS::EC2::LaunchTemplate web --patch - --sandbox
  cc-patch explain --log terraform.log
  cc-patch explain --request-token 6f1e2c3a-0b4d-4e5f-8a9b-0c1d2e3f4a5b
  cc-patch explain --error 'noSuchPath in source, path provided: //LaunchTemplateData/InstanceType'`,
		Args:              arguments(0, 2),
		ValidArgsFunction: a.completeType,
	}
	output := addFormat(cmd, formatText, formatJSON, formatPatch)
	flags := cmd.Flags()
	flags.StringVar(&f.patch, "patch", "", "explain the patch in this `FILE`, or - for standard input")
	flags.StringVar(&f.log, "log", "", "explain the updates and errors in this log `FILE`, or - for standard input")
	flags.StringVar(&f.message, "error", "", "explain this error `MESSAGE`")
	flags.StringVar(&f.requestToken, "request-token", "", "fetch and explain the result of the Cloud Control request with this `TOKEN`")
	flags.StringVar(&f.live, "live", "", "do not read the resource from AWS, but from this `FILE` of what GetResource returned")
	flags.StringVar(&f.prior, "prior", "", "the old declaration that the patch was made from, in a `FILE`; it shows which item each list index means")
	flags.BoolVar(&f.request.ResendsWriteOnly, "resends-write-only", false, "the tool that made the patch sends every write-only value that it has, as awscc does")
	addAllowLoss(cmd, &f.request.AllowLoss)
	cmd.MarkFlagsMutuallyExclusive("patch", "log", "error", "request-token")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		args = append(args, "", "")
		e, err := a.explain(cmd.Context(), live.Resource{Type: args[0], Identifier: args[1]}, &f)
		if e == nil {
			return err
		}
		// What a log shows is worth printing even if its resource could not be read.
		if err := errors.Join(a.printExplanation(e, output), err); err != nil {
			return err
		}
		if e.failed || e.Repaired != nil && !e.Sound {
			return exitFound
		}
		return nil
	}
	return cmd
}

// explain may return a partial explanation together with an error.
func (a *app) explain(ctx context.Context, resource live.Resource, f *explainFlags) (*explanation, error) {
	if f.requestToken != "" {
		return a.explainRequest(ctx, strings.TrimSpace(f.requestToken))
	}
	given, err := a.readEvidence(f)
	if err != nil {
		return nil, err
	}
	e := a.newExplanation(ctx)
	if given.patch != "" {
		f.request.Patch = given.patch
		return wholeOrNothing(e, a.explainPatch(ctx, e, resource, f))
	}
	if !given.hasRequest() {
		return wholeOrNothing(e, a.explainErrors(ctx, e, resource.Type, given))
	}
	chosen, err := a.chooseUpdate(ctx, given, resource, f.live != "")
	if chosen != nil && err == nil {
		err = a.explainPatch(ctx, e, a.takeRequest(given, chosen, resource, &f.request), f)
	}
	e.addLog(given.entries, chosen)
	return e, err
}

func wholeOrNothing(e *explanation, err error) (*explanation, error) {
	if err != nil {
		return nil, err
	}
	return e, nil
}

func (a *app) newExplanation(ctx context.Context) *explanation {
	var schemas pace.Memo[string, *ccpatch.Schema]
	return &explanation{lookUp: func(typeName string) *ccpatch.Schema {
		s, _ := schemas.Get(ctx, typeName, func() (*ccpatch.Schema, error) {
			s, err := a.schema(ctx, typeName)
			if err != nil {
				a.log.Error(render.Yellow, "Without its type's schema the error is explained less exactly; --schemas supplies one. ", err)
			}
			return s, err
		})
		return s
	}}
}

// explainErrors explains a message or a log that holds errors and no request.
func (a *app) explainErrors(ctx context.Context, e *explanation, typeName string, given *evidence) (err error) {
	if len(given.entries) == 0 {
		return fmt.Errorf("%s holds no update and no error of one. To get a log with the updates in it, run Terraform with TF_LOG=debug, or the aws CLI with --debug", given.label)
	}
	if typeName != "" {
		if e.schema, err = a.schema(ctx, typeName); err != nil {
			return err
		}
	}
	for _, entry := range given.entries {
		e.Errors = append(e.Errors, e.errorsOf(entry)...)
	}
	e.failed = true
	return nil
}

// explainRequest fetches the result of a request, and explains it if it is a failure.
func (a *app) explainRequest(ctx context.Context, token string) (*explanation, error) {
	if rewrite.IsLocal(token) {
		return nil, errors.New("this token is from cc-patch exec, which made the update itself and printed its result; Cloud Control does not know it")
	}
	c, err := a.aws(ctx)
	if err != nil {
		return nil, err
	}
	e := a.newExplanation(ctx)
	if e.Request, err = c.live.RequestStatus(ctx, token); err != nil {
		return nil, err
	}
	if !e.Request.HasEnded() {
		return e, errors.New("the request has not ended, so its result is not known yet")
	}
	if e.failed = e.Request.Code != ""; e.failed {
		e.Errors = e.errorsOf(clientlog.OfRequest(e.Request.Type, e.Request.Identifier, e.Request.Code+": "+e.Request.Message))
	}
	return e, nil
}

// explainPatch repairs the patch in the flags' request.
func (a *app) explainPatch(ctx context.Context, e *explanation, resource live.Resource, f *explainFlags) error {
	isNamed := resource.Identifier != "" || f.live != ""
	if resource.Type == "" || !isNamed {
		return errors.New("name the resource: explain TYPE ID --patch FILE, or explain TYPE --live FILE --patch FILE")
	}
	client, state, err := a.stateToExplain(ctx, resource, f.live)
	if err != nil {
		return err
	}
	e.title, e.schema = strings.TrimSpace(state.Type+" "+cmp.Or(state.Title, state.Identifier)), state.Schema
	if f.request.Prior, err = a.files.Model(f.prior, state.Schema); err != nil {
		return err
	}
	if state.Offline && f.request.Prior != nil {
		state.Hydration = declaredHydration(state.Schema, f.request.Prior)
	}
	planned, err := client.RepairState(ctx, state, f.request)
	if err != nil {
		return err
	}
	e.Repaired, e.Steps = planned.Repaired, live.OwnSteps(planned.Steps)
	return nil
}

// stateToExplain returns the resource, from the file if one is named, and the client that can plan for it.
func (a *app) stateToExplain(ctx context.Context, resource live.Resource, liveFile string) (*live.Client, *live.State, error) {
	if liveFile != "" {
		s, err := a.schema(ctx, resource.Type)
		if err != nil {
			return nil, nil, err
		}
		read, err := a.files.Model(liveFile, s)
		return launchtemplate.Offline(), &live.State{Resource: resource, Schema: s, Live: read, Offline: true}, err
	}
	c, err := a.aws(ctx)
	if err != nil {
		return nil, nil, err
	}
	resource.RoleArn = cmp.Or(a.roleArn, resource.RoleArn)
	state, err := c.live.Read(ctx, resource)
	return c.live, state, err
}

// declaredHydration takes a declaration's word for the write-only values outside lists.
func declaredHydration(s *ccpatch.Schema, prior []byte) (hydration ccpatch.Hydration) {
	declared, _ := document.Parse(prior)
	values := document.NewObject()
	for _, pattern := range schema.Of(s).WriteOnly() {
		value := declared.At(pattern)
		if value.Exists() || !declared.Has(pattern) {
			values, hydration.Known = values.WithAt(pattern, value), append(hydration.Known, pattern.String())
		}
	}
	hydration.Values = values.JSON()
	return hydration
}
