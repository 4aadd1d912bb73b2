package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ccpatch/ccpatch/launchtemplate"
)

// templateCommands take a launch template as their first argument.
var templateCommands = []string{"refs", "versions", "rollback"}

// addNameCompletion has the shell complete the names of launch templates and Auto Scaling groups wherever a command takes them.
func (a *app) addNameCompletion(root *cobra.Command) {
	for _, cmd := range root.Commands() {
		if slices.Contains(templateCommands, cmd.Name()) {
			cmd.ValidArgsFunction = a.completeTemplate
		}
		if cmd.Flags().Lookup("follow") != nil {
			_ = cmd.RegisterFlagCompletionFunc("follow", a.completeGroups)
		}
	}
}

func (a *app) completeTemplate(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	return a.completeResource(cmd, slices.Concat([]string{launchtemplate.TemplateType}, args), typed)
}

// completeResource offers the names of the type in args[0], but for those that are given already.
func (a *app) completeResource(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	given := args[1:]
	takesSeveral := strings.Contains(cmd.Use, "...")
	if len(given) > 0 && !takesSeveral {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return a.names(cmd.Context(), args[0], typed, given), cobra.ShellCompDirectiveNoFileComp
}

// completeGroups offers the next name of a list such as --follow=a,b.
func (a *app) completeGroups(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	done := typed[:strings.LastIndex(typed, ",")+1]
	var offers []string
	for _, name := range a.names(cmd.Context(), launchtemplate.GroupType, typed[len(done):], strings.Split(done, ",")) {
		offers = append(offers, done+name)
	}
	return offers, cobra.ShellCompDirectiveNoFileComp
}

// names returns the names that AWS lists in the time that a person waits at a prompt. A failure offers none.
func (a *app) names(ctx context.Context, typeName, prefix string, given []string) []string {
	ctx, cancel := context.WithTimeout(ctx, completionTimeout)
	defer cancel()
	c, err := a.aws(ctx)
	if err != nil {
		return nil
	}
	names, _ := c.templates.Names(ctx, typeName, prefix)
	// The shell reads one offer a line, and a tab starts its description.
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(given, name) || strings.ContainsAny(name, "\t\r\n") })
}
