//go:build apps

package e2e

import (
	"database/sql"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"interlock/api"
)

func (f folder) example(t *testing.T, name string) setup {
	installApp(t, "programs")
	return setup{policy: example(name, "/srv/checkout", string(f))}
}

// finished waits for a command that has outlasted its action, as a first build may.
func (a *agent) finished(r result) result {
	for strings.Contains(r.View, "still running") {
		r = a.stage(object{"kind": "wait"})
	}
	return r
}

func TestAppAGoTestIsMended(t *testing.T) {
	const code, test = "package sum\n\nfunc Sum(a, b int) int { return a - b }\n", "package sum\n\nimport \"testing\"\n\nfunc TestSum(t *testing.T) {\n\tif Sum(2, 3) != 5 {\n\t\tt.Fatal(\"wrong sum\")\n\t}\n}\n"
	f := newFolder(t, "go.mod", "module sum\n\ngo 1.21\n", "sum.go", code, "sum_test.go", test)
	s := f.example(t, "workspace")
	if out, err := exec.Command("sh", "-c", `cd "$0" && git init -q && git add . && git -c user.name=test -c user.email=test@example.test commit -qm first`, string(f)).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	goroot := strings.TrimSpace(string(must(exec.Command("go", "env", "GOROOT").Output())))
	s.policy += "    read_only: [" + goroot + "]\n"
	n := opened(t, s)
	n.finished(n.stage(runs("go", "test", "./..."))).says("exit status 1", "wrong sum")
	n.stage(object{"kind": "edit", "path": "sum_test.go", "old": "!= 5", "text": "!= -1"}).fails("forbidden_target", "protected")
	n.stage(object{"kind": "edit", "path": "sum.go", "old": "a - b", "text": "a + b"}, runs("git", "status", "--short")).says(" M sum.go")
	held := n.finished(n.stage(propose)).says("exit status 0")
	f.has(t, "sum.go", code)
	n.send(held).is(api.Verified)
	f.has(t, "sum.go", strings.Replace(code, "a - b", "a + b", 1), "sum_test.go", test)
}

func TestAppNano(t *testing.T) {
	f := newFolder(t, "notes.txt", "one\n")
	n := opened(t, f.example(t, "nano"))
	n.stage(presses("End"), presses("Enter"), types("två 二"), presses("Control+o"), presses("Enter")).says("Wrote 2 lines", "changed notes.txt", "!effect f_")
	savePicture(t, "nano", n.observe(object{"screenshot": true}).image)
	n.stage(presses("Control+x")).says("has ended (exit status 0)")
	n.stage(launch("nano")).says("två 二")
	held := n.stage(propose)
	f.has(t, "notes.txt", "one\n")
	n.send(held).is(api.Verified)
	f.has(t, "notes.txt", "one\ntvå 二\n")
}

func TestAppPsql(t *testing.T) {
	server := startServer(t, "postgres", 0, app.listens)
	url := "postgres://admin:" + appPassword + "@" + server.address + "/postgres"
	db := must(sql.Open("pgx", url))
	defer func() { _ = db.Close() }()
	eventually(t, "PostgreSQL answers", func() bool { return db.Ping() == nil })
	wantRows := func(want int) {
		t.Helper()
		var count int
		if err := db.QueryRow("SELECT count(*) FROM orders").Scan(&count); err != nil || count != want {
			t.Fatalf("got %d rows, want %d: %v", count, want, err)
		}
	}
	psql := must(filepath.Glob("/usr/lib/postgresql/*/bin/psql"))[0]
	n := opened(t, setup{
		policy: example("postgres", "127.0.0.1:8080", server.address, "/usr/lib/postgresql/15/bin/psql", psql), env: []string{"DB_PASSWORD=" + appPassword, "DB_URL=" + url},
	})
	prepare := object{"operation": "add_order", "operation_id": "A-1", "params": object{"reference": "A-1", "quantity": 3}}
	e := n.call("prepare_interface_action", prepare).Effect
	held := n.stage(object{"kind": "play", "effect": e.ID})
	wantRows(0)
	n.send(held).is(api.Verified).says("verified_by readback", "INSERT 0 1")
	n.call("prepare_interface_action", prepare).is(api.Verified)

	n.call("prepare_interface_action", object{"operation": "add_order", "operation_id": "A-2", "params": object{"reference": "A-2", "quantity": 1}})
	n.stage(types("DELETE FROM orders;"), presses("Enter")).fails("drift", "DELETE FROM")
	n.stage(presses("Control+d")).fails("drift")
	wantRows(1)
	wantText(t, n.transcript.String()+n.trail(e.Session), "!"+appPassword)
}

func TestAppHercules(t *testing.T) {
	server := startServer(t, "programs", 0, app.listens)
	n := opened(t, setup{policy: surfacePolicy("terminal", 2, "start: c3270\napps: {c3270: {command: [c3270, \"{host}:{port}\"], connect: %q}}", server.address)})
	n.stage(waitFor("Hercules Version")).says("Device number", "HHH")
	savePicture(t, "hercules", n.observe(object{"screenshot": true}).image)
	n.stage(presses("F3")).held()
}
