package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"interlock/internal/fault"
)

// Find returns the path of bubblewrap.
func Find() (string, error) {
	path, err := exec.LookPath("bwrap")
	if err != nil {
		return "", fault.New(fault.Unavailable, "bubblewrap (bwrap) is not on the PATH, so nothing can be sealed").
			Next("Install the bubblewrap package, then run `interlock doctor`.")
	}
	return filepath.Abs(path)
}

func sealingFailed(cause string) error {
	return fault.New(fault.Unavailable, "the sandbox could not be sealed: %s", cause).
		Next("%s Then run `interlock doctor`.", Advice())
}

// Advice names the likeliest reason that this machine refuses user namespaces, and its cure.
func Advice() string {
	setting := func(name string) string {
		value, _ := os.ReadFile("/proc/sys/" + strings.ReplaceAll(name, ".", "/"))
		return strings.TrimSpace(string(value))
	}
	_, notDocker := os.Stat("/.dockerenv")
	switch {
	case setting("user.max_user_namespaces") == "0":
		return "User namespaces are off: set the sysctl user.max_user_namespaces to 10000."
	case setting("kernel.unprivileged_userns_clone") == "0":
		return "User namespaces are off: set the sysctl kernel.unprivileged_userns_clone to 1."
	case setting("kernel.apparmor_restrict_unprivileged_userns") == "1":
		return "AppArmor restricts user namespaces: give bwrap a profile that allows `userns`."
	case notDocker == nil:
		return "Docker refuses user namespaces by default: run the container with seccomp, apparmor and systempaths unconfined."
	}
	return "It needs bubblewrap 0.7 or later, and a kernel that lets ordinary users make user namespaces."
}
