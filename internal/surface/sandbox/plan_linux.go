package sandbox

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"
)

const (
	scratchSize = 512 << 20
	// usualProcesses is for a sandbox that is no container. Chromium has about 20 threads for each site.
	usualProcesses = 4096
)

// A plan is all that a sandbox is made from. Its exported part is the init's.
type plan struct {
	Layout layout
	// Self is the descriptor of this binary. The next is the socket to the outside.
	Self      int
	Memory    uint64
	Container bool
	Argv      []string

	texts map[string]string // read-only files, by their paths inside
	total Total
}

func (spec Spec) plan() plan {
	p := plan{Self: 3 + len(spec.Files), Memory: spec.MemoryLimit, Argv: spec.Argv, Layout: layout{Memory: []string{Scratch, "/dev/shm"}, Size: scratchSize}}
	for _, path := range spec.ReadOnly {
		p.Layout.Mounts = append(p.Layout.Mounts, Mount{Source: path, Path: path})
	}
	c := spec.container
	if c == nil {
		p.Layout.Covers = []string{"/proc/1"} // bubblewrap's own process, which has no filter
		p.total = Total{Memory: 2*cmp.Or(spec.MemoryLimit, 1<<30) + 2*scratchSize, Processes: usualProcesses}
		return p
	}
	p.Container, p.Memory = true, 0 // its init sets the limit, once it has started
	p.Argv = []string{"/proc/self/exe", containerMarker, strconv.FormatUint(c.Processes, 10), strconv.FormatUint(c.Memory, 10)}
	p.Layout = layout{Memory: append(p.Layout.Memory, Work), Size: c.Disk, Mounts: c.Mounts, Covers: c.Covers}
	p.texts = map[string]string{"/etc/passwd": fmt.Sprintf("agent:x:%d:%[1]d::%s:/bin/false\n", User(), Scratch)}
	maps.Copy(p.texts, c.Texts)
	const bubblewraps = 1
	p.total = Total{Memory: c.Memory + 3*c.Disk, Processes: c.Processes + bubblewraps}
	return p
}

// arguments returns bubblewrap's, for the plan's mounts as it can reach them. They are those of version 0.6.
func (p plan) arguments(mounts []Mount, texts []string) []string {
	args := []string{
		// The capabilities are the init's, within the sandbox's user namespace. It drops them before any program runs.
		"--unshare-all", "--unshare-user", "--die-with-parent", "--new-session", "--cap-add", "ALL", "--hostname", "sandbox",
		"--clearenv", "--setenv", "HOME", "/tmp", "--setenv", "LANG", "C.UTF-8", "--proc", "/proc", "--dev", "/dev",
	}
	//without:seal args = append(args, "--share-net")
	//without:seccomp args = append(args, "--setenv", "WITHOUT", without)
	for _, folder := range append(p.Layout.Memory, layerFolder) {
		args = append(args, "--dir", folder)
	}
	args = append(args, zoneMounts()...)
	for _, path := range []string{"/usr/lib", "/usr/lib64", "/lib", "/lib64"} {
		if target, err := os.Readlink(path); err == nil {
			args = append(args, "--symlink", target, path)
		} else {
			args = append(args, "--ro-bind-try", path, path)
		}
	}
	if args = append(args, "--ro-bind-try", "/etc/ld.so.cache", "/etc/ld.so.cache"); p.Container {
		args = append(args, "--as-pid-1")
		for _, path := range []string{"/bin", "/sbin"} {
			if target, err := os.Readlink(path); err == nil {
				args = append(args, "--symlink", target, path)
			}
		}
	}
	for _, m := range mounts {
		if m.Mode == Writable {
			args = append(args, "--bind", m.Source, m.Path)
		} else {
			args = append(args, "--ro-bind-try", m.Source, m.Path)
		}
	}
	forInit, _ := json.Marshal(p) // plain data
	// Our binary is run from a descriptor, since the sandbox's user may not be able to reach its path.
	return slices.Concat(args, texts, []string{"--remount-ro", "/dev", "--remount-ro", "/", "--", fmt.Sprint("/proc/self/fd/", p.Self), initMarker, string(forInit)})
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
