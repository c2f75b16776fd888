package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"interlock/internal/fault"
)

// handOverFolder is replaced for bubblewrap alone, which has no use for the real one.
const handOverFolder = "/sys"

func needsHandOver(mounts []Mount) bool {
	return os.Geteuid() == 0 && slices.ContainsFunc(mounts, func(m Mount) bool { return m.Own })
}

// handOver returns the mounts with sources that a sandbox started by root can reach, though it runs as nobody.
// It may give this thread a mount namespace of its own, so the thread must start the sandbox and never be used again.
func handOver(mounts []Mount) []Mount {
	if !needsHandOver(mounts) {
		return mounts
	}
	// Root in a container may not mount. The sources then serve as they are, if they can be read.
	mayMount := unix.Unshare(unix.CLONE_NEWNS) == nil && unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, "") == nil &&
		unix.Mount("tmpfs", handOverFolder, "tmpfs", 0, "mode=755") == nil
	mounts = slices.Clone(mounts)
	for i, m := range mounts {
		if place := fmt.Sprint(handOverFolder, "/", i); m.Own && mayMount && mountAsNobodys(m.Source, place) == nil {
			mounts[i].Source = place
		}
	}
	return mounts
}

func mountAsNobodys(source, place string) error {
	var owner unix.Stat_t
	if err := errors.Join(unix.Stat(source, &owner), os.Mkdir(place, 0o755)); err != nil {
		return err
	}
	tree, err := unix.OpenTree(unix.AT_FDCWD, source, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(tree) }()
	if owner.Uid != nobody {
		_ = mapOwner(tree, int(owner.Uid), int(owner.Gid)) // where the file system cannot, the files keep their owner
	}
	return unix.MoveMount(tree, "", unix.AT_FDCWD, place, unix.MOVE_MOUNT_F_EMPTY_PATH)
}

// mapOwner shows a user's files as nobody's. The kernel takes the mapping from a user namespace, which needs a process.
func mapOwner(tree, user, group int) error {
	holder := exec.Command("/proc/self/exe", holdMarker)
	holder.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: unix.CLONE_NEWUSER, Pdeathsig: syscall.SIGKILL,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: user, HostID: nobody, Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: group, HostID: nobody, Size: 1}},
	}
	if err := holder.Start(); err != nil {
		return err
	}
	defer func() { _, _ = holder.Process.Kill(), holder.Wait() }()
	namespace, err := os.Open(fmt.Sprintf("/proc/%d/ns/user", holder.Process.Pid))
	if err != nil {
		return err
	}
	defer func() { _ = namespace.Close() }()
	return unix.MountSetattr(tree, "", unix.AT_EMPTY_PATH, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_IDMAP | unix.MOUNT_ATTR_RDONLY, Userns_fd: uint64(namespace.Fd())})
}

// checkReadable names a source that bubblewrap would fail on, for a reason that has nothing to do with namespaces.
func checkReadable(mounts []Mount) error {
	return AsInside(func() error {
		for _, m := range mounts {
			if _, err := os.Stat(m.Source); errors.Is(err, fs.ErrPermission) {
				return fault.New(fault.Unavailable, "the sandbox's user (id %d) may not read %s", User(), m.Source).
					Next("Run Interlock as an ordinary user who may, or move it to a folder that everyone can enter.")
			}
		}
		return nil
	})
}
