package store

import (
	"context"
	"database/sql"
	"sync"
)

// maxStatements bounds a cache, since a query with a list has a form for each length.
const maxStatements = 256

// Statements keeps a pool's queries parsed, which is otherwise a quarter of the
// cost of an SQLite write. It is nil for PostgreSQL.
type statements struct {
	pool    *sql.DB
	parsing sync.WaitGroup

	mu     sync.Mutex
	closed bool
	parsed map[string]*sql.Stmt // nil until it is ready
}

func newStatements(pool *sql.DB) *statements {
	return &statements{pool: pool, parsed: map[string]*sql.Stmt{}}
}

// over returns db, which is the pool or one of its transactions, with the cache in front.
func (c *statements) over(db querier) querier {
	if c == nil {
		return db
	}
	return cachedQuerier{db, c}
}

// find returns nil for a new query, and parses it in the background: the caller may hold the only connection.
func (c *statements) find(query string) *sql.Stmt {
	c.mu.Lock()
	defer c.mu.Unlock()
	statement, known := c.parsed[query]
	if !known && !c.closed && len(c.parsed) < maxStatements {
		c.parsed[query] = nil
		c.parsing.Go(func() {
			parsed, _ := c.pool.PrepareContext(context.Background(), query) // on failure it goes on being run as text
			c.mu.Lock()
			defer c.mu.Unlock()
			c.parsed[query] = parsed
		})
	}
	return statement
}

// close waits for the background work, which may be opening a connection and so making the database's files anew.
func (c *statements) close() {
	if c == nil {
		return
	}
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	c.parsing.Wait()
}

type cachedQuerier struct {
	db    querier
	cache *statements
}

func (q cachedQuerier) statement(ctx context.Context, query string) *sql.Stmt {
	statement := q.cache.find(query)
	if tx, ok := q.db.(*sql.Tx); ok && statement != nil {
		return tx.StmtContext(ctx, statement)
	}
	return statement
}

func (q cachedQuerier) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	if statement := q.statement(ctx, query); statement != nil {
		return statement.ExecContext(ctx, args...)
	}
	return q.db.ExecContext(ctx, query, args...)
}

func (q cachedQuerier) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	if statement := q.statement(ctx, query); statement != nil {
		return statement.QueryContext(ctx, args...)
	}
	return q.db.QueryContext(ctx, query, args...)
}
