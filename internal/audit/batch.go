package audit

import (
	"context"
	"sync"

	"interlock/internal/store"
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
	err     error
}

// Record appends entries in a transaction of their own, and returns once they are durable.
func (l *Log) Record(ctx context.Context, tenant string, entries ...Entry) error {
	stored, _ := l.batches.LoadOrStore(tenant, &batcher{})
	b := stored.(*batcher)

	b.mu.Lock()
	if b.open == nil {
		b.open = &batch{}
	}
	mine := b.open
	mine.entries = append(mine.entries, entries...)
	b.mu.Unlock()

	b.writing.Lock()
	defer b.writing.Unlock()
	if !mine.written {
		b.mu.Lock()
		b.open = nil
		b.mu.Unlock()
		mine.err = l.db.Write(ctx, tenant, func(tx *store.Tx) error {
			_, err := l.Append(tx, mine.entries...)
			return err
		})
		mine.written = true
	}
	return mine.err
}
