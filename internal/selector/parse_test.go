package selector

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch/internal/document"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]document.Path{
		"A.B.0.C":            {"A", "B", "0", "C"},
		"A.B[0].C":           {"A", "B", "0", "C"},
		`A["x.y]"].B`:        {"A", "x.y]", "B"},
		`A."x.y"`:            {"A", "x.y"},
		"A[x.y]":             {"A", "x.y"},
		"/A/x~1y/~01":        {"A", "x/y", "~1"},
		"A.with/slash":       {"A", "with/slash"},
		`A[B[C="]"].D!=x].E`: {"A", "*", "E"},
		"A[B=]":              nil, "A[=x]": nil, "A[B==x]": nil, "A[B=x": nil,
		"": nil, "A..B": nil, "A.": nil, "A[0": nil,
	} {
		if got, err := Parse(text); (err == nil) != (want != nil) || err == nil && !slices.Equal(got.Literal(), want) {
			t.Errorf("%s: got %q, %v", text, got.Literal(), err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`A["b\n"].0.'c'`)
	f.Fuzz(func(t *testing.T, text string) {
		if path, err := Parse(text); err == nil && !slices.Equal(document.ParsePointer(path.Literal().String()), path.Literal()) {
			t.Fatalf("%q does not survive as a pointer", path.Literal())
		}
	})
}

func TestCutAssignment(t *testing.T) {
	for text, want := range map[string][2]string{
		"A=b=c":          {"A", "b=c"},
		"A[B=c].D=[1]":   {"A[B=c].D", "[1]"},
		`A["x=y"]=z`:     {`A["x=y"]`, "z"},
		`A[B="]="].C=d]`: {`A[B="]="].C`, "d]"},
		"A[0=secret":     {"A[0", "secret"},
	} {
		if path, value, found := CutAssignment(text); !found || [2]string{path, value} != want {
			t.Errorf("%s: got %q and %q", text, path, value)
		}
	}
}

func TestConditionsNestNoDeeperThanADocument(t *testing.T) {
	const depth = 100_000
	if _, err := Parse(strings.Repeat("A[", depth) + "B=c" + strings.Repeat("]=c", depth-1) + "]"); !errors.Is(err, document.ErrTooDeep) {
		t.Errorf("got %.100v", err)
	}
}
