// Package store keeps Interlock's rows in SQLite or PostgreSQL, for any number
// of processes. Rows are reached through a Tx, which is bound to one tenant.
// A tenant's writers run one at a time on both databases, so code inside Write
// needs no further locking.
package store

import (
	"context"
	"database/sql"
	"errors"
	"path/filepath"
	"strings"
	"sync/atomic"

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
	path             string      // of the SQLite file
	failing          atomic.Bool // the last write could not be stored
	reserve          reserve
}

// FileName is the SQLite file's name in a data folder.
const FileName = "interlock.db"

// Open opens the database at a postgres:// address, or else the SQLite file in dir. It makes the store if there is none.
func Open(ctx context.Context, dir, address string) (*Store, error) {
	return open(ctx, dir, address, true)
}

// OpenExisting is Open for a store that must be there. Where there is none, it writes nothing.
func OpenExisting(ctx context.Context, dir, address string) (*Store, error) {
	return open(ctx, dir, address, false)
}

func missing(where string) error {
	return fault.New(fault.NotFound, "there is no store and no audit log here, in %s", where).Next("Give the --data, --database and --master-key that Interlock runs with.")
}

func open(ctx context.Context, dir, address string, create bool) (s *Store, err error) {
	switch {
	case address == "":
		s, err = openSQLite(ctx, filepath.Join(dir, FileName), create)
	case strings.HasPrefix(address, "postgres://"), strings.HasPrefix(address, "postgresql://"):
		s, err = openPostgres(ctx, address, create)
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
	if fault.Is(err, fault.Unavailable) || fault.Is(err, fault.NotFound) {
		return nil, err
	}
	return nil, fault.New(fault.Unavailable, "cannot open the store: %v", err).
		Next("Check --data and --database, and that this user may write there.")
}

// Close closes the database.
func (s *Store) Close() error {
	err := errors.Join(s.readers.Close(), s.writers.Close())
	s.reads.close()
	s.writes.close()
	return err
}

// Read returns a Tx whose queries each see the latest committed rows.
func (s *Store) Read(ctx context.Context, tenant string) *Tx {
	return &Tx{ctx: ctx, db: s.reads.over(s.readers), tenant: tenant}
}

// Write runs do in a transaction, which is durable once Write returns nil.
// A caller that gives up does not interrupt it. Only a lost connection leaves its outcome in doubt.
func (s *Store) Write(ctx context.Context, tenant string, do func(*Tx) error) (err error) {
	ctx = context.WithoutCancel(ctx)
	defer func() {
		if err == nil || fault.Is(err, fault.Unavailable) {
			s.failing.Store(err != nil)
		}
	}()
	write := s.writeSQLite
	if s.postgres {
		write = s.writePostgres
	}
	var done *Tx
	if err := write(ctx, tenant, func(tx *Tx) error { done = tx; return do(tx) }); err != nil {
		return err
	}
	for _, next := range done.after {
		next()
	}
	return nil
}

func unavailable(err error) error {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return fault.New(fault.Unavailable, "the store failed: %v", err).
		Next("Nothing happens that cannot be recorded. Check the disk and the database, then try again.")
}
