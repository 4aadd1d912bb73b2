package ccpatch_test

import (
	"os/exec"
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
