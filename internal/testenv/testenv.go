// Package testenv gives tests a safe environment, and the tools and data that a machine may lack.
// A function that needs one of those skips the test when its variable is unset.
package testenv

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// Nowhere is a loopback endpoint on which nothing listens.
const Nowhere = "http://127.0.0.1:9"

// Safe returns NAME=value settings that keep an AWS client off the network and away from the user's
// account: dummy credentials, no shared files, no metadata service, and endpoint for every service.
func Safe(endpoint string) []string {
	return []string{
		"AWS_ACCESS_KEY_ID=test",
		"AWS_SECRET_ACCESS_KEY=test",
		"AWS_REGION=us-east-1",
		"AWS_EC2_METADATA_DISABLED=true",
		"AWS_CONFIG_FILE=" + os.DevNull,
		"AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
		"AWS_ENDPOINT_URL=" + endpoint,
		"CC_PATCH_SCHEMA_URL=" + Nowhere + "/CloudformationSchema.zip",
		"CHECKPOINT_DISABLE=1",
	}
}

// Isolate replaces this process's AWS settings with Safe(endpoint) until the test ends.
func Isolate(t testing.TB, endpoint string) {
	t.Helper()
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "") // Restores the value afterwards.
			if err := os.Unsetenv(name); err != nil {
				t.Fatal(err)
			}
		}
	}
	for _, setting := range Safe(endpoint) {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
}

// Schemas returns the path of the CloudFormation registry's zip.
func Schemas(t testing.TB) string {
	t.Helper()
	return locate(t, "CC_PATCH_TEST_SCHEMAS")
}

// Shared returns a path inside the folder of cases and client recordings.
func Shared(t testing.TB, elem ...string) string {
	t.Helper()
	return locate(t, "CC_PATCH_TEST_SHARED", elem...)
}

// Tool returns the path of a program: moto_server, aws or tofu.
func Tool(t testing.TB, name string) string {
	t.Helper()
	return locate(t, "CC_PATCH_TEST_TOOLS", "bin", name)
}

// TofuSettings returns a CLI configuration under which OpenTofu runs the aws provider where it is installed, with no init.
// After an init, every command would first hash the provider's 1.3 GB.
func TofuSettings(t testing.TB) string {
	t.Helper()
	const source = "registry.terraform.io/hashicorp/aws"
	found, _ := filepath.Glob(filepath.Join(locate(t, "CC_PATCH_TEST_TOOLS", "plugins"), source, "*", "*"))
	if len(found) != 1 {
		t.Fatalf("want one build of the aws provider, found %v", found)
	}
	return fmt.Sprintf("provider_installation {\n  dev_overrides { %q = %q }\n}\n", source, found[0])
}

// locate fails on a path that is named but missing, so that a broken CI setup cannot pass by skipping.
func locate(t testing.TB, variable string, elem ...string) string {
	t.Helper()
	root := os.Getenv(variable)
	if root == "" {
		t.Skipf("%s is not set", variable)
	}
	path := filepath.Join(root, filepath.Join(elem...))
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%s: %v", variable, err)
	}
	return path
}

// Command prepares a tool to run against endpoint, with an empty home folder and none of this
// process's settings but PATH. The tool is killed when the test ends.
func Command(t testing.TB, endpoint, tool string, args ...string) *exec.Cmd {
	t.Helper()
	path := Tool(t, tool)
	cmd := exec.CommandContext(t.Context(), path, args...)
	cmd.Env = append(Safe(endpoint),
		"HOME="+t.TempDir(),
		"PATH="+filepath.Dir(path)+string(os.PathListSeparator)+os.Getenv("PATH"))
	return cmd
}

var motoAddress = regexp.MustCompile(`Running on (http://127\.0\.0\.1:\d+)`)

// Moto starts an empty moto server on a free loopback port for the test's life, and returns its URL.
func Moto(t testing.TB) string {
	t.Helper()
	cmd := Command(t, Nowhere, "moto_server", "-H", "127.0.0.1", "-p", "0")
	log, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatalf("start moto: %v", err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // It reports the kill.

	address := make(chan string, 1)
	go func() {
		defer close(address)
		// Reading goes on after the address, since moto stalls on a full pipe.
		for lines := bufio.NewScanner(log); lines.Scan(); {
			if match := motoAddress.FindStringSubmatch(lines.Text()); match != nil && len(address) == 0 {
				address <- match[1]
			}
		}
	}()
	select {
	case url, ok := <-address:
		if !ok {
			t.Fatal("moto ended before it listened")
		}
		return url
	case <-time.After(time.Minute):
		t.Fatal("moto did not listen within a minute")
		return ""
	}
}
