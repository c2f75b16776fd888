// Package sandbox runs a program under bubblewrap with no network, none of the
// host's files but libraries and fonts, and no life beyond this process. Its
// one exit is a listening socket, made inside and served from outside.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// ExitAddress is where the program inside finds its exit.
const ExitAddress = "127.0.0.1:3128"

// nobody is the host user of a sandbox that root starts. Chromium will not run its own sandbox as root.
const nobody = 65534

// A Spec says what to run.
type Spec struct {
	Argv []string
	// ReadOnly lists the host paths that it needs beyond the system's libraries.
	ReadOnly []string
	// Files become its descriptors from 3 up.
	Files []*os.File
	// MemoryLimit bounds each process's writable memory, in bytes. Zero is no limit.
	MemoryLimit uint64

	layout []string          // more of bubblewrap's arguments
	texts  map[string]string // read-only files, by their paths inside
}

// A Box is a running sandbox.
type Box struct {
	// Exit accepts the connections made to ExitAddress inside.
	Exit net.Listener

	cmd     *exec.Cmd
	scratch *os.Root
	stderr  tail
	done    chan struct{}
}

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
	b := &Box{cmd: exec.Command(bwrap, append(args, spec.Argv...)...), done: make(chan struct{})}
	b.cmd.ExtraFiles = slices.Concat(spec.Files, []*os.File{self, inside}, texts)
	b.cmd.Env, b.cmd.Dir, b.cmd.Stderr, b.cmd.WaitDelay = []string{}, "/", &b.stderr, 2*time.Second
	b.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	if os.Geteuid() == 0 {
		b.cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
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

// run starts the process from a thread that lives as long as it does, because
// Linux sends the parent-death signal when the parent's thread ends.
func (b *Box) run() error {
	started := make(chan error)
	go func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(b.done)
		err := b.cmd.Start()
		if started <- err; err == nil {
			_ = b.cmd.Wait()
		}
	}()
	return <-started
}

// Done is closed when the sandbox has ended.
func (b *Box) Done() <-chan struct{} { return b.done }

// Kill ends every process in the sandbox, and waits for that.
func (b *Box) Kill() {
	_ = b.cmd.Process.Kill()
	<-b.done
	if b.Exit != nil {
		_ = b.Exit.Close()
	}
	if b.scratch != nil {
		_ = b.scratch.Close()
	}
}

// Stderr returns the last that the program wrote there.
func (b *Box) Stderr() string {
	b.stderr.mu.Lock()
	defer b.stderr.mu.Unlock()
	return strings.TrimSpace(string(b.stderr.data))
}

type tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, p...)
	t.data = t.data[max(0, len(t.data)-1000):]
	return len(p), nil
}
