package store_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"interlock/internal/storage/store"
	"interlock/internal/storage/store/storetest"
)

func TestNodesStartAndRunJobsBehindPgBouncer(t *testing.T) {
	place := storetest.Pooled(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute) // a lock that was left behind would hold a start for ever
	defer cancel()
	const nodes = 4
	ran := make(chan string, 2*nodes)
	var starting sync.WaitGroup
	for i := range nodes {
		starting.Go(func() {
			db, err := store.Open(ctx, place.Dir, place.Database)
			if err != nil {
				t.Error(err)
				return
			}
			t.Cleanup(func() { _ = db.Close() })
			queue, err := db.StartQueue(ctx, store.Jobs{Readback: func(_ context.Context, effect store.Ref) (time.Duration, error) {
				ran <- effect.ID
				return 0, nil
			}})
			if err == nil {
				t.Cleanup(queue.Stop)
				err = db.Write(ctx, "a", func(tx *store.Tx) error { return queue.AddReadback(tx, fmt.Sprint(i)) })
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	starting.Wait()
	for done := map[string]bool{}; len(done) < nodes && !t.Failed(); {
		select {
		case id := <-ran:
			done[id] = true
		case <-ctx.Done():
			t.Fatalf("only these jobs ran: %v", done)
		}
	}
	place.Exec(t, `DO $$ BEGIN ASSERT NOT EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory'
		AND database = (SELECT oid FROM pg_database WHERE datname = current_database())), 'a lock was left behind'; END $$`)
}
