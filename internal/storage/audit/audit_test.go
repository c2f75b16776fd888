package audit_test

import (
	"strings"
	"sync"
	"testing"

	"interlock/internal/storage/audit"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
	"interlock/internal/storage/store/storetest"
)

func TestMain(m *testing.M) {
	defer storetest.Stop()
	m.Run()
}

func open(t *testing.T, place storetest.Place) (*store.Store, *audit.Log) {
	t.Helper()
	db := place.Open(t)
	keys, err := keyring.Open(t.Context(), place.Dir+"/master.key", db)
	if err != nil {
		t.Fatal(err)
	}
	return db, audit.New(db, keys)
}

func record(t *testing.T, log *audit.Log, count int) {
	t.Helper()
	for i := range count {
		if err := log.Record(t.Context(), "a", audit.Entry{Session: []string{"s1", "s2"}[i%2], Content: numbered{i}}); err != nil {
			t.Error(err)
		}
	}
}

func verify(t *testing.T, log *audit.Log, kept string) audit.Report {
	t.Helper()
	reports, err := log.Verify(t.Context(), kept, nil)
	if err != nil || len(reports) != 1 {
		t.Fatal(reports, err)
	}
	return reports[0]
}

func TestTamperingIsFound(t *testing.T) {
	for name, statement := range map[string]string{
		"changed kind":    "UPDATE audit_records SET kind = 'other' WHERE seq = 3",
		"changed time":    "UPDATE audit_records SET at = at + 1 WHERE seq = 3",
		"swapped content": "UPDATE audit_records SET content = (SELECT content FROM audit_records WHERE seq = 1) WHERE seq = 3",
		"dropped content": "UPDATE audit_records SET content = NULL WHERE seq = 3",
		"dropped key":     "DELETE FROM data_keys WHERE scope = 's1'",
		"removed":         "DELETE FROM audit_records WHERE seq = 3",
		"truncated":       "DELETE FROM audit_records WHERE seq > 4",
		"emptied":         "DELETE FROM audit_records; DELETE FROM audit_heads",
		"reordered":       "UPDATE audit_records SET seq = 100 - seq WHERE seq IN (2, 4); UPDATE audit_records SET seq = seq - 94 WHERE seq > 90",
		"appended":        "INSERT INTO audit_records SELECT tenant, 7, at, session_id, kind, commitment, hashes, content FROM audit_records WHERE seq = 6",
		"forged head":     "DELETE FROM audit_records WHERE seq = 6; UPDATE audit_heads SET checkpoint = replace(checkpoint, '\n7\n', '\n6\n')",
	} {
		t.Run(name, func(t *testing.T) {
			storetest.Each(t, func(t *testing.T, place storetest.Place) {
				_, log := open(t, place)
				record(t, log, 7)
				if r := verify(t, log, ""); r.Problem != "" || r.Records != 7 {
					t.Fatalf("before: %+v", r)
				}
				place.Exec(t, statement)
				if r := verify(t, log, ""); r.Problem == "" {
					t.Errorf("after: %+v", r)
				}
			})
		})
	}
}

func TestAKeptCheckpointFindsARollback(t *testing.T) {
	storetest.Each(t, func(t *testing.T, place storetest.Place) {
		_, log := open(t, place)
		record(t, log, 3)
		early := verify(t, log, "").Checkpoint
		record(t, log, 3)
		kept := verify(t, log, early)
		place.Exec(t, "DELETE FROM audit_records WHERE seq >= 3; UPDATE audit_heads SET checkpoint = '"+early+"'")
		short := verify(t, log, kept.Checkpoint)
		record(t, log, 5)
		if forked := verify(t, log, kept.Checkpoint); kept.Problem != "" || short.Problem == "" || forked.Problem == "" {
			t.Errorf("whole: %+v\nrolled back: %+v\nforked: %+v", kept, short, forked)
		}
	})
}

func TestADamagedTreeIsNeverSignedAgain(t *testing.T) {
	storetest.Each(t, func(t *testing.T, place storetest.Place) {
		_, log := open(t, place)
		record(t, log, 7)
		place.Exec(t, "UPDATE audit_records SET hashes = commitment WHERE seq = 6")
		_, restarted := open(t, place)
		if err := restarted.Record(t.Context(), "a", audit.Entry{Content: numbered{}}); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("got %v", err)
		}
	})
}

func TestErasureAndManyWritersLeaveTheLogWhole(t *testing.T) {
	storetest.Each(t, func(t *testing.T, place storetest.Place) {
		db, log := open(t, place)
		record(t, log, 2)
		var writers sync.WaitGroup
		for range 3 {
			_, other := open(t, place)
			writers.Go(func() { record(t, other, 20) })
			writers.Go(func() { record(t, other, 20) })
		}
		meanwhile := verify(t, log, "")
		writers.Wait()
		if err := db.Write(t.Context(), "a", func(tx *store.Tx) error { return log.Erase(tx, "s1", "admin") }); err != nil {
			t.Fatal(err)
		}
		if r := verify(t, log, ""); meanwhile.Problem+r.Problem != "" || r.Records != 123 || r.Erased != 61 {
			t.Errorf("meanwhile %+v, then %+v", meanwhile, r)
		}
		for seq := range int64(123) {
			if _, err := log.Prove(db.Read(t.Context(), "a"), seq); err != nil {
				t.Errorf("record %d: %v", seq, err)
			}
		}
	})
}

type numbered struct {
	N int `json:"n"`
}

func (numbered) EventKind() string { return "test" }
