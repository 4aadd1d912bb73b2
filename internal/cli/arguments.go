package cli

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// arguments checks the count of a command's arguments, and shows its form if that is wrong.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) > most && cmd.Flags().Changed("follow") {
			return errors.New("there are too many arguments; to name the groups to move, use an equals sign, as in --follow=a,b")
		}
		if len(args) < least || len(args) > most {
			return fmt.Errorf("the number of arguments is wrong (%d); the command's form is: %s", len(args), cmd.UseLine())
		}
		return nil
	}
}

// typeArgument returns the resource type that a command was given, if its first argument is one.
func typeArgument(cmd *cobra.Command, args []string) (typeName string, given bool) {
	_, form, _ := strings.Cut(cmd.Use, " ")
	takesPlan := strings.HasSuffix(form, "| FILE}")
	if len(args) == 0 || !strings.HasPrefix(strings.TrimLeft(form, "[{"), "TYPE") || takesPlan && isPlanInPlaceOfType(args) {
		return "", false
	}
	return args[0], true
}

var (
	// strayEdit is an edit that lacks its flag. Taken for an ID, it would be sent to AWS and quoted with its value.
	strayEdit = regexp.MustCompile(`^[A-Z][\w.\[\]*-]*=`)
	// joinedValue is the value in an error about a flag, such as -set=Password=x.
	joinedValue = regexp.MustCompile(`( in -\w+)[^\w].*`)
)

// checkArguments catches the slips that need no call to AWS.
func checkArguments(cmd *cobra.Command, args []string) error {
	for i, arg := range args {
		if cmd.Flags().Changed(flagSet) && strayEdit.MatchString(arg) && i > 1 {
			return fmt.Errorf("argument %d looks like PATH=VALUE; each value to set needs a --set of its own", i+1)
		}
	}
	return nil
}

// watchedFlag is a flag that calls a function as it is parsed, which can refuse the value.
type watchedFlag struct {
	pflag.Value
	onSet func(text string) error
}

func (f watchedFlag) Set(text string) error {
	if err := f.onSet(text); err != nil {
		return err
	}
	return f.Value.Set(text)
}

// refuseValues makes some values of a flag an error.
func refuseValues(cmd *cobra.Command, name string, isRefused func(text string) bool, reason string) {
	flag := cmd.Flags().Lookup(name)
	flag.Value = watchedFlag{flag.Value, func(text string) error {
		if isRefused(text) {
			return errors.New(reason)
		}
		return nil
	}}
}

// checkFileFlags guards the flags that name one file. An empty name would count as none, and the first of two would be dropped unseen.
func checkFileFlags(root *cobra.Command, names ...string) {
	for _, cmd := range root.Commands() {
		for _, name := range names {
			if flag := cmd.Flags().Lookup(name); flag != nil {
				refuseValues(cmd, name, func(string) bool { return flag.Changed }, "it takes one file, and has one already")
				refuseValues(cmd, name, func(text string) bool { return text == "" }, "the file's name is empty, as happens when a shell variable is not set")
			}
		}
	}
}
