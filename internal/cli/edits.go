package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/selector"
)

// The flags that each make one edit.
const (
	flagSet     = "set"
	flagSetFile = "set-file"
	flagUnset   = "unset"
	flagAdd     = "add"
	flagRemove  = "remove"
)

// editFlags holds the edits of all those flags in one list, which keeps their order.
type editFlags []typedEdit

// typedEdit is an edit as it was typed. It is split later, since a flag's error would quote the value.
type typedEdit struct{ flag, text string }

// editFlag is the value of one of the flags.
type editFlag struct {
	edits *editFlags
	name  string
}

func (f editFlag) String() string { return "" }

func (f editFlag) Type() string { return "stringArray" }

func (f editFlag) Set(text string) error {
	*f.edits = append(*f.edits, typedEdit{f.name, text})
	return nil
}

func (e *editFlags) addFlags(a *app, cmd *cobra.Command) {
	for name, usage := range map[string]string{
		flagSet:     "set one value, as `PATH=VALUE`, such as Tags.team=blue; a * in the path is every item of a list",
		flagSetFile: "set one value to the contents of a file, as `PATH=FILE`; user data is given as plain text",
		flagUnset:   "remove the value at `PATH`",
		flagAdd:     "add an item to a list unless the list has it, as `PATH=VALUE`",
		flagRemove:  "remove an item from a list by its value or its name, as `PATH=VALUE`",
	} {
		cmd.Flags().Var(editFlag{e, name}, name, usage+" (repeatable)")
		_ = cmd.RegisterFlagCompletionFunc(name, a.completePath)
	}
	a.addAllowValue(cmd)
}

func (a *app) addAllowValue(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&a.allowValues, "allow-value", nil, "accept this `VALUE` in a launch template although cc-patch does not know it or cannot confirm it, such as a new instance type or an image (repeatable)")
}

// parse splits the edits and reads their files.
func (e editFlags) parse(ctx context.Context, a *app, typeName string) ([]ccpatch.Edit, error) {
	var edits []ccpatch.Edit
	for i, typed := range e {
		path, value, assigns := selector.CutAssignment(typed.text)
		edit := ccpatch.Edit{Path: path, Value: value, Unset: typed.flag == flagUnset, Add: typed.flag == flagAdd, Remove: typed.flag == flagRemove}
		var err error
		switch {
		case edit.Unset && assigns:
			err = fmt.Errorf("--unset %s takes no value; --remove takes an item out of a list by its value", path)
		case typed.flag == flagSetFile && value == "":
			err = fmt.Errorf("--set-file takes PATH=FILE, and edit number %d names no file", i+1)
		case typed.flag == flagSetFile:
			edit, err = a.fileEdit(ctx, typeName, path, value)
		case !edit.Unset && !assigns:
			err = fmt.Errorf("--%s takes PATH=VALUE, and edit number %d has no =", typed.flag, i+1)
		}
		if err != nil {
			return nil, err
		}
		edits = append(edits, edit)
	}
	return edits, nil
}

func (a *app) fileEdit(ctx context.Context, typeName, path, name string) (ccpatch.Edit, error) {
	contents, err := a.files.Read(name, document.MaxSize)
	if err != nil {
		return ccpatch.Edit{}, fmt.Errorf("cannot read the file for %s: %w", path, err)
	}
	schema, err := a.schema(ctx, typeName)
	if err != nil {
		return ccpatch.Edit{}, err
	}
	edit, err := schema.FileEdit(path, contents)
	if err != nil {
		return edit, fmt.Errorf("cannot set %s: %w", path, err)
	}
	return edit, nil
}
