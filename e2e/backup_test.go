package e2e

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"interlock/api"
	"interlock/internal/core/incident"
	"interlock/internal/storage/store/storetest"
)

// screenshotRoutes returns the routes of a session's stored screenshots, once it has one.
func (n *node) screenshotRoutes(session string) (routes []string) {
	eventually(n.t, "a screenshot is stored", func() bool {
		for _, found := range regexp.MustCompile(`"handle":"(screenshot_\w+)","sha256"`).FindAllStringSubmatch(n.trail(session), -1) {
			routes = append(routes, "GET /v1/sessions/"+session+"/evidence/"+found[1])
		}
		return routes != nil
	})
	return routes
}

// copyDatabase restores by PostgreSQL's own tools.
func copyDatabase(t *testing.T, from storetest.Place) storetest.Place {
	to := storetest.Place{Dir: t.TempDir(), Database: regexp.MustCompile(`///\w+`).ReplaceAllString(from.Database, "${0}_restored")}
	from.Exec(t, "CREATE DATABASE "+regexp.MustCompile(`\w+_restored`).FindString(to.Database))
	restore := exec.Command("pg_restore", "--dbname", to.Database)
	restore.Stdin = bytes.NewReader(must(exec.Command("pg_dump", "--format=custom", from.Database).Output()))
	if out, err := restore.CombinedOutput(); errors.Join(err, os.CopyFS(to.Dir, os.DirFS(from.Dir))) != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return to
}

func TestARestoreSendsNothingAgain(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, place storetest.Place) {
		t.Parallel()
		s := newShop(t)
		config := s.setup("person")
		config.place = place
		n := start(t, config)
		n.key("agent@other")
		n.session = n.call("open_session", object{}).Session
		before := n.commit(n.play("before"))
		n.approve(before)
		n.readback(before).is(api.Verified)
		screenshot := n.screenshotRoutes(n.session)[0]
		held := n.commit(n.play("held"))
		n.session = n.call("open_session", object{}).Session
		n.prepare("prepared", 3).is(api.Prepared)

		args := []string{"restore", "--json", "--in-place"}
		if place.Database == "" {
			args[2] = filepath.Join(t.TempDir(), "backup.tar.gz")
			n.cli("backup", args[2], "--with-master-key")
			config.place.Dir = filepath.Join(t.TempDir(), "new")
		} else {
			wantText(t, n.refuses("backup", filepath.Join(t.TempDir(), "backup")), "pg_dump")
			config.place = copyDatabase(t, place)
		}
		n.approve(held) // the backup never learns of this
		s.want(2, "POST")

		var report struct{ Tenants []incident.Restoration }
		if out := prepareNode(t, config, "").cli(args...); json.Unmarshal([]byte(out), &report) != nil || len(report.Tenants) != 2 || len(report.Tenants[0].Unknown) != 2 {
			t.Fatalf("want two tenants, and two unknown effects in the first: %s", out)
		}
		restored := start(t, config)
		restored.keys = n.keys
		wantText(t, restored.cli("switch", "list", "--tenant", "other"), "writes")
		wantText(t, restored.wantStatus(200, "auditor", "GET /v1/sessions?state=live", nil), "!s_")
		restored.wantStatus(200, "auditor", screenshot, nil)
		restored.wantStatus(409, "approver", "POST /v1/effects/"+held.ID+"/approve", approval(held))
		restored.prepare("after", 3).fails("switched_off")

		restored.cli("switch", "lift", report.Tenants[0].Switch)
		restored.prepare("before", 3).is(api.Verified)
		restored.prepare("held", 3).is(api.Unknown).says("restored from a backup")
		prepared := restored.prepare("prepared", 3).is(api.Unknown).Effect
		if place.Database == "" {
			restored.signedIn().open(restored.url+"/console/effects/"+prepared.ID).sees("restored from a backup", "Did it work?")
		}
		restored.wantStatus(200, "approver", "POST /v1/effects/"+held.ID+"/reconcile", object{"applied": true, "note": "It is in the shop."})
		restored.prepare("held", 3).is(api.Verified)
		s.want(2, "POST")
		restored.approve(restored.commit(restored.play("after")))
		s.want(3, "POST")
		restored.cli("audit", "verify")
	})
}

func TestARestoreThatFailsLeavesNoStore(t *testing.T) {
	t.Parallel()
	old, fresh, files := prepareNode(t, setup{}, ""), prepareNode(t, setup{}, ""), t.TempDir()
	file := func(name string, data []byte) string {
		if err := os.WriteFile(filepath.Join(files, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(files, name)
	}
	whole, key := filepath.Join(files, "whole"), filepath.Join(old.place.Dir, "master.key")
	wantText(t, old.refuses("backup", whole), "no audit log here")
	old.key("admin")
	old.cli("backup", whole)
	wantText(t, old.refuses("backup", whole), "already exists")
	wantText(t, old.refuses("restore", whole), "already holds interlock.db")
	old.place.Exec(t, "UPDATE audit_records SET kind = 'x'")
	old.cli("backup", whole+"-tampered")

	data := must(os.ReadFile(whole))
	flipped := bytes.Clone(data)
	flipped[len(flipped)-6]++
	var foreign bytes.Buffer
	zipped := gzip.NewWriter(&foreign)
	archive := tar.NewWriter(zipped)
	if err := errors.Join(archive.WriteHeader(&tar.Header{Name: "evidence/../../stray"}), archive.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	for cause, args := range map[string][]string{
		"unexpected EOF":           {file("short", data[:len(data)/2]), "--master-key", key},
		"invalid checksum":         {file("flipped", flipped), "--master-key", key},
		"which no backup does":     {file("foreign", foreign.Bytes())},
		"holds no master key":      {whole},
		"master key does not open": {whole, "--master-key", file("key", bytes.Repeat([]byte("0"), 64))},
		"is damaged":               {whole + "-tampered", "--master-key", key},
	} {
		wantText(t, fresh.refuses(append([]string{"restore"}, args...)...), cause)
		if len(must(os.ReadDir(fresh.place.Dir))) > 0 {
			t.Fatalf("after %q, the data folder is not empty", cause)
		}
	}
	fresh.cli("restore", whole, "--master-key", key)
	wantText(t, fresh.cli("key", "list", "--master-key", key), "admin")
}

func TestAnOlderBinaryRefusesANewerStore(t *testing.T) {
	t.Parallel()
	n := prepareNode(t, setup{}, "")
	n.key("admin")
	n.place.Exec(t, "INSERT INTO schema_versions (version_id, is_applied) VALUES (999, true)")
	database := filepath.Join(n.place.Dir, "interlock.db")
	before := must(os.ReadFile(database))
	for _, args := range [][]string{{"serve", "--listen", "127.0.0.1:0"}, {"audit", "verify"}, {"restore", "--in-place"}} {
		wantText(t, n.refuses(args...), "Use the newer Interlock")
	}
	if !bytes.Equal(before, must(os.ReadFile(database))) {
		t.Error("the store was changed")
	}
}
