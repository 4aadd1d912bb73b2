package codes

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch/internal/golden"
)

// entry is a constant of this package, with what its comment and that of its group say.
type entry struct {
	code, severities, meaning string
	heading, introduction     string
}

// entryComment takes the name, the meaning and the severities from a comment that is on one line.
var entryComment = regexp.MustCompile(`^(\w+) (.+?) Severity: ((?:error|warning|info)(?:, (?:warning|info))*)\.$`)

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func readEntries(t *testing.T) (entries []entry) {
	t.Helper()
	names, err := filepath.Glob("*.go")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		for _, declaration := range file.Decls {
			if group, ok := declaration.(*ast.GenDecl); ok && group.Tok == token.CONST {
				for _, spec := range group.Specs {
					entries = append(entries, readEntry(t, group, spec.(*ast.ValueSpec)))
				}
			}
		}
	}
	return entries
}

func readEntry(t *testing.T, group *ast.GenDecl, constant *ast.ValueSpec) entry {
	t.Helper()
	name := constant.Names[0].Name
	parts := entryComment.FindStringSubmatch(oneLine(constant.Doc.Text()))
	if group.Doc == nil || parts == nil || parts[1] != name {
		t.Fatalf("%s needs a heading above its group, and a comment such as:\n// %[1]s means that ...\n// Severity: error, warning.", name)
	}
	code, err := strconv.Unquote(constant.Values[0].(*ast.BasicLit).Value)
	if err != nil {
		t.Fatal(err)
	}
	meaning, isClause := strings.CutPrefix(parts[2], "means that ")
	if !isClause {
		meaning = "it " + meaning
	}
	heading, introduction, _ := strings.Cut(group.Doc.Text(), "\n\n")
	return entry{
		code: code, severities: parts[3],
		meaning: strings.ToUpper(meaning[:1]) + meaning[1:],
		heading: strings.TrimSuffix(oneLine(heading), "."), introduction: oneLine(introduction),
	}
}

func TestNoTwoConstantsShareACode(t *testing.T) {
	seen := map[string]bool{}
	for _, e := range readEntries(t) {
		if seen[e.code] {
			t.Errorf("%s is declared twice", e.code)
		}
		seen[e.code] = true
	}
}

func TestFindingsPage(t *testing.T) {
	var firsts []entry
	rows := map[string]string{}
	for _, e := range readEntries(t) {
		if rows[e.heading] == "" {
			firsts = append(firsts, e)
		}
		rows[e.heading] += fmt.Sprintf("| `%s` | %s | %s |\n", e.code, e.severities, strings.ReplaceAll(e.meaning, "|", `\|`))
	}
	var tables strings.Builder
	for _, first := range firsts {
		top := strings.TrimSpace(first.heading + "\n\n" + first.introduction)
		fmt.Fprintf(&tables, "## %s\n\n| Code | Severity | What it means, and what to do |\n|---|---|---|\n%s\n", top, rows[first.heading])
	}
	golden.CheckSection(t, "../docs/reference/findings.md", "tables of package codes", tables.String())
}
