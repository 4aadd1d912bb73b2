package e2e

import (
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch/internal/cli"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/sandbox"
)

// asCommand, in its environment, makes the test binary cc-patch.
const asCommand = "CC_PATCH_TEST_AS_COMMAND"

const seedError = "[REPLACE Operation] noSuchPath in source, path provided: //LaunchTemplateData/InstanceType"

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == asClient {
		os.Exit(runClient(os.Args[2], os.Args[3], os.Args[4]))
	}
	if os.Getenv(asCommand) != "" {
		os.Exit(cli.Main())
	}
	m.Run()
}

// workspace is a folder, and a sandbox on loopback that every command run there talks to.
type workspace struct {
	*testing.T
	box *sandbox.Sandbox
	dir string
	env []string
}

func newWorkspace(t *testing.T, tool string, options sandbox.Options) *workspace {
	t.Helper()
	t.Parallel()
	w, endpoint := newAccount(t, options)
	w.env = append(testenv.Command(t, endpoint, tool).Env, w.env...)
	return w
}

// newAccount returns a workspace that needs no tool but cc-patch, and the sandbox's URL.
func newAccount(t *testing.T, options sandbox.Options) (*workspace, string) {
	t.Helper()
	box, err := sandbox.New(options)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(box)
	t.Cleanup(server.Close)
	env := append(testenv.Safe(server.URL), asCommand+"=1", "CC_PATCH_CACHE_DIR="+t.TempDir())
	return &workspace{T: t, box: box, dir: t.TempDir(), env: env}, server.URL
}

// run runs cc-patch or a tool, which must exit with the status, and returns all that it printed.
func (w *workspace) run(status int, args ...string) string {
	w.Helper()
	cmd := w.command(args...)
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		w.Fatalf("%v: %v, want exit status %d\n%s", args, err, status, output)
	}
	return string(output)
}

func (w *workspace) command(args ...string) *exec.Cmd {
	w.Helper()
	path := w.self()
	if args[0] != "cc-patch" {
		path = testenv.Tool(w, args[0])
	}
	cmd := exec.CommandContext(w.Context(), path, args[1:]...)
	cmd.Dir, cmd.Env = w.dir, w.env
	return cmd
}

// self returns the path of the test binary.
func (w *workspace) self() string {
	w.Helper()
	path, err := os.Executable()
	if err != nil {
		w.Fatal(err)
	}
	return path
}

func (w *workspace) underExec(args ...string) string {
	w.Helper()
	return w.run(0, slices.Concat([]string{"cc-patch", "exec", "--"}, args)...)
}

func (w *workspace) write(name, text string) string {
	w.Helper()
	path := filepath.Join(w.dir, name)
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		w.Fatal(err)
	}
	return path
}

func (w *workspace) read(path string) string {
	w.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		w.Fatal(err)
	}
	return string(text)
}

// template returns a launch template with the data of its latest version, which no read shows.
func (w *workspace) template(name string) (sandbox.Template, document.Value) {
	w.Helper()
	template, err := w.box.Template(name)
	if err != nil {
		w.Fatal(err)
	}
	return template, w.parse(template.Versions[len(template.Versions)-1].Data)
}

func (w *workspace) model(typeName, identifier string) document.Value {
	w.Helper()
	text, err := w.box.Model(typeName, identifier)
	if err != nil {
		w.Fatal(err)
	}
	return w.parse(text)
}

func (w *workspace) parse(text string) document.Value {
	w.Helper()
	value, err := document.ParseString(text)
	if err != nil {
		w.Fatalf("%v: %s", err, text)
	}
	return value
}

// shows checks for text in output, however that was wrapped.
func (w *workspace) shows(output string, texts ...string) {
	w.Helper()
	for _, text := range texts {
		if !strings.Contains(strings.Join(strings.Fields(output), " "), text) {
			w.Errorf("the output lacks %q:\n%s", text, output)
		}
	}
}
