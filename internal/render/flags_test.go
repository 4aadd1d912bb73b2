package render

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/option"
)

func TestAFixNamesFlagsThatCanBeTyped(t *testing.T) {
	for _, c := range []struct{ path, fix, want string }{
		{
			"/Rules/*/Key", option.Declare + ", " + option.Unset + " if it has none, or " + option.Prior + ". Or " + option.AllowLoss + ".",
			"Set it with --set 'Rules.*.Key=VALUE', give --unset 'Rules.*.Key' (null in a file) if it has none, or give --prior FILE. Or give --allow-loss '/Rules/*/Key'.",
		},
		{"/Env/a.b", option.RemoveEntry, `give --unset 'Env["a.b"]' (null in a file) or --prune`},
		{"/Rules/0", option.UnsetInItem, "give --unset Rules.0.NAME (null in a file)"},
		{"/ApplyImmediately", option.DeclareAs + "false", "give --set ApplyImmediately=false"},
		{"", option.Refresh + " and " + option.RefreshPreferences, "--refresh and --refresh-preferences"},
		{"/A", "Declare items", "Declare items"},
	} {
		var all Flags
		if got := all.InFindings(all.InFindings([]ccpatch.Finding{{Path: c.path, Fix: c.fix}}))[0].Fix; got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

func TestAFixNamesNoFlagThatTheCommandLacks(t *testing.T) {
	has := Flags(func(name string) bool { return name == "allow-loss" })
	got := has.InFindings([]ccpatch.Finding{{Path: "/A", Fix: option.Declare + ", or " + option.AllowLoss}})[0].Fix
	if got != "Declare it, or give --allow-loss /A" {
		t.Error(got)
	}
}

// eachLiteral visits the string literals of a package's own files.
func eachLiteral(t *testing.T, folder string, visit func(place token.Position, text string)) {
	t.Helper()
	names, _ := filepath.Glob(filepath.Join("..", "..", folder, "*.go"))
	if len(names) == 0 {
		t.Fatalf("%s has no Go files", folder)
	}
	files := token.NewFileSet()
	for _, name := range names {
		file, err := parser.ParseFile(files, name, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		ast.Inspect(file, func(node ast.Node) bool {
			if literal, isLiteral := node.(*ast.BasicLit); isLiteral && literal.Kind == token.STRING {
				text, _ := strconv.Unquote(literal.Value)
				visit(files.Position(literal.Pos()), text)
			}
			return !strings.HasSuffix(name, "_test.go")
		})
	}
}

func TestEveryPhraseHasAFlag(t *testing.T) {
	count := 0
	eachLiteral(t, "internal/option", func(place token.Position, phrase string) {
		count++
		if w := wordings[phrase]; !strings.Contains(w.text, "--") {
			t.Errorf("%s: %q is shown as %q", place, phrase, w.text)
		}
	})
	if count != len(wordings) {
		t.Errorf("there are %d phrases and %d wordings", count, len(wordings))
	}
}

// namesAnOption matches the ways in which a text may tell of an option without package option.
var namesAnOption = regexp.MustCompile(`\b(Options|Request|Change|Selection)\.[A-Z]|(^| )--[a-z]|(?i:\b((in|with) an edit|to null|as (desired|prior)|` +
	`(allow|ignore|prune|unset) it|allow (its|the) loss|give (a|the) (\w+ )?declaration|(with|add) (a|the|one) condition|ask for a)\b|(^|[,.] )declare it\b)`)

func TestTheLibraryNamesItsOptionsOnlyByTheirPhrases(t *testing.T) {
	for _, folder := range []string{".", "internal/patch", "internal/declare", "internal/selector", "launchtemplate", "fleet"} {
		eachLiteral(t, folder, func(place token.Position, text string) {
			if found := namesAnOption.FindString(text) + phrases().FindString(text); found != "" {
				t.Errorf("%s: %q names an option; use a phrase of package option, so that the command line can show its flag", place, found)
			}
		})
	}
}
