package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/term"

	"interlock/internal/fault"
	"interlock/internal/node"
)

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// clientProcess returns the MCP client at the other end of standard input, past any wrapper that only handed that on.
func clientProcess() int32 {
	if isTerminal(os.Stdin) {
		return 0
	}
	input := func(pid int) string {
		name, _ := os.Readlink(fmt.Sprintf("/proc/%d/fd/0", pid))
		return name
	}
	own, chain := input(os.Getpid()), ancestors()
	for _, p := range chain[1:] {
		if own == "" || input(int(p.Pid)) != own {
			return p.Pid
		}
	}
	return 0
}

// ancestors returns this process, its parent, and so on.
func ancestors() []*process.Process {
	chain := []*process.Process{{Pid: int32(os.Getpid())}}
	for {
		parent, err := chain[len(chain)-1].Ppid()
		if err != nil || parent == 0 {
			return chain
		}
		chain = append(chain, &process.Process{Pid: parent})
	}
}

// descendsFrom reports whether an agent started this process, or may have and then detached it.
// A detached one is adopted by init, but stays in the agent's control group; a new terminal or login gets its own.
func descendsFrom(agent int32) bool {
	group := func(pid int32) string {
		text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cgroup", pid))
		return string(text)
	}
	agentStarted, err := (&process.Process{Pid: agent}).CreateTime()
	if err != nil { // it has gone
		return false
	}
	chain := ancestors()
	for i, parent := range chain[1:] {
		if parent.Pid == agent {
			return true
		}
		child := chain[i]
		name, _ := parent.Name()
		started, _ := child.CreateTime()
		if (parent.Pid == 1 || name == "systemd") && started >= agentStarted && group(agent) != "" && group(child.Pid) == group(agent) {
			return true
		}
	}
	return false
}

// checkOwnTerminal returns nil if a person is at this command: it has a terminal, and no running agent started it.
func checkOwnTerminal(nodes []node.Announcement) error {
	const hint = "Open a new terminal window, outside the agent, and run it there."
	if !isTerminal(os.Stdin) || !isTerminal(os.Stdout) {
		return fault.New(fault.Forbidden, "this is only for a person at a terminal").Next(hint)
	}
	for _, running := range nodes {
		if running.Agent != 0 && descendsFrom(running.Agent) {
			return fault.New(fault.Forbidden, "this terminal may have been started by the agent").Next(hint)
		}
	}
	return nil
}

// readSecret asks at the terminal, with no echo.
func readSecret(prompt string) (string, error) {
	fmt.Fprint(os.Stderr, prompt)
	typed, err := term.ReadPassword(int(os.Stdin.Fd()))
	fmt.Fprintln(os.Stderr)
	if err != nil {
		return "", fault.New(fault.InvalidInput, "cannot read from the terminal: %v", err).Next("Set INTERLOCK_ADMIN_KEY instead.")
	}
	return strings.TrimRight(string(typed), "\r\n"), nil
}
