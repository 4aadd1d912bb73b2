package cli

import (
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch/internal/golden"
	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/sandbox"
)

func TestCommandReference(t *testing.T) {
	root := newRootCommand(newApp(nil, io.Discard, io.Discard))
	var page strings.Builder
	fmt.Fprintf(&page, "# Commands\n\n<!-- Generated from the commands by make golden. -->\n\n%s\n\nEvery command takes:\n\n```\n%s```\n", root.Long, root.PersistentFlags().FlagUsages())
	for _, cmd := range root.Commands() {
		fmt.Fprintf(&page, "\n## %s\n\n%s.\n\n```\n%s\n", cmd.Name(), cmd.Short, cmd.UseLine())
		for _, part := range []string{cmd.Long, cmd.LocalFlags().FlagUsages(), "Examples:\n" + cmd.Example} {
			if part != "" {
				fmt.Fprintf(&page, "\n%s\n", strings.TrimRight(part, "\n"))
			}
		}
		page.WriteString("```\n")
	}
	golden.Check(t, "../../docs/reference/commands.md", page.String())
}

// consoleBlock is an example in the docs: commands after "$ ", and lines of their output, with "..." for what is left out.
// A block in any other language, such as sh, is not run.
var consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")

// startsSandbox finds the line with which a page has its reader serve a sandbox for the examples.
var startsSandbox = regexp.MustCompile(`(?m)^cc-patch sandbox\b`)

// TestExamplesInTheDocs runs the console blocks of the README and of each page of the guide, and checks the output that they show.
// The blocks of a page run in order and in one folder, as its reader would run them.
func TestExamplesInTheDocs(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the examples need a shell")
	}
	guide, err := filepath.Glob("../../docs/guide/*.md")
	if err != nil || len(guide) == 0 {
		t.Fatalf("the guide has no pages: %v", err)
	}
	for _, page := range append(guide, "../../README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(page)
			blocks := consoleBlock.FindAllStringSubmatch(string(text), -1)
			if err != nil || len(blocks) == 0 {
				t.Fatalf("the page has no examples: %v", err)
			}
			dir, endpoint := t.TempDir(), testenv.Nowhere
			if startsSandbox.Match(text) {
				endpoint = serveExampleAccount(t)
			}
			for _, block := range blocks {
				checkExample(t, block[1], dir, endpoint)
			}
		})
	}
}

func serveExampleAccount(t *testing.T) (url string) {
	t.Helper()
	box, err := sandbox.New(sandbox.Options{Example: true})
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(box)
	t.Cleanup(server.Close)
	return server.URL
}

func checkExample(t *testing.T, block, dir, endpoint string) {
	t.Helper()
	script, shown := splitExample(block)
	// A command may fail only if the page goes on to show its exit status.
	script = strings.ReplaceAll(script, "\necho $?\n", " && echo 0 || echo $?\n")
	// TestMain has put cc-patch on the path.
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", strings.ReplaceAll(script, "go run ./cmd/cc-patch", "cc-patch"))
	cmd.Dir = dir
	cmd.Env = append(testenv.Safe(endpoint), "PATH="+os.Getenv("PATH"), "HOME="+dir)
	output, err := cmd.CombinedOutput()
	rest, found := "\n"+string(output), err == nil
	for i := 0; found && i < len(shown); i++ {
		_, rest, found = strings.Cut(rest, "\n"+shown[i])
	}
	if !found {
		t.Errorf("the page shows:\n%s\nbut it gives (%v):\n%s", block, err, output)
	}
}

func splitExample(block string) (script string, shown []string) {
	continued := false
	for line := range strings.Lines(block) {
		command, isCommand := strings.CutPrefix(line, "$ ")
		if line = strings.TrimRight(line, "\n"); isCommand || continued {
			script, continued = script+command, strings.HasSuffix(line, `\`)
		} else if line != "" && strings.TrimSpace(line) != "..." {
			shown = append(shown, strings.TrimSuffix(line, " ..."))
		}
	}
	return script, shown
}
