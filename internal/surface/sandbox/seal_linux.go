package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Start returns once the sandbox is sealed. There is no unsealed fallback.
func Start(ctx context.Context, spec Spec) (*Box, error) {
	bwrap, err := Find()
	if err != nil {
		return nil, err
	}
	self, err := openSelf()
	if err != nil {
		return nil, err
	}
	defer func() { _ = self.Close() }()
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	outside, inside := os.NewFile(uintptr(pair[0]), "outside"), os.NewFile(uintptr(pair[1]), "inside")
	defer func() { _ = outside.Close() }()

	// Our binary is run from a descriptor, since the sandbox's user may not be able to reach its path.
	selfFD := 3 + len(spec.Files)
	texts, textArgs, err := textFiles(spec.texts, selfFD+2)
	defer closeAll(texts)
	if err != nil {
		return nil, errors.Join(err, inside.Close())
	}
	args := append(mounts(spec.ReadOnly, append(spec.layout, textArgs...)), fmt.Sprintf("/proc/self/fd/%d", selfFD), initMarker,
		strconv.Itoa(selfFD), strconv.FormatUint(spec.MemoryLimit, 10))
	b := &Box{cmd: exec.Command(bwrap, append(args, spec.Argv...)...), done: make(chan struct{}), ExitAddress: ExitAddress, Scratch: Scratch}
	b.cmd.ExtraFiles = slices.Concat(spec.Files, []*os.File{self, inside}, texts)
	b.cmd.Env, b.cmd.Dir, b.cmd.Stderr, b.cmd.WaitDelay = []string{}, "/", &b.stderr, 2*time.Second
	b.cmd.SysProcAttr = childAttributes()
	err = b.run()
	_ = inside.Close()
	if err != nil {
		return nil, sealingFailed(err.Error())
	}
	defer context.AfterFunc(ctx, func() { _ = outside.Close() })()
	if err := b.receive(outside); err != nil {
		b.Kill()
		return nil, errors.Join(ctx.Err(), sealingFailed(b.Stderr()))
	}
	return b, nil
}

func childAttributes() *syscall.SysProcAttr {
	attributes := &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	if os.Geteuid() == 0 {
		attributes.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return attributes
}

func packetPair() ([2]int, error) {
	return unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
}

// AsInside runs do as the sandbox's user, since root has no name in its file system.
func AsInside(do func() error) error {
	if os.Geteuid() != 0 {
		return do()
	}
	runtime.LockOSThread()
	defer func() {
		if errors.Join(unix.Setfsuid(0), unix.Setfsgid(os.Getegid())) == nil { // or the changed thread ends with its goroutine
			runtime.UnlockOSThread()
		}
	}()
	if err := errors.Join(unix.Setfsgid(nobody), unix.Setfsuid(nobody)); err != nil {
		return err
	}
	return do()
}
