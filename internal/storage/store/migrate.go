package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"io/fs"
	"os"
	"syscall"

	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"interlock/internal/fault"
)

//go:embed migrations/*.sql
var migrations embed.FS

const versionTable = "schema_versions"

func (s *Store) migrate(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	dialect, options := goose.DialectSQLite3, []goose.ProviderOption{goose.WithTableName(versionTable)}
	if s.postgres {
		dialect = goose.DialectPostgres
		// goose makes its own table before it takes its lock, so the lock is taken here.
		unlock, err := s.lockPostgres(ctx)
		if err != nil {
			return err
		}
		defer unlock()
	}
	provider, err := goose.NewProvider(dialect, s.writers, files, options...)
	if err != nil {
		return err
	}
	current, known, err := provider.GetVersions(ctx)
	switch {
	case err != nil || current == known:
		return err
	case current > known:
		return fault.New(fault.Unavailable, "the store has format %d, and this build knows only %d", current, known).
			Next("Use the newer Interlock that wrote it.")
	}
	_, err = provider.Up(ctx)
	return err
}

// lockPostgres holds the lock in a transaction. Behind a pooler, a session's lock would stay with whichever connection took it.
func (s *Store) lockPostgres(ctx context.Context) (unlock func(), err error) {
	tx, err := s.writers.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	if err != nil {
		return nil, err
	}
	if _, err := tx.ExecContext(ctx, `SELECT set_config('idle_in_transaction_session_timeout', '0', true), pg_advisory_xact_lock($1)`, lock.DefaultLockID); err != nil {
		return nil, errors.Join(err, tx.Rollback())
	}
	return func() { _ = tx.Rollback() }, nil
}

// lockFile keeps other processes out while this one sets up a SQLite file.
func lockFile(path string) (unlock func(), err error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return func() { _ = file.Close() }, nil
}
