// Package cli is the cc-patch command: it parses flags, calls the library and renders the result.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/ccpatch/ccpatch/internal/render"
)

// version is set by the linker in a release build.
var version string

// exitCode is an error that only sets the exit status; the command has said all there is to say.
type exitCode int

const (
	exitError   exitCode = 1
	exitFound   exitCode = 2
	exitBlocked exitCode = 3
)

func (c exitCode) Error() string { return fmt.Sprint("exit status ", int(c)) }

// Main runs the command line of this process, and returns the exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first signal winds down and reports; a second one ends the process.
	context.AfterFunc(ctx, stop)
	return Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
}

// Run runs one command line, and returns the exit status.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := newApp(stdin, stdout, stderr)
	a.args = args
	defer a.close()
	root := newRootCommand(a)
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if a.out.Err != nil {
		err = a.out.Err
	}
	if err == nil {
		return 0
	}
	code := exitError
	if !errors.As(err, &code) {
		a.report(cmd, err, args)
	}
	if a.timeout > 0 && errors.Is(context.Cause(cmd.Context()), errTimeout) {
		a.log.Line(render.Plain, "The command was stopped because it had run for the --timeout of %s.", a.timeout)
		code = exitError
	}
	return int(code)
}

// errTimeout is why a command's context ends after --timeout.
var errTimeout = fmt.Errorf("the time limit was reached: %w", context.DeadlineExceeded)

// start applies the global flags, once they are parsed, to the command that is about to run.
func (a *app) start(cmd *cobra.Command, args []string) error {
	if a.timeout < 0 {
		return errors.New("--timeout cannot be negative")
	}
	if a.timeout > 0 {
		ctx, cancel := context.WithTimeoutCause(cmd.Context(), a.timeout, errTimeout)
		a.closers = append(a.closers, cancel)
		cmd.SetContext(ctx)
	}
	a.files.Context = cmd.Context()
	a.out.Verbose, a.log.Verbose = a.verbose, a.verbose
	a.out.ShowSecrets, a.log.ShowSecrets = a.showSecrets, a.showSecrets
	a.out.Flags = func(name string) bool { return cmd.Flags().Lookup(name) != nil }
	a.log.Flags = a.out.Flags
	if typed, isGiven := typeArgument(cmd, args); isGiven {
		// The command is given this same slice.
		full, err := a.fullTypeName(cmd.Context(), typed)
		if err != nil {
			return err
		}
		args[0] = full
	}
	return checkArguments(cmd, args)
}

func newRootCommand(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "cc-patch",
		Short: "Make AWS Cloud Control updates work",
		Long: `cc-patch updates AWS resources through the Cloud Control API without losing their settings.

Cloud Control's GetResource leaves out the properties that a resource's schema marks as write-only,
such as everything inside a launch template. A patch that is built from that read can be rejected, or
can erase those settings. cc-patch reads them from the service that owns the resource, shows you what
will change, sends a patch that keeps the rest, and reads the resource again to check the result.

To try a command without an AWS account, add --sandbox.

The exit status is 0 when the command is done, 1 after an error, 2 when it found what it looks for
(such as drift), and 3 when the change is blocked or needs the resource to be replaced.`,
		Example: `  # Change a launch template's instance type, and move its Auto Scaling groups to the new version.
  cc-patch apply AWS::EC2::LaunchTemplate web --set LaunchTemplateData.InstanceType=m7i.large --follow --sandbox`,
		Version:           buildVersion(),
		PersistentPreRunE: a.start,
		// Errors and suggestions are written by report.
		SilenceUsage: true, SilenceErrors: true, DisableSuggestions: true, SuggestionsMinimumDistance: 2,
	}
	root.SetIn(a.files.Stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if number := (*strconv.NumError)(nil); errors.As(err, &number) {
			err = errors.New(strings.Replace(err.Error(), number.Error(), "not a valid value", 1))
		}
		return fmt.Errorf("%s; see %s --help", joinedValue.ReplaceAllString(err.Error(), "$1"), cmd.CommandPath())
	})
	a.addFlags(root)
	root.AddCommand(
		newPlanCommand(a),
		newApplyCommand(a),
		newGetCommand(a),
		newListCommand(a),
		newSchemaCommand(a),
		newRefsCommand(a),
		newVersionsCommand(a),
		newRollbackCommand(a),
		newDriftCommand(a),
		newCheckCommand(a),
		newExplainCommand(a),
		newExecCommand(a),
		newCredentialsCommand(a),
		newSandboxCommand(a),
	)
	checkFileFlags(root, "desired", "prior", "live", "batch", "patch", "log", "out")
	a.addNameCompletion(root)
	return root
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok {
		return info.Main.Version
	}
	return version
}
