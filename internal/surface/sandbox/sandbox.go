// Package sandbox runs a program under bubblewrap with no network, none of the
// host's files but libraries and fonts, a seccomp filter, and no life beyond this
// process. Its one exit is a listening socket, made inside and served from outside.
package sandbox

import (
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"syscall"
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

	container *ContainerSpec // if it is one
}

// A Total is what a cgroup allows all of a sandbox's processes together. Memory counts its folders in memory too.
type Total struct{ Memory, Processes uint64 }

// A Box is a running sandbox.
type Box struct {
	// Exit accepts the connections made to ExitAddress inside.
	Exit net.Listener
	// ExitAddress and Scratch are where the program finds its exit and its writable folder.
	ExitAddress, Scratch string

	cmd     *exec.Cmd
	scratch *os.Root
	stderr  tail
	done    chan struct{}
	tidy    func() // clears away what outlives the processes
}

// run calls start on a thread that lives as long as the process, because Linux sends the
// parent-death signal when the parent's thread ends. If start changes the thread, that is not used again.
func (b *Box) run(changesThread bool, start func() error) error {
	started := make(chan error)
	go func() {
		if runtime.LockOSThread(); !changesThread { // ending it would signal any other child that it once started
			defer runtime.UnlockOSThread()
		}
		defer close(b.done)
		err := start()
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
	select {
	case <-b.done: // its id may be another's by now
	default:
		// The whole group, since bubblewrap's child does not yet die with its parent while it starts.
		_ = syscall.Kill(-b.cmd.Process.Pid, syscall.SIGKILL)
		<-b.done
	}
	if b.Exit != nil {
		_ = b.Exit.Close()
	}
	if b.scratch != nil {
		_ = b.scratch.Close()
	}
	if b.tidy != nil {
		b.tidy()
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
