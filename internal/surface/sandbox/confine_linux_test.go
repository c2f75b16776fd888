package sandbox

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// reportCalls writes to descriptor 3 how the kernel answers. Each call is harmless, and without a filter has another answer.
func reportCalls() {
	out := os.NewFile(3, "report")
	for name, call := range map[string][4]uintptr{
		"keyctl": {unix.SYS_KEYCTL, 9999}, "io_uring": {unix.SYS_IO_URING_SETUP}, "mount": {unix.SYS_MOUNT}, "ptrace": {unix.SYS_PTRACE, unix.PTRACE_CONT},
		"tiocsti": {unix.SYS_IOCTL, 999, unix.TIOCSTI}, "packet": {unix.SYS_SOCKET, unix.AF_PACKET, unix.SOCK_RAW},
		"netfilter": {unix.SYS_SOCKET, unix.AF_NETLINK, unix.SOCK_RAW, unix.NETLINK_NETFILTER}, "route": {unix.SYS_SOCKET, unix.AF_NETLINK, unix.SOCK_RAW},
		"userns": {unix.SYS_UNSHARE, unix.CLONE_NEWUSER}, "clone3": {unix.SYS_CLONE3},
	} {
		_, _, errno := unix.Syscall(call[0], call[1], call[2], call[3])
		_, _ = fmt.Fprintf(out, "%s=%s;", name, unix.ErrnoName(errno))
	}
	status, _ := os.ReadFile("/proc/self/status")
	_, _ = fmt.Fprintf(out, "capabilities=%d;", len(regexp.MustCompile(`Cap\w+:\s+0*[^0\s]`).FindAll(status, -1)))
	_, err := os.OpenFile("/proc/1/mem", os.O_RDWR, 0)
	_, _ = fmt.Fprintf(out, "init=%v;", err == nil)
}

// output returns what is written to the pipe that start is given.
func output(t *testing.T, start func(pipe *os.File) error) string {
	t.Helper()
	reader, writer, err := os.Pipe()
	if err == nil {
		err = start(writer)
	}
	if _ = writer.Close(); err != nil {
		t.Fatal(err)
	}
	text, _ := io.ReadAll(reader)
	_ = reader.Close()
	return string(text)
}

func runIn(t *testing.T, mounts []Mount, argv ...string) string {
	t.Helper()
	system := []Mount{{Source: "/usr", Path: "/usr"}}
	container, err := OpenContainer(t.Context(), ContainerSpec{Mounts: append(system, mounts...), Memory: 2 << 30, Disk: 1 << 20, Processes: 100})
	if err != nil {
		t.Fatal(err)
	}
	defer container.Close()
	return output(t, func(pipe *os.File) error {
		_, err := container.Run(Command{Path: argv[0], Argv: argv, Files: []*os.File{pipe, pipe, pipe, pipe}})
		return err
	})
}

func wantAll(t *testing.T, report string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(report, want) {
			t.Errorf("no %s in %s", want, report)
		}
	}
}

func TestEverySandboxIsFiltered(t *testing.T) {
	always := strings.Fields("keyctl=EPERM; io_uring=EPERM; mount=EPERM; tiocsti=EPERM; packet=EAFNOSUPPORT; netfilter=EPERM; route=; capabilities=0; init=false;")
	plain := output(t, func(pipe *os.File) error {
		box, err := Start(t.Context(), Spec{Argv: []string{"/proc/self/exe", "calls"}, Files: []*os.File{pipe}})
		if err == nil {
			<-box.Done()
			box.Kill()
		}
		return err
	})
	// The kernel refuses a user namespace to a program with threads, so EINVAL shows that the filter let the call through.
	wantAll(t, plain, append(always, "ptrace=EPERM;", "userns=EINVAL;")...)
	wantAll(t, runIn(t, nil, "/proc/self/exe", "calls"), append(always, "ptrace=ESRCH;", "userns=EPERM;", "clone3=ENOSYS;")...)
}

func TestALayerTakesWritesAndTheHostDoesNot(t *testing.T) {
	host := t.TempDir() // which only its owner may enter
	file := filepath.Join(host, "package", "index.js")
	if os.Mkdir(filepath.Dir(file), 0o700) != nil || os.WriteFile(file, []byte("old\n"), 0o600) != nil {
		t.Fatal("cannot make the folder")
	}
	report := runIn(t, []Mount{{Source: host, Path: Work + "/web/modules", Mode: Layered, Own: true}, {Source: host, Path: "/tmp/tools", Own: true}}, "/usr/bin/sh", "-c",
		`cd web/modules; echo new >>package/index.js; mkdir package/.cache ../src && cat package/index.js; head -c 2M /dev/zero >big; touch /tmp/tools/x`)
	wantAll(t, report, "old\nnew\n", "No space left", "Read-only")
	if now, _ := os.ReadFile(file); string(now) != "old\n" {
		t.Errorf("the host's file is now %q", now)
	}
}
