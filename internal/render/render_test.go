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
