package ccpatch_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// Providers link the root package beside their own SDK and HTTP stack, so it must bring neither.
func TestRootPackageLinksNoSDKCobraOrHTTP(t *testing.T) {
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	if err != nil || !strings.Contains(string(listed), "ccpatch/internal/patch\n") {
		t.Fatalf("go list: %v\n%s", err, listed)
	}
	for dependency := range strings.FieldsSeq(string(listed)) {
		for _, banned := range []string{"github.com/aws/", "github.com/spf13/", "net/http"} {
			if strings.HasPrefix(dependency, banned) {
				t.Errorf("the root package links %s", dependency)
			}
		}
	}
}

// layers lists the packages from the top down. A package may import only those on a later line.
// A name stands for the packages below it too, which may import each other.
var layers = [][]string{
	{"cmd", "internal/cmd", "examples", "awstest", "e2e", "release", "internal/witness"},
	{"internal/cli"},
	{"fleet", "provider", "middleware", "internal/proxy", "internal/check", "internal/child", "internal/clientlog"},
	{"internal/rewrite", "internal/drift", "internal/priors"},
	{"internal/terraform", "internal/pulumi"},
	{"internal/dialect"},
	{"internal/input", "internal/render"},
	{"launchtemplate"},
	{"live"},
	{"hydrators", "registry"},
	{"internal/hydrate"},
	{"."},
	{"internal/repair"},
	{"internal/patch"},
	{"internal/declare"},
	{"internal/compare", "internal/selector", "internal/sample"},
	{"internal/place"},
	{"internal/schema"},
	{"internal/policy", "internal/finding", "internal/testenv"},
	{
		"codes", "internal/document", "internal/secret", "internal/awscall", "internal/pace",
		"internal/store", "internal/textfile", "internal/words", "internal/option", "internal/userdata", "internal/golden", "sandbox",
	},
}

const module = "github.com/ccpatch/ccpatch"

func isWithin(path, parent string) bool { return strings.HasPrefix(path+"/", parent+"/") }

// layerOf returns a package's index in layers and the name under which it stands there, or -1.
func layerOf(path string) (layer int, name string) {
	for layer, names := range layers {
		for _, name := range names {
			if isWithin(path, module+"/"+name) || path == module && name == "." {
				return layer, name
			}
		}
	}
	return -1, ""
}

// dependencies returns all that each package of the module links.
func dependencies(t *testing.T) map[string][]string {
	t.Helper()
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...").Output()
	if err != nil {
		t.Fatalf("go list: %v", err)
	}
	linked := map[string][]string{}
	for line := range strings.Lines(string(listed)) {
		fields := strings.Fields(line)
		linked[fields[0]] = fields[1:]
	}
	return linked
}

func TestImportsPointDownward(t *testing.T) {
	linked := dependencies(t)
	for path, dependencies := range linked {
		own, ownName := layerOf(path)
		if own < 0 {
			t.Errorf("%s is in no layer", path)
		}
		for _, dependency := range dependencies {
			layer, name := layerOf(dependency)
			if layer >= 0 && layer <= own && name != ownName {
				t.Errorf("%s links %s, which is not below it", path, dependency)
			}
			if dependency == module+"/sandbox" && own > 1 {
				t.Errorf("%s links the sandbox, which only the command line may", path)
			}
		}
	}
	const services = "github.com/aws/aws-sdk-go-v2/service/"
	for name, banned := range map[string][]string{
		"live": {"ec2", "autoscaling", "eks", "batch"}, "launchtemplate": {"eks", "batch"}, "middleware": {"eks", "batch"},
	} {
		if !slices.Contains(linked[module+"/"+name], services+"cloudcontrol") {
			t.Errorf("%s is not listed with its dependencies", name)
		}
		for _, service := range banned {
			if slices.Contains(linked[module+"/"+name], services+service) {
				t.Errorf("%s links the %s client", name, service)
			}
		}
	}
}
