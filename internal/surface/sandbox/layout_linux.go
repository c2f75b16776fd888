package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strconv"

	"golang.org/x/sys/unix"
)

// layerFolder holds what programs write to layered mounts.
const layerFolder = "/.layers"

// apply runs in the init, while it has capabilities. It holds for this thread, and for whatever it executes.
func (l layout) apply() error {
	// Bubblewrap's mount namespace may belong to an outer user namespace.
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return fmt.Errorf("cannot make a mount namespace: %w", err)
	}
	// Bubblewrap has put each source at its path, which a folder in memory may be about to hide.
	sources := make([]string, len(l.Mounts))
	for i, m := range l.Mounts {
		if fd, err := unix.Open(m.Path, unix.O_PATH|unix.O_CLOEXEC, 0); err == nil {
			sources[i] = fmt.Sprint("/proc/self/fd/", fd)
		}
	}
	for _, folder := range append(l.Memory, layerFolder) {
		if err := unix.Mount("tmpfs", folder, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, fmt.Sprint("mode=755,size=", l.Size)); err != nil {
			return fmt.Errorf("cannot mount %s: %w", folder, err)
		}
	}
	for i, m := range l.Mounts {
		if sources[i] == "" {
			continue
		}
		if err := m.apply(sources[i], path.Join(layerFolder, strconv.Itoa(i))); err != nil {
			return fmt.Errorf("cannot mount %s: %w", m.Path, err)
		}
	}
	for _, name := range append(l.Covers, layerFolder) {
		if err := cover(name); err != nil {
			return fmt.Errorf("cannot hide %s: %w", name, err)
		}
	}
	return unix.Chdir(Scratch)
}

func (m Mount) apply(source, layer string) error {
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	if _, err = os.Stat(m.Path); err != nil && info.IsDir() {
		err = os.MkdirAll(m.Path, 0o755)
	} else if err != nil {
		err = errors.Join(os.MkdirAll(path.Dir(m.Path), 0o755), os.WriteFile(m.Path, nil, 0o444))
	}
	if err != nil {
		return err
	}
	// A file, a folder with mounts in it, and any folder before Linux 5.11 can have no layer, and stays read-only.
	if m.Mode == Layered && errors.Join(os.MkdirAll(layer+"/upper", 0o755), os.Mkdir(layer+"/work", 0o755),
		unix.Mount("overlay", m.Path, "overlay", unix.MS_NOSUID|unix.MS_NODEV, fmt.Sprintf("userxattr,lowerdir=%s,upperdir=%s/upper,workdir=%[2]s/work", source, layer))) == nil {
		return nil
	}
	return unix.Mount(source, m.Path, "", unix.MS_BIND|unix.MS_REC, "")
}

func cover(name string) error {
	info, err := os.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.IsDir():
		return unix.Mount("tmpfs", name, "tmpfs", unix.MS_RDONLY, "")
	}
	return unix.Mount(os.DevNull, name, "", unix.MS_BIND, "")
}

// dropCapabilities gives up, for good, those that the init had in the sandbox's user namespace.
func dropCapabilities() error {
	for capability := uintptr(0); ; capability++ {
		if err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0); errors.Is(err, unix.EINVAL) { // past the last
			return unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &new([2]unix.CapUserData)[0])
		} else if err != nil {
			return err
		}
	}
}
