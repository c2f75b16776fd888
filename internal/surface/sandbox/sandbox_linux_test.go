package sandbox

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// TestMain makes the test binary the program inside, which reports through its exit what it can reach.
func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "calls" {
		reportCalls()
		return
	}
	if len(os.Args) < 4 || os.Args[1] != "inside" {
		m.Run()
		return
	}
	exit, err := net.Dial("tcp", ExitAddress)
	if err != nil {
		panic(err)
	}
	_, fileErr := os.ReadFile(os.Args[2])
	_, dialErr := net.Dial("tcp", os.Args[3])
	interfaces, _ := net.Interfaces()
	processes, _ := filepath.Glob("/proc/[0-9]*")
	_, _ = fmt.Fprintf(exit, "file=%v server=%v root-writable=%v interfaces=%d processes=%d secret=%q",
		fileErr == nil, dialErr == nil, os.WriteFile("/usr/lib/canary", nil, 0o600) == nil, len(interfaces), len(processes), os.Getenv("CANARY"))
}

func TestOnlyTheExitLeadsOut(t *testing.T) {
	t.Setenv("CANARY", "secret")
	canary, err := os.CreateTemp("/tmp", "interlock-canary-")
	if err != nil || canary.Chmod(0o644) != nil {
		t.Fatal(err)
	}
	defer func() { _ = os.Remove(canary.Name()) }()
	server, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = server.Close() }()

	box, err := Start(t.Context(), Spec{Argv: []string{"/proc/self/exe", "inside", canary.Name(), server.Addr().String()}})
	if err != nil {
		t.Fatal(err)
	}
	defer box.Kill()
	conn, err := box.Exit.Accept()
	if err != nil {
		t.Fatal(err, box.Stderr())
	}
	var report strings.Builder
	_, _ = io.Copy(&report, conn)
	if want := `file=false server=false root-writable=false interfaces=1 processes=2 secret=""`; report.String() != want {
		t.Errorf("got %s\nwant %s", &report, want)
	}
}

func TestACancelledStartLeavesNoProcess(t *testing.T) {
	mark := rand.Text()
	for i := range 400 {
		ctx, cancel := context.WithTimeout(t.Context(), time.Duration(i)*10*time.Microsecond)
		if box, err := Start(ctx, Spec{Argv: []string{"/missing", mark}}); err == nil {
			box.Kill()
		}
		cancel()
	}
	deadline := time.Now().Add(20 * time.Second)
	for tick := time.Tick(20 * time.Millisecond); len(processesWith(mark)) > 0 && time.Now().Before(deadline); {
		<-tick
	}
	for _, pid := range processesWith(mark) {
		t.Errorf("process %d was left", pid)
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
}

func processesWith(argument string) (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		words, _ := os.ReadFile(filepath.Join("/proc", entry.Name(), "cmdline"))
		if pid, err := strconv.Atoi(entry.Name()); err == nil && strings.Contains(string(words), argument) {
			pids = append(pids, pid)
		}
	}
	return pids
}
