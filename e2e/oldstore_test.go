package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"interlock/api"
	"interlock/internal/core/effect"
	"interlock/internal/storage/store/storetest"
)

var writeStore = flag.String("write-store", "", "first write testdata/stores/`NAME` with this build")

// oldFacts are what the build that wrote a data folder said of it. Its keys open nothing else.
type oldFacts struct {
	Keys map[string]string
	// Effects are by their orders' references.
	Effects map[string]*api.Effect
	// Screenshots are the SHA-256 of the pictures, by their routes.
	Screenshots map[string]string
	// Records counts each session's audit records.
	Records map[string]int
}

func (n *node) decode(route string, into any) {
	n.t.Helper()
	if err := json.Unmarshal([]byte(n.wantStatus(200, "auditor", route, nil)), into); err != nil {
		n.t.Fatal(err)
	}
}

func (n *node) pictureDigest(route string) string {
	var picture struct{ Data []byte }
	if n.decode(route, &picture); len(picture.Data) == 0 {
		n.t.Fatalf("%s is empty", route)
	}
	return fmt.Sprintf("%x", sha256.Sum256(picture.Data))
}

func (n *node) countRecords(session string) int {
	var trail struct{ Events []object }
	n.decode("GET /v1/sessions/"+session+"/events", &trail)
	return len(trail.Events)
}

func writeOldStore(t *testing.T, dir string) {
	n := start(t, newShop(t).setup("person"))
	n.key("agent")
	n.cli("retention", "--screenshots", "36500", "--downloads", "36500", "--records", "36500") // or the years would empty it
	facts := oldFacts{Keys: n.keys, Effects: map[string]*api.Effect{}, Screenshots: map[string]string{}, Records: map[string]int{}}
	for _, reference := range []string{"verified", "partly", "erased"} {
		n.session = n.call("open_session", object{"task": "Place an order"}).Session
		e := n.commit(n.play(reference))
		n.approve(e)
		n.readback(e)
		if n.call("close_session", object{}); reference == "erased" {
			n.wantStatus(200, "admin", "POST /v1/sessions/"+n.session+"/erase", nil)
		} else {
			for _, route := range n.screenshotRoutes(n.session) {
				facts.Screenshots[route] = n.pictureDigest(route)
			}
		}
		facts.Effects[reference], facts.Records[n.session] = &api.Effect{}, n.countRecords(n.session)
		n.decode("GET /v1/effects/"+e.ID, facts.Effects[reference])
	}
	receipt, checkpoint := n.cli("receipt", "get", facts.Effects["verified"].ID), n.cli("audit", "checkpoint")
	data := filepath.Join(dir, "data")
	if err := errors.Join(n.client.Close(), os.RemoveAll(dir), os.CopyFS(filepath.Join(data, "evidence"), os.DirFS(filepath.Join(n.place.Dir, "evidence"))),
		n.place.Open(t).Snapshot(t.Context(), filepath.Join(data, "interlock.db")),
		os.WriteFile(filepath.Join(data, "master.key"), must(os.ReadFile(filepath.Join(n.place.Dir, "master.key"))), 0o644),
		os.WriteFile(filepath.Join(dir, "receipt.json"), []byte(receipt+"\n"), 0o644), os.WriteFile(filepath.Join(dir, "checkpoint"), []byte(checkpoint+"\n"), 0o644),
	); err != nil {
		t.Fatal(err)
	}
	writeJSON(t, filepath.Join(dir, "facts.json"), facts)
}

// A released folder is never written again: a change that cannot open it needs a migration.
func TestOldStoresOpenWhole(t *testing.T) {
	t.Parallel()
	const stores = "testdata/stores"
	if *writeStore != "" {
		writeOldStore(t, filepath.Join(stores, filepath.Base(*writeStore)))
	}
	for _, entry := range must(os.ReadDir(stores)) {
		t.Run(entry.Name(), func(t *testing.T) { openOldStore(t, filepath.Join(stores, entry.Name())) })
	}
}

func openOldStore(t *testing.T, dir string) {
	var facts oldFacts
	s := newShop(t)
	config := s.setup("person")
	config.place = storetest.Place{Dir: t.TempDir()}
	if err := errors.Join(json.Unmarshal(must(os.ReadFile(filepath.Join(dir, "facts.json"))), &facts), os.CopyFS(config.place.Dir, os.DirFS(filepath.Join(dir, "data")))); err != nil {
		t.Fatal(err)
	}
	if len(facts.Effects) == 0 || len(facts.Screenshots) == 0 || len(facts.Records) == 0 {
		t.Fatalf("there is nothing to compare with: %+v", facts)
	}
	n := start(t, config)
	n.keys = facts.Keys
	wantText(t, n.cli("retention"), "screenshots 36500 days, downloads 36500, records 36500")
	n.wantStatus(403, "agent", "GET /v1/effects", nil) // and not 401

	essence := func(e *api.Effect) string {
		text := fmt.Sprint(e.ID, e.Session, e.State, e.Reason, e.OperationID, e.Params, e.Digest, e.Approval, e.Sent, e.Readback, e.VerifiedBy, e.Erased)
		for _, f := range e.Fields {
			text += " " + f.Name + "=" + f.Value
		}
		return text
	}
	for reference, was := range facts.Effects {
		var now api.Effect
		if n.decode("GET /v1/effects/"+was.ID, &now); essence(&now) != essence(was) {
			t.Errorf("got %s\nwant %s", essence(&now), essence(was))
		}
		if spent := n.prepare(reference, 3).is(was.State).Effect; spent.ID != was.ID {
			t.Errorf("the operation id of %s now belongs to %s", was.ID, spent.ID)
		}
	}
	s.want(0, "POST")
	for session, count := range facts.Records {
		wantText(t, n.wantStatus(200, "auditor", "GET /v1/sessions/"+session, nil), `"ended"`)
		if got := n.countRecords(session); got != count {
			t.Errorf("session %s has %d records, and had %d", session, got, count)
		}
	}
	for route, digest := range facts.Screenshots {
		if n.pictureDigest(route) != digest {
			t.Errorf("%s has changed", route)
		}
	}

	key := strings.TrimSpace(n.cli("audit", "key"))
	n.cli("receipt", "verify", filepath.Join(dir, "receipt.json"), "--public-key", key)
	was := must(effect.OpenReceipt(must(os.ReadFile(filepath.Join(dir, "receipt.json"))), key)).Statement
	now := must(effect.OpenReceipt([]byte(n.cli("receipt", "get", was.Effect)), key)).Statement
	if now.SentDigest != was.SentDigest || now.Release != was.Release || now.Approval.By.ID != was.Approval.By.ID || now.Unsealed {
		t.Errorf("the receipt is now %+v, and was %+v", now, was)
	}
	n.cli("audit", "verify", "--checkpoint", filepath.Join(dir, "checkpoint"))
}
