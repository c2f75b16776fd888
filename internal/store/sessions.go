package store

import "context"

// A Session is the durable side of one sandbox.
type Session struct {
	ID, ActorID, UserID, Target string
	OpenedAt, LeaseUntil        int64
	EndReason                   string
	Content                     []byte
}

func (s *Session) columns() []any {
	return []any{&s.ID, &s.ActorID, &s.UserID, &s.Target, &s.OpenedAt, &s.LeaseUntil, &s.EndReason, &s.Content}
}

// AddSession stores a new session.
func (t *Tx) AddSession(s Session) error {
	return t.run(`INSERT INTO sessions VALUES ($1, $2, $3, $4, $5, $6, $7, '', NULL)`, s.ID, s.ActorID, s.UserID, s.Target, s.OpenedAt, s.LeaseUntil)
}

// Session returns a session.
func (t *Tx) Session(id string) (Session, error) {
	if !storable(id) {
		return Session{}, ErrNotFound
	}
	return one(t, (*Session).columns,
		`SELECT id, actor_id, user_id, target, opened_at, lease_until, end_reason, content FROM sessions WHERE tenant = $1 AND id = $2`, id)
}

// RenewSession extends a live session's lease, and reports whether it lives.
func (t *Tx) RenewSession(id string, until int64) (bool, error) {
	return t.exec(`UPDATE sessions SET lease_until = $3 WHERE tenant = $1 AND id = $2 AND end_reason = ''`, id, until)
}

// EndSession marks a session as ended, and reports whether it lived until now.
func (t *Tx) EndSession(id, reason string, content []byte) (bool, error) {
	return t.exec(`UPDATE sessions SET end_reason = $3, content = $4 WHERE tenant = $1 AND id = $2 AND end_reason = ''`, id, reason, content)
}

// LapsedSessions lists live sessions whose node has stopped renewing them.
func (s *Store) LapsedSessions(ctx context.Context, now int64) ([]Ref, error) {
	return scan(ctx, s.readers, (*Ref).columns, `SELECT tenant, id FROM sessions WHERE end_reason = '' AND lease_until < $1 LIMIT 100`, now)
}

// EraseSession destroys a session's keys and all that they encrypt.
func (t *Tx) EraseSession(id string) error {
	for _, statement := range []string{
		`DELETE FROM data_keys WHERE tenant = $1 AND scope = $2`,
		`UPDATE sessions SET content = NULL WHERE tenant = $1 AND id = $2`,
		`UPDATE effects SET content = NULL, route_key = '', version = version + 1 WHERE tenant = $1 AND session_id = $2`,
		`UPDATE audit_records SET content = NULL WHERE tenant = $1 AND session_id = $2`,
	} {
		if err := t.run(statement, id); err != nil {
			return err
		}
	}
	return nil
}
