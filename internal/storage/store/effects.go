package store

import (
	"context"
	"errors"
	"fmt"
)

// ErrChanged reports that a row is no longer as it was read.
var ErrChanged = errors.New("the row has changed")

// An Effect is the part of an effect that outlives erasure, and its encrypted content.
type Effect struct {
	ID, SessionID                                       string
	Version                                             int64
	State, Reason, Approval, Sent, Readback, VerifiedBy string
	RouteKey                                            string
	CreatedAt, DueAt, RecordSeq                         int64
	Content                                             []byte
}

func (e *Effect) columns() []any {
	return []any{
		&e.ID, &e.SessionID, &e.Version, &e.State, &e.Reason, &e.Approval, &e.Sent, &e.Readback, &e.VerifiedBy,
		&e.RouteKey, &e.CreatedAt, &e.DueAt, &e.RecordSeq, &e.Content,
	}
}

const selectEffects = `SELECT id, session_id, version, state, reason, approval, sent, readback, verified_by,
	route_key, created_at, due_at, record_seq, content FROM effects WHERE tenant = $1`

// SaveEffect inserts an effect of version 0, or updates one that is still at
// its version. It advances e.Version.
func (t *Tx) SaveEffect(e *Effect) error {
	statement := `UPDATE effects SET version = $4 + 1, state = $5, reason = $6, approval = $7, sent = $8, readback = $9,
		verified_by = $10, route_key = $11, created_at = $12, due_at = $13, record_seq = $14, content = $15
		WHERE tenant = $1 AND id = $2 AND session_id = $3 AND version = $4`
	if e.Version == 0 {
		statement = `INSERT INTO effects VALUES ($1, $2, $3, $4 + 1, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)`
	}
	saved, err := t.exec(statement, e.ID, e.SessionID, e.Version, e.State, e.Reason, e.Approval, e.Sent, e.Readback,
		e.VerifiedBy, e.RouteKey, e.CreatedAt, e.DueAt, e.RecordSeq, e.Content)
	if err != nil {
		return err
	}
	if !saved {
		return ErrChanged
	}
	e.Version++
	return nil
}

// Effect returns an effect.
func (t *Tx) Effect(id string) (Effect, error) {
	if !storable(id) {
		return Effect{}, ErrNotFound
	}
	return one(t, (*Effect).columns, selectEffects+` AND id = $2`, id)
}

// EffectVersion is a cheap way to learn whether an effect has changed.
func (t *Tx) EffectVersion(id string) (int64, error) {
	return one(t, single[int64], `SELECT version FROM effects WHERE tenant = $1 AND id = $2`, id)
}

// An EffectFilter selects effects. Empty members select all.
type EffectFilter struct {
	Session, RouteKey, Reason string
	States, Targets           []string
	// Sent selects only those that may have reached their target.
	Sent          bool
	OldestFirst   bool
	Limit, Offset int
}

func (f EffectFilter) conditions() (query string, args []any) {
	if f.Sent {
		query += ` AND sent <> 'no'`
	}
	if f.Session != "" {
		query += ` AND session_id IN ` + list(&args, []string{f.Session})
	}
	if f.RouteKey != "" {
		query += ` AND route_key IN ` + list(&args, []string{f.RouteKey})
	}
	if f.Reason != "" {
		query += ` AND reason IN ` + list(&args, []string{f.Reason})
	}
	if len(f.Targets) > 0 {
		query += ` AND session_id IN (SELECT id FROM sessions WHERE tenant = $1 AND target IN ` + list(&args, f.Targets) + `)`
	}
	if len(f.States) > 0 {
		query += ` AND state IN ` + list(&args, f.States)
	}
	return query, args
}

// Effects lists effects, newest first unless the filter says otherwise.
func (t *Tx) Effects(f EffectFilter) ([]Effect, error) {
	query, args := f.conditions()
	if query = selectEffects + query + ` ORDER BY created_at`; f.Session != "" || f.States != nil {
		query += ` + 0` // few rows are of one session or still open, so SQLite should not walk them all to have them in order
	}
	if !f.OldestFirst {
		query += ` DESC`
	}
	query += `, id`
	if f.Limit > 0 {
		query += fmt.Sprintf(` LIMIT %d OFFSET %d`, f.Limit, f.Offset)
	}
	return all(t, (*Effect).columns, query, args...)
}

// PostponeEffect moves the due time of an effect that has one. Its version stays.
func (t *Tx) PostponeEffect(id string, due int64) error {
	return t.run(`UPDATE effects SET due_at = $3 WHERE tenant = $1 AND id = $2 AND due_at > 0`, id, due)
}

// OverdueEffects lists effects that their node should have moved on by now.
func (s *Store) OverdueEffects(ctx context.Context, now int64) ([]Ref, error) {
	return scan(ctx, s.readers, (*Ref).columns, `SELECT tenant, id FROM effects WHERE due_at > 0 AND due_at < $1 ORDER BY due_at LIMIT 100`, now)
}
