package sandbox

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// Cgroup returns the cgroup below which each sandbox gets one of its own, or why the host has delegated none.
func Cgroup() (string, error) { return delegated() }

var ownCgroup = regexp.MustCompile(`(?m)^0::(.*)$`)

// delegated takes over this process's cgroup, if nothing else is in it and its manager has left it to us.
var delegated = sync.OnceValues(func() (string, error) {
	listed, _ := os.ReadFile("/proc/self/cgroup")
	found := ownCgroup.FindSubmatch(listed)
	if found == nil {
		return "", errors.New("this host has no cgroup v2")
	}
	top := filepath.Join("/sys/fs/cgroup", string(found[1]))
	words := func(name string) []string {
		text, _ := os.ReadFile(filepath.Join(top, name))
		return strings.Fields(string(text))
	}
	// Root may write to any cgroup, so it goes by systemd's mark.
	_, unmarked := unix.Getxattr(top, "trusted.delegate", nil)
	switch controllers := words("cgroup.controllers"); {
	case !slices.Contains(controllers, "memory") || !slices.Contains(controllers, "pids"):
		return "", errors.New("this process has no cgroup v2 controllers for memory and processes")
	case unix.Access(top, unix.W_OK) != nil || os.Geteuid() == 0 && unmarked != nil:
		return "", fmt.Errorf("%s is not delegated", top)
	case len(words("cgroup.procs")) != 1:
		return "", fmt.Errorf("other processes share %s", top)
	}
	// A cgroup that limits its children can hold no process itself.
	own := filepath.Join(top, "interlock")
	err := errors.Join(os.MkdirAll(own, 0o755), setCgroup(own, "cgroup.procs", "0"), setCgroup(top, "cgroup.subtree_control", "+memory +pids"))
	return top, err
})

func setCgroup(folder, name, value string) error {
	return os.WriteFile(filepath.Join(folder, name), []byte(value), 0)
}

// newCgroup returns a cgroup for one sandbox, or nil where none is delegated.
func newCgroup(limits Total) (*os.File, error) {
	top, err := delegated()
	if err != nil {
		return nil, nil //nolint:nilerr // resource limits hold there, and doctor says so
	}
	folder := filepath.Join(top, "sandbox-"+rand.Text())
	if err := os.Mkdir(folder, 0o755); err != nil {
		return nil, err
	}
	_ = setCgroup(folder, "memory.swap.max", "0") // a host with no swap has no such file
	err = errors.Join(setCgroup(folder, "memory.max", strconv.FormatUint(limits.Memory, 10)), setCgroup(folder, "pids.max", strconv.FormatUint(limits.Processes, 10)))
	if err != nil {
		return nil, errors.Join(err, os.Remove(folder))
	}
	return os.Open(folder)
}

// removeCgroup waits for the last of its processes, which end a moment after bubblewrap.
func removeCgroup(group *os.File) {
	_ = group.Close()
	for pause := time.Millisecond; pause < 5*time.Second && errors.Is(unix.Rmdir(group.Name()), unix.EBUSY); pause *= 2 {
		time.Sleep(pause)
	}
}
