package render

import (
	"testing"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
)

func TestAFixNamesFlagsThatCanBeTyped(t *testing.T) {
	for _, c := range []struct{ code, path, fix, want string }{
		{
			codes.WouldLose, "/Rules/*/Key", "Declare it, set it to null if the resource has none, or give the prior declaration.",
			"Declare it, give --unset 'Rules.*.Key' (null in a file) if the resource has none, or give the prior declaration. The flag for that is --allow-loss '/Rules/*/Key'.",
		},
		{codes.UndeclaredEntry, "/Env/a.b", "To remove it, set it to null.", `To remove it, give --unset 'Env["a.b"]' (null in a file). Or give --prune.`},
		{codes.CarriedOver, "/Rules/0", "To remove one of these, set it to null in the item.", "To remove one of these, give --unset Rules.0.NAME (null in a file)."},
		{codes.RequiredWriteOnly, "/Users/*/Password", "Declare it.", "Declare it. The flag for that is --set 'Users.*.Password=VALUE'."},
	} {
		findings := []ccpatch.Finding{{Code: c.code, Severity: ccpatch.SeverityError, Path: c.path, Fix: c.fix}}
		if got := WithFlags(WithFlags(findings))[0].Fix; got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}
