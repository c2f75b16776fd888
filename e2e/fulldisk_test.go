package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

// The commands run on a small disk of their own, which one of them fills.
func TestASwitchIsThrownOnAFullDisk(t *testing.T) {
	t.Parallel()
	const script = `i() { "$0" "$@" --data "$DISK/data"; }
		"$0" serve --warm=false --allow http://127.0.0.1:9 --listen 127.0.0.1:0 --data "$DISK/data" 2>"$LOG" &
		until [ -s "$DISK/data/interlock.db.reserve" ] && url=$(grep -om1 'http://127.0.0.1:[0-9]*' "$LOG"); do sleep 0.1; done
		ready() { curl -so /dev/null -w 'ready %{http_code}\n' "$url/readyz"; }
		ready
		cat /dev/zero >"$DISK/filler"
		ready
		i switch off writes --reason "the disk is full" >/dev/null
		i switch list
		i audit verify
		kill $!`
	disk := t.TempDir()
	cmd := exec.CommandContext(t.Context(), "bwrap", "--dev-bind", "/", "/", "--die-with-parent", "--size", "60000000", "--tmpfs", disk, "sh", "-c", script, binary)
	cmd.Env = append(os.Environ(), "DISK="+disk, "LOG="+filepath.Join(t.TempDir(), "log"))
	out, err := cmd.CombinedOutput()
	if wantText(t, string(out), "ready 200", "No space left", "ready 503", "the disk is full", "!interlock:"); err != nil {
		t.Error(err)
	}
}

func TestASessionStopsThoughNothingCanBeStored(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	e := n.commit(n.order(s.page("/new", orderForm), "A", "1").held())
	n.key("approver")
	n.limitFiles(1)
	wantText(t, n.wantStatus(503, "approver", "POST /v1/sessions/"+e.Session+"/stop", nil), "has ended the sessions all the same")
	n.wantStatus(503, "", "GET /readyz", nil)
	n.limitFiles(unix.RLIM_INFINITY)
	n.wantStatus(200, "", "GET /readyz", nil)
	n.api("approver", "POST /v1/effects/"+e.ID+"/approve", approval(e))
	n.awaitEnd(e.Session)
	s.want(0, "POST")
}

// limitFiles keeps the node from writing any file beyond that size.
func (n *node) limitFiles(size uint64) {
	if err := unix.Prlimit(n.cmd.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil); err != nil {
		n.t.Fatal(err)
	}
}
