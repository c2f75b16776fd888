package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// statementTimeout is how long PostgreSQL may leave a statement unanswered. Over a
// broken network nothing else would ever say that it has gone.
const statementTimeout = 15 * time.Second

var errSilent = errors.New("the database did not answer within " + statementTimeout.String())

// takeTurn begins a tenant's write. A node that freezes while holding the lock loses it, well
// before the others time out, and "committing" is on disk whatever the server's default.
const takeTurn = `SELECT set_config('idle_in_transaction_session_timeout', '8s', true),
	set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), true),
	pg_advisory_xact_lock(hashtextextended($1, 0))`

// openPostgres makes two pools, so that writers who wait their turn cannot take every connection.
func openPostgres(ctx context.Context, address string, create bool) (*Store, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		return nil, err
	}
	config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe // a named statement does not outlive a transaction behind a pooler
	pool := func() *sql.DB {
		db := stdlib.OpenDB(*config)
		db.SetMaxOpenConns(8)
		db.SetMaxIdleConns(8)
		return db
	}
	s := &Store{readers: pool(), writers: pool(), postgres: true}
	made, err := scan(ctx, s.readers, single[bool], `SELECT to_regclass($1) IS NOT NULL`, versionTable)
	if err != nil {
		return s, errors.New(err.Error()) // for Open to advise on
	}
	if !create && !made[0] {
		return s, missing("that database")
	}
	return s, s.migrate(ctx)
}

func (s *Store) writePostgres(ctx context.Context, tenant string, do func(*Tx) error) error {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	silence := time.AfterFunc(statementTimeout, func() { giveUp(errSilent) })
	defer silence.Stop()
	// At any stricter level the snapshot would be from before the lock was taken.
	tx, err := s.writers.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	if err != nil {
		return failure(ctx, err)
	}
	defer func() { _ = tx.Rollback() }()
	t := &Tx{ctx: ctx, db: watched{tx, silence}, tenant: tenant, writing: tx}
	if err := t.run(takeTurn); err != nil {
		return err
	}
	if err := do(t); err != nil {
		return err
	}
	return failure(ctx, tx.Commit())
}

// watched restarts a transaction's timeout at each statement.
type watched struct {
	db      querier
	silence *time.Timer
}

func (w watched) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	w.silence.Reset(statementTimeout)
	return w.db.ExecContext(ctx, query, args...)
}

func (w watched) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	w.silence.Reset(statementTimeout)
	return w.db.QueryContext(ctx, query, args...)
}

// failure is unavailable, for a statement that may have timed out.
func failure(ctx context.Context, err error) error {
	if err != nil && errors.Is(context.Cause(ctx), errSilent) {
		err = errSilent
	}
	return unavailable(err)
}

// Ping returns nil if the database answers.
func (s *Store) Ping(ctx context.Context) error {
	_, err := scan(ctx, s.readers, single[int], `SELECT 1`)
	return err
}
