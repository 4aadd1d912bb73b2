package cli

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/launchtemplate"
)

// followAll is what a bare --follow stands for.
const followAll = "*"

// rolloutFlags are the flags that only launch templates take.
type rolloutFlags struct {
	follow []string
	launchtemplate.Options
}

func (f *rolloutFlags) addFlags(a *app, cmd *cobra.Command) {
	cmd.Flags().Var(versionFlag{&f.From}, "from", "build the new version on this `VERSION`, a number or '$Default', and not on the latest")
	f.addGroupFlags(a, cmd)
}

// addGroupFlags adds the flags that a rollback takes too.
func (f *rolloutFlags) addGroupFlags(a *app, cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&f.follow, "follow", nil, "move the groups that are pinned to the version that the change builds on; with --follow=a,b, move these `GROUPS` or node groups from any version")
	flags.Lookup("follow").NoOptDefVal = followAll
	flags.BoolVar(&f.SetDefault, "set-default", false, "make the version the template's default")
	flags.BoolVar(&f.Refresh, "refresh", false, "replace the instances of the groups that use the version, and wait until that is done")
	flags.Var(preferencesFlag{&a.files, &f.RefreshPreferences}, "refresh-preferences", "`PREFERENCES` for the instance refresh, as the aws CLI takes them: Name=value pairs, JSON or file://PATH")
	flags.BoolVar(&f.RollbackOnFailure, "rollback-on-failure", false, "if a step fails or --timeout passes, revert what was done to that template")
	flags.Int64Var(&f.ExpectVersion, "expect-version", 0, "stop unless the latest version is `N`")
	refuseValues(cmd, "follow", func(text string) bool {
		return slices.ContainsFunc(strings.Split(text, ","), func(name string) bool { return strings.TrimSpace(name) == "" })
	}, "a group's name is empty, as happens when a shell variable is not set; for every group that can follow, give --follow alone")
	refuseValues(cmd, "expect-version", func(text string) bool {
		number, err := strconv.ParseInt(text, 0, 64)
		return err == nil && number < 1
	}, "versions start at 1")
}

// versionFlag is a flag that names a version. An empty one is refused, since that is what a shell makes of an unquoted $Default.
type versionFlag struct{ version *string }

func (f versionFlag) String() string { return "" }

func (versionFlag) Type() string { return "string" }

func (f versionFlag) Set(text string) error {
	*f.version = text
	_, err := launchtemplate.Resolve(ec2.Template{}, text)
	return err
}

func (f *rolloutFlags) given() bool {
	options := f.options()
	return len(f.follow) > 0 || !options.IsZero()
}

func (f *rolloutFlags) options() launchtemplate.Options {
	options := f.Options
	for _, name := range f.follow {
		switch name = strings.TrimSpace(name); name {
		case followAll, "true":
			options.Follow = true
		case "false":
		default:
			options.Groups = append(options.Groups, name)
		}
	}
	return options
}
