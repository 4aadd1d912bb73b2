package render

import (
	"slices"
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/selector"
)

func TestChangesAreColouredAndTheirTextIsEscaped(t *testing.T) {
	var out strings.Builder
	changes := []ccpatch.Change{{Path: "/Labels/\x1b[2J", Before: []byte(`"a"`), After: []byte("\"\u009b\u202e\"")}}
	(&Printer{Out: &out, Color: true}).Changes(changes)
	if want := "  Labels[\"\\x1b[2J\"]\n\x1b[31m    - \"a\"\x1b[0m\n\x1b[32m    + \"\\u009b\\u202e\"\x1b[0m\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
	if NewPrinter(&out).Color {
		t.Error("a pipe gets colour")
	}
}

func TestDottedPathsCanBeTypedBack(t *testing.T) {
	path := document.Path{"A", "0", "a.b", `"`, "x/y", "", "k=v"}
	if again, err := selector.Parse(Dotted(path.String())); err != nil || !slices.Equal(again.Literal(), path) {
		t.Errorf("%s reads back as %q, %v", Dotted(path.String()), again.Literal(), err)
	}
}

func TestAnItemThatTakesTheIndexOfARemovedOneIsOneChange(t *testing.T) {
	add := func(path, value string) ccpatch.Change { return ccpatch.Change{Path: path, After: []byte(value)} }
	remove := func(path, value string) ccpatch.Change { return ccpatch.Change{Path: path, Before: []byte(value)} }
	first := []ccpatch.Change{add("/L/0", "1"), remove("/L/0", "2"), remove("/L/1", "3")}
	var out strings.Builder
	p := &Printer{Out: &out}
	check := func(want string) {
		t.Helper()
		if out.String() != want {
			t.Errorf("got\n%swant\n%s", &out, want)
		}
		out.Reset()
	}
	p.Changes(first)
	check("  L.0\n    - 2\n    + 1\n  L.1\n    - 3\n")

	alike := [][]ccpatch.Change{first, {add("/L/0", "1"), remove("/L/0", "4"), remove("/L/1", "3")}}
	p.AlikeChanges([]string{"a", "b"}, alike, alike)
	check("\n  L.0\n    - 2 in a\n    - 4 in b\n    + 1\n  L.1\n    - 3\n")

	alike[1] = []ccpatch.Change{add("/L/0", "1"), remove("/L/2", "2"), remove("/L/1", "3")}
	p.AlikeChanges([]string{"a", "b"}, alike, alike)
	check("\n  L.0\n    + 1\n  L.*\n    - 2\n  L.1\n    - 3\n")
}
