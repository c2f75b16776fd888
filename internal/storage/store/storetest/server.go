package storetest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
	"testing"
	"time"

	"interlock/internal/storage/store"
)

const nobody = 65534

// A Server is a private PostgreSQL.
type Server struct {
	// Dir holds its data and its socket.
	Dir string
	cmd *exec.Cmd
}

var (
	shared    Server
	startOnce = sync.OnceValue(shared.create)
)

// Postgres returns an empty store on the server that all tests share.
func Postgres(t *testing.T) Place {
	t.Helper()
	check(t, startOnce())
	return shared.Place(t)
}

// Stop ends the shared server, if it was started. Call it from TestMain.
func Stop() { shared.destroy() }

// NewServer starts one for a test that will disturb it.
func NewServer(t *testing.T) *Server {
	t.Helper()
	s := &Server{}
	t.Cleanup(s.destroy)
	check(t, s.create())
	return s
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("PostgreSQL: %v (`make test` installs it)", err)
	}
}

// Place returns an empty store.
func (s *Server) Place(t *testing.T) Place {
	t.Helper()
	name := store.NewID("test")
	check(t, execute("pgx", s.address("postgres"), "CREATE DATABASE "+name))
	return Place{Dir: t.TempDir(), Database: s.address(name)}
}

// Crash stops the server with no checkpoint, and returns once it has recovered.
func (s *Server) Crash(t *testing.T) {
	t.Helper()
	s.quit()
	check(t, s.start())
}

func (s *Server) address(database string) string {
	return "postgres:///" + database + "?user=postgres&host=" + s.Dir
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/" + program); len(found) > 0 {
		program = found[len(found)-1]
	}
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.SysProcAttr = s.Dir, &syscall.SysProcAttr{Pdeathsig: syscall.SIGQUIT}
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return cmd
}

func (s *Server) create() (err error) {
	// Not TMPDIR: a socket's path must be short, and open to the server's user.
	if s.Dir, err = os.MkdirTemp("/tmp", "interlock-pg-"); err != nil {
		return err
	}
	if os.Geteuid() == 0 {
		if err := os.Chown(s.Dir, nobody, nobody); err != nil {
			return err
		}
	}
	if out, err := s.command("initdb", "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync").CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w: %s", err, out)
	}
	return s.start()
}

func (s *Server) start() (err error) {
	s.cmd = s.command("postgres", "-D", "data", "-k", s.Dir, "-c", "listen_addresses=", "-c", "fsync=off")
	started := make(chan error)
	go func() {
		runtime.LockOSThread() // the server dies with this thread
		started <- s.cmd.Start()
		select {}
	}()
	if err := <-started; err != nil {
		return err
	}
	deadline := time.Now().Add(30 * time.Second)
	for range time.Tick(20 * time.Millisecond) {
		if err = execute("pgx", s.address("postgres"), "SELECT 1"); err == nil || time.Now().After(deadline) {
			break
		}
	}
	return err
}

func (s *Server) quit() {
	if s.cmd != nil && s.cmd.Process != nil {
		_ = s.cmd.Process.Signal(syscall.SIGQUIT)
		_ = s.cmd.Wait()
	}
}

func (s *Server) destroy() {
	s.quit()
	if s.Dir != "" {
		_ = os.RemoveAll(s.Dir)
	}
}
