// Package store keeps Interlock's rows in SQLite or PostgreSQL, for any number
// of processes. Rows are reached through a Tx, which is bound to one tenant.
// A tenant's writers run one at a time on both databases, so code inside Write
// needs no further locking.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the "sqlite" driver

	"interlock/internal/fault"
)

// ErrNotFound reports that the tenant has no such row.
var ErrNotFound = errors.New("no such row")

// A Store is an open, migrated database.
type Store struct {
	// Region is where this process is declared to keep its data: "" for only on this machine, or Undeclared.
	Region string

	readers, writers *sql.DB
	reads, writes    *statements // of those pools
	postgres         bool
	path             string // of the SQLite file
}

// Open opens the database at a postgres:// address, or else the SQLite file in dir.
func Open(ctx context.Context, dir, address string) (*Store, error) {
	var s *Store
	var err error
	switch {
	case address == "":
		s, err = openSQLite(ctx, filepath.Join(dir, "interlock.db"))
	case strings.HasPrefix(address, "postgres://"), strings.HasPrefix(address, "postgresql://"):
		s, err = openPostgres(ctx, address)
	default:
		return nil, fault.New(fault.InvalidInput, "--database must be a postgres:// URL").
			Next("Leave it out to use SQLite in the data folder.")
	}
	if err == nil {
		return s, nil
	}
	if s != nil {
		_ = s.Close()
	}
	if fault.Is(err, fault.Unavailable) {
		return nil, err
	}
	return nil, fault.New(fault.Unavailable, "cannot open the store: %v", err).
		Next("Check --data and --database, and that this user may write there.")
}

func openSQLite(ctx context.Context, path string) (*Store, error) {
	// SQLite would make the file readable by everyone.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = file.Close()
	}
	unlock, err := lockFile(path + ".lock")
	if err != nil {
		return nil, err
	}
	defer unlock()
	name := "file:" + (&url.URL{Path: path}).EscapedPath() + "?_txlock=immediate&_pragma=busy_timeout(15000)" +
		"&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)&_pragma=secure_delete(1)"
	s := &Store{path: path}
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
	s.reads, s.writes = newStatements(s.readers), newStatements(s.writers)
	return s, s.migrate(ctx)
}

// Close closes the database.
func (s *Store) Close() error { return errors.Join(s.readers.Close(), s.writers.Close()) }

// A Tx reads and writes one tenant's rows.
type Tx struct {
	ctx     context.Context
	db      querier
	tenant  string
	writing *sql.Tx // nil unless it came from Write
}

type querier interface {
	ExecContext(context.Context, string, ...any) (sql.Result, error)
	QueryContext(context.Context, string, ...any) (*sql.Rows, error)
}

// Tenant returns the tenant that the Tx is bound to.
func (t *Tx) Tenant() string { return t.tenant }

// Read returns a Tx whose queries each see the latest committed rows.
func (s *Store) Read(ctx context.Context, tenant string) *Tx {
	return &Tx{ctx: ctx, db: s.reads.over(s.readers), tenant: tenant}
}

// Write runs do in a transaction, which is durable once Write returns nil.
// A caller that gives up does not interrupt it. Only a lost connection leaves its outcome in doubt.
func (s *Store) Write(ctx context.Context, tenant string, do func(*Tx) error) error {
	ctx = context.WithoutCancel(ctx)
	if s.postgres {
		return s.writePostgres(ctx, tenant, do)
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

// Purge removes deleted rows from SQLite's write-ahead log.
func (s *Store) Purge(ctx context.Context) error {
	if s.postgres {
		return nil
	}
	_, err := s.writers.ExecContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`)
	return unavailable(err)
}

func unavailable(err error) error {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return fault.New(fault.Unavailable, "the store failed: %v", err).
		Next("Nothing happens that cannot be recorded. Check the disk and the database, then try again.")
}

// exec runs a statement whose $1 is the tenant, and reports whether it changed a row.
func (t *Tx) exec(query string, args ...any) (bool, error) {
	result, err := t.db.ExecContext(t.ctx, query, append([]any{t.tenant}, args...)...)
	if err != nil {
		return false, failure(t.ctx, err)
	}
	changed, err := result.RowsAffected()
	return changed > 0, unavailable(err)
}

func (t *Tx) run(query string, args ...any) error {
	_, err := t.exec(query, args...)
	return err
}

// all runs a query whose $1 is the tenant. Columns lists where a row's values go.
func all[T any](t *Tx, columns func(*T) []any, query string, args ...any) ([]T, error) {
	return scan(t.ctx, t.db, columns, query, append([]any{t.tenant}, args...)...)
}

func one[T any](t *Tx, columns func(*T) []any, query string, args ...any) (T, error) {
	return first(all(t, columns, query, args...))
}

func first[T any](rows []T, err error) (row T, _ error) {
	if err != nil {
		return row, err
	}
	if len(rows) == 0 {
		return row, ErrNotFound
	}
	return rows[0], nil
}

func scan[T any](ctx context.Context, db querier, columns func(*T) []any, query string, args ...any) ([]T, error) {
	if _, pooled := db.(*sql.DB); pooled { // a transaction has its own patience, and SQLite's statements need none
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, patience, errSilent)
		defer cancel()
	}
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, failure(ctx, err)
	}
	defer func() { _ = rows.Close() }()
	var found []T
	for rows.Next() {
		var row T
		if err := rows.Scan(columns(&row)...); err != nil {
			return nil, unavailable(err)
		}
		found = append(found, row)
	}
	return found, failure(ctx, rows.Err())
}

func single[T any](value *T) []any { return []any{value} }

// list returns "($n, …)" for the values, appending them to args. $1 is the tenant.
func list[T any](args *[]any, values []T) string {
	marks := make([]string, len(values))
	for i, value := range values {
		*args = append(*args, value)
		marks[i] = fmt.Sprintf("$%d", len(*args)+1)
	}
	return "(" + strings.Join(marks, ", ") + ")"
}
