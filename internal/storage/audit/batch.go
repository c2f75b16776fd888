package audit

import (
	"context"
	"errors"
	"slices"
	"sync"

	"interlock/internal/fault"
	"interlock/internal/storage/store"
)

// A batcher lets records that arrive together, such as a page's requests,
// share one transaction and one flush to disk.
type batcher struct {
	writing sync.Mutex
	mu      sync.Mutex
	open    *batch
}

type batch struct {
	entries []Entry
	written bool
	ended   map[string]bool // by session
	err     error
}

// Record appends an entry in a transaction of the log's own, and returns once it is
// durable. It fails for a session that has ended, whose requests must stop at once.
func (l *Log) Record(ctx context.Context, tenant string, entry Entry) error {
	stored, _ := l.batches.LoadOrStore(tenant, &batcher{})
	b := stored.(*batcher)

	b.mu.Lock()
	if b.open == nil {
		b.open = &batch{ended: map[string]bool{}}
	}
	mine := b.open
	mine.entries = append(mine.entries, entry)
	b.mu.Unlock()

	b.writing.Lock()
	defer b.writing.Unlock()
	if !mine.written {
		b.mu.Lock()
		b.open = nil
		b.mu.Unlock()
		mine.err = l.db.Write(ctx, tenant, func(tx *store.Tx) error {
			for _, e := range mine.entries {
				if _, known := mine.ended[e.Session]; !known {
					row, err := tx.Session(e.Session)
					if err != nil && !errors.Is(err, store.ErrNotFound) {
						return err
					}
					mine.ended[e.Session] = row.EndReason != ""
				}
			}
			_, err := l.Append(tx, slices.DeleteFunc(mine.entries, func(e Entry) bool { return mine.ended[e.Session] })...)
			return err
		})
		mine.written = true
	}
	if mine.ended[entry.Session] {
		return fault.New(fault.SessionEnded, "the session has ended").Next("Call open_session to start another.")
	}
	return mine.err
}
