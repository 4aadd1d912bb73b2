package cli

import (
	"io"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/sandbox"
)

// BenchmarkExplain times the whole command on loopback: settings, schema, read, hydration, repair and text.
func BenchmarkExplain(b *testing.B) {
	box, err := sandbox.New(sandbox.Options{Example: true})
	if err != nil {
		b.Fatal(err)
	}
	server := httptest.NewServer(box)
	defer server.Close()
	testenv.Isolate(b, server.URL)
	b.Setenv(cacheDirVariable, b.TempDir())
	args := []string{"explain", sandbox.TemplateType, sandbox.ExampleWebID, "--patch", "-"}
	for b.Loop() {
		patch := strings.NewReader(`[{"op":"replace","path":"/LaunchTemplateData/InstanceType","value":"m7i.large"}]`)
		if status := Run(b.Context(), args, patch, io.Discard, io.Discard); status != int(exitFound) {
			b.Fatalf("exit status %d", status)
		}
	}
}
