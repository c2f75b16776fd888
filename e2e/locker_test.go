package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"interlock/api"
	"interlock/internal/fault"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/evidence"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
	"interlock/internal/storage/store/storetest"
)

// evidenceSuite is what every place for evidence must do. Stored reads that place behind Interlock's back.
func evidenceSuite(t *testing.T, l *evidence.Locker, stored func() [][]byte) {
	ctx, place := t.Context(), storetest.Place{Dir: t.TempDir()}
	l.DB = place.Open(t)
	l.Keys = must(keyring.Open(ctx, filepath.Join(place.Dir, "master.key"), l.DB))
	l.Log = audit.New(l.DB, l.Keys)
	contentOf := func(tenant, session, handle string) []byte {
		return bytes.Repeat([]byte(fmt.Sprintln("pixels of", tenant, session, handle)), map[bool]int{true: 200_000, false: 1}[handle == "download_big"])
	}
	put := func(tenant, session, handle string, admit func(*store.Tx) error) error {
		_, err := l.Put(ctx, tenant, session, api.Evidence{Handle: handle, Name: "a\nb"}, contentOf(tenant, session, handle), admit)
		return err
	}
	has := func(tenant, session, handle string) bool {
		item, data, err := l.Get(ctx, tenant, session, handle)
		if err == nil && (item.Name != "a\nb" || !bytes.Equal(data, contentOf(tenant, session, handle))) || err != nil && !fault.Is(err, fault.NotFound) {
			t.Errorf("%s came back as %+v, %v", handle, item, err)
		}
		return err == nil
	}
	wantStored := func(count int) {
		t.Helper()
		all := stored()
		if len(all) != count || bytes.Contains(bytes.Join(all, nil), []byte("pixels")) {
			t.Errorf("want %d sealed objects, got %d: %.200q", count, len(all), all)
		}
	}

	for _, at := range [][2]string{{"a", "s_1"}, {"a", "s_12"}, {"b", "s_1"}} { // one name begins with another
		err := l.DB.Write(ctx, at[0], func(tx *store.Tx) error { return tx.AddSession(store.Session{ID: at[1]}) })
		for _, handle := range []string{"screenshot_1", "screenshot_2", "download_big"} {
			if err := errors.Join(err, put(at[0], at[1], handle, func(*store.Tx) error { return nil })); err != nil || !has(at[0], at[1], handle) {
				t.Fatalf("%s of %s: %v", handle, at, err)
			}
		}
	}
	if has("a", "s_1", "screenshot_9") || has("a", "s_1", "../s_12/screenshot_1") || has("b", "s_12", "screenshot_1") {
		t.Error("found what is not there, or is another's")
	}
	if erased := errors.New("erased meanwhile"); !errors.Is(put("a", "s_1", "screenshot_3", func(*store.Tx) error { return erased }), erased) {
		t.Error("evidence was added to a session that refused it")
	}
	wantStored(9)

	if err := l.Remove("a", "s_1", evidence.Screenshot); err != nil || has("a", "s_1", "screenshot_1") || !has("a", "s_1", "download_big") {
		t.Errorf("removing one class: %v", err)
	}
	wantStored(7)
	for range 2 {
		if err := l.Remove("a", "s_1", string(keyring.Records)); err != nil || !has("a", "s_12", "screenshot_1") || !has("b", "s_1", "download_big") {
			t.Errorf("removing a session: %v", err)
		}
	}
	l.DB.Region = "us"
	if err := l.DB.Write(ctx, "b", func(tx *store.Tx) error { return tx.SetRegion("eu") }); err != nil || put("b", "s_1", "screenshot_4", func(*store.Tx) error { return nil }) == nil {
		t.Errorf("evidence left its region: %v", err)
	}
	wantStored(6)
}

func TestEvidenceInAFolder(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	evidenceSuite(t, &evidence.Locker{Dir: dir}, func() (all [][]byte) {
		for _, name := range must(fs.Glob(os.DirFS(dir), "*/*/*")) {
			all = append(all, must(os.ReadFile(filepath.Join(dir, name))))
		}
		return all
	})
}
