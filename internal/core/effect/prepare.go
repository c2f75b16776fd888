package effect

import (
	"cmp"
	"context"
	"reflect"
	"strings"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

func (en *Engine) begin(scope Scope) *Effect {
	return &Effect{tenant: scope.Actor.Tenant, Detail: Detail{Scope: scope}, Effect: store.Effect{
		ID: store.NewID("f"), SessionID: scope.Session, State: Requested, Approval: ApprovalRequired,
		Sent: SentNo, Readback: ReadbackNone, CreatedAt: en.now().UnixMilli(),
	}}
}

// checkID returns a fault unless id can be an operation id.
func checkID(id string) error {
	if strings.TrimSpace(id) == "" || len(id) > 200 {
		return fault.New(fault.InvalidAction, "operation_id must be 1 to 200 bytes").
			Next("Give the same id each time that you mean the same change, such as its order number.")
	}
	return nil
}

// CheckRow returns a fault unless the row is a case of the operation that could be sent and read back.
func (en *Engine) CheckRow(target *policy.Target, op *policy.Operation, row Row) error {
	err := cmp.Or(checkID(row.ID), op.Validate(row.Params))
	if err == nil && op.Readback != nil {
		_, err = en.Sources.For(target, op.Readback, row.Params)
	}
	return err
}

// Prepare begins a declared operation. For an id that is live or spent, it returns the effect that has it.
func (en *Engine) Prepare(ctx context.Context, scope Scope, op *policy.Operation, row Row) (*Effect, error) {
	e := en.begin(scope)
	e.Operation, e.OperationID, e.Params, e.Postcondition = op.Name(), row.ID, row.Params, op.Postcondition()
	target, _, err := en.operation(en.read(ctx, e), e)
	if err == nil {
		err = en.CheckRow(target, op, row)
	}
	if err != nil {
		return nil, err
	}
	err = en.write(ctx, e.tenant, func(tx *store.Tx) error {
		if err := en.CheckSession(tx, scope.Session); err != nil {
			return err
		}
		if err := en.Authority.Permit(tx, scope, e.need()); err != nil {
			return err
		}
		holder, err := en.claim(tx, e, claimOperation, scope.Target, op.Name(), row.ID)
		if err != nil {
			return err
		}
		if holder != e.ID {
			e, err = en.load(tx, holder)
			return err
		}
		if err := en.authorise(tx, target, op, e); err != nil {
			return err
		}
		if err := en.checkNotRejected(tx, e); err != nil {
			return err
		}
		return en.move(tx, e, "prepared", audit.Fields{
			"operation": e.Operation, "operation_id": row.ID, "params": row.Params, "approved_in": e.Ahead, "compensates": e.Compensates,
		}, toPrepared...)
	})
	if err != nil {
		return nil, err
	}
	return e, e.discloseTo(scope.Actor, row)
}

// authorise settles whose approval a new effect needs, and what it undoes.
func (en *Engine) authorise(tx *store.Tx, target *policy.Target, op *policy.Operation, e *Effect) error {
	original, err := en.undone(tx, target, op.Name(), e.OperationID)
	if original != nil {
		e.Compensates, err = original.ID, en.checkUndoes(original, e.Scope, e.Params)
	}
	if err != nil || e.Scope.Unattended(op) {
		e.Approval = ApprovalNone
		return err
	}
	table, err := en.approvedAhead(tx, e.Scope, op.Name(), Row{e.OperationID, e.Params})
	if table != nil {
		e.Approval, e.Ahead, e.Decision = Approved, table.ID, table.Decision
	}
	return err
}

// discloseTo checks that the effect which holds a row's id is of that row, and strips what is not the asker's to see.
func (e *Effect) discloseTo(asker identity.Actor, row Row) error {
	if !e.Erased() && e.Rows == nil && len(row.Params)+len(e.Params) > 0 && !reflect.DeepEqual(map[string]any(e.Params), row.Params) {
		return fault.New(fault.Conflict, "operation_id %q belongs to effect %s, which has other params", row.ID, e.ID).
			Next("Repeat the same params, or use a new id for a different change.")
	}
	e.Rows = nil
	if !e.Erased() && e.Scope.Actor.ID != asker.ID {
		e.Write, e.Sending, e.Drift, e.Explanation = nil, nil, nil, "Another agent prepared it."
	}
	return nil
}

// Find returns the effect that holds a row's id, or nil if the id is free.
func (en *Engine) Find(ctx context.Context, scope Scope, operation string, row Row) (*Effect, error) {
	e, err := en.holder(en.DB.Read(ctx, scope.Actor.Tenant), claimOperation, scope.Target, operation, row.ID)
	if e == nil {
		return nil, err
	}
	return e, e.discloseTo(scope.Actor, row)
}
