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
	defer a.close()
	root := newRootCommand(a)
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if a.out.Err != nil {
		err = a.out.Err
	}
	var code exitCode
	switch {
	case err == nil:
		return 0
	case errors.As(err, &code):
		return int(code)
	}
	a.log.Lines(render.Red, "", "cc-patch: "+err.Error()+a.hint(err, args))
	return int(exitError)
}

func newRootCommand(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "cc-patch",
		Short: "Make AWS Cloud Control updates work",
		Long: `cc-patch plans and applies Cloud Control updates that AWS accepts and that lose nothing.
It rebuilds the write-only values that GetResource hides, and sends them again.

Exit status: 0 done; 1 error; 2 something found; 3 blocked, or a replacement is needed.`,
		Example:       "  cc-patch apply AWS::EC2::LaunchTemplate web --set LaunchTemplateData.InstanceType=m7i.large --follow --sandbox",
		Version:       buildVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetIn(a.files.Stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if number := (*strconv.NumError)(nil); errors.As(err, &number) {
			err = errors.New(strings.Replace(err.Error(), number.Error(), "not a valid value", 1))
		}
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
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
		newSandboxCommand(a),
	)
	refuseRepeats(root, "desired", "prior", "live", "batch", "patch", "log")
	return root
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok {
		return info.Main.Version
	}
	return version
}

// arguments checks the count of a command's arguments, and shows its form if that is wrong.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) > most && cmd.Flags().Changed("follow") {
			return errors.New("too many arguments; the groups to move follow an equals sign, as in --follow=a,b")
		}
		if len(args) < least || len(args) > most {
			return fmt.Errorf("wrong number of arguments (%d); the form is: %s", len(args), cmd.UseLine())
		}
		return nil
	}
}
