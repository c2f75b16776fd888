package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// As the first argument, each of these gives this binary another job.
const (
	// initMarker makes it the sandbox's first program: it mounts, hands out the exit, confines itself, and becomes the real program.
	initMarker = "__sandbox-init"
	// containerMarker makes it stay as a container's process 1, and take requests on descriptor 3.
	containerMarker = "__container"
	// holdMarker makes it wait to be killed.
	holdMarker = "__hold"
)

// This runs at start-up, on the main thread, so that every binary which can start a sandbox can also be its init.
func init() {
	switch args := os.Args; {
	case len(args) == 3 && args[1] == initMarker:
		fmt.Fprintln(os.Stderr, becomeProgram(args[2]))
	case len(args) == 4 && args[1] == containerMarker:
		fmt.Fprintln(os.Stderr, serveContainer(args[2], args[3]))
	case len(args) == 2 && args[1] == holdMarker:
		time.Sleep(time.Minute)
	default:
		return
	}
	os.Exit(1)
}

func becomeProgram(planText string) error {
	var p plan
	if err := json.Unmarshal([]byte(planText), &p); err != nil {
		return err
	}
	if err := p.Layout.apply(); err != nil {
		return err
	}
	if err := errors.Join(dropCapabilities(), installFilter(p.Container)); err != nil {
		return fmt.Errorf("cannot drop capabilities and install the seccomp filter: %w", err)
	}
	self, outside := p.Self, p.Self+1
	exit, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	scratch, err := unix.Open(Scratch, unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	address := netip.MustParseAddrPort(ExitAddress)
	if err := errors.Join(
		unix.Bind(exit, &unix.SockaddrInet4{Addr: address.Addr().As4(), Port: int(address.Port())}),
		unix.Listen(exit, 256),
		unix.Sendmsg(outside, []byte{0}, unix.UnixRights(exit, scratch), nil, 0),
		unix.Close(outside), unix.Close(self),
		unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{}),
	); err != nil {
		return err
	}
	environment := os.Environ()
	if p.Memory > 0 {
		if err := unix.Setrlimit(unix.RLIMIT_DATA, &unix.Rlimit{Cur: p.Memory, Max: p.Memory}); err != nil {
			return err
		}
	}
	return fmt.Errorf("cannot run %s: %w", p.Argv[0], syscall.Exec(p.Argv[0], p.Argv, environment))
}

// receive takes the exit and the scratch folder from the init.
func (b *Box) receive(socket *os.File) error {
	raw, err := socket.SyscallConn()
	if err != nil {
		return err
	}
	control, size := make([]byte, unix.CmsgSpace(8)), 0
	var receiveErr error
	if err := raw.Read(func(fd uintptr) bool {
		_, size, _, _, receiveErr = unix.Recvmsg(int(fd), make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
		return !errors.Is(receiveErr, unix.EAGAIN)
	}); err != nil || receiveErr != nil {
		return errors.Join(err, receiveErr)
	}
	messages, err := unix.ParseSocketControlMessage(control[:size])
	if err != nil || len(messages) != 1 {
		return io.ErrUnexpectedEOF
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	if err != nil || len(fds) != 2 {
		return io.ErrUnexpectedEOF
	}
	exit := os.NewFile(uintptr(fds[0]), "exit")
	defer func() { _, _ = exit.Close(), unix.Close(fds[1]) }()
	if b.scratch, err = os.OpenRoot(fmt.Sprintf("/proc/self/fd/%d", fds[1])); err != nil {
		return err
	}
	b.Exit, err = net.FileListener(exit)
	return err
}

// openSelf returns this binary in a form that the sandbox's user may execute.
func openSelf() (*os.File, error) {
	self, err := os.Open("/proc/self/exe")
	if err != nil {
		return nil, err
	}
	if info, err := self.Stat(); err == nil && (os.Geteuid() != 0 || info.Mode()&0o005 == 0o005) {
		return self, nil
	}
	defer func() { _ = self.Close() }()
	fd, err := unix.MemfdCreate("interlock", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	inMemory := os.NewFile(uintptr(fd), "interlock")
	if _, err := io.Copy(inMemory, self); err != nil {
		return nil, errors.Join(err, inMemory.Close())
	}
	return inMemory, nil
}
