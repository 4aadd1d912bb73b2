package main

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// TestAtMost25LinesTouchCCPatch counts the imports of cc-patch and of the clients that only it uses. It also
// counts, from its first line to its last, whatever names one of them or a patcher.
func TestAtMost25LinesTouchCCPatch(t *testing.T) {
	files := token.NewFileSet()
	lines := map[token.Position]bool{}
	count := func(node ast.Node) {
		start := files.Position(node.Pos())
		for line := start.Line; line <= files.Position(node.End()).Line; line++ {
			lines[token.Position{Filename: start.Filename, Line: line}] = true
		}
	}
	for _, name := range must(filepath.Glob("*.go")) {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file := must(parser.ParseFile(files, name, nil, 0))
		var packages []string
		for _, spec := range file.Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			if strings.Contains(imported, "/internal/") {
				t.Errorf("%s imports %s, which another provider cannot", name, imported)
			}
			isClient := strings.Contains(imported, "aws-sdk-go-v2/service/") && !strings.Contains(imported, "/cloudcontrol")
			if isClient || strings.HasPrefix(imported, "github.com/ccpatch/") {
				count(spec)
				packages = append(packages, cmp.Or(spec.Name, ast.NewIdent(path.Base(imported))).Name)
			}
		}
		ast.PreorderStack(file, nil, func(node ast.Node, parents []ast.Node) bool {
			if word, isWord := node.(*ast.Ident); isWord && (slices.Contains(packages, word.Name) || strings.Contains(strings.ToLower(word.Name), "patcher")) {
				count(enclosing(parents))
			}
			return true
		})
	}
	t.Logf("%d lines touch cc-patch", len(lines))
	if len(lines) > 25 {
		t.Fail()
	}
}

// enclosing returns the innermost statement, field or declaration.
func enclosing(parents []ast.Node) ast.Node {
	for _, parent := range slices.Backward(parents) {
		switch parent.(type) {
		case ast.Stmt, ast.Spec, ast.Decl, *ast.Field, *ast.KeyValueExpr:
			return parent
		}
	}
	return parents[0]
}
