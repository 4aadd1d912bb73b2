//go:build unix

package child

import (
	"io"
	"os"
	"os/exec"
	"syscall"
	"testing"
)

func TestExitStatus(t *testing.T) {
	for script, want := range map[string]int{"true": 0, "exit 7": 7, "kill -KILL $$": 137} {
		if status, err := Run(t.Context(), exec.CommandContext(t.Context(), "sh", "-c", script)); status != want || err != nil {
			t.Errorf("%s: got %d, %v; want %d", script, status, err, want)
		}
	}
}

// signaller signals this process when the command first writes.
type signaller struct{}

func (signaller) Write(p []byte) (int, error) {
	return len(p), syscall.Kill(os.Getpid(), syscall.SIGTERM)
}

func TestRelaysASignalAndWaits(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "sh", "-c", `trap 'exit 42' TERM; echo ready; for i in $(seq 200); do sleep 0.05; done`)
	cmd.Stdout, cmd.Stderr = signaller{}, io.Discard
	if status, err := Run(t.Context(), cmd); status != 42 || err != nil {
		t.Errorf("got %d, %v", status, err)
	}
}
