package approval

import (
	"context"
	"errors"

	"interlock/api"
	"interlock/internal/core/authority"
	"interlock/internal/core/claim"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

// An event is the audit record of a change to a table. People see tables among the effects, so it has an effect's form.
type event struct {
	name   string
	Table  string   `json:"effect"`
	States []string `json:"states"`
	Reason string   `json:"reason,omitempty"`
	Detail string   `json:"detail,omitempty"`

	Scope     *authority.Scope `json:"scope,omitempty"`
	Operation string           `json:"operation,omitempty"`
	Rows      []api.Row        `json:"rows,omitempty"`
	Decision  *Decision        `json:"decision,omitempty"`
	LeftOut   []string         `json:"left_out,omitempty"`
	Author    *identity.Actor  `json:"author,omitempty"`
	TermsWere string           `json:"terms_were,omitempty"`
	Terms     string           `json:"terms,omitempty"`
}

func (e event) EventKind() string { return "effect." + e.name }

// move is the only way that a table is stored: in its next state, with its audit record.
func (t *Tables) move(tx *store.Tx, table *Approval, next string, record event) error {
	record.Table, record.States, record.Reason, record.Detail = table.ID, []string{table.State}, table.Reason, table.Explanation
	counts := map[string]int64{}
	if next != table.State {
		if !table.Standing() || next == api.Requested {
			return TooLate(table.ID, table.State, table.Answer, "changed")
		}
		table.State, record.States, counts["state."+next] = next, append(record.States, next), 1
		if table.Reason != "" {
			counts["reason."+table.Reason] = 1
		}
	}
	if record.name == api.Approved || record.name == api.Rejected {
		counts["ms.review"] = t.c.Now().UnixMilli() - table.CreatedAt
	}
	if !table.Standing() {
		table.DueAt = 0
		if err := tx.Release(table.ID, claim.Ahead); err != nil {
			return err
		}
	}
	if _, err := t.c.Log.Append(tx, audit.Entry{Session: table.TrailID, Content: record, Counts: counts}); err != nil {
		return err
	}
	tx.AfterCommit(t.c.Changed.Fire)
	return t.records.save(tx, table)
}

// End ends a standing table as denied or expired.
func (t *Tables) End(tx *store.Tx, table *Approval, state, reason, explanation string) error {
	table.Reason, table.Explanation = reason, explanation
	if table.Answer == api.ApprovalPending {
		table.Answer = api.ApprovalRequired
	}
	return t.move(tx, table, state, event{name: state})
}

// Standing lists the tables that wait or are approved. It leaves out one that is damaged, which approves nothing.
func (t *Tables) Standing(tx *store.Tx) (tables []*Approval, err error) {
	rows, err := tx.Tables(api.Requested, api.Authorized)
	for i := 0; i < len(rows) && err == nil; i++ {
		var table *Approval
		if table, err = t.records.open(tx, rows[i]); errors.Is(err, keyring.ErrDamaged) {
			_, err = t.c.Log.Append(tx, audit.Entry{Content: Damaged{table.ID, table.TrailID}})
		} else {
			tables = append(tables, table)
		}
	}
	return tables, err
}

// Damaged is the audit record of an effect or a table that could not be decrypted, and was passed over.
type Damaged struct {
	ID      string `json:"effect"`
	Session string `json:"session"`
}

// EventKind implements audit.Content.
func (Damaged) EventKind() string { return "effect.damaged" }

// EndErased ends the table that has this trail, if there is one and it stands, even if it is damaged.
func (t *Tables) EndErased(tx *store.Tx, trail string) error {
	row, err := tx.TableOfTrail(trail)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if row.Content = nil; err != nil || row.State != api.Requested && row.State != api.Authorized {
		return err
	}
	return t.End(tx, &Approval{Approval: row}, api.Expired, "erased", "It was erased.")
}

// update runs do on a table as it is inside the transaction, if it still stands.
func (t *Tables) update(ctx context.Context, tenant, id string, do func(*store.Tx, *Approval) error) error {
	return t.c.DB.Write(ctx, tenant, func(tx *store.Tx) error {
		table, err := t.Load(tx, id)
		if err != nil || !table.Standing() {
			return err
		}
		return do(tx, table)
	})
}

// lapse ends a table whose approver has been revoked, so that its rows can be asked for again.
func (t *Tables) lapse(ctx context.Context, tenant, id string) error {
	return t.update(ctx, tenant, id, func(tx *store.Tx, table *Approval) error {
		return t.End(tx, table, api.Expired, string(fault.ApprovalLapsed), "Its approver's key is no longer valid.")
	})
}

// Retire ends an approved table once every row of it has been sent.
func (t *Tables) Retire(ctx context.Context, tenant, id string) error {
	return t.update(ctx, tenant, id, func(tx *store.Tx, table *Approval) error {
		for _, row := range table.Rows {
			holder, err := t.claims.Holder(tx, claim.Operation, table.Target, table.Operation, row.ID)
			if err != nil {
				return err
			}
			if e, err := tx.Effect(holder); errors.Is(err, store.ErrNotFound) {
				return nil
			} else if err != nil || e.Sent == api.SentNo {
				return err
			}
		}
		return t.End(tx, table, api.Expired, "used", "Every row of it has been sent.")
	})
}

// ExpireOverdue ends the tables whose time has run out, in every tenant.
func (t *Tables) ExpireOverdue(ctx context.Context) error {
	t.opened.Clear()
	overdue, err := t.c.DB.OverdueTables(ctx, t.c.Now().UnixMilli())
	for _, ref := range overdue {
		err = errors.Join(err, t.update(ctx, ref.Tenant, ref.ID, func(tx *store.Tx, table *Approval) error {
			return t.End(tx, table, api.Expired, "lapsed", "A table lasts for seven days.")
		}))
	}
	return err
}
