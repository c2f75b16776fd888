package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// Work is the folder in which a container's programs start. It is in memory, and ends with the container.
const Work = "/work"

// requestTimeout bounds a request, which the init answers at once unless its container is broken.
const requestTimeout = 10 * time.Second

// A ContainerSpec says what a container holds and how much it may use.
type ContainerSpec struct {
	// Mounts has outer paths first.
	Mounts []Mount
	// Covers are paths within those that must look empty.
	Covers []string
	// Texts are read-only files, by their paths inside.
	Texts map[string]string
	// Memory is for all of its processes together, and Disk for each of Work, Scratch and the layers, in bytes.
	Memory, Disk uint64
	// Processes counts threads too.
	Processes uint64
}

// A Container is a sandbox in which programs come and go. Its first process, the init, starts them.
type Container struct {
	*Box
	// Work is its working folder. Use it within AsInside.
	Work *os.Root

	mu      sync.Mutex
	control *net.UnixConn
}

// OpenContainer returns a sealed container that runs nothing yet.
func OpenContainer(ctx context.Context, spec ContainerSpec) (*Container, error) {
	pair, err := packetPair()
	if err != nil {
		return nil, err
	}
	ends := []*os.File{os.NewFile(uintptr(pair[0]), "control"), os.NewFile(uintptr(pair[1]), "init")}
	defer closeAll(ends)
	control, err := net.FileConn(ends[0])
	if err != nil {
		return nil, err
	}
	r := &Container{control: control.(*net.UnixConn)}
	if r.Box, err = Start(ctx, Spec{Files: ends[1:], MemoryLimit: spec.Memory, container: &spec}); err != nil {
		return nil, errors.Join(err, control.Close())
	}
	_ = ends[1].Close() // so that an init which dies is heard at once
	folder, err := r.file(request{Do: "open", Path: Work})
	if err == nil {
		r.Work, err = os.OpenRoot(fmt.Sprintf("/proc/self/fd/%d", folder.Fd()))
		_ = folder.Close()
	}
	if err != nil {
		r.Close()
		return nil, initFailed(fmt.Sprintf("%v: %s", err, r.Stderr()))
	}
	return r, nil
}

// User returns the id of the user inside.
func User() int { return cmp.Or(os.Geteuid(), nobody) }

// Close ends the container and all that is in it.
func (r *Container) Close() {
	r.Kill()
	if _ = r.control.Close(); r.Work != nil {
		_ = r.Work.Close()
	}
}

func (r *Container) ask(o request, files ...*os.File) (a response, given []*os.File, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err = errors.Join(r.control.SetDeadline(time.Now().Add(requestTimeout)), sendPacket(r.control, o, files)); err == nil {
		given, err = receivePacket(r.control, &a)
	}
	if err != nil {
		_ = r.cmd.Process.Kill() // a late answer would be taken for the next one
		return a, nil, fmt.Errorf("the sandbox has ended: %w", err)
	}
	if a.Error != "" {
		return a, nil, errors.New(a.Error)
	}
	return a, given, nil
}

func (r *Container) file(o request) (*os.File, error) {
	_, given, err := r.ask(o)
	if err == nil && len(given) != 1 {
		closeAll(given)
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return nil, err
	}
	return given[0], nil
}

// Listen accepts the connections that are made to a loopback port inside.
func (r *Container) Listen(port int) (net.Listener, error) {
	socket, err := r.file(request{Do: "listen", Number: port})
	if err != nil {
		return nil, err
	}
	defer func() { _ = socket.Close() }()
	return net.FileListener(socket)
}

// Dial connects to a Unix socket inside. The init resolves the path, so no link can lead out.
func (r *Container) Dial(path string) (net.Conn, error) {
	socket, err := r.file(request{Do: "dial", Path: path})
	if err != nil {
		return nil, err
	}
	defer func() { _ = socket.Close() }()
	return net.FileConn(socket)
}

// Executable returns the path of what a process runs, by its id inside.
func (r *Container) Executable(pid int) (string, error) {
	a, _, err := r.ask(request{Do: "executable", Number: pid})
	return a.Path, err
}

// Clear ends every program in the container, and waits for that.
func (r *Container) Clear() error {
	_, _, err := r.ask(request{Do: "clear"})
	return err
}

// A Command is a program to run in a container. No shell is involved.
type Command struct {
	Path      string
	Argv, Env []string
	// Files become its descriptors from 0 up.
	Files []*os.File
	// Terminal makes the first of them its controlling terminal.
	Terminal bool
}

// A Process is a command that has started.
type Process struct {
	// ID is its process id inside.
	ID int
	// Done is closed once it has ended, and Exit is set.
	Done <-chan struct{}
	Exit Exit
}

// An Exit is how a process ended.
type Exit struct {
	// Code is its exit status, or 128 and the signal that ended it.
	Code        int
	OutOfMemory bool
}

// Run starts a command.
func (r *Container) Run(c Command) (*Process, error) {
	report, reporter, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	a, _, err := r.ask(request{Do: "run", Path: c.Path, Argv: c.Argv, Env: c.Env, Terminal: c.Terminal}, append([]*os.File{reporter}, c.Files...)...)
	if _ = reporter.Close(); err != nil {
		return nil, errors.Join(err, report.Close())
	}
	done := make(chan struct{})
	p := &Process{ID: a.Number, Done: done}
	go func() {
		defer close(done)
		if json.NewDecoder(report).Decode(&p.Exit) != nil { // the container has gone, which is never success
			p.Exit = Exit{Code: 128 + int(unix.SIGKILL)}
		}
		_ = report.Close()
	}()
	return p, nil
}
