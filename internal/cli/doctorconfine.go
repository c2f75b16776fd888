package cli

import (
	"context"
	"runtime"

	"interlock/internal/fault"
	"interlock/internal/surface/sandbox"
)

// confinement says which limits are in force in a sandbox, beyond its namespaces.
func confinement(ctx context.Context) []finding {
	seccomp := finding{Check: "seccomp", OK: true, Detail: "every sandbox has a system call filter, for " + runtime.GOARCH}
	// No sandbox starts without its filter. If this one fails, the checks of the surfaces do too.
	if container, err := sandbox.OpenContainer(ctx, sandbox.ContainerSpec{Memory: 2 << 30, Disk: 1 << 20, Processes: 64}); err != nil {
		seccomp = finding{Check: "seccomp", Optional: true, Detail: "not known, since no sandbox starts", Hint: fault.From(err).Hint}
	} else {
		container.Close()
	}
	top, err := sandbox.Cgroup()
	if err != nil {
		return []finding{seccomp, {
			Check: "cgroup", Optional: true, Detail: "none, so only resource limits bound a sandbox: " + err.Error(),
			Hint: "To have one, start Interlock with `systemd-run --user --scope -p Delegate=yes`, or as a service with Delegate=yes.",
		}}
	}
	return []finding{seccomp, {Check: "cgroup", OK: true, Detail: "each sandbox's memory and processes are limited below " + top}}
}
