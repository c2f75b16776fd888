package effect

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"interlock/internal/change"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

// A table is an effect that asks a person to approve parameters before any
// write exists. It belongs to a session of its own, which has no sandbox, so
// it outlives the sessions that use it and is read and erased like any other.

const (
	// MaxRows is the most that one table may hold.
	MaxRows = 10_000
	// tableLife is how long a table may wait for approval and be used.
	tableLife = identity.MaxApprovalLife
)

// A Row is one case of an operation.
type Row struct {
	ID     string         `json:"operation_id"`
	Params map[string]any `json:"params"`
}

// rowClaim names a row as it was approved: for this actor, under these terms, with these very parameters.
func rowClaim(scope Scope, operation string, row Row) []string {
	params, _ := json.Marshal(row.Params) // they came from JSON
	return []string{scope.Actor.ID, cmp.Or(scope.User, &scope.Actor).ID, scope.Target, scope.Terms, operation, row.ID, string(params)}
}

func tableDigest(scope Scope, operation string, rows []Row) string {
	var parts []string
	for _, row := range rows {
		parts = append(parts, rowClaim(scope, operation, row)...)
	}
	return change.Hash(parts...)
}

// AskAhead returns the table that asks for these rows: a new one, or the same one if it still stands.
func (en *Engine) AskAhead(ctx context.Context, scope Scope, op *policy.Operation, rows []Row) (*Effect, error) {
	if len(rows) == 0 || len(rows) > MaxRows {
		return nil, fault.New(fault.LimitReached, "a table to approve holds 1 to %d rows", MaxRows).Next("Split it.")
	}
	if target := en.Authority.Filed(scope.Actor.Tenant, scope.Target); target == nil || target.Strict() || op.Level == policy.Admin {
		return nil, fault.New(fault.LevelDenied, "nothing is approved ahead under a profile, or at level 4").Next("Have an agent make each write, and a person approve it as it is held.")
	}
	for _, row := range rows {
		if err := cmp.Or(checkID(row.ID), op.Validate(row.Params)); err != nil {
			return nil, err
		}
	}
	scope.Session, scope.Expires = store.NewID("s"), en.now().Add(tableLife)
	table := en.begin(scope)
	table.Operation, table.Rows, table.Approval, table.DueAt = op.Name(), rows, ApprovalPending, scope.Expires.UnixMilli()
	table.Postcondition = op.Postcondition()
	table.Write = &Write{Summary: fmt.Sprintf("%d × %s", len(rows), op.Request), Digest: tableDigest(scope, op.Name(), rows), Fields: []change.Field{}}
	err := en.write(ctx, table.tenant, func(tx *store.Tx) error {
		if err := en.Authority.Permit(tx, scope, table.need()); err != nil {
			return err
		}
		holder, err := en.claim(tx, table, claimAhead, table.Write.Digest)
		if err != nil {
			return err
		}
		if holder != table.ID {
			table, err = en.load(tx, holder)
			return err
		}
		if err := tx.AddSession(scope.Row(0)); err != nil {
			return err
		}
		if err := en.move(tx, table, Requested, audit.Fields{"scope": scope, "operation": op.Name(), "rows": rows}); err != nil {
			return err
		}
		return en.endSession(tx, scope.Session, Ending{Reason: "done", Detail: "it only asked for approval ahead"})
	})
	if err == nil && table.SessionID == scope.Session {
		en.tellOf(table, "approval", fmt.Sprintf("has a table of %d waiting for approval", len(rows)))
	}
	return table, err
}

func (en *Engine) approveTable(tx *store.Tx, table *Effect, d *Decision) error {
	switch {
	case len(d.Edits) > 0:
		return fault.New(fault.InvalidInput, "a table cannot be edited here").Next("Correct its source, and ask for approval again.")
	case !en.now().Before(table.Scope.Expires):
		return tooLate(table, "approved")
	}
	for _, row := range table.Rows {
		if _, err := en.claim(tx, table, claimAhead, rowClaim(table.Scope, table.Operation, row)...); err != nil {
			return err
		}
	}
	table.Approval, table.Decision = Approved, d
	return en.move(tx, table, "approved", audit.Fields{"decision": d}, Authorized)
}

// refuseRows keeps a rejected table's operation ids from being tried again.
func (en *Engine) refuseRows(tx *store.Tx, table *Effect) error {
	for _, row := range table.Rows {
		if _, err := en.claim(tx, table, claimOperation, table.Scope.Target, table.Operation, row.ID); err != nil {
			return err
		}
	}
	return nil
}

// approvedAhead returns the table in which a person's approval of the row stands, or nil.
func (en *Engine) approvedAhead(tx *store.Tx, scope Scope, operation string, row Row) (*Effect, error) {
	wanted := rowClaim(scope, operation, row)
	table, err := en.holder(tx, claimAhead, wanted...)
	if table == nil || table.State != Authorized || !en.now().Before(table.Scope.Expires) {
		return nil, err
	}
	// The claim is only an index. The sealed table is the authority.
	if !slices.ContainsFunc(table.Rows, func(r Row) bool {
		return r.ID == row.ID && slices.Equal(rowClaim(table.Scope, table.Operation, r), wanted)
	}) {
		return nil, nil
	}
	return table, nil
}

// Unapproved returns the rows that no standing table approves, and the tables that approve the others.
func (en *Engine) Unapproved(ctx context.Context, scope Scope, operation string, rows []Row) (left []Row, tables []*Effect, err error) {
	tx, approved := en.DB.Read(ctx, scope.Actor.Tenant), map[string]bool{}
	for _, row := range rows {
		if approved[change.Hash(rowClaim(scope, operation, row)...)] {
			continue
		}
		table, err := en.approvedAhead(tx, scope, operation, row)
		if err != nil {
			return nil, nil, err
		}
		if table != nil && fault.Is(en.Authority.CheckApproval(tx, table.Decision.By, table.Decision.madeAt()), fault.Unauthenticated) {
			if err := en.lapse(ctx, table); err != nil {
				return nil, nil, err
			}
			table = nil
		}
		if table == nil {
			left = append(left, row)
			continue
		}
		tables = append(tables, table)
		for _, r := range table.Rows {
			approved[change.Hash(rowClaim(table.Scope, table.Operation, r)...)] = true
		}
	}
	return left, tables, nil
}

// lapse ends a table whose approver has been revoked, so that its rows can be asked for again.
func (en *Engine) lapse(ctx context.Context, table *Effect) error {
	_, err := en.update(ctx, table.tenant, table.ID, func(tx *store.Tx, table *Effect) error {
		if table.State != Authorized {
			return nil
		}
		return en.finish(tx, table, Expired, string(fault.ApprovalLapsed), "Its approver's key is no longer valid.")
	})
	return err
}

// Retire ends an approved table once every row of it has been sent.
func (en *Engine) Retire(ctx context.Context, table *Effect) error {
	_, err := en.update(ctx, table.tenant, table.ID, func(tx *store.Tx, table *Effect) error {
		if table.State != Authorized {
			return nil
		}
		for _, row := range table.Rows {
			if e, err := en.holder(tx, claimOperation, table.Scope.Target, table.Operation, row.ID); e == nil || e.Sent == SentNo {
				return err
			}
		}
		return en.finish(tx, table, Expired, "used", "Every row of it has been sent.")
	})
	return err
}
