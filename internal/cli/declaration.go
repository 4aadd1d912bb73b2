package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ccpatch/ccpatch"
)

// declaration holds the flags that say what a resource should become.
type declaration struct {
	desired, prior string
	edits          []rawEdit
	prune          bool
	allowLoss      []string
}

// editFlag is --set or --unset. Both fill one list, which keeps their order.
type editFlag struct {
	edits *[]rawEdit
	unset bool
}

// rawEdit is an edit as it was typed. It is split later, since a flag's error would quote the value.
type rawEdit struct {
	text  string
	unset bool
}

func (f editFlag) String() string { return "" }

func (f editFlag) Type() string { return "stringArray" }

func (f editFlag) Set(text string) error {
	*f.edits = append(*f.edits, rawEdit{text, f.unset})
	return nil
}

func (d *declaration) addFlags(a *app, cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&d.desired, "desired", "", "what the resource should be: a JSON or YAML `FILE`, or - for standard input")
	flags.StringVar(&d.prior, "prior", "", "what was declared last time, in a `FILE`; what it has and --desired lacks is removed")
	flags.Var(editFlag{&d.edits, false}, "set", "set one value, as `PATH=VALUE`, such as A.B.0.C=V or Tags.team=blue (repeatable)")
	flags.Var(editFlag{&d.edits, true}, "unset", "remove the value at `PATH` (repeatable)")
	flags.BoolVar(&d.prune, "prune", false, "also remove what is not declared inside write-only values")
	addAllowLoss(cmd, &d.allowLoss)
	for _, name := range []string{"set", "unset"} {
		_ = cmd.RegisterFlagCompletionFunc(name, a.completePath)
	}
}

func addAllowLoss(cmd *cobra.Command, paths *[]string) {
	cmd.Flags().StringArrayVar(paths, "allow-loss", nil, "accept that the value at `PATH` may be lost (repeatable)")
}

func (d *declaration) isEmpty() bool { return d.desired == "" && len(d.edits) == 0 }

var errNothingDeclared = errors.New("nothing is declared: give --desired, --set or --unset")

// request reads the files and the edits. It looks the schema up only if a file needs it.
func (d *declaration) request(ctx context.Context, a *app, typeName string) (request ccpatch.Request, err error) {
	request = ccpatch.Request{Prune: d.prune, AllowLoss: d.allowLoss}
	for i, raw := range d.edits {
		path, value, assigns := cutAssignment(raw.text)
		switch {
		case assigns && raw.unset:
			return request, fmt.Errorf("--unset %s takes no value", path)
		case !assigns && !raw.unset:
			return request, fmt.Errorf("--set takes PATH=VALUE, and edit number %d has no =", i+1)
		}
		request.Edits = append(request.Edits, ccpatch.Edit{Path: path, Value: value, Unset: raw.unset})
	}
	if d.desired == "" && d.prior == "" {
		return request, nil
	}
	schema, err := a.schema(ctx, typeName)
	if err != nil {
		return request, err
	}
	if request.Desired, err = a.files.Model(d.desired, schema); err == nil {
		request.Prior, err = a.files.Model(d.prior, schema)
	}
	return request, err
}

// cutAssignment splits text at the first = that is outside quotes.
func cutAssignment(text string) (path, value string, found bool) {
	quoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && quoted:
			i++
		case c == '"':
			quoted = !quoted
		case c == '=' && !quoted:
			return strings.TrimSpace(text[:i]), text[i+1:], true
		}
	}
	return text, "", false
}
