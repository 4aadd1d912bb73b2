package priors

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mattn/go-shellwords"
	"github.com/spf13/pflag"

	"github.com/ccpatch/ccpatch/internal/dialect"
	"github.com/ccpatch/ccpatch/internal/input"
	"github.com/ccpatch/ccpatch/internal/textfile"
)

// query says how to get the declarations that a command starts from.
type query struct {
	// commands are the arguments of read-only commands that print them. The first that succeeds is used.
	commands [][]string
	// file holds them, if there is no command.
	file        string
	skipRefresh bool
}

// Ask gets the declarations that a command is about to update, by running the same program with
// a read-only subcommand. The command is a program and its arguments, and env holds its NAME=value
// settings. Ask returns nil for any command but terraform apply, tofu apply and pulumi up.
func Ask(ctx context.Context, command, env []string) (*Set, error) {
	var q *query
	switch program := programName(command); program {
	case "terraform", "tofu":
		q = terraformQuery(program, command[1:], env)
	case "pulumi":
		q = pulumiQuery(command[1:])
	}
	if q == nil {
		return nil, nil
	}
	set, err := q.run(ctx, command[0], env)
	if err == nil && q.skipRefresh {
		set.skipRefresh()
	}
	return set, err
}

func programName(command []string) string {
	return strings.TrimSuffix(strings.ToLower(filepath.Base(command[0])), ".exe")
}

// ReadFile reads the declarations in a plan, a state or a stack export.
func ReadFile(files *input.Files, name string) (*Set, error) {
	text, err := dialect.ReadFile(files, name)
	if err != nil {
		return nil, err
	}
	set, err := Parse(text)
	return set, textfile.Named(input.Label(name), err)
}

func (q *query) run(ctx context.Context, program string, env []string) (*Set, error) {
	if q.file != "" {
		return ReadFile(&input.Files{}, q.file)
	}
	// Extra arguments are meant for the user's own subcommand, and a log would get the state's secrets.
	env = slices.DeleteFunc(slices.Clone(env), func(setting string) bool {
		return strings.HasPrefix(setting, "TF_CLI_ARGS=") || strings.HasPrefix(setting, "TF_LOG")
	})
	// The wrappers of setup-terraform and setup-opentofu append what a command prints to this file, and print it again if there is none.
	env = append(env, "GITHUB_OUTPUT="+os.DevNull)
	var firstErr error
	for _, args := range q.commands {
		text, err := output(ctx, program, args, env)
		if err == nil && strings.TrimSpace(text) == "" {
			return &Set{}, nil // There is no state before the first apply.
		}
		if err == nil {
			set, err := Parse(text)
			return set, textfile.Named("what "+filepath.Base(program)+" printed", err)
		}
		if firstErr == nil {
			firstErr = err
		}
	}
	return nil, firstErr
}

// output runs a program with no input, and returns what it prints.
func output(ctx context.Context, program string, args, env []string) (string, error) {
	var stdout strings.Builder
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = env, &stdout, &stderr
	// A plugin that outlives an interrupted program would keep its pipes open.
	cmd.WaitDelay = time.Second
	if err := cmd.Run(); err != nil {
		// The arguments stay out of the message, since a variable among them may be a secret.
		return "", fmt.Errorf("%s ended with %w: %.500s", filepath.Base(program), err, strings.Join(strings.Fields(stderr.String()), " "))
	}
	return stdout.String(), nil
}

// terraformValueFlags are the options of apply whose value may be the next argument.
var terraformValueFlags = []string{
	"backup", "deprecation", "exclude", "exclude-file", "invoke", "json-into", "lock-timeout", "parallelism",
	"replace", "state", "state-out", "target", "target-file", "var", "var-file",
}

func terraformQuery(program string, args, env []string) *query {
	subcommand := slices.IndexFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	if subcommand < 0 || args[subcommand] != "apply" {
		return nil
	}
	var global []string
	dir := ""
	for _, arg := range args[:subcommand] {
		if value, isChdir := strings.CutPrefix(arg, "-chdir="); isChdir {
			global, dir = []string{arg}, value
		}
	}
	options := parseApply(slices.Concat(fromEnv(env, "TF_CLI_ARGS_apply"), fromEnv(env, "TF_CLI_ARGS"), args[subcommand+1:]))
	// OpenTofu may need variables to find its backend and its encryption key. Terraform takes none here.
	if program != "tofu" {
		options.variables = nil
	}
	q := &query{skipRefresh: options.skipRefresh}
	switch {
	case options.plan != "":
		q.commands = [][]string{slices.Concat(global, []string{"show", "-json", "-no-color"}, options.variables, []string{options.plan})}
	case filepath.IsAbs(options.state):
		q.file = options.state
	case options.state != "":
		q.file = filepath.Join(dir, options.state)
	default:
		q.commands = [][]string{slices.Concat(global, []string{"state", "pull", "-no-color"}, options.variables)}
	}
	return q
}

// fromEnv returns the arguments that a variable adds to a Terraform command.
func fromEnv(env []string, name string) (args []string) {
	for _, setting := range env {
		if value, found := strings.CutPrefix(setting, name+"="); found {
			args, _ = shellwords.Parse(value) // Terraform reports a malformed value itself.
		}
	}
	return args
}

// applyOptions are those of apply's arguments that say where it starts from.
type applyOptions struct {
	plan, state string
	variables   []string
	skipRefresh bool
}

func parseApply(args []string) (options applyOptions) {
	for i := 0; i < len(args); i++ {
		if !strings.HasPrefix(args[i], "-") {
			options.plan = args[i]
			break
		}
		name, value, hasValue := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		if !hasValue && slices.Contains(terraformValueFlags, name) && i+1 < len(args) {
			i++
			value = args[i]
		}
		switch name {
		case "var", "var-file":
			options.variables = append(options.variables, "-"+name+"="+value)
		case "state":
			options.state = value
		case "refresh":
			refreshes, err := strconv.ParseBool(value)
			options.skipRefresh = err == nil && !refreshes
		}
	}
	return options
}

func pulumiQuery(args []string) *query {
	if !slices.Contains(args, "up") && !slices.Contains(args, "update") {
		return nil
	}
	flags := pflag.NewFlagSet("pulumi", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	stack, dir := flags.StringP("stack", "s", "", ""), flags.StringP("cwd", "C", "", "")
	// The values of these may look like options.
	flags.StringP("message", "m", "", "")
	flags.StringArrayP("config", "c", nil, "")
	if flags.Parse(args) != nil {
		return nil // Pulumi prints its help, or reports the mistake itself.
	}
	export := []string{"stack", "export", "--non-interactive"}
	if *stack != "" {
		export = append(export, "--stack="+*stack)
	}
	if *dir != "" {
		export = append(export, "--cwd="+*dir)
	}
	// Without the passphrase, the resources that hold no secret still have their priors.
	return &query{commands: [][]string{slices.Concat(export, []string{"--show-secrets"}), export}}
}
