package sandbox

import (
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

const scratchSize = 512 << 20

// mounts returns bubblewrap's arguments, up to the command.
func mounts(readOnly, layout []string) []string {
	args := []string{
		"--unshare-all", "--unshare-user", "--die-with-parent", "--new-session", "--cap-drop", "ALL", "--hostname", "sandbox",
		"--clearenv", "--setenv", "HOME", "/tmp", "--setenv", "LANG", "C.UTF-8", "--proc", "/proc", "--dev", "/dev",
		"--size", strconv.Itoa(scratchSize), "--tmpfs", "/tmp", "--size", strconv.Itoa(scratchSize), "--tmpfs", "/dev/shm",
	}
	//without:seal args = append(args, "--share-net")
	args = append(args, zoneMounts()...)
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
	return append(append(args, layout...), "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/tmp", "--")
}

// textFiles returns files that hold the texts, and the arguments that mount them once they are the descriptors from first up.
func textFiles(texts map[string]string, first int) (files []*os.File, args []string, err error) {
	for path, text := range texts {
		fd, err := unix.MemfdCreate("text", unix.MFD_CLOEXEC)
		if err != nil {
			return files, nil, err
		}
		args = append(args, "--ro-bind-data", strconv.Itoa(first+len(files)), path)
		files = append(files, os.NewFile(uintptr(fd), path))
		if _, err := files[len(files)-1].WriteAt([]byte(text), 0); err != nil {
			return files, nil, err
		}
	}
	return files, args, nil
}

// zoneMounts returns bubblewrap's arguments for the host's time zone.
func zoneMounts() []string {
	args, zone := []string{"--ro-bind-try", zoneFolder, zoneFolder}, Zone()
	if filepath.IsAbs(zone) {
		return append(args, "--ro-bind-try", zone, localZone)
	}
	return append(args, "--setenv", "TZ", zone)
}
