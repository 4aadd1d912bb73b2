package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/spf13/cobra"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators/all"
	"github.com/ccpatch/ccpatch/internal/child"
	"github.com/ccpatch/ccpatch/internal/priors"
	"github.com/ccpatch/ccpatch/internal/proxy"
	"github.com/ccpatch/ccpatch/internal/rewrite"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
)

func newExecCommand(a *app) *cobra.Command {
	run := &execution{app: a}
	cmd := &cobra.Command{
		Use:   "exec [flags] -- COMMAND [ARG...]",
		Short: "Run Terraform, Pulumi or another tool, and repair the patches that it sends",
		Long: `Exec runs a tool such as Terraform, OpenTofu, Pulumi or the aws CLI, and repairs each Cloud Control
update that the tool sends. It sets AWS_ENDPOINT_URL_CLOUDCONTROL to a proxy on a loopback port, and
reports each repair on standard error. Other Cloud Control calls pass through unchanged.

A patch such as "replace /Tags/0/Value" counts items in the tool's last declaration. For terraform apply,
tofu apply and pulumi up, exec first asks the same program for its saved plan or its state, and keeps that
in memory. For a wrapper such as Terragrunt or make, give that file with --state. Without it, exec
refuses a patch that could change the wrong item or lose a setting.

The command gets the credentials that cc-patch runs with, and the proxy serves only requests signed
with them. Signals are passed on, and cc-patch exits with the command's status.

With --sandbox, the command gets dummy credentials and the example account for every AWS service.`,
		Example: `  cc-patch exec -- tofu apply
  cc-patch exec --state terraform.tfstate -- make deploy
  cc-patch exec --sandbox -- aws cloudcontrol update-resource --type-name AWS::EC2::LaunchTemplate --identifier lt-00000000000000001 \
    --patch-document '[{"op":"replace","path":"/LaunchTemplateData/InstanceType","value":"m7i.large"}]'`,
		DisableFlagsInUseLine: true,
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().BoolVar(&run.resendsWriteOnly, "resends-write-only", false, "the command sends every write-only value that it has with each update; this is assumed for awscc and aws-native")
	cmd.Flags().StringVar(&run.stateFile, "state", "", "take the last declarations from this `FILE`: a Terraform state, a plan as show -json prints it, or a Pulumi stack export")
	addAllowLoss(cmd, &run.allowLoss)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) == 0:
			return errors.New("name the command to run: exec -- COMMAND")
		case a.roleArn != "":
			return errors.New("exec passes on the role that the command gives Cloud Control, so it takes no --role-arn")
		}
		return run.run(cmd.Context(), args)
	}
	return cmd
}

// execution is one run of exec.
type execution struct {
	*app
	allowLoss []string
	stateFile string
	// declarations is set before the command starts, and is nil if they cannot be had.
	declarations     atomic.Pointer[priors.Set]
	resendsWriteOnly bool
	// logging keeps the reports of concurrent updates apart.
	logging sync.Mutex
}

func (e *execution) run(interruptible context.Context, args []string) error {
	// An interrupt is the command's to handle, and it needs the proxy until it has.
	ctx := context.WithoutCancel(interruptible)
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	if command.Err != nil {
		return command.Err
	}
	cfg, err := e.awsConfig(ctx)
	if err != nil {
		return err
	}
	// A fault in --rules should stop us now, and not halfway through the command.
	if _, err := e.schemas(ctx); err != nil {
		return err
	}
	server, err := proxy.Start(interruptible, proxy.Options{
		Config: cfg, NewRewriter: e.newRewriter(ctx), ResendsWriteOnly: e.resendsWriteOnly, Warn: e.warn,
	})
	if err != nil {
		return err
	}
	defer server.Close()
	env := e.environment(cfg)
	cleanUp, err := server.Attach(env)
	if err != nil {
		return err
	}
	defer cleanUp()
	declarations, err := e.priors(interruptible, args, env)
	if err != nil {
		return err
	}
	server.UsePriors(declarations)
	e.declarations.Store(declarations)
	e.disableEndpointVariants(env, cfg, args[0])
	if e.sandbox {
		e.warn("The command sees the sandbox's example account, which ends when the command does. Do not use it with a real state file.")
	}
	command.Env, command.Stdin, command.Stdout, command.Stderr = env.Settings(), e.files.Stdin, e.stdout, e.stderr
	status, err := child.Run(interruptible, command)
	if err != nil {
		return err
	}
	if err := server.Finish(interruptible); err != nil {
		return fmt.Errorf("stopped waiting for an update that the command started, so its result was not checked: %w", err)
	}
	if server.Requests() == 0 {
		e.warn("warning: no Cloud Control request came, so nothing was repaired. If the command made one, it bypassed the proxy: " +
			"an endpoints block or --endpoint-url overrides AWS_ENDPOINT_URL_CLOUDCONTROL.")
	}
	if status != 0 {
		return exitCode(status)
	}
	return nil
}

// priors returns the declarations that the command's patches will be made from, or nil if they cannot be had.
func (e *execution) priors(ctx context.Context, args []string, env proxy.Environment) (*priors.Set, error) {
	if e.stateFile != "" {
		return priors.ReadFile(&e.files, e.stateFile)
	}
	set, err := priors.Ask(ctx, args, env.Settings())
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		e.warn(fmt.Sprintf("warning: the tool's plan or state could not be read: %v. "+
			"Without it, a patch that could change the wrong item or lose a setting is refused. You can give it with --state FILE.", err))
	}
	return set, nil
}

// disableEndpointVariants lets a command that is built on the Go SDK call the proxy.
func (e *execution) disableEndpointVariants(env proxy.Environment, cfg aws.Config, program string) {
	// The aws CLI ignores those settings for a custom endpoint, and so can keep them for its other calls.
	if strings.TrimSuffix(filepath.Base(program), ".exe") == "aws" {
		return
	}
	if names := env.DisableEndpointVariants(cfg); len(names) > 0 {
		e.warn(fmt.Sprintf("warning: %s endpoints are turned off in the command, because the Go SDK cannot use them together with the proxy. "+
			"cc-patch still uses them for the Cloud Control calls that it passes on. The command's calls to other services use the standard endpoints, "+
			"unless you name theirs in variables such as AWS_ENDPOINT_URL_STS.", strings.Join(names, " and ")))
	}
}

// environment returns this process's variables, with what the flags say of AWS.
func (e *execution) environment(cfg aws.Config) proxy.Environment {
	env := proxy.ParseEnvironment(os.Environ())
	if e.sandbox {
		maps.DeleteFunc(env, func(name, _ string) bool { return strings.HasPrefix(name, "AWS_") })
		env["AWS_CONFIG_FILE"], env["AWS_SHARED_CREDENTIALS_FILE"], env["AWS_EC2_METADATA_DISABLED"] = os.DevNull, os.DevNull, "true"
	}
	if e.sandbox || e.endpointURL != "" {
		env["AWS_ENDPOINT_URL"] = aws.ToString(cfg.BaseEndpoint)
	}
	if e.sandbox || e.region != "" {
		env["AWS_REGION"], env["AWS_DEFAULT_REGION"] = cfg.Region, cfg.Region
	}
	if e.profile != "" {
		env["AWS_PROFILE"] = e.profile
	}
	return env
}

// newRewriter returns the maker of each region's rewriter. Schemas differ by region, so each has its own.
func (e *execution) newRewriter(ctx context.Context) func(aws.Config) (*rewrite.Rewriter, error) {
	return func(cfg aws.Config) (*rewrite.Rewriter, error) {
		schemas, err := e.schemasIn(ctx, cfg.Region)
		client := live.New(cfg, schemas, all.New(cfg))
		client.Progress = e.progress
		watch := &launchtemplate.VersionWatch{Client: launchtemplate.Register(client, cfg), Declared: func(schema *ccpatch.Schema, id string) json.RawMessage {
			if declarations := e.declarations.Load(); declarations != nil {
				return declarations.Declared(schema, id, cfg.Region)
			}
			return nil
		}}
		review := func(ctx context.Context, planned *live.Planned) error {
			e.report(planned, watch.Check(ctx, planned))
			return nil
		}
		return &rewrite.Rewriter{Live: client, AllowLoss: e.allowLoss, Review: review}, err
	}
}
