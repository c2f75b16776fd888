package sandbox

import (
	"os"
	"strconv"
)

const scratchSize = 512 << 20

// mounts returns bubblewrap's arguments, up to the command.
func mounts(readOnly []string) []string {
	args := []string{
		"--unshare-all", "--unshare-user", "--die-with-parent", "--new-session", "--cap-drop", "ALL", "--hostname", "sandbox",
		"--clearenv", "--setenv", "HOME", "/tmp", "--setenv", "LANG", "C.UTF-8", "--proc", "/proc", "--dev", "/dev",
		"--size", strconv.Itoa(scratchSize), "--tmpfs", "/tmp", "--size", strconv.Itoa(scratchSize), "--tmpfs", "/dev/shm",
	}
	for _, path := range []string{"/usr/lib", "/usr/lib64", "/lib", "/lib64"} {
		if target, err := os.Readlink(path); err == nil {
			args = append(args, "--symlink", target, path)
		} else {
			args = append(args, "--ro-bind-try", path, path)
		}
	}
	for _, path := range append([]string{"/etc/ld.so.cache"}, readOnly...) {
		args = append(args, "--ro-bind-try", path, path)
	}
	return append(args, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/tmp", "--")
}
