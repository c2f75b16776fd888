package store

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
)

// A Tx reads and writes one tenant's rows.
type Tx struct {
	ctx     context.Context
	db      querier
	tenant  string
	writing *sql.Tx // nil unless it came from Write
	after   []func()
}

type querier interface {
	ExecContext(context.Context, string, ...any) (sql.Result, error)
	QueryContext(context.Context, string, ...any) (*sql.Rows, error)
}

// Tenant returns the tenant that the Tx is bound to.
func (t *Tx) Tenant() string { return t.tenant }

// AfterCommit has Write call do once the transaction is durable, and not at all if it fails.
func (t *Tx) AfterCommit(do func()) { t.after = append(t.after, do) }

// byKey returns t for a query that an index answers at once, and that every action makes. SQLite
// finishes one sooner than the two goroutines that could interrupt it would start.
func (t *Tx) byKey() *Tx {
	if _, sqlite := t.db.(cachedQuerier); !sqlite || t.ctx.Err() != nil {
		return t
	}
	brief := *t
	brief.ctx = context.WithoutCancel(t.ctx)
	return &brief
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
	if _, pooled := db.(*sql.DB); pooled { // a transaction has its own timeout, and SQLite's statements need none
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, statementTimeout, errSilent)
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
