package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	_ "modernc.org/sqlite" // the "sqlite" driver
)

// busyTimeout is how many milliseconds a writer waits for another process.
const busyTimeout = "15000"

func openSQLite(ctx context.Context, path string, create bool) (*Store, error) {
	if _, err := os.Stat(path); !create && errors.Is(err, fs.ErrNotExist) {
		return nil, missing(filepath.Dir(path))
	}
	spare := reserve{path + ".reserve"}
	spare.makeRoom() // even opening it takes some
	// SQLite would make the file readable by everyone.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = file.Close()
	}
	unlock, err := lockFile(path + ".lock")
	if err != nil {
		return nil, err
	}
	defer unlock()
	name := "file:" + (&url.URL{Path: path}).EscapedPath() + "?_txlock=immediate&_pragma=busy_timeout(" + busyTimeout + ")" +
		"&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)&_pragma=secure_delete(1)"
	s := &Store{path: path, reserve: spare}
	if s.writers, err = sql.Open("sqlite", name); err != nil {
		return nil, err
	}
	if s.readers, err = sql.Open("sqlite", name); err != nil {
		return nil, errors.Join(err, s.writers.Close())
	}
	// Writers of one process queue here, which is much faster than SQLite's busy handler.
	s.writers.SetMaxOpenConns(1)
	s.readers.SetMaxOpenConns(4)
	s.readers.SetMaxIdleConns(4)
	if !create { // the file may be empty
		if made, err := scan(ctx, s.readers, single[int], `SELECT 1 FROM sqlite_master WHERE name = $1`, versionTable); len(made) == 0 {
			return s, cmp.Or(err, missing(filepath.Dir(path)))
		}
	}
	s.reads, s.writes = newStatements(s.readers), newStatements(s.writers)
	return s, s.migrate(ctx)
}

func (s *Store) writeSQLite(ctx context.Context, tenant string, do func(*Tx) error) error {
	if ctx.Value(stoppingKey{}) != nil {
		s.reserve.makeRoom()
	}
	tx, err := s.writers.BeginTx(ctx, nil)
	if err != nil {
		return unavailable(err)
	}
	defer func() { _ = tx.Rollback() }()
	if err := do(&Tx{ctx: ctx, db: s.writes.over(tx), tenant: tenant, writing: tx}); err != nil {
		return err
	}
	return unavailable(tx.Commit())
}

// Snapshot copies a SQLite store, as it is at one moment, to a new file. Writers go on meanwhile.
func (s *Store) Snapshot(ctx context.Context, path string) error {
	if err := os.WriteFile(path, nil, 0o600); err != nil { // SQLite would make it readable by everyone
		return err
	}
	_, err := s.readers.ExecContext(ctx, `VACUUM INTO $1`, path)
	return unavailable(err)
}
