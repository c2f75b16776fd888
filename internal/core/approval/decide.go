package approval

import (
	"context"

	"interlock/api"
	"interlock/internal/core/authority"
	"interlock/internal/core/claim"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

// decide runs a person's decision on a table.
func (t *Tables) decide(ctx context.Context, person identity.Actor, id, note string, do func(*store.Tx, *Approval, *Decision) error) (*Approval, error) {
	table, err := t.Get(ctx, person, id)
	if err != nil {
		return nil, err
	}
	err = t.c.Authority.Apply(ctx, person, authority.Deciding(table.TrailID), func(tx *store.Tx) (_ audit.Entry, err error) {
		if table, err = t.Load(tx, id); err != nil {
			return authority.Recorded, err
		}
		d, err := NewDecision(person, table.Scope, note, t.c.Now())
		if err != nil {
			return authority.Recorded, err
		}
		return authority.Recorded, do(tx, table, d)
	})
	if err != nil {
		return nil, err
	}
	return table, nil
}

// Approve lets each row of the table that has this digest be sent once, with exactly its values.
// The rows with the ids in leaveOut are first taken out of it.
func (t *Tables) Approve(ctx context.Context, person identity.Actor, id, digest string, leaveOut ...string) (*Approval, error) {
	return t.decide(ctx, person, id, "", func(tx *store.Tx, table *Approval, d *Decision) error {
		switch {
		case table.Reason == string(fault.SwitchedOff):
			return NotSent(id, table.State, table.Reason, table.Explanation)
		case !table.Approvable() || !t.c.Now().Before(table.Scope.Expires):
			return TooLate(id, table.State, table.Answer, "approved")
		case digest != table.Subject.Digest:
			return ErrWrongDigest
		case table.IsOwn(person):
			return fault.New(fault.Forbidden, "you started this run yourself").Next("Have someone else approve it.")
		}
		if err := table.leaveOut(leaveOut); err != nil {
			return err
		}
		if err := t.c.Authority.CheckApprover(tx, table.Scope, person); err != nil {
			return err
		}
		if err := t.claimRows(tx, table); err != nil {
			return err
		}
		d.Digest, table.Answer, table.Decision = table.Subject.Digest, api.Approved, d
		return t.move(tx, table, api.Authorized, event{name: api.Approved, Decision: d, LeftOut: leaveOut})
	})
}

func (t *Tables) claimRows(tx *store.Tx, table *Approval) error {
	for _, row := range table.Rows {
		if _, err := t.claims.Take(tx, table.ID, claim.Ahead, rowClaim(table.Scope, table.terms(), row)...); err != nil {
			return err
		}
	}
	return nil
}

// Reject refuses a table, or withdraws its approval. Its unsent operation ids stay refused until Allow.
func (t *Tables) Reject(ctx context.Context, person identity.Actor, id, reason string) (*Approval, error) {
	return t.decide(store.Stopping(ctx), person, id, reason, func(tx *store.Tx, table *Approval, d *Decision) error {
		if !table.Standing() {
			return TooLate(id, table.State, table.Answer, "rejected")
		}
		for _, row := range table.Rows {
			if _, err := t.claims.Take(tx, table.ID, claim.Operation, table.Target, table.Operation, row.ID); err != nil {
				return err
			}
		}
		table.Answer, table.Decision, table.Reason, table.Explanation = api.Rejected, d, api.Rejected, d.RejectionText()
		return t.move(tx, table, api.Denied, event{name: api.Rejected, Decision: d})
	})
}

// Allow lets a rejected table's operation ids be tried again. The new attempt needs its own approval.
func (t *Tables) Allow(ctx context.Context, person identity.Actor, id string) (*Approval, error) {
	return t.decide(ctx, person, id, "", func(tx *store.Tx, table *Approval, d *Decision) error {
		if table.Reason != api.Rejected {
			return TooLate(id, table.State, table.Answer, "allowed again")
		}
		if err := tx.Release(table.ID, claim.Operation); err != nil {
			return err
		}
		table.Reason = "rejection_lifted"
		return t.move(tx, table, table.State, event{name: "allowed", Decision: d})
	})
}
