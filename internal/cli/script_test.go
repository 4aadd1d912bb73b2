package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ccpatch/ccpatch/internal/golden"
	"github.com/ccpatch/ccpatch/internal/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"cc-patch": func() { os.Exit(Main()) }})
}

// TestScripts runs each script against an example account of its own, on loopback.
// account_test.go describes the commands that scripts have beside cc-patch.
func TestScripts(t *testing.T) { runScripts(t, "", scriptFiles(t, "*.txtar")) }

// TestScriptsOnMoto runs the scripts that start with "# moto" again, with moto as EC2 and Auto Scaling.
func TestScriptsOnMoto(t *testing.T) {
	testenv.Tool(t, "moto_server")
	for _, file := range scriptFiles(t, "*.txtar") {
		if script, _ := os.ReadFile(file); strings.HasPrefix(string(script), "# moto") {
			t.Run(filepath.Base(file), func(t *testing.T) {
				t.Parallel()
				runScripts(t, testenv.Moto(t), []string{file})
			})
		}
	}
}

func scriptFiles(t *testing.T, pattern string) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join("..", "..", "testdata", "script", pattern))
	if err != nil || len(files) == 0 {
		t.Fatalf("no scripts match %s: %v", pattern, err)
	}
	return files
}

func runScripts(t *testing.T, backend string, files []string) {
	t.Helper()
	testscript.Run(t, testscript.Params{
		Files: files, UpdateScripts: *golden.Update && backend == "", RequireExplicitExec: true,
		Cmds:  scriptCommands(),
		Setup: func(env *testscript.Env) error { return setUpAccount(env, backend) },
		Condition: func(condition string) (bool, error) {
			return map[string]bool{"moto": backend != "", "registry": os.Getenv(schemasVariable) != ""}[condition], nil
		},
	})
}
