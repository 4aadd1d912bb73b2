//go:build unix

package bench

import (
	"fmt"
	"net/http/httptest"
	"os/exec"
	"testing"
	"time"

	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/sandbox"
)

// binary is what make build writes.
const binary = "../bin/cc-patch"

// serve starts the example account on loopback, and points this process's AWS settings at it.
func serve(b *testing.B, options sandbox.Options) *sandbox.Sandbox {
	b.Helper()
	options.Example = true
	box, err := sandbox.New(options)
	if err != nil {
		b.Fatal(err)
	}
	server := httptest.NewServer(box)
	b.Cleanup(server.Close)
	testenv.Isolate(b, server.URL)
	b.Setenv("CC_PATCH_CACHE_DIR", b.TempDir())
	return box
}

func run(name string, args ...string) error {
	if output, err := exec.Command(name, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", name, err, output)
	}
	return nil
}

// BenchmarkProcess is a whole run of plan, with the schema, the read, hydration and the groups, beside the aws CLI's bare read.
func BenchmarkProcess(b *testing.B) {
	serve(b, sandbox.Options{})
	plan := []string{"plan", sandbox.TemplateType, "web", "--set", "LaunchTemplateData.InstanceType=m7i.large"}
	measure(b, "cc-patch-plan", 1, func() error { return run(binary, plan...) })
	measure(b, "cc-patch-version", 1, func() error { return run(binary, "--version") })
	aws := testenv.Tool(b, "aws")
	measure(b, "aws-get-resource", 1, func() error {
		return run(aws, "cloudcontrol", "get-resource", "--type-name", sandbox.TemplateType, "--identifier", sandbox.ExampleWebID)
	})
}

// BenchmarkApply is a whole run of apply, on an operation that takes one second.
func BenchmarkApply(b *testing.B) {
	box, version := serve(b, sandbox.Options{Duration: time.Second}), 0
	measure(b, "one-second", 1, func() error {
		box.ResetCalls()
		version++
		return run(binary, "apply", sandbox.TemplateType, "web", "--yes", "--set", fmt.Sprint("LaunchTemplateData.KeyName=key-", version))
	})
}
