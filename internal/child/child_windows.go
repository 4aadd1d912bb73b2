package child

import (
	"os"
	"os/exec"
	"syscall"
)

var relayed = []os.Signal{os.Interrupt, syscall.SIGTERM}

func prepare(*exec.Cmd) {}

// sentByTerminal is always true: Windows sends a console's events to every process on it, and has no other signals.
func sentByTerminal(os.Signal) bool { return true }

func exitStatus(state *os.ProcessState) int { return state.ExitCode() }

// terminate kills a process, since Windows cannot ask a single one to end.
func terminate(process *os.Process) { _ = process.Kill() }
