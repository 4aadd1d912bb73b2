package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/fleet"
)

// anyNumber is the most arguments of a command that takes several identifiers.
const anyNumber = math.MaxInt

// fleetFlags are the flags of a run on many resources.
type fleetFlags struct {
	where            []string
	canary, parallel int
	skipsBlocked     bool
	// idsAfterFollow reports whether any argument comes after a --follow that has no value.
	idsAfterFollow func() bool
}

func (f *fleetFlags) addWhere(a *app, cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.where, "where", nil, "take only the resources that meet this `CONDITION`: PATH=PATTERN or PATH!=PATTERN, with * as a wildcard in both (repeatable)")
	_ = cmd.RegisterFlagCompletionFunc("where", a.completePath)
}

// addFlags must come after those of rolloutFlags.
func (f *fleetFlags) addFlags(a *app, cmd *cobra.Command) {
	follow, argsBefore := cmd.Flags().Lookup("follow"), anyNumber
	follow.Value = watchedFlag{follow.Value, func(text string) error {
		if text == followAll {
			argsBefore = min(argsBefore, cmd.Flags().NArg())
		}
		return nil
	}}
	f.idsAfterFollow = func() bool { return cmd.Flags().NArg() > argsBefore }
	f.addWhere(a, cmd)
	cmd.Flags().BoolVar(&a.showDiff, "show-diff", false, "show the lines that change in user data, with any secrets in them, and in other long text")
	cmd.Flags().IntVar(&f.canary, "canary", 0, "when updating many resources, finish `N` of them first, including their instance refreshes")
	cmd.Flags().IntVar(&f.parallel, "parallel", fleet.DefaultParallel, "when updating many resources, work on `N` at a time")
	cmd.Flags().BoolVar(&f.skipsBlocked, "skip-blocked", false, "update the other resources if some are blocked or need a replacement; name those, and exit 3")
}

func (f *fleetFlags) selection(a *app, typeName string, identifiers []string) (fleet.Selection, error) {
	selection := fleet.Selection{Type: typeName, Identifiers: identifiers, RoleArn: a.roleArn}
	if slices.Contains(identifiers, "") {
		return selection, errors.New("an ID is empty, as happens when a shell variable is not set")
	}
	for i, text := range f.where {
		condition, err := ccpatch.ParseCondition(text)
		if err != nil {
			return selection, fmt.Errorf("--where number %d: %w", i+1, err)
		}
		selection.Where = append(selection.Where, condition)
	}
	return selection, nil
}
