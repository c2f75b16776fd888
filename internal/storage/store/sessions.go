package store

import (
	"context"
	"fmt"
)

// A Session is the durable side of one sandbox.
type Session struct {
	ID, ActorID, UserID, Target string
	OpenedAt, LeaseUntil        int64
	EndReason, Node             string
	Content, Pause              []byte
	// Guarded is set if its process does not trust the data folder.
	Guarded bool
}

// Paused reports whether the session waits for a person to resume it.
func (s *Session) Paused() bool { return len(s.Pause) > 0 }

const selectSessions = `SELECT id, actor_id, user_id, target, opened_at, lease_until, end_reason, content, pause, node, guarded FROM sessions WHERE tenant = $1`

func (s *Session) columns() []any {
	return []any{&s.ID, &s.ActorID, &s.UserID, &s.Target, &s.OpenedAt, &s.LeaseUntil, &s.EndReason, &s.Content, &s.Pause, &s.Node, &s.Guarded}
}

// AddSession stores a new session.
func (t *Tx) AddSession(s Session) error {
	return t.run(`INSERT INTO sessions VALUES ($1, $2, $3, $4, $5, $6, $7, '', NULL, NULL, $8, $9)`, s.ID, s.ActorID, s.UserID, s.Target, s.OpenedAt, s.LeaseUntil, s.Node, s.Guarded)
}

// Session returns a session.
func (t *Tx) Session(id string) (Session, error) {
	if !storable(id) {
		return Session{}, ErrNotFound
	}
	return one(t.byKey(), (*Session).columns, selectSessions+` AND id = $2`, id)
}

// A SessionFilter selects sessions. Empty members select all.
type SessionFilter struct {
	State         string // live, running, paused or ended
	Actor, Target string
	// Targets are those within a person's reach.
	Targets []string
	Period
	WithNoEffects bool
	Limit, Offset int
}

var sessionStates = map[string]string{
	"live": ` AND end_reason = ''`, "running": ` AND end_reason = '' AND pause IS NULL`, "paused": ` AND pause IS NOT NULL`, "ended": ` AND end_reason <> ''`,
}

func (f SessionFilter) conditions() (query string, args []any) {
	query = sessionStates[f.State] + among(&args, "actor_id", f.Actor) + among(&args, "target", f.Target) + among(&args, "target", f.Targets...)
	if query += f.Period.conditions("opened_at", &args); f.WithNoEffects {
		query += ` AND NOT EXISTS (SELECT 1 FROM effects e WHERE e.tenant = $1 AND e.session_id = sessions.id)`
	}
	return query, args
}

// Sessions lists sessions, newest first.
func (t *Tx) Sessions(f SessionFilter) ([]Session, error) {
	query, args := f.conditions()
	return all(t, (*Session).columns, selectSessions+query+fmt.Sprintf(` ORDER BY opened_at DESC, id LIMIT %d OFFSET %d`, f.Limit, f.Offset), args...)
}

// CountSessions returns how many the filter selects, on all its pages.
func (t *Tx) CountSessions(f SessionFilter) (int, error) {
	query, args := f.conditions()
	return one(t, single[int], `SELECT count(*) FROM sessions WHERE tenant = $1`+query, args...)
}

// SessionIDs lists every session, oldest first.
func (t *Tx) SessionIDs() ([]string, error) {
	return all(t, single[string], `SELECT id FROM sessions WHERE tenant = $1 ORDER BY opened_at, id`)
}

// PauseSession pauses a session, and reports whether it was running until now.
func (t *Tx) PauseSession(id string, why []byte) (bool, error) {
	return t.exec(`UPDATE sessions SET pause = $3 WHERE tenant = $1 AND id = $2 AND end_reason = '' AND pause IS NULL`, id, why)
}

// ResumeSession lifts a pause, and reports whether there was one.
func (t *Tx) ResumeSession(id string) (bool, error) {
	return t.exec(`UPDATE sessions SET pause = NULL WHERE tenant = $1 AND id = $2 AND pause IS NOT NULL`, id)
}

// RenewSession extends a live session's lease.
func (t *Tx) RenewSession(id string, until int64) error {
	return t.run(`UPDATE sessions SET lease_until = $3 WHERE tenant = $1 AND id = $2 AND end_reason = ''`, id, until)
}

// EndSession marks a session as ended, and reports whether it was live until now.
func (t *Tx) EndSession(id, reason string, content []byte) (bool, error) {
	return t.exec(`UPDATE sessions SET end_reason = $3, content = $4, pause = NULL WHERE tenant = $1 AND id = $2 AND end_reason = ''`, id, reason, content)
}

// LapsedSessions lists live sessions whose node has stopped renewing them.
func (s *Store) LapsedSessions(ctx context.Context, now int64) ([]Ref, error) {
	return scan(ctx, s.readers, (*Ref).columns, `SELECT tenant, id FROM sessions WHERE end_reason = '' AND lease_until < $1 LIMIT 100`, now)
}
