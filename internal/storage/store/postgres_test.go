package store_test

import (
	"errors"
	"testing"

	"interlock/internal/fault"
	"interlock/internal/storage/store"
	"interlock/internal/storage/store/storetest"
)

func TestAFrozenWriterLosesItsTurn(t *testing.T) {
	t.Parallel() // the server takes seconds to give it up
	place := storetest.Postgres(t)
	frozen, other := place.Open(t), place.Open(t)
	err := frozen.Write(t.Context(), "a", func(tx *store.Tx) error {
		err := tx.SetCheckpoint("frozen")
		write(t, other, "a", func(tx *store.Tx) error { return tx.SetCheckpoint("other") })
		return err
	})
	if stored, _ := other.Read(t.Context(), "a").Checkpoint(); stored != "other" || !fault.Is(err, fault.Unavailable) {
		t.Errorf("the store has %q, and the frozen writer was told %v", stored, err)
	}
}

func TestWritersTakeTurnsWhateverTheServersDefaults(t *testing.T) {
	place := storetest.Postgres(t)
	place.Database += "&default_transaction_isolation=repeatable%20read&synchronous_commit=off"
	db := place.Open(t)
	place.Exec(t, `CREATE FUNCTION insist() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
		ASSERT current_setting('synchronous_commit') = 'on' AND current_setting('transaction_isolation') = 'read committed'; RETURN NEW; END $$;
		CREATE TRIGGER insist BEFORE INSERT ON audit_heads FOR EACH ROW EXECUTE FUNCTION insist()`)
	write(t, db, "a", func(tx *store.Tx) error { return tx.SetCheckpoint("x") })
}

func TestSessionsAreFoundByActorWithTheirNode(t *testing.T) {
	storetest.Each(t, func(t *testing.T, place storetest.Place) {
		db := place.Open(t)
		write(t, db, "a", func(tx *store.Tx) error {
			return errors.Join(tx.AddSession(store.Session{ID: "1", ActorID: "x", Node: "here"}), tx.AddSession(store.Session{ID: "2", ActorID: "y", Node: "there"}))
		})
		found, err := db.Read(t.Context(), "a").Sessions(store.SessionFilter{State: "live", Actor: "y", Limit: 9})
		if err != nil || len(found) != 1 || found[0].Node != "there" {
			t.Errorf("got %v, %v", found, err)
		}
	})
}

func TestARegionBindsOneTenant(t *testing.T) {
	storetest.Each(t, func(t *testing.T, place storetest.Place) {
		db := place.Open(t)
		write(t, db, "a", func(tx *store.Tx) error { return errors.Join(tx.SetRegion("us"), tx.SetRegion("eu")) })
		for declared, allowed := range map[string]bool{"": true, "eu": true, "us": false, store.Undeclared: false} {
			db.Region = declared
			if bound, free := db.CheckRegion(db.Read(t.Context(), "a")), db.CheckRegion(db.Read(t.Context(), "b")); (bound == nil) != allowed || free != nil {
				t.Errorf("storage in %q: %v; for a free tenant, %v", declared, bound, free)
			}
		}
	})
}
