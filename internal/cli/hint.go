package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/registry"
)

// hint returns what to add to an error whose likely cause the command line shows, or "".
func (a *app) hint(err error, args []string) string {
	if errors.Is(err, registry.ErrNoSchema) {
		return "\nTo work without AWS, give a file, folder or zip of schemas with --schemas."
	}
	if errors.Is(err, registry.ErrNoRegion) {
		return "\nGive a region with --region or AWS_REGION, or give local schemas with --schemas."
	}
	if strings.Contains(err.Error(), "get credentials: ") {
		return "\nThere are no AWS credentials: give --profile, or try the command with --sandbox."
	}
	typed := slices.IndexFunc(args, func(arg string) bool { return strings.Contains(arg, "::") })
	if typed < 0 || !errors.Is(err, registry.ErrUnknownType) || strings.Contains(err.Error(), "did you mean") {
		return ""
	}
	if nearest := schema.Nearest(args[typed], knownTypeNames()); nearest != args[typed] && strings.EqualFold(nearest, args[typed]) {
		return "; did you mean " + nearest + "?"
	}
	if a.sandbox && a.schemasPath == "" {
		return "; the sandbox has only a few types, and --schemas gives it any"
	}
	return ""
}

// singleFile is a flag that names one file. Given twice, the first would be dropped unseen.
type singleFile struct{ pflag.Value }

func (f singleFile) Set(name string) error {
	if f.String() != "" {
		return errors.New("it takes one file, and has one already")
	}
	return f.Value.Set(name)
}

func refuseRepeats(root *cobra.Command, names ...string) {
	for _, cmd := range root.Commands() {
		for _, name := range names {
			if flag := cmd.Flags().Lookup(name); flag != nil {
				flag.Value = singleFile{flag.Value}
			}
		}
	}
}
