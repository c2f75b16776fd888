package e2e

import (
	"errors"
	"flag"
	"io"
	"net/http"
	"net/http/cookiejar"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"interlock/api"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

var records = flag.Int("records", 20_000, "how many audit records TestALargeLog makes")

// TestALargeLog reports how long each page takes and what verifying costs, and asserts neither.
func TestALargeLog(t *testing.T) {
	long(t)
	aloneIfSized(t, "records")
	const perSession = 100
	s := newShop(t)
	n := start(t, s.setup("none"))
	e := n.readback(n.commit(n.play("A"))).is(api.Verified).Effect

	db := n.place.Open(t)
	log := audit.New(db, must(keyring.Open(t.Context(), filepath.Join(n.place.Dir, "master.key"), db)))
	for range *records / perSession / 10 {
		if err := db.Write(t.Context(), "local", func(tx *store.Tx) (err error) {
			for i := 0; i < 10 && err == nil; i++ {
				id := store.NewID("s")
				entries := slices.Repeat([]audit.Entry{{Session: id, Content: passed{"method": "GET", "url": s.URL + "/orders?page=2"}}}, perSession)
				_, err = log.Append(tx, entries...)
				if err = errors.Join(err, tx.AddSession(store.Session{ID: id, Target: "app", OpenedAt: time.Now().UnixMilli(), LeaseUntil: 1})); err == nil {
					_, err = tx.EndSession(id, "done", nil)
				}
			}
			return err
		}); err != nil {
			t.Fatal(err)
		}
	}

	client := &http.Client{Jar: must(cookiejar.New(nil))}
	_ = must(client.Get(n.cli("console"))).Body.Close()
	for _, page := range []string{"", "reconcile", "sessions", "sessions?skip=100", "dashboard", "controls", "effects/" + e.ID, "sessions/" + e.Session, "sessions/" + e.Session + "/timeline"} {
		started := time.Now()
		response := must(client.Get(n.url + "/console/" + page))
		_, _ = io.Copy(io.Discard, response.Body)
		if _ = response.Body.Close(); response.StatusCode != http.StatusOK {
			t.Errorf("/console/%s: %s", page, response.Status)
		}
		t.Logf("/console/%s: %d ms", page, time.Since(started).Milliseconds())
	}
	verify, started := n.command("audit", "verify"), time.Now()
	out, err := verify.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	t.Logf("%s in %.1f s, and at most %d MiB", out, time.Since(started).Seconds(), verify.ProcessState.SysUsage().(*syscall.Rusage).Maxrss>>10)
}

type passed map[string]any

func (passed) EventKind() string { return "request.pass" }
