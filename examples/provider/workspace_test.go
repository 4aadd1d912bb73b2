package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/google/go-cmp/cmp"

	"github.com/ccpatch/ccpatch/internal/testenv"
	ccpatch "github.com/ccpatch/ccpatch/provider"
	"github.com/ccpatch/ccpatch/sandbox"
)

const role = "arn:aws:iam::123456789012:role/cloud-control"

// variantVariable names one of the variants of the provider, for OpenTofu to run in the place of the usual one.
const variantVariable = "EXAMPLE_TEST_VARIANT"

var variants = map[string]func(aws.Config, ccpatch.Options) *ccpatch.Provider{
	"alone": func(aws.Config, ccpatch.Options) *ccpatch.Provider { return nil },
	"removes": func(cfg aws.Config, options ccpatch.Options) *ccpatch.Provider {
		options.RemovesUnconfigured = true
		return ccpatch.New(cfg, options)
	},
}

// TestMain makes the test binary the provider, when it is OpenTofu that starts it.
func TestMain(m *testing.M) {
	switch variant := os.Getenv(variantVariable); {
	case os.Getenv("TF_PLUGIN_MAGIC_COOKIE") == "":
		m.Run()
	case variant == "":
		main()
	default:
		p := newProvider(must(openSchemas("")))
		p.newPatcher = variants[variant]
		check(serve(p))
	}
}

// workspace is an OpenTofu folder whose provider talks to a sandbox of its own. Only the provider
// block names the sandbox. The environment names an endpoint on which nothing listens.
type workspace struct {
	*testing.T
	box           *sandbox.Sandbox
	dir, endpoint string
	env           []string
	configuration string
}

func newWorkspace(t *testing.T, options sandbox.Options) *workspace {
	testenv.Tool(t, "tofu")
	t.Parallel()
	w := &workspace{T: t, box: must(sandbox.New(options)), dir: t.TempDir()}
	server := httptest.NewServer(w.box)
	t.Cleanup(server.Close)
	plugins := t.TempDir()
	check(os.Symlink(must(os.Executable()), filepath.Join(plugins, "terraform-provider-example")))
	w.env = []string{"TF_CLI_CONFIG_FILE=" + w.write("tofurc", fmt.Sprintf(`provider_installation {
		dev_overrides { "example.com/ccpatch/example" = %q }
	}`, plugins))}
	w.endpoint = server.URL
	return w.assume(strconv.Quote(role))
}

// assume sets the provider's role_arn to an HCL expression.
func (w *workspace) assume(roleArn string) *workspace {
	w.write("provider.tf", fmt.Sprintf(`terraform {
		required_providers { example = { source = "example.com/ccpatch/example" } }
	}
	provider "example" {
		endpoint = %q
		role_arn = %s
	}`, w.endpoint, roleArn))
	return w
}

// use has the later commands run one of the variants.
func (w *workspace) use(variant string) *workspace {
	w.env = append(w.env, variantVariable+"="+variant)
	return w
}

func (w *workspace) write(name, text string) string {
	path := filepath.Join(w.dir, name)
	check(os.WriteFile(path, []byte(text+"\n"), 0o600))
	return path
}

// tofu runs a command, which must exit with the status, and returns what it printed, on one line.
func (w *workspace) tofu(status int, command string, args ...string) string {
	w.Helper()
	cmd := testenv.Command(w, testenv.Nowhere, "tofu", append([]string{command, "-no-color", "-input=false"}, args...)...)
	cmd.Dir, cmd.Env = w.dir, append(cmd.Env, w.env...)
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		w.Fatalf("tofu %s: %v, want exit status %d\n%s", command, err, status, output)
	}
	return strings.Join(strings.Fields(string(output)), " ")
}

// configure replaces the configuration.
func (w *workspace) configure(configuration string) *workspace {
	w.configuration = configuration
	w.write("main.tf", configuration)
	return w
}

// edit replaces a part of the configuration.
func (w *workspace) edit(old, replacement string) *workspace {
	w.Helper()
	if !strings.Contains(w.configuration, old) {
		w.Fatalf("the configuration lacks %q", old)
	}
	return w.configure(strings.Replace(w.configuration, old, replacement, 1))
}

// apply applies the configuration or a saved plan, and requires that it gave no warning and that the next plan is empty.
func (w *workspace) apply(savedPlan ...string) string {
	w.Helper()
	output := w.tofu(0, "apply", append([]string{"-auto-approve"}, savedPlan...)...)
	if strings.Count(output, "Warning:") > strings.Count(output, "Warning: Provider development overrides") {
		w.Errorf("an ordinary apply gave a warning: %s", output)
	}
	w.tofu(0, "plan", "-detailed-exitcode")
	return output
}

func (w *workspace) shows(output string, texts ...string) {
	w.Helper()
	for _, text := range texts {
		if !strings.Contains(output, text) {
			w.Errorf("the output lacks %q: %s", text, output)
		}
	}
}

func (w *workspace) model(typeName, id string) document {
	return must(decode([]byte(must(w.box.Model(typeName, id)))))
}

// latest returns the number and the data of a template's latest version.
func (w *workspace) latest(name string) (int, document) {
	versions := must(w.box.Template(name)).Versions
	return len(versions), must(decode([]byte(versions[len(versions)-1].Data)))
}

// equal compares a value with JSON text.
func (w *workspace) equal(got any, want string) {
	w.Helper()
	var gotJSON, wantJSON any
	check(json.Unmarshal(must(json.Marshal(got)), &gotJSON))
	check(json.Unmarshal([]byte(want), &wantJSON))
	if diff := cmp.Diff(wantJSON, gotJSON); diff != "" {
		w.Errorf("(-want +got):\n%s", diff)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func decode(data []byte) (values document, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err = decoder.Decode(&values)
	return values, err
}
