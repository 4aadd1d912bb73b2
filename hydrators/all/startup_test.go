package all_test

import (
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"testing"
)

// TestNoClientBuildsALargeModelAtStartUp guards the clients that go.mod holds back, and any that is added.
func TestNoClientBuildsALargeModelAtStartUp(t *testing.T) {
	const mostBytes = 240_000
	self := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^$")
	self.Env = append(os.Environ(), "GODEBUG=inittrace=1")
	trace, err := self.CombinedOutput()
	inits := regexp.MustCompile(`(?m)^init (github.com/aws/\S+) .* (\d+) bytes`).FindAllStringSubmatch(string(trace), -1)
	if err != nil || len(inits) == 0 {
		t.Fatalf("%v\n%s", err, trace)
	}
	for _, found := range inits {
		if bytes, _ := strconv.Atoi(found[2]); bytes > mostBytes {
			t.Errorf("%s allocates %d bytes whenever a program starts; see docs/developers/architecture.md", found[1], bytes)
		}
	}
}
