package effect

import (
	"context"
	"reflect"

	"interlock/api"
	"interlock/internal/core/approval"
	"interlock/internal/core/authority"
	"interlock/internal/core/claim"
	"interlock/internal/core/identity"
	"interlock/internal/core/registry"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/store"
)

// CheckRow returns a fault unless the row is a case of the operation that could be sent and read back.
// Query names the records that it would be read back from, if any.
func (p *Proposals) CheckRow(target *policy.Target, op *policy.Operation, row api.Row) (query string, err error) {
	if err := approval.CheckRow(op, row); err != nil || op.Readback == nil {
		return "", err
	}
	source, err := p.baselines.sources.For(target, op.Readback, row.Params)
	if err != nil {
		return "", err
	}
	return source.String(), nil
}

// Prepare begins a declared operation. For an id that is live or spent, it returns the effect that has it.
func (p *Proposals) Prepare(ctx context.Context, scope authority.Scope, op *policy.Operation, row api.Row) (*Effect, error) {
	isLive := func(tx *store.Tx) error { return p.sessions.CheckIn(tx, scope.Session, registry.Live) }
	return p.prepare(ctx, scope, op, row, isLive, func(*store.Tx, *Effect) error { return nil })
}

// prepare takes an operation id for a new effect. If it is free, enter runs before the effect is stored, and then after.
func (p *Proposals) prepare(ctx context.Context, scope authority.Scope, op *policy.Operation, row api.Row, enter func(*store.Tx) error, then func(*store.Tx, *Effect) error) (*Effect, error) {
	r := p.records
	e := r.begin(scope)
	e.Operation, e.Saved, e.OperationID, e.Params, e.Postcondition = op.Name(), op.Saved(), row.ID, row.Params, op.Postcondition()
	target, _, err := r.operation(r.read(ctx, e), e)
	if err == nil {
		_, err = p.CheckRow(target, op, row)
	}
	if err != nil {
		return nil, err
	}
	err = r.db.Write(ctx, e.tenant, func(tx *store.Tx) error {
		if err := r.authority.Permit(tx, scope, e.Need()); err != nil {
			return err
		}
		holder, err := r.claims.Take(tx, e.ID, claim.Operation, scope.Target, op.Name(), row.ID)
		if err != nil {
			return err
		}
		if holder != e.ID {
			e, err = p.loadHolder(tx, holder, row)
			return err
		}
		if err := enter(tx); err != nil {
			return err
		}
		if err := p.chooseApproval(tx, target, op, e); err != nil {
			return err
		}
		if err := r.checkNotRejected(tx, e); err != nil {
			return err
		}
		record := Event{Name: "prepared", Operation: e.Operation, OperationID: row.ID, Params: row.Params, ApprovedIn: e.TableID, Compensates: e.Compensates}
		if err := r.move(tx, e, record, toPrepared...); err != nil {
			return err
		}
		return then(tx, e)
	})
	if err != nil {
		return nil, err
	}
	return e, e.discloseTo(scope.Actor, row)
}

// chooseApproval settles whose approval a new effect needs, and what it undoes.
func (p *Proposals) chooseApproval(tx *store.Tx, target *policy.Target, op *policy.Operation, e *Effect) error {
	original, err := p.undoneBy(tx, target, op.Name(), e.OperationID)
	if original != nil {
		e.Compensates, err = original.ID, p.records.checkUndoes(original, e.Scope, e.Params)
	}
	if err != nil || e.Scope.Unattended(op) {
		e.Approval = api.ApprovalNone
		return err
	}
	table, err := p.tables.Covering(tx, e.Scope, op, api.Row{ID: e.OperationID, Params: e.Params})
	if table != nil {
		e.Approval, e.TableID, e.Decision = api.Approved, table.ID, table.Decision
	}
	return err
}

// Find returns the effect that holds a row's id, or nil if the id is free.
func (p *Proposals) Find(ctx context.Context, scope authority.Scope, operation string, row api.Row) (*Effect, error) {
	e, err := p.holderOf(p.records.db.Read(ctx, scope.Actor.Tenant), scope.Target, operation, row)
	if e == nil {
		return nil, err
	}
	return e, e.discloseTo(scope.Actor, row)
}

func (p *Proposals) holderOf(tx *store.Tx, target, operation string, row api.Row) (*Effect, error) {
	id, err := p.records.claims.Holder(tx, claim.Operation, target, operation, row.ID)
	if id == "" {
		return nil, err
	}
	e, err := p.loadHolder(tx, id, row)
	if err != nil {
		return nil, err
	}
	return e, nil
}

// loadHolder returns the effect that holds an operation id. A rejected table holds the ids of its rows,
// and such a row is reported as an effect that was denied, under the table's id.
func (p *Proposals) loadHolder(tx *store.Tx, id string, row api.Row) (*Effect, error) {
	e, err := p.records.load(tx, id)
	if !fault.Is(err, fault.NotFound) {
		return e, err
	}
	t, err := p.tables.Load(tx, id)
	if err != nil {
		return nil, err
	}
	return &Effect{
		tenant: tx.Tenant(),
		Effect: store.Effect{
			ID: t.ID, SessionID: t.TrailID, State: t.State, Reason: t.Reason, Approval: t.Answer, Sent: api.SentNo, Readback: api.ReadbackNone, CreatedAt: t.CreatedAt,
			Version: t.Version, Content: t.Content, // so that it counts as erased if the table is
		},
		Detail: Detail{Scope: t.Scope, Operation: t.Operation, OperationID: row.ID, Params: row.Params, Explanation: t.Explanation},
	}, nil
}

// discloseTo checks that the effect which holds a row's id is of that row, and strips what is not the asker's to see.
func (e *Effect) discloseTo(asker identity.Actor, row api.Row) error {
	if e.Erased() {
		return nil
	}
	if len(row.Params)+len(e.Params) > 0 && !reflect.DeepEqual(map[string]any(e.Params), row.Params) {
		return fault.New(fault.Conflict, "operation_id %q belongs to effect %s, which has other params", row.ID, e.ID).
			Next("Repeat the same params, or use a new id for a different change.")
	}
	if e.Scope.Actor.ID != asker.ID {
		e.Write, e.Sending, e.Drift, e.Obstacle, e.Explanation = nil, nil, nil, nil, "Another agent prepared it."
	}
	return nil
}
