package e2e

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"interlock/api"
)

func TestUnsealedIsStillGatedAndIsMarked(t *testing.T) {
	t.Parallel()
	s, other, uploads := newSite(t), newSite(t), t.TempDir()
	if err := os.WriteFile(filepath.Join(uploads, "invoice.txt"), []byte("forty euros"), 0o600); err != nil {
		t.Fatal(err)
	}
	s.page("/new", `<img src="`+other.URL+`/pixel"><a href="/report">Report</a>
		<form method="post" action="/orders" enctype="multipart/form-data"><input type="file" name="f" aria-label="Invoice"><button>Save</button></form>`)
	s.HandleFunc("GET /report", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", `attachment; filename="report.txt"`)
		_, _ = io.WriteString(w, "totals")
	})
	policy := policyFor(s.URL, 2, "downloads: true\nuploads: "+uploads)
	n := start(t, setup{policy: policy, flags: []string{"--unsealed"}, env: []string{"PATH=" + t.TempDir(), "CANARY=planted-value"}})
	session := n.navigate("/new").ok().Session
	n.stage(n.click(`link "Report"`)).ok().says("report.txt")
	held := n.stage(n.on("upload", `button "Invoice"`, object{"paths": []string{"invoice.txt"}}), n.click(`button "Save"`))
	s.want(0, "POST")
	e := n.send(held).is(api.Unknown).Effect
	wantText(t, s.want(1, "POST")[0].body, "forty euros")
	other.want(0, "")

	wantText(t, n.stderr.String(), "--unsealed: the browser runs with no sandbox")
	wantText(t, n.cli("receipt", "get", e.ID), `"unsealed": true`, `\"unsealed\":true`)
	wantText(t, n.trail(session), " (unsealed)")
	n.signedIn().open(n.url + "/console/effects/" + e.ID).sees("ran unsealed").open(n.url + "/console/sessions/" + session).sees("runs unsealed")
	wantText(t, n.cli("doctor", "--unsealed"), "n/a   bubblewrap", "(unsealed) can reach the network")

	browser, started := descendants(n.cmd.Process.Pid), ""
	for _, pid := range browser {
		started += procFile(pid, "cmdline") + procFile(pid, "status") + procFile(pid, "environ")
	}
	wantText(t, started, "!--no-sandbox", "!Uid:\t0\t", "!planted-value")
	profile := regexp.MustCompile(`--user-data-dir=(/[^\x00 ]+)/profile`).FindStringSubmatch(started)[1]
	n.call("close_session", object{})
	eventually(t, "the browser and its profile are gone", func() bool {
		_, err := os.Stat(profile)
		return os.IsNotExist(err) && !anyAlive(browser)
	})
}

// The host is a user namespace in which no more can be made.
func TestAHostWithNoNamespaces(t *testing.T) {
	t.Parallel()
	onHost := func(args ...string) (string, error) {
		program := must(os.Open(binary)) // its folder is closed to other users
		defer func() { _ = program.Close() }()
		argv := []string{"bwrap", "--unshare-user", "--disable-userns", "--dev-bind", "/", "/", "--tmpfs", "/tmp", "--chdir", "/", "/proc/self/fd/3"}
		if os.Geteuid() == 0 {
			argv = append([]string{"setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"}, argv...)
		}
		cmd := exec.Command(argv[0], append(argv[1:], args...)...)
		cmd.ExtraFiles, cmd.Env = []*os.File{program}, append(os.Environ(), "TMPDIR=/tmp", "INTERLOCK_DATA=/tmp/data", "INTERLOCK_LISTEN=127.0.0.1:0")
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	out, err := onHost("demo", "--approve")
	if wantText(t, out, "could not be sealed", "--unsealed", "!has 1 order"); err == nil {
		t.Error("it ran with no seal, unasked")
	}
	out, err = onHost("demo", "--approve", "--unsealed")
	if wantText(t, out, "has 1 order", "state        verified"); err != nil {
		t.Error(err)
	}
	out, _ = onHost("doctor", "--unsealed")
	wantText(t, out, "with --no-sandbox (unsealed)")
}
