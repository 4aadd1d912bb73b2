package cli

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// The values of --output that several commands have.
const (
	formatText  = "text"
	formatJSON  = "json"
	formatPatch = "patch"
)

// format is the value of --output.
type format struct {
	name    string
	allowed []string
}

// addFormat gives a command --output, whose default is the first of the allowed values.
func addFormat(cmd *cobra.Command, allowed ...string) *format {
	f := &format{allowed[0], allowed}
	cmd.Flags().VarP(f, "output", "o", "output `FORMAT`: "+strings.Join(allowed, ", "))
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp))
	return f
}

func (f *format) String() string { return f.name }

func (f *format) Type() string { return "string" }

func (f *format) Set(name string) error {
	if !slices.Contains(f.allowed, name) {
		return fmt.Errorf("the formats are %s", strings.Join(f.allowed, ", "))
	}
	f.name = name
	return nil
}

// printJSON writes a result for programs.
func printJSON[Result any](a *app, result Result) error {
	encoder := json.NewEncoder(a.stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}
