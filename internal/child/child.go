// Package child runs a command in this process's stead: it gets the signals, and its exit status is ours.
package child

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
)

// Run runs a command to its end, and returns its exit status as a shell would.
// No signal ends this process meanwhile, so that it can serve the command while that winds down.
// If the context's deadline passes, the command is asked to end. A cancelled context changes nothing.
func Run(ctx context.Context, cmd *exec.Cmd) (int, error) {
	signals := make(chan os.Signal, len(relayed))
	for _, relay := range relayed {
		// A signal that is ignored, as under nohup, stays so for the command.
		if !signal.Ignored(relay) {
			signal.Notify(signals, relay)
		}
	}
	defer signal.Stop(signals)
	prepare(cmd)
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	done := ctx.Done()
	for {
		select {
		case <-done:
			done = nil
			if errors.Is(ctx.Err(), context.DeadlineExceeded) {
				terminate(cmd.Process)
			}
		case received := <-signals:
			// Terraform takes a second interrupt as the order to quit without saving its state.
			if !sentByTerminal(received) {
				_ = cmd.Process.Signal(received) // It fails only for a command that has just ended.
			}
		case err := <-ended:
			if err != nil && !errors.As(err, new(*exec.ExitError)) {
				return 0, err
			}
			return exitStatus(cmd.ProcessState), nil
		}
	}
}
