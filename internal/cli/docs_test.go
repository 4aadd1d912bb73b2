package cli

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch/internal/golden"
	"github.com/ccpatch/ccpatch/internal/testenv"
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

// consoleBlock is an example in the docs: commands after "$ ", and lines of their output, with "..." for lines left out.
var consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")

// TestExamplesInTheDocs runs every console block, and checks the output that it shows.
func TestExamplesInTheDocs(t *testing.T) {
	shell, err := exec.LookPath("sh")
	if err != nil {
		t.Skip("the examples need a shell")
	}
	for _, page := range []string{"README.md", "docs/guide/recipes.md"} {
		text, err := os.ReadFile(filepath.Join("..", "..", page))
		blocks := consoleBlock.FindAllStringSubmatch(string(text), -1)
		if err != nil || len(blocks) == 0 {
			t.Fatalf("%s has no examples: %v", page, err)
		}
		for _, block := range blocks {
			script, shown := splitExample(block[1])
			// TestMain has put cc-patch on the path.
			cmd := exec.CommandContext(t.Context(), shell, "-ec", strings.ReplaceAll(script, "go run ./cmd/cc-patch", "cc-patch"))
			cmd.Dir = t.TempDir()
			cmd.Env = append(testenv.Safe(testenv.Nowhere), "PATH="+os.Getenv("PATH"), "HOME="+cmd.Dir)
			output, err := cmd.CombinedOutput()
			rest, found := "\n"+string(output), err == nil
			for i := 0; found && i < len(shown); i++ {
				_, rest, found = strings.Cut(rest, "\n"+shown[i])
			}
			if !found {
				t.Errorf("%s shows:\n%s\nbut it gives (%v):\n%s", page, block[1], err, output)
			}
		}
	}
}

func splitExample(block string) (script string, shown []string) {
	continued := false
	for line := range strings.Lines(block) {
		command, isCommand := strings.CutPrefix(line, "$ ")
		if line = strings.TrimRight(line, "\n"); isCommand || continued {
			script, continued = script+command, strings.HasSuffix(line, `\`)
		} else if line != "" && strings.TrimSpace(line) != "..." {
			shown = append(shown, line)
		}
	}
	return script, shown
}
