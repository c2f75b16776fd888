package store

import (
	"context"
	"errors"
	"time"

	"interlock/internal/fault"
	"interlock/internal/lib/pulse"
)

// Purge removes deleted rows from SQLite's write-ahead log, which a reader that began earlier prevents.
// Writers wait during each attempt, so it makes many short ones.
func (s *Store) Purge(ctx context.Context) error {
	if s.postgres {
		return nil
	}
	limited, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()
	for ; ; pulse.Sleep(limited, 100*time.Millisecond) {
		if busy, err := s.truncateLog(context.WithoutCancel(ctx)); err != nil || !busy {
			return unavailable(err)
		}
		if limited.Err() != nil {
			return fault.New(fault.Unavailable, "it is done, but a long read, such as a backup, keeps the deleted keys in SQLite's write-ahead log").
				Next("Do it again once that has ended.")
		}
	}
}

func (s *Store) truncateLog(ctx context.Context) (busy bool, err error) {
	conn, err := s.writers.Conn(ctx)
	if err != nil {
		return false, err
	}
	defer func() {
		_, restoreErr := conn.ExecContext(ctx, `PRAGMA busy_timeout = `+busyTimeout)
		err = errors.Join(err, restoreErr, conn.Close())
	}()
	if _, err := conn.ExecContext(ctx, `PRAGMA busy_timeout = 100`); err != nil {
		return false, err
	}
	err = conn.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, new(int), new(int))
	return busy, err
}
