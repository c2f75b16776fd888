package sandbox

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"interlock/internal/fault"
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

	b, err := launch(bwrap, spec.plan(), append(slices.Clone(spec.Files), self, inside))
	if _ = inside.Close(); err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = outside.Close() })()
	if err := b.receive(outside); err != nil {
		b.Kill()
		return nil, errors.Join(ctx.Err(), sealingFailed(b.Stderr()))
	}
	return b, nil
}

func launch(bwrap string, p plan, files []*os.File) (*Box, error) {
	texts, textArgs, err := textFiles(p.texts, 3+len(files))
	defer closeAll(texts)
	if err != nil {
		return nil, err
	}
	b := &Box{cmd: exec.Command(bwrap), done: make(chan struct{}), ExitAddress: ExitAddress, Scratch: Scratch, tidy: func() {}}
	b.cmd.ExtraFiles, b.cmd.SysProcAttr = slices.Concat(files, texts), childAttributes()
	b.cmd.Env, b.cmd.Dir, b.cmd.Stderr, b.cmd.WaitDelay = []string{}, "/", &b.stderr, 2*time.Second
	group, err := newCgroup(p.total)
	if err != nil {
		return nil, fault.New(fault.Unavailable, "the sandbox's cgroup could not be made: %v", err).Next("Run `interlock doctor`.")
	} else if group != nil {
		b.cmd.SysProcAttr.UseCgroupFD, b.cmd.SysProcAttr.CgroupFD = true, int(group.Fd())
		b.tidy = sync.OnceFunc(func() { removeCgroup(group) })
	}
	if err := b.run(needsHandOver(p.Layout.Mounts), func() error {
		mounts := handOver(p.Layout.Mounts)
		if err := checkReadable(mounts); err != nil {
			return err
		}
		b.cmd.Args = append(b.cmd.Args, p.arguments(mounts, textArgs)...)
		if err := b.cmd.Start(); err != nil {
			return sealingFailed(err.Error())
		}
		return nil
	}); err != nil {
		b.tidy()
		return nil, err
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
