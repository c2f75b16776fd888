package store_test

import (
	"errors"
	"strconv"
	"strings"
	"sync"
	"testing"

	"interlock/internal/storage/store"
	"interlock/internal/storage/store/storetest"
)

func TestMain(m *testing.M) {
	defer storetest.Stop()
	m.Run()
}

func write(t *testing.T, db *store.Store, tenant string, do func(*store.Tx) error) {
	t.Helper()
	if err := db.Write(t.Context(), tenant, do); err != nil {
		t.Error(err)
	}
}

func TestTenantsShareNoRow(t *testing.T) {
	storetest.Each(t, func(t *testing.T, place storetest.Place) {
		db := place.Open(t)
		fill := func(tx *store.Tx) error {
			holder, err := tx.Claim("kind", "key", tx.Tenant())
			if holder != tx.Tenant() {
				t.Errorf("the claim of %s is held by %q", tx.Tenant(), holder)
			}
			own := []byte(tx.Tenant())
			return errors.Join(err, tx.AddSession(store.Session{ID: "s"}), tx.SaveEffect(&store.Effect{ID: "f", SessionID: "s", Content: own}),
				tx.AddDataKey("s", "c", own), tx.AddRecord(store.Record{SessionID: "s", Commitment: own, Hashes: own, Content: own}), tx.SetCheckpoint("x"))
		}
		write(t, db, "a", fill)
		other := db.Read(t.Context(), "b")
		_, sessionErr := other.Session("s")
		_, effectErr := other.Effect("f")
		_, keyErr := other.DataKey("s", "c")
		_, headErr := other.Checkpoint()
		_, oddErr := other.Effect("\x00\xff")
		for _, err := range []error{sessionErr, effectErr, keyErr, headErr, oddErr} {
			if !errors.Is(err, store.ErrNotFound) {
				t.Errorf("another tenant got %v", err)
			}
		}
		write(t, db, "b", fill)
		write(t, db, "b", func(tx *store.Tx) error { return tx.EraseTrail("s") })
		for tenant, want := range map[string]string{"a": "a", "b": ""} {
			tx := db.Read(t.Context(), tenant)
			effects, _ := tx.Effects(store.EffectFilter{})
			records, _ := tx.SessionRecords("s", 0, 10)
			key, _ := tx.DataKey("s", "c")
			if len(effects) != 1 || len(records) != 1 || string(effects[0].Content) != want || string(records[0].Content) != want || string(key) != want {
				t.Errorf("tenant %s has %v, %v and key %q", tenant, effects, records, key)
			}
		}
	})
}

func TestFailedAndOutdatedWritesChangeNothing(t *testing.T) {
	storetest.Each(t, func(t *testing.T, place storetest.Place) {
		db := place.Open(t)
		e := store.Effect{ID: "f", SessionID: "s", State: "one"}
		write(t, db, "a", func(tx *store.Tx) error { return errors.Join(tx.AddSession(store.Session{ID: "s"}), tx.SaveEffect(&e)) })
		outdated := e
		e.State, outdated.State = "two", "three"
		write(t, db, "a", func(tx *store.Tx) error { return tx.SaveEffect(&e) })
		err := db.Write(t.Context(), "a", func(tx *store.Tx) error { return errors.Join(tx.SetCheckpoint("x"), tx.SaveEffect(&outdated)) })
		stored, _ := db.Read(t.Context(), "a").Effect("f")
		if _, headErr := db.Read(t.Context(), "a").Checkpoint(); !errors.Is(err, store.ErrChanged) || stored.State != "two" || headErr == nil {
			t.Errorf("got %v, state %s, checkpoint error %v", err, stored.State, headErr)
		}
	})
}

func TestWritersOfManyHandlesTakeTurns(t *testing.T) {
	storetest.Each(t, func(t *testing.T, place storetest.Place) {
		var writers sync.WaitGroup
		for range 6 {
			writers.Go(func() {
				db, err := store.Open(t.Context(), place.Dir, place.Database) // all migrate at once
				if err != nil {
					t.Error(err)
					return
				}
				defer func() { _ = db.Close() }()
				for range 20 {
					write(t, db, "a", func(tx *store.Tx) error {
						text, _ := tx.Checkpoint()
						count, _ := strconv.Atoi(text)
						return tx.SetCheckpoint(strconv.Itoa(count + 1))
					})
				}
			})
		}
		writers.Wait()
		if count, _ := place.Open(t).Read(t.Context(), "a").Checkpoint(); count != "120" {
			t.Errorf("120 increments made %s", count)
		}
	})
}

func TestANewerStoreIsRefused(t *testing.T) {
	storetest.Each(t, func(t *testing.T, place storetest.Place) {
		place.Open(t)
		place.Exec(t, "INSERT INTO schema_versions (version_id, is_applied) VALUES (999, true)")
		if _, err := store.Open(t.Context(), place.Dir, place.Database); err == nil || !strings.Contains(err.Error(), "format 999") {
			t.Errorf("got %v", err)
		}
	})
}
