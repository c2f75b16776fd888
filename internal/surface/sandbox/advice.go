package sandbox

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"interlock/internal/fault"
)

const lastResort = "As a last resort, --unsealed runs the browser behind the gate with no sandbox."

var errNotLinux = fault.New(fault.Unavailable, "nothing can be sealed on %s", runtime.GOOS).
	Next("Run it on Linux, and connect with `interlock install CLIENT --host HOST`. %s", lastResort)

// Find returns the path of bubblewrap.
func Find() (string, error) {
	if runtime.GOOS != "linux" {
		return "", errNotLinux
	}
	path, err := exec.LookPath("bwrap")
	if err != nil {
		return "", fault.New(fault.Unavailable, "bubblewrap (bwrap) is not on the PATH, so nothing can be sealed").
			Next("Install the bubblewrap package; `interlock doctor` offers to.")
	}
	return filepath.Abs(path)
}

func sealingFailed(cause string) error {
	return fault.New(fault.Unavailable, "the sandbox could not be sealed: %s", cause).
		Next("%s Then run `interlock doctor`. %s", Advice(), lastResort)
}

// initFailed is for a container that was sealed, so namespaces are not the cause.
func initFailed(cause string) error {
	return fault.New(fault.Unavailable, "the sandbox was sealed, but its first process could not run: %s", cause).
		Next("It probably lacks memory or threads. Raise the target's limits.memory or limits.processes, and check what the machine has free.")
}

// Advice names the likely reasons that this machine refuses user namespaces, and their cures.
func Advice() string { return adviceFor(os.DirFS("/")) }

func adviceFor(machine fs.FS) string {
	setting := func(name string) string {
		value, _ := fs.ReadFile(machine, "proc/sys/"+strings.ReplaceAll(name, ".", "/"))
		return strings.TrimSpace(string(value))
	}
	exists := func(path string) bool {
		_, err := fs.Stat(machine, path)
		return err == nil
	}
	const ownProfile = "etc/apparmor.d/interlock-bwrap"
	var advice []string
	if setting("user.max_user_namespaces") == "0" {
		advice = append(advice, "User namespaces are off: set the sysctl user.max_user_namespaces to 10000.")
	}
	if setting("kernel.unprivileged_userns_clone") == "0" {
		advice = append(advice, "User namespaces are off: set the sysctl kernel.unprivileged_userns_clone to 1.")
	}
	if exists(".dockerenv") {
		advice = append(advice, "Docker's defaults refuse the namespaces and the fresh /proc that a sandbox needs. Start the container with "+
			"`--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`; it needs no added capability.")
	}
	// Ubuntu's own profile takes every capability from what bubblewrap starts. Our init and Chromium's sandbox need theirs.
	stock := exists("etc/apparmor.d/bwrap-userns-restrict") && !exists("etc/apparmor.d/disable/bwrap-userns-restrict")
	if stock {
		advice = append(advice, "The AppArmor profile that Ubuntu has for bubblewrap since 25.04 forbids a sandbox inside a sandbox. As root on the host, turn it off with "+
			"`ln -s ../bwrap-userns-restrict /etc/apparmor.d/disable/ && apparmor_parser -R /etc/apparmor.d/bwrap-userns-restrict`.")
	}
	if setting("kernel.apparmor_restrict_unprivileged_userns") == "1" {
		advice = append(advice, "AppArmor gives user namespaces only to programs whose profile allows them, as Ubuntu does since 24.04. As root on the host, put "+
			"`abi <abi/4.0>, profile interlock-bwrap /usr/bin/bwrap flags=(unconfined) { userns, }` in /"+ownProfile+", and run `apparmor_parser -r /"+ownProfile+"`.")
	}
	if advice == nil {
		return "It needs bubblewrap 0.6 or later, and a kernel that lets ordinary users make user namespaces."
	}
	return strings.Join(advice, " ")
}
