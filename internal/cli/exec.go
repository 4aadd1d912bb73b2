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
	"github.com/ccpatch/ccpatch/registry"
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

Each request is served as the identity that signed it: the one that cc-patch runs with, a provider's own
profile, or a role that a provider assumes. For a role, the command's STS calls pass through the proxy too.
Signals are passed on, and cc-patch exits with the command's status.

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
	cmd.Flags().BoolVar(&run.withoutState, "without-state", false, "run the command even if its saved plan or state cannot be read; more patches are then refused")
	cmd.Flags().BoolVar(&run.withoutFIPS, "without-fips", false, "run the command even if that means turning FIPS endpoints off in it")
	cmd.Flags().BoolVar(&run.proxiesSTS, "proxy-sts", false, "pass the command's STS calls through the proxy, so that a provider can assume a role; this breaks EKS and Vault logins, and "+
		"is on unless the command is terraform, tofu or pulumi and its configuration assumes no role")
	addAllowLoss(cmd, &run.allowLoss)
	cmd.MarkFlagsMutuallyExclusive("state", "without-state")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) == 0:
			return errors.New("name the command to run: exec -- COMMAND")
		case a.roleArn != "":
			return errors.New("exec passes on the role that the command gives Cloud Control, so it takes no --role-arn")
		}
		if !cmd.Flags().Changed("proxy-sts") {
			run.proxiesSTS = !priors.AssumesNoRole(args)
		}
		return run.run(cmd.Context(), args)
	}
	return cmd
}

// credentialsCommand is what a command under exec runs to get a profile's credentials.
const credentialsCommand = "exec-credentials"

func newCredentialsCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: credentialsCommand + " URL", Hidden: true, Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return proxy.FetchCredentials(cmd.Context(), args[0], a.stdout)
		},
	}
}

// execution is one run of exec.
type execution struct {
	*app
	allowLoss []string
	stateFile string
	// declarations is set before the command starts, and is nil if they cannot be had.
	declarations                 atomic.Pointer[priors.Set]
	resendsWriteOnly, proxiesSTS bool
	// withoutState and withoutFIPS let the command run where exec would otherwise stop.
	withoutState, withoutFIPS bool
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
	self, err := os.Executable()
	if err != nil {
		return err
	}
	server, err := proxy.Start(interruptible, proxy.Options{
		Config: cfg, LoadProfile: e.loadConfig, CredentialProcess: []string{self, credentialsCommand}, ProxiesSTS: e.proxiesSTS,
		NewRewriter: e.newRewriter(ctx), ResendsWriteOnly: e.resendsWriteOnly, Warn: e.warn,
	})
	if err != nil {
		return err
	}
	defer server.Close()
	env := e.environment(cfg)
	if err := e.disableEndpointVariants(env, cfg, args[0]); err != nil {
		return err
	}
	cleanUp, err := server.Attach(interruptible, env)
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
	switch {
	case err != nil && !e.withoutState:
		return nil, fmt.Errorf("the command was not run, because its saved plan or state could not be read: %w. "+
			"Give that with --state FILE, or go on with --without-state, which refuses any patch that could change the wrong item or lose a setting", err)
	case err != nil:
		e.warn(fmt.Sprintf("warning: the saved plan or state could not be read: %v.", err))
	}
	return set, nil
}

// disableEndpointVariants lets a command that is built on the Go SDK call the proxy.
func (e *execution) disableEndpointVariants(env proxy.Environment, cfg aws.Config, program string) error {
	// The aws CLI ignores those settings for a custom endpoint, and so can keep them for its other calls.
	if strings.TrimSuffix(filepath.Base(program), ".exe") == "aws" {
		return nil
	}
	const reason = "the Go SDK cannot use them together with the proxy. cc-patch still uses them for the calls that it passes on, " +
		"but the command's other calls go to the standard endpoints, unless you name others in variables such as AWS_ENDPOINT_URL_EC2"
	hadFIPS, hadDualStack := env.DisableEndpointVariants(cfg)
	if hadFIPS && !e.withoutFIPS {
		return errors.New("the command was not run, because FIPS endpoints would have to be turned off in it: " + reason + ". To accept that, give --without-fips")
	}
	if hadDualStack {
		e.warn("warning: dual-stack endpoints are turned off in the command, because " + reason + ".")
	}
	return nil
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

// newRewriter returns the maker of the rewriter for each identity and region. Each reads its own schemas, as that identity.
func (e *execution) newRewriter(ctx context.Context) func(aws.Config) (*rewrite.Rewriter, error) {
	return func(cfg aws.Config) (*rewrite.Rewriter, error) {
		schemas, err := e.newRegistry(cfg, registry.Options{})
		if e.hasLocalSchemas() {
			schemas, err = e.schemas(ctx)
		}
		client := live.New(cfg, schemas, all.New(cfg))
		client.Progress = e.progress
		watch := &launchtemplate.VersionWatch{Client: launchtemplate.Register(client, cfg), Declared: func(schema *ccpatch.Schema, id string) json.RawMessage {
			if declarations := e.declarations.Load(); declarations != nil {
				return declarations.Declared(schema, id, priors.PlaceOf(ctx, client))
			}
			return nil
		}}
		review := func(ctx context.Context, planned *live.Planned) error {
			e.report(e.placeOf(ctx, cfg), planned, watch.Check(ctx, planned))
			return nil
		}
		return &rewrite.Rewriter{Live: client, AllowLoss: e.allowLoss, Review: review}, err
	}
}
