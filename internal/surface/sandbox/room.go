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
	"strconv"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// Work is the folder in which a room's programs start. It is in memory, and ends with the room.
const Work = "/work"

// orderTimeout bounds an order, which the keeper answers at once unless its room has been wrecked.
const orderTimeout = 10 * time.Second

// A RoomSpec says what a room holds and how much it may use.
type RoomSpec struct {
	// Binds are read-only: the host's path for each path inside, outer ones first.
	Binds [][2]string
	// Covers are paths within those that must look empty.
	Covers []string
	// Texts are read-only files, by their paths inside.
	Texts map[string]string
	// Memory is for all of its processes together, and Disk for each of Work and Scratch, in bytes.
	Memory, Disk uint64
	// Processes counts threads too.
	Processes uint64
}

// A Room is a sandbox in which programs come and go. Its first process, the keeper, starts them.
type Room struct {
	*Box
	// Work is its working folder. Use it within AsInside.
	Work *os.Root

	mu      sync.Mutex
	control *net.UnixConn
}

// OpenRoom returns a sealed room that runs nothing yet.
func OpenRoom(ctx context.Context, spec RoomSpec) (*Room, error) {
	pair, err := packetPair()
	if err != nil {
		return nil, err
	}
	ends := []*os.File{os.NewFile(uintptr(pair[0]), "control"), os.NewFile(uintptr(pair[1]), "keeper")}
	defer closeAll(ends)
	control, err := net.FileConn(ends[0])
	if err != nil {
		return nil, err
	}
	r := &Room{control: control.(*net.UnixConn)}
	if r.Box, err = Start(ctx, spec.box(ends[1])); err != nil {
		return nil, errors.Join(err, control.Close())
	}
	_ = ends[1].Close() // so that a keeper which dies is heard at once
	folder, err := r.file(order{Do: "open", Path: Work})
	if err == nil {
		r.Work, err = os.OpenRoot(fmt.Sprintf("/proc/self/fd/%d", folder.Fd()))
		_ = folder.Close()
	}
	if err != nil {
		r.Close()
		return nil, keeperFailed(fmt.Sprintf("%v: %s", err, r.Stderr()))
	}
	return r, nil
}

// User returns the id of the user inside.
func User() int { return cmp.Or(os.Geteuid(), nobody) }

func (spec RoomSpec) box(control *os.File) Spec {
	size := strconv.FormatUint(spec.Disk, 10)
	// In a user namespace of its own, a program could mount itself more room.
	layout := []string{"--as-pid-1", "--disable-userns", "--size", size, "--tmpfs", Work, "--size", size, "--tmpfs", Scratch}
	for _, path := range []string{"/bin", "/sbin"} {
		if target, err := os.Readlink(path); err == nil {
			layout = append(layout, "--symlink", target, path)
		}
	}
	for _, bind := range spec.Binds {
		layout = append(layout, "--ro-bind-try", bind[0], bind[1])
	}
	for _, path := range spec.Covers {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			layout = append(layout, "--tmpfs", path, "--remount-ro", path)
		} else if err == nil {
			layout = append(layout, "--ro-bind", os.DevNull, path)
		}
	}
	texts := map[string]string{"/etc/passwd": fmt.Sprintf("agent:x:%d:%[1]d::%s:/bin/false\n", User(), Scratch)}
	for path, text := range spec.Texts {
		texts[path] = text
	}
	return Spec{Argv: []string{keeperMarker, strconv.FormatUint(spec.Processes, 10)}, Files: []*os.File{control}, MemoryLimit: spec.Memory, layout: layout, texts: texts}
}

// Close ends the room and all that is in it.
func (r *Room) Close() {
	r.Kill()
	if _ = r.control.Close(); r.Work != nil {
		_ = r.Work.Close()
	}
}

func (r *Room) ask(o order, files ...*os.File) (a answer, given []*os.File, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err = errors.Join(r.control.SetDeadline(time.Now().Add(orderTimeout)), sendPacket(r.control, o, files)); err == nil {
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

func (r *Room) file(o order) (*os.File, error) {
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
func (r *Room) Listen(port int) (net.Listener, error) {
	socket, err := r.file(order{Do: "listen", Number: port})
	if err != nil {
		return nil, err
	}
	defer func() { _ = socket.Close() }()
	return net.FileListener(socket)
}

// Dial connects to a Unix socket inside. The keeper resolves the path, so no link can lead out.
func (r *Room) Dial(path string) (net.Conn, error) {
	socket, err := r.file(order{Do: "dial", Path: path})
	if err != nil {
		return nil, err
	}
	defer func() { _ = socket.Close() }()
	return net.FileConn(socket)
}

// Executable returns the path of what a process runs, by its id inside.
func (r *Room) Executable(pid int) (string, error) {
	a, _, err := r.ask(order{Do: "executable", Number: pid})
	return a.Path, err
}

// Clear ends every program in the room, and waits for that.
func (r *Room) Clear() error {
	_, _, err := r.ask(order{Do: "clear"})
	return err
}

// A Command is a program to run in a room. No shell is involved.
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
func (r *Room) Run(c Command) (*Process, error) {
	report, reporter, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	a, _, err := r.ask(order{Do: "run", Path: c.Path, Argv: c.Argv, Env: c.Env, Terminal: c.Terminal}, append([]*os.File{reporter}, c.Files...)...)
	if _ = reporter.Close(); err != nil {
		return nil, errors.Join(err, report.Close())
	}
	done := make(chan struct{})
	p := &Process{ID: a.Number, Done: done}
	go func() {
		defer close(done)
		if json.NewDecoder(report).Decode(&p.Exit) != nil { // the room has gone, which is never success
			p.Exit = Exit{Code: 128 + int(unix.SIGKILL)}
		}
		_ = report.Close()
	}()
	return p, nil
}
