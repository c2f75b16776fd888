package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func procFile(pid int, name string) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
	return string(text)
}

func isAlive(pid int) bool {
	status := procFile(pid, "status")
	return status != "" && !strings.Contains(status, "State:\tZ")
}

func anyAlive(pids []int) bool { return slices.ContainsFunc(pids, isAlive) }

func descendants(pid int) (found []int) {
	for _, file := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))) {
		children, _ := os.ReadFile(file)
		for field := range strings.FieldsSeq(string(children)) {
			if child := must(strconv.Atoi(field)); isAlive(child) {
				found = append(append(found, child), descendants(child)...)
			}
		}
	}
	return found
}

func TestTheBrowserIsSealed(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := start(t, setup{flags: []string{"--allow", s.URL}, env: []string{"CANARY=planted-value"}})
	n.navigate(s.URL).ok()
	renderers := 0
	for _, pid := range descendants(n.cmd.Process.Pid) {
		command, status := procFile(pid, "cmdline"), procFile(pid, "status")
		wantText(t, command+status+procFile(pid, "environ"), "!--no-sandbox", "!Uid:\t0\t", "!planted-value")
		if strings.Contains(command, "--type=renderer") {
			renderers++
			eventually(t, "Chromium's own sandbox is on", func() bool { return strings.Contains(procFile(pid, "status"), "Seccomp:\t2") })
		}
	}
	if renderers == 0 {
		t.Error("found no renderer")
	}
	sandboxed := descendants(n.cmd.Process.Pid)
	if err := n.client.Close(); err != nil {
		t.Errorf("when its client hung up: %v", err)
	}
	eventually(t, "no browser survives", func() bool { return !anyAlive(sandboxed) })
}

func TestSessionsShareNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.HandleFunc("/set", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Set-Cookie", "who=first; Max-Age=999")
		html(`<script>localStorage.who = 'first'</script>`)(w, r)
	})
	s.page("/get", `<script>document.write('I am ' + document.cookie + localStorage.who)</script>`)
	n := allow(t, s.URL)
	first, second := n.call("open_session", object{}).Session, n.call("open_session", object{}).Session
	n.session = first
	n.navigate("/set").ok()
	n.session = second
	n.navigate("/get").ok().says("I am undefined")
	n.session = first
	n.navigate("/get").ok().says("I am who=firstfirst")
}

func TestNoSealNoSession(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	broken := must(os.MkdirTemp("/tmp", "interlock-bwrap-")) // where the sandbox's user can reach it
	t.Cleanup(func() { _ = os.RemoveAll(broken) })
	script := "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1\n"
	if os.Chmod(broken, 0o755) != nil || os.WriteFile(filepath.Join(broken, "bwrap"), []byte(script), 0o755) != nil {
		t.Fatal("cannot write the stand-in")
	}
	for _, c := range [][2]string{
		{"PATH=" + t.TempDir(), "Install the bubblewrap package"},
		{"PATH=" + broken + ":" + os.Getenv("PATH"), "No permissions to create new namespace"},
		{"INTERLOCK_BROWSER=/no/such/browser", "--browser"},
		{"INTERLOCK_BROWSER=/bin/true", "Check that it is Chromium"},
	} {
		n := start(t, setup{flags: []string{"--allow", s.URL}, env: c[:1]})
		n.navigate(s.URL).fails("unavailable", c[1])
		if out, err := n.command("doctor").Output(); err == nil || !strings.Contains(string(out), c[1]) {
			t.Errorf("doctor with %s: %v: %s", c[0], err, out)
		}
	}
	s.want(0, "")
}

func TestABadPageEndsOnlyItsOwnSession(t *testing.T) {
	long(t)
	t.Parallel() // a hang takes 20 seconds to be called one
	s := newSite(t)
	n := allow(t, s.URL)
	bystander := n.call("open_session", object{}).Session
	for script, cause := range map[string]string{
		`for (;;) {}`: "stopped responding",
		// Buffers take up the limit untouched. Filling all of it can take longer than a hang.
		`const all = []; try { for (;;) all.push(new ArrayBuffer(1e8)) } catch {} for (;;) all.push(new Array(1e7).fill(1.5))`: "more memory",
	} {
		n.session = n.call("open_session", object{}).Session
		n.navigate(s.page("/"+strconv.Itoa(len(script)), `<button onclick="`+script+`">Go</button>`)).ok()
		n.stage(n.click(`button "Go"`)).fails("session_ended", cause)
	}
	n.session = bystander
	n.observe(object{}).says("Thank you")
}
