//go:build apps

package e2e

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
)

const appPassword = "Test-Passw0rd-2468"

// An app is a real third-party app, run by its script in apps/.
type app struct {
	address, url, dir, uploads, policy string
	ports                              []string
	stop                               func()
}

func installApp(t *testing.T, name string) (script string) {
	t.Helper()
	script = must(filepath.Abs("apps/" + name + ".sh"))
	if out, err := exec.Command(script, "install").CombinedOutput(); err != nil {
		t.Fatalf("installing %s: %v\n%s", name, err, out)
	}
	return script
}

// installKit installs what needs no server, and returns what its script says of where that is.
func installKit(t *testing.T, name string) string {
	t.Helper()
	where := exec.Command(installApp(t, name), "serve", t.TempDir(), "0")
	where.Env = append(os.Environ(), "APP_PASSWORD=unused")
	return strings.TrimSpace(string(must(where.Output())))
}

func example(name string, oldNew ...string) string {
	return strings.NewReplacer(oldNew...).Replace(string(must(os.ReadFile("../examples/" + name + ".yaml"))))
}

var portsTried atomic.Int32

// unusedPort picks below the range that the kernel deals from, where any connection could take it before its server has started.
func unusedPort() string {
	for {
		port := fmt.Sprint(20000 + (os.Getpid()*100+int(portsTried.Add(1)))%12000)
		if listener, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil && listener.Close() == nil {
			return port
		}
	}
}

func startApp(t *testing.T, name string) app {
	t.Helper()
	a := startServer(t, name, 0, app.answers)
	a.uploads = t.TempDir()
	a.policy = example(name, "http://127.0.0.1:8080", a.url, "/srv/uploads", a.uploads, "/srv/"+name, a.dir, "/var/lib/"+name, a.dir)
	return a
}

func (a app) answers() bool {
	response, err := http.Get(a.url)
	return err == nil && response.Body.Close() == nil
}

func (a app) listens() bool {
	conn, err := net.Dial("tcp", a.address)
	return err == nil && conn.Close() == nil
}

// startServer gives a server a second start, since its own faults are not what is tested.
func startServer(t *testing.T, name string, morePorts int, ready func(app) bool) app {
	t.Helper()
	script := installApp(t, name)
	for range 2 {
		a := launchServer(t, script, morePorts)
		for range 2 { // seeding a database is slow on a busy machine
			if comesTrue(func() bool { return ready(a) }) {
				return a
			}
		}
		t.Log(name, "did not get ready")
		a.stop()
	}
	t.FailNow()
	return app{}
}

func launchServer(t *testing.T, script string, morePorts int) app {
	t.Helper()
	a := app{dir: t.TempDir()}
	for range 1 + morePorts {
		a.ports = append(a.ports, unusedPort())
	}
	a.address = "127.0.0.1:" + a.ports[0]
	a.url = "http://" + a.address
	var output syncBuffer
	cmd := exec.Command(script, "serve", a.dir, a.ports[0])
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), "APP_PASSWORD="+appPassword, "APP_PORTS="+strings.Join(a.ports[1:], " ")), &output, &output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	a.stop = sync.OnceFunc(func() { _, _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL), cmd.Wait() })
	t.Cleanup(func() {
		if a.stop(); t.Failed() {
			said := output.String()
			t.Logf("%s ended with: %s", filepath.Base(script), said[max(0, len(said)-2000):])
		}
	})
	return a
}
