package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/spf13/cobra"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators/all"
	"github.com/ccpatch/ccpatch/internal/child"
	"github.com/ccpatch/ccpatch/internal/proxy"
	"github.com/ccpatch/ccpatch/internal/render"
	"github.com/ccpatch/ccpatch/internal/rewrite"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
)

func newExecCommand(a *app) *cobra.Command {
	run := &execution{app: a}
	cmd := &cobra.Command{
		Use:   "exec [flags] -- COMMAND [ARG...]",
		Short: "Run an unmodified tool with its patches repaired",
		Long: `Exec runs a command with AWS_ENDPOINT_URL_CLOUDCONTROL set to a proxy on a loopback port, which
repairs each UpdateResource and reports it on standard error. Other Cloud Control calls pass unchanged.

The command gets the credentials that cc-patch runs with, and the proxy serves only requests signed
with them. Signals are passed on, and the command's exit status is that of cc-patch.

With --sandbox, the command gets dummy credentials and the example account for every AWS service.`,
		Example: `  cc-patch exec -- tofu apply
  cc-patch exec --sandbox -- aws cloudcontrol update-resource --type-name AWS::EC2::LaunchTemplate --identifier lt-00000000000000001 \
    --patch-document '[{"op":"replace","path":"/LaunchTemplateData/InstanceType","value":"m7i.large"}]'`,
		DisableFlagsInUseLine: true,
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().BoolVar(&run.resendsWriteOnly, "resends-write-only", false, "the command sends every write-only value that it has; awscc and aws-native are known to")
	addAllowLoss(cmd, &run.allowLoss)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) == 0:
			return errors.New("name the command to run: exec -- COMMAND")
		case a.roleArn != "":
			return errors.New("exec passes on the role that the command gives Cloud Control, so it takes no --role-arn")
		}
		// An interrupt is the command's to handle, and it needs the proxy until it has.
		return run.run(context.WithoutCancel(cmd.Context()), args)
	}
	return cmd
}

// execution is one run of exec.
type execution struct {
	*app
	allowLoss        []string
	resendsWriteOnly bool
	// logging keeps the reports of concurrent updates apart.
	logging sync.Mutex
}

func (e *execution) run(ctx context.Context, args []string) error {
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
	server, err := proxy.Start(ctx, proxy.Options{
		Config: cfg, NewRewriter: e.newRewriter(ctx), ResendsWriteOnly: e.resendsWriteOnly, Warn: e.warn,
	})
	if err != nil {
		return err
	}
	defer server.Close()
	env := e.environment(cfg)
	cleanUp, err := server.Attach(env, config.DefaultSharedConfigFilename())
	if err != nil {
		return err
	}
	defer cleanUp()
	if e.sandbox {
		e.warn("the command sees the sandbox's example account, which ends with it; keep real state files away from it")
	}
	command.Env, command.Stdin, command.Stdout, command.Stderr = env.Settings(), e.files.Stdin, e.stdout, e.stderr
	status, err := child.Run(command)
	if err != nil {
		return err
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
		regional := e.app
		if own, _ := e.awsConfig(ctx); own.Region != cfg.Region {
			regional = &app{files: e.files, schemasPath: e.schemasPath, rulesPaths: e.rulesPaths, sandbox: e.sandbox}
			_, _ = regional.config.get(func() (aws.Config, error) { return cfg, nil })
		}
		schemas, err := regional.schemas(ctx)
		client := live.New(cfg, schemas, all.New(cfg))
		launchtemplate.Register(client, cfg)
		return &rewrite.Rewriter{Live: client, AllowLoss: e.allowLoss, Report: e.report}, err
	}
}

func (e *execution) warn(message string) {
	e.logging.Lock()
	defer e.logging.Unlock()
	e.log.Lines(render.Yellow, "", "cc-patch: "+strings.TrimPrefix(message, "cc-patch "))
}

// report tells of one repair, with paths and no values.
func (e *execution) report(resource live.Resource, repaired *ccpatch.Repaired) {
	style, outcome := render.Green, fmt.Sprint("repaired to ", repaired.Patch)
	switch {
	case repaired.Stopped():
		style, outcome = render.Red, "refused"
	case repaired.Action == ccpatch.ActionNone:
		outcome = "no change, so nothing is sent"
	case slices.ContainsFunc(repaired.Findings, func(f ccpatch.Finding) bool { return f.Code == codes.TagsOnly }):
		outcome = "tags written through EC2, so no version is made"
	case repaired.Sound:
		style, outcome = render.Faint, fmt.Sprint("sound, and sent as ", repaired.Patch)
	}
	e.logging.Lock()
	defer e.logging.Unlock()
	e.log.Line(style, "cc-patch: %s: %s", resource, outcome)
	e.log.Findings(notable(repaired.Findings))
}
