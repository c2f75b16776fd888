package readback

import (
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"runtime"
	"sync"
	"syscall"
	"time"
)

var (
	mariaDir     string
	mariaServer  *exec.Cmd
	startMariaDB = sync.OnceValue(runMariaDB)
)

func mariaRoot(database string) string { return "root@unix(" + mariaDir + "/socket)/" + database }

// runMariaDB starts a server on a private socket, which dies with the test binary.
func runMariaDB() error {
	me, err := user.Current()
	if err != nil {
		return err
	}
	// Not TMPDIR: a socket's path must be short.
	if mariaDir, err = os.MkdirTemp("/tmp", "interlock-maria-"); err != nil {
		return err
	}
	options := []string{"--no-defaults", "--datadir=" + mariaDir + "/data", "--user=" + me.Username, "--innodb-log-file-size=4M"}
	if out, err := exec.Command("mariadb-install-db", append(options, "--auth-root-authentication-method=normal", "--skip-test-db")...).CombinedOutput(); err != nil {
		return fmt.Errorf("mariadb-install-db: %w: %s", err, out)
	}
	program, err := exec.LookPath("mariadbd")
	if err != nil {
		program = "/usr/sbin/mariadbd"
	}
	mariaServer = exec.Command(program, append(options, "--skip-networking", "--socket="+mariaDir+"/socket")...)
	mariaServer.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	started := make(chan error)
	go func() {
		runtime.LockOSThread() // the server dies with this thread
		started <- mariaServer.Start()
		select {}
	}()
	if err := <-started; err != nil {
		return err
	}
	db, err := sql.Open("mysql", mariaRoot(""))
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	deadline := time.Now().Add(30 * time.Second)
	for range time.Tick(20 * time.Millisecond) {
		if err = db.Ping(); err == nil || time.Now().After(deadline) {
			break
		}
	}
	return err
}

func stopMariaDB() {
	if mariaServer != nil && mariaServer.Process != nil {
		_ = mariaServer.Process.Kill()
		_ = mariaServer.Wait()
	}
	if mariaDir != "" {
		_ = os.RemoveAll(mariaDir)
	}
}
