package testenv

import (
	"fmt"
	"strconv"

	"github.com/ccpatch/ccpatch/internal/document"
)

// PatchByPosition returns the operations, as JSON, of a tool that compares two declarations
// position by position, as aws_cloudcontrolapi_resource does.
func PatchByPosition(before, after document.Value) []string { return byPosition(nil, before, after) }

func byPosition(path document.Path, before, after document.Value) (operations []string) {
	pointer := document.AppendString(nil, path.String())
	write := func(op string) []string {
		return []string{fmt.Sprintf(`{"op":%q,"path":%s,"value":%s}`, op, pointer, after.JSON())}
	}
	switch {
	case document.Equal(before, after):
		return nil
	case !after.Exists():
		return []string{fmt.Sprintf(`{"op":"remove","path":%s}`, pointer)}
	case !before.Exists():
		return write("add")
	case !before.IsContainer() || before.Kind() != after.Kind():
		return write("replace")
	}
	for pair := range document.Zip(before, after) {
		operations = append(operations, byPosition(path.Child(pair.Key), pair.Left, pair.Right)...)
	}
	for i, value := range after.Items() {
		operations = append(operations, byPosition(path.Child(strconv.Itoa(i)), before.Index(i), value)...)
	}
	for i := before.Len() - 1; before.Kind() == document.Array && i >= after.Len(); i-- {
		operations = append(operations, byPosition(path.Child(strconv.Itoa(i)), before.Index(i), document.Value{})...)
	}
	return operations
}
