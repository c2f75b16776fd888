package store

import (
	"context"
	"database/sql"
	"fmt"
)

// An InboxFilter selects effects and tables together. Empty members select all.
type InboxFilter struct {
	// Kind is OfWrites for only effects, or OfTable for only tables.
	Kind, Session, Reason, Target string
	States, Approvals             []string
	// Targets are those within a person's reach.
	Targets []string
	Period
	// Opened selects effects by when their session opened.
	Opened        Period
	OldestFirst   bool
	Limit, Offset int
}

// An InboxEntry names an effect or a table.
type InboxEntry struct {
	ID, Kind, Session  string // Kind is OfTable or OfWrites
	CreatedAt, Version int64
}

// among returns the condition that a column has one of the values. With none, or only "", there is no condition.
func among(args *[]any, column string, values ...string) string {
	if len(values) == 0 || len(values) == 1 && values[0] == "" {
		return ""
	}
	for _, value := range values {
		if !storable(value) {
			return ` AND 1 = 0`
		}
	}
	return ` AND ` + column + ` IN ` + list(args, values)
}

// conditions takes the names of the columns in which effects and tables differ.
func (f InboxFilter) conditions(args *[]any, session, approval string) string {
	return among(args, session, f.Session) + among(args, "reason", f.Reason) + among(args, "state", f.States...) +
		among(args, approval, f.Approvals...) + f.Period.conditions("created_at", args)
}

func (f InboxFilter) targets(args *[]any) string {
	return among(args, "target", f.Target) + among(args, "target", f.Targets...)
}

func (f InboxFilter) effects(args *[]any) string {
	query := ` FROM effects WHERE tenant = $1` + f.conditions(args, "session_id", "approval")
	if f.Opened != (Period{}) {
		query += ` AND session_id IN (SELECT id FROM sessions WHERE tenant = $1` + f.Opened.conditions("opened_at", args) + `)`
	}
	if targets := f.targets(args); targets != "" {
		query += ` AND EXISTS (SELECT 1 FROM sessions s WHERE s.tenant = $1 AND s.id = effects.session_id` + targets + `)`
	}
	return query
}

func (f InboxFilter) query() (query string, args []any) {
	if f.Kind != OfTable {
		query = `SELECT id, 'writes' AS kind, session_id, created_at, version` + f.effects(&args)
	}
	if f.Kind == "" {
		query += ` UNION ALL `
	}
	if f.Kind != OfWrites {
		query += `SELECT id, kind, trail_id, created_at, version FROM approvals WHERE tenant = $1 AND kind = 'table'` + f.conditions(&args, "trail_id", "answer") + f.targets(&args)
	}
	return query, args
}

// Inbox lists effects and tables, newest first unless the filter says otherwise.
func (t *Tx) Inbox(f InboxFilter) ([]InboxEntry, error) {
	query, args := f.query()
	if f.Session != "" || f.OldestFirst && f.States != nil {
		// Few rows are of one session or still open. The sum keeps SQLite from walking all the others, just to have them in order.
		query = `SELECT * FROM (` + query + `) AS entries ORDER BY created_at + 0`
	} else {
		query += ` ORDER BY created_at`
	}
	if !f.OldestFirst {
		query += ` DESC`
	}
	if query += `, id`; f.Limit > 0 {
		query += fmt.Sprintf(` LIMIT %d OFFSET %d`, f.Limit, f.Offset)
	}
	return all(t, func(e *InboxEntry) []any { return []any{&e.ID, &e.Kind, &e.Session, &e.CreatedAt, &e.Version} }, query, args...)
}

// InboxBacklog counts what the filter selects, on all its pages.
func (t *Tx) InboxBacklog(f InboxFilter) (Backlog, error) {
	query, args := f.query()
	return one(t, (*Backlog).columns, `SELECT COUNT(*), COALESCE(MIN(created_at), 0) FROM (`+query+`) AS entries`, args...)
}

// ScanEffects calls visit for each selected effect that is not erased, in no order, with its session's wrapped key of a class.
// The row has only the columns that it takes to open it. Visit must not keep the bytes, or use the store: the scan holds a connection.
func (t *Tx) ScanEffects(f InboxFilter, class string, visit func(row Effect, wrappedKey []byte) error) error {
	ctx, cancel := context.WithTimeoutCause(t.ctx, statementTimeout, errSilent)
	defer cancel()
	args := []any{class}
	query := `SELECT id, session_id, state, approval, sent, readback, verified_by, created_at, content,
		(SELECT wrapped FROM data_keys k WHERE k.tenant = $1 AND k.scope = effects.session_id AND k.class = $2)` + f.effects(&args)
	rows, err := t.db.QueryContext(ctx, query, append([]any{t.tenant}, args...)...)
	if err != nil {
		return failure(ctx, err)
	}
	defer func() { _ = rows.Close() }()
	var e Effect
	var content, key sql.RawBytes
	for rows.Next() {
		if err := rows.Scan(&e.ID, &e.SessionID, &e.State, &e.Approval, &e.Sent, &e.Readback, &e.VerifiedBy, &e.CreatedAt, &content, &key); err != nil {
			return failure(ctx, err)
		}
		if e.Content = content; content == nil || key == nil {
			continue
		}
		if err := visit(e, key); err != nil {
			return err
		}
	}
	return failure(ctx, rows.Err())
}
