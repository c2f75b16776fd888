// Package storetest runs a test on SQLite and on a real PostgreSQL server,
// which it starts on a private socket and which dies with the test binary.
package storetest

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
	"testing"
	"time"

	"interlock/internal/store"
)

// A Place is somewhere that any number of processes can open one store.
type Place struct{ Dir, Database string }

// Open opens the store until the test ends.
func (p Place) Open(t testing.TB) *store.Store {
	t.Helper()
	db, err := store.Open(t.Context(), p.Dir, p.Database)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// Exec changes the store behind Interlock's back.
func (p Place) Exec(t testing.TB, statement string) {
	t.Helper()
	driver, name := "pgx", p.Database
	if name == "" {
		driver, name = "sqlite", filepath.Join(p.Dir, "interlock.db")+"?_pragma=busy_timeout(10000)"
	}
	if err := execute(driver, name, statement); err != nil {
		t.Fatal(err)
	}
}

func execute(driver, name, statement string) error {
	db, err := sql.Open(driver, name)
	if err != nil {
		return err
	}
	_, err = db.Exec(statement)
	return errors.Join(err, db.Close())
}

// Each runs test on an empty store of each kind.
func Each(t *testing.T, test func(*testing.T, Place)) {
	t.Run("sqlite", func(t *testing.T) { test(t, Place{Dir: t.TempDir()}) })
	t.Run("postgres", func(t *testing.T) {
		name := store.NewID("test")
		err := startOnce()
		if err == nil {
			err = execute("pgx", address("postgres"), "CREATE DATABASE "+name)
		}
		if err != nil {
			t.Fatalf("PostgreSQL: %v (`make test` installs it)", err)
		}
		test(t, Place{Dir: t.TempDir(), Database: address(name)})
	})
}

var (
	serverDir string
	server    *exec.Cmd
	startOnce = sync.OnceValue(start)
)

func address(database string) string {
	return "postgres:///" + database + "?user=postgres&host=" + serverDir
}

func command(program string, args ...string) *exec.Cmd {
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/" + program); len(found) > 0 {
		program = found[len(found)-1]
	}
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.SysProcAttr = serverDir, &syscall.SysProcAttr{Pdeathsig: syscall.SIGQUIT}
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return cmd
}

const nobody = 65534

func start() (err error) {
	// Not TMPDIR: a socket's path must be short, and open to the server's user.
	if serverDir, err = os.MkdirTemp("/tmp", "interlock-pg-"); err != nil {
		return err
	}
	if os.Geteuid() == 0 {
		if err := os.Chown(serverDir, nobody, nobody); err != nil {
			return err
		}
	}
	if out, err := command("initdb", "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync").CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w: %s", err, out)
	}
	server = command("postgres", "-D", "data", "-k", serverDir, "-c", "listen_addresses=", "-c", "fsync=off")
	started := make(chan error)
	go func() {
		runtime.LockOSThread() // the server dies with this thread
		started <- server.Start()
		select {}
	}()
	if err := <-started; err != nil {
		return err
	}
	deadline := time.Now().Add(30 * time.Second)
	for range time.Tick(20 * time.Millisecond) {
		if err = execute("pgx", address("postgres"), "SELECT 1"); err == nil || time.Now().After(deadline) {
			break
		}
	}
	return err
}

// Stop ends the server, if one was started. Call it from TestMain.
func Stop() {
	if server != nil && server.Process != nil {
		_ = server.Process.Signal(syscall.SIGQUIT)
		_ = server.Wait()
	}
	if serverDir != "" {
		_ = os.RemoveAll(serverDir)
	}
}
