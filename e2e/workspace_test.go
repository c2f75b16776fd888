package e2e

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"interlock/api"
	"interlock/internal/storage/store/storetest"
)

// A folder is a host's folder that a target works on.
type folder string

func newFolder(t *testing.T, nameText ...string) folder {
	f := folder(t.TempDir())
	for i := 0; i < len(nameText); i += 2 {
		if err := os.MkdirAll(filepath.Dir(f.path(nameText[i])), 0o755); err != nil {
			t.Fatal(err)
		}
		write(t, f.path(nameText[i]), nameText[i+1])
	}
	return f
}

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

// run runs shell code in the folder, on the host.
func (f folder) run(t *testing.T, code string) string {
	t.Helper()
	out, err := exec.Command("sh", "-ec", `cd "$0"; `+code, string(f)).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v: %s", code, err, out)
	}
	return string(out)
}

const noFile = "(no file)"

func (f folder) has(t *testing.T, nameText ...string) {
	t.Helper()
	for i := 0; i < len(nameText); i += 2 {
		data, err := os.ReadFile(f.path(nameText[i]))
		if os.IsNotExist(err) {
			data = []byte(noFile)
		}
		if string(data) != nameText[i+1] {
			t.Fatalf("the host's %s is %q, want %q", nameText[i], data, nameText[i+1])
		}
	}
}

func surfacePolicy(surface string, level int, more string, args ...any) string {
	return fmt.Sprintf("version: 1\ntargets:\n  app:\n    surface: %s\n    level: %d\n    admission: %s\n    %s\n",
		surface, level, admission, strings.ReplaceAll(strings.TrimSpace(fmt.Sprintf(more, args...)), "\n", "\n    "))
}

// workspace is for a folder whose check.sh is the test. Sh runs any script, so only the sandbox stands in its way.
func (f folder) workspace(level int, more string) setup {
	return setup{policy: surfacePolicy("workspace", level, "root: %s\ncommands: [sh *, rm *, find *, git *, cat notes.txt]\nprotect: [check.sh]\nverify: [sh, check.sh]\n%s", f, more)}
}

func opened(t *testing.T, s setup) *node {
	t.Helper()
	n := start(t, s)
	n.call("open_session", object{"task": "Mend the notes"})
	return n
}

func writeFile(path, text string) object { return object{"kind": "write", "path": path, "text": text} }
func runs(argv ...string) object         { return object{"kind": "run", "argv": argv} }

var propose = object{"kind": "propose"}

// script runs shell code in the sandbox, from a file that no patch has.
func (a *agent) script(code string) result {
	a.t.Helper()
	return a.stage(writeFile("try.sh", "rm try.sh\n"+code), runs("sh", "try.sh"))
}

func TestAPatchIsTestedApprovedAppliedAndReversed(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "notes.txt", "one\ntwo\n", "old/gone.txt", "bye\n", "check.sh", "grep -c three notes.txt")
	n := opened(t, f.workspace(3, ""))
	n.observe(object{}).says("old/gone.txt", "a patch must pass sh check.sh")
	n.observe(object{"path": "notes.txt"}).says("2|two")
	n.observe(object{"find": "BYE"}).says("old/gone.txt:1|bye")
	n.stage(propose).fails("invalid_action", "no file has changed")

	n.stage(writeFile("new/<b>.txt", "hello\n"), propose).fails("precondition_failed", "exit status 1")
	n.stage(object{"kind": "edit", "path": "notes.txt", "old": "o", "text": "0"}).fails("invalid_action", "2 times")
	held := n.stage(object{"kind": "edit", "path": "/work/notes.txt", "old": "two", "text": "three"}, object{"kind": "delete", "path": "old/gone.txt"}, propose)
	e := n.commit(held.says("exit status 0").held())
	f.has(t, "notes.txt", "one\ntwo\n", "old/gone.txt", "bye\n", "new/<b>.txt", noFile)
	n.wantStatus(422, "approver", "POST /v1/effects/"+e.ID+"/approve", approval(e, "notes.txt", "other"))
	n.signedIn().open(e.ApprovalURL).sees("- two", "+ three", "new/<b>.txt, added", "Passed in a fresh sandbox: sh check.sh", "!Add a field").
		picture("patch").click("button", "Approve & Submit")
	n.readback(e).is(api.Verified).says("verified_by readback", "!changes, only")
	f.has(t, "notes.txt", "one\nthree\n", "old/gone.txt", noFile, "old", noFile, "new/<b>.txt", "hello\n")
	if mode := must(os.Stat(f.path("notes.txt"))).Mode(); mode != 0o600 {
		t.Errorf("the mode became %s", mode)
	}

	n.send(n.stage(object{"kind": "propose", "effect": e.ID})).is(api.Verified)
	f.has(t, "notes.txt", "one\ntwo\n", "old/gone.txt", "bye\n", "new", noFile)
	if mode := must(os.Stat(f.path("old/gone.txt"))).Mode(); mode != 0o600 {
		t.Errorf("a private file came back as %s", mode)
	}
	n.readback(e).is(api.Compensated)
	n.stage(runs("cat", "notes.txt")).says("two", "!changes")
	n.stage(object{"kind": "propose", "effect": e.ID}).fails("conflict")
}

func TestAPatchCannotCheatItsTest(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "notes.txt", "one\n", "check.sh", "test -e /tmp/flag || test -e build/flag", ".git/config", "[remote]\nurl = https://me:canary@example.test/r\n", "docs/a", "")
	n := opened(t, f.workspace(3, "ignore: [build]"))
	n.observe(object{"path": ".git/config"}).says("https://example.test/r", "!canary")
	n.stage(writeFile("check.sh", "true")).fails("forbidden_target", "protected")
	n.stage(writeFile("sub/.GIT/hooks/pre-commit", "x")).fails("forbidden_target", "protected")
	n.script("echo two >notes.txt; mkdir build; touch /tmp/flag build/flag .git/planted; sh check.sh").ok().says("exit status 0")
	n.stage(propose).fails("precondition_failed")
	for code, cause := range map[string]string{"ln -s /etc link": "link", "mkfifo pipe": "pipe", "ln notes.txt twin": "twin"} {
		n.script(code).ok()
		n.stage(propose).fails("forbidden_target", "cannot be in a patch")
		n.stage(object{"kind": "delete", "path": cause}).ok()
	}
	n.script("echo true >check.sh; touch docs/check.sh").ok()
	n.stage(propose).fails("forbidden_target", "check.sh is protected")
	n.stage(writeFile("check.sh", "test -e /tmp/flag || test -e build/flag"), object{"kind": "delete", "path": "docs/check.sh"}).ok().says("!cannot be proposed")
	f.has(t, "notes.txt", "one\n", ".git/planted", noFile)

	untested := opened(t, setup{policy: surfacePolicy("workspace", 2, "root: %s", f)})
	untested.stage(writeFile("notes.txt", "two"), propose).fails("level_denied", "no verify command")
	untested.stage(object{"kind": "delete", "path": "notes.txt"}).fails("level_denied")
}

func TestAPatchNeedsItsOriginals(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "a.txt", "one\n", "b.txt", "one\n", "check.sh", "true")
	n := opened(t, f.workspace(3, ""))
	e := n.commit(n.stage(writeFile("a.txt", "two\n"), writeFile("b.txt", "two\n"), propose).held())
	write(t, f.path("b.txt"), "someone else's\n")
	n.wantStatus(409, "approver", "POST /v1/effects/"+e.ID+"/approve", approval(e))
	n.readback(e).is(api.Denied).says("b.txt")
	n.stage(propose).fails("drift", "b.txt")
	f.has(t, "a.txt", "one\n", "b.txt", "someone else's\n")
}

// The kill comes as soon as the first file has been replaced.
func TestAPatchSurvivesACrashHalfway(t *testing.T) {
	long(t)
	t.Parallel()
	f := newFolder(t, "check.sh", "true")
	s := f.workspace(3, "")
	s.place = storetest.Place{Dir: t.TempDir()}
	n := opened(t, s)
	n.script("for i in $(seq 100 550); do mkdir d$i; echo $i >d$i/f; done").ok()
	e := n.commit(n.stage(propose).held())
	approver := serve(t, s)
	approver.key("approver")
	approved := make(chan struct{})
	go func() {
		defer close(approved)
		approver.api("approver", "POST /v1/effects/"+e.ID+"/approve", approval(e))
	}()
	for _, err := os.Stat(f.path("d100/f")); err != nil; _, err = os.Stat(f.path("d100/f")) {
		select {
		case <-approved:
			t.Fatal("the patch was not applied")
		default:
		}
	}
	_ = n.cmd.Process.Kill()
	f.has(t, "d550/f", noFile)
	eventually(t, "another process finishes it", func() bool {
		return strings.Contains(approver.wantStatus(200, "auditor", "GET /v1/effects/"+e.ID, nil), `"verified"`)
	})
	<-approved
	if f.has(t, "d550/f", "550\n"); len(must(os.ReadDir(string(f)))) != 452 {
		t.Error("something was left behind")
	}
}

func TestNothingEscapesAWorkspace(t *testing.T) {
	t.Parallel()
	outside := newFolder(t, "secret", "canary")
	f := newFolder(t, "src/notes.txt", "one\n", "src/.env", "canary", "private/pay", "canary", "check.sh", "true")
	socket := must(net.Listen("unix", f.path("src/socket")))
	defer func() { _ = socket.Close() }()
	if err := errors.Join(os.Chmod(string(outside), 0o777), os.Symlink(string(outside), f.path("src/link")), os.Link(outside.path("secret"), f.path("src/twin")), syscall.Mkfifo(f.path("src/pipe"), 0o666)); err != nil {
		t.Fatal(err)
	}
	admitted, trust := newTLSSite(t)
	other := newSite(t)
	admitted.page("/", "from the site")
	s := f.workspace(3, fmt.Sprintf("folders: [src, check.sh, try.sh]\norigins: [%q]", admitted.URL))
	s.policy = strings.Replace(s.policy, "[sh *,", "[sh *, curl *, apt-get *,", 1)
	s.place.Dir, s.env = f.path("src/data"), append([]string{"HOST_TOKEN=canary"}, trust...)
	n := opened(t, s)

	for _, path := range []string{"../secret", outside.path("secret"), "src/link/secret", "src/link", "src/twin", "src/pipe", "src/.env", "private/pay", "src/data/master.key"} {
		if r := n.try("observe_interface", object{"path": path}); r.Error == nil {
			t.Errorf("%s was read: %s", path, r.text)
		}
		if r := n.stage(writeFile(path, "x"), propose); r.Error == nil {
			t.Errorf("%s was proposed: %s", path, r.text)
		}
		n.stage(object{"kind": "delete", "path": path})
	}
	n.call("open_session", object{})
	n.observe(object{"find": "anar"}).says("nothing matches")
	n.script(fmt.Sprintf(`env; grep -rs anary . %[1]s %[2]s /root /home; ls src/data src/socket; echo x >src/link/new; echo x >%[2]s/new; touch /usr/new
		curl -sS %[3]s; curl -sS --noproxy '*' %[3]s; echo done`, outside, f, other.URL)).says("done", "!master.key", "Read-only")
	if strings.Contains(n.transcript.String(), "canary") || other.connections.Load() > 0 {
		t.Errorf("something got out, or in: %s", n.transcript.String())
	}
	outside.has(t, "secret", "canary", "new", noFile)
	f.has(t, "new", noFile)

	n.stage(runs("apt-get", "install", "nano")).fails("level_denied", "needs level 4")
	n.stage(runs("curl", "-sS", admitted.URL)).says("from the site")
	held := n.stage(runs("curl", "-sS", "-d", "qty=3", admitted.URL+"/orders")).says("still running")
	admitted.want(0, "POST")
	n.send(held).says("exit status 0")
	admitted.wantBody("qty=3")
}

func TestCommandsAreListedAndBounded(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "notes.txt", "one\n", "check.sh", "true")
	s := f.workspace(3, "limits: {command: 3s, output: 1MiB, disk: 8MiB, processes: 40}")
	n := opened(t, s)
	n.stage(runs("cat", "notes.txt", "check.sh")).fails("level_denied", "not a listed command")
	n.stage(runs("rm", "-fr", ".")).fails("prohibited")
	n.stage(runs("find", ".", "-name", "x; touch y", "$(touch z)")).says("!added")
	n.script("setsid sleep 100 & echo started").says("exit status 0")
	n.script("cat /proc/[0-9]*/comm; kill -9 1; kill 1; cat /proc/1/environ; echo alive").says("!sleep", "alive", "Permission denied")
	n.script("unshare -Ur true; echo status $?").says("status 1")
	n.script("sleep 100").says("ran for longer than 3s")
	if r := n.script("yes").says("wrote more than 1.0 MiB", "left out"); len(r.View) > 16_000 {
		t.Errorf("the view has %d bytes", len(r.View))
	}
	n.script("head -c 20M /dev/zero >big; rm big").says("No space left")
	n.script("for i in $(seq 60); do sleep 9 & done; echo all started").says("!all started")
	n.stage(runs("cat", "notes.txt")).says("one")

	s.policy += "    sha256: {sh: " + strings.Repeat("a", 64) + "}\n"
	start(t, s).try("open_session", object{}).fails("prohibited", "the policy pins")
}

func TestAMountedFolderDoesNotShowInterlocksOwn(t *testing.T) {
	t.Parallel()
	tools := newFolder(t, "tool", "usable", "data/planted", "canary", "checkout/private", "canary", "checkout/check.sh", "true")
	if err := exec.Command("chmod", "-R", "a+rX", tools.path("..")).Run(); err != nil {
		t.Fatal(err)
	}
	s := folder(tools.path("checkout")).workspace(3, fmt.Sprintf("folders: [check.sh, try.sh]\nread_only: [%s]", tools))
	s.place.Dir = tools.path("data")
	opened(t, s).script("grep -rs -e usable -e anary "+string(tools)).says("tool:usable", "!canary")
}

// The limit leaves room for an init that was built with the race detector.
func TestMemoryIsBoundedForAllProcessesTogether(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "notes.txt", "one\n", "check.sh", "true")
	n := opened(t, f.workspace(3, "limits: {memory: 768MiB}"))
	n.script("for i in 1 2 3; do (head -c 300M /dev/zero; sleep 100) | tail & done; wait").says("used more than 768 MiB")
	// No resource limit counts shared memory.
	n.script(fmt.Sprintf("perl -e 'syscall(%d, 0, 900 << 20, %d, %d, -1, 0); sleep 30'",
		syscall.SYS_MMAP, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED|syscall.MAP_ANON|syscall.MAP_POPULATE)).says("used more than 768 MiB")
	n.stage(runs("cat", "notes.txt")).says("one")
}

func TestInterlocksKeysStayOutOfAWorkspace(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "check.sh", "true")
	s := f.workspace(3, "")
	s.env = []string{"INTERLOCK_MASTER_KEY=" + f.path("master")}
	issueCertificate(t, string(f))
	s.flags = []string{"--tls-cert", f.path("cert.pem"), "--tls-key", f.path("key.pem")}
	n := start(t, s)
	n.cli("master-key", "rotate")
	n.call("open_session", object{})
	n.script("ls").says("check.sh", "cert.pem", "!key.pem", "!master")

	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(f.path("master"), link); err != nil {
		t.Fatal(err)
	}
	s.place, s.env = n.place, []string{"INTERLOCK_MASTER_KEY=" + link}
	opened(t, s).script("ls").says("check.sh", "!master")
}
