//go:build unix

package child

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

var relayed = []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2}

// foregroundGroup returns the process group that the terminal signals, if there is a terminal.
func foregroundGroup() (group int, hasTerminal bool) {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return 0, false
	}
	defer terminal.Close()
	group, err = unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return group, err == nil
}

// prepare gives the command a process group of its own, so that a signal to our whole
// group reaches it only once. On a terminal it must stay in ours to read from it.
func prepare(cmd *exec.Cmd) {
	_, hasTerminal := foregroundGroup()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: !hasTerminal}
}

// sentByTerminal reports whether the signal is taken for a key press, which the command has had too.
func sentByTerminal(received os.Signal) bool {
	group, hasTerminal := foregroundGroup()
	hasKey := received == syscall.SIGINT || received == syscall.SIGQUIT
	return hasKey && hasTerminal && group == syscall.Getpgrp()
}

func exitStatus(state *os.ProcessState) int {
	const signalled = 128
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return signalled + int(status.Signal())
	}
	return state.ExitCode()
}

// terminate asks a process to end. Terraform and Pulumi then save their state first.
func terminate(process *os.Process) { _ = process.Signal(syscall.SIGTERM) }
