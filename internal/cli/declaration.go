package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/ccpatch/ccpatch"
)

// declaration holds the flags that say what a resource should become.
type declaration struct {
	desired, prior string
	edits          editFlags
	prune          bool
	onlyChanges    bool
	allowLoss      []string
	ignore         []string
}

func (d *declaration) addFlags(a *app, cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&d.desired, "desired", "", "a JSON or YAML `FILE` that declares the resource's properties, or - for standard input")
	flags.StringVar(&d.prior, "prior", "", "the `FILE` that you declared last time; a value that it has and --desired lacks is removed")
	d.edits.addFlags(a, cmd)
	flags.BoolVar(&d.prune, "prune", false, "also remove the write-only settings and the map entries that are not declared")
	flags.BoolVar(&d.onlyChanges, "only-changes", false, "make only the changes between --prior and --desired, and leave alone what has drifted, as a Terraform provider does")
	addAllowLoss(cmd, &d.allowLoss)
	addIgnore(cmd, &d.ignore)
}

func addIgnore(cmd *cobra.Command, paths *[]string) {
	cmd.Flags().StringArrayVar(paths, "ignore", nil, "neither compare nor change the value at `PATH`, such as DesiredCapacity or 'Tags.kubernetes.io/*' (repeatable)")
}

func addAllowLoss(cmd *cobra.Command, paths *[]string) {
	cmd.Flags().StringArrayVar(paths, "allow-loss", nil, "accept that the value at `PATH` may be lost (repeatable)")
}

func (d *declaration) isEmpty() bool { return d.desired == "" && len(d.edits) == 0 }

var errNothingDeclared = errors.New("nothing is declared: give --desired, or an edit such as --set or --unset")

// options returns a request that has the flags' settings and no declaration.
func (d *declaration) options() ccpatch.Request {
	return ccpatch.Request{Prune: d.prune, OnlyChanges: d.onlyChanges, AllowLoss: d.allowLoss, Ignore: d.ignore}
}

// request reads the files and the edits. It looks the schema up only if a file needs it.
func (d *declaration) request(ctx context.Context, a *app, typeName string) (request ccpatch.Request, err error) {
	request = d.options()
	request.Edits, err = d.edits.parse(ctx, a, typeName)
	if err != nil {
		return request, err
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
