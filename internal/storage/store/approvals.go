package store

import (
	"context"
	"strings"
)

// The kinds of approval.
const (
	OfWrites = "writes"
	OfTable  = "table"
)

// An Approval is the part of an approval that outlives erasure, and its encrypted content.
type Approval struct {
	ID, Kind, TrailID       string
	ActorID, UserID, Target string
	Guarded                 bool
	Version                 int64
	State, Reason, Answer   string
	CreatedAt, DueAt        int64
	Content                 []byte
}

func (a *Approval) columns() []any {
	return []any{&a.ID, &a.Kind, &a.TrailID, &a.ActorID, &a.UserID, &a.Target, &a.Guarded, &a.Version, &a.State, &a.Reason, &a.Answer, &a.CreatedAt, &a.DueAt, &a.Content}
}

const selectApprovals = `SELECT id, kind, trail_id, actor_id, user_id, target, guarded, version, state, reason, answer, created_at, due_at, content
	FROM approvals WHERE tenant = $1`

// SaveApproval inserts an approval of version 0, or updates one that is still at its version. It advances a.Version.
func (t *Tx) SaveApproval(a *Approval) (err error) {
	saved := true
	if a.Version == 0 {
		err = t.run(`INSERT INTO approvals VALUES ($1, $2, $3, $4, $5, $6, $7, $8, 1, $9, $10, $11, $12, $13, $14)`,
			a.ID, a.Kind, a.TrailID, a.ActorID, a.UserID, a.Target, a.Guarded, a.State, a.Reason, a.Answer, a.CreatedAt, a.DueAt, a.Content)
	} else {
		saved, err = t.exec(`UPDATE approvals SET version = $3 + 1, state = $4, reason = $5, answer = $6, due_at = $7, content = $8
			WHERE tenant = $1 AND id = $2 AND version = $3`, a.ID, a.Version, a.State, a.Reason, a.Answer, a.DueAt, a.Content)
	}
	if err != nil {
		return err
	}
	if !saved {
		return ErrChanged
	}
	a.Version++
	return nil
}

// Approval returns an approval of one kind.
func (t *Tx) Approval(kind, id string) (Approval, error) {
	if !storable(id) {
		return Approval{}, ErrNotFound
	}
	return one(t, (*Approval).columns, selectApprovals+` AND kind = $2 AND id = $3`, kind, id)
}

// ApprovalStamp is Approval with only the beginning of the content. That is its nonce, which no other content has.
func (t *Tx) ApprovalStamp(kind, id string) (Approval, error) {
	if !storable(id) {
		return Approval{}, ErrNotFound
	}
	return one(t.byKey(), (*Approval).columns, strings.Replace(selectApprovals, "content", "substr(content, 1, 32)", 1)+` AND kind = $2 AND id = $3`, kind, id)
}

// TableOfTrail returns the table that has this trail.
func (t *Tx) TableOfTrail(id string) (Approval, error) {
	if !storable(id) {
		return Approval{}, ErrNotFound
	}
	return one(t, (*Approval).columns, selectApprovals+` AND kind = 'table' AND trail_id = $2`, id)
}

// Tables lists the tables that are in one of the states, oldest first.
func (t *Tx) Tables(states ...string) ([]Approval, error) {
	var args []any
	query := selectApprovals + ` AND kind = 'table' AND state IN ` + list(&args, states) + ` ORDER BY created_at, id`
	return all(t, (*Approval).columns, query, args...)
}

// OverdueTables lists the tables whose time has run out.
func (s *Store) OverdueTables(ctx context.Context, now int64) ([]Ref, error) {
	return scan(ctx, s.readers, (*Ref).columns, `SELECT tenant, id FROM approvals WHERE due_at > 0 AND due_at < $1 ORDER BY due_at LIMIT 100`, now)
}
