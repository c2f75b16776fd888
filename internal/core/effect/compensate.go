package effect

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/core/approval"
	"interlock/internal/core/authority"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/store"
)

// compensation goes by today's policy, which may have learnt how to undo an older effect.
func (r *records) compensation(e *Effect) *api.Compensation {
	target := r.authority.InForce(e.tenant, e.Scope.Target)
	if target == nil || e.Sending == nil || e.Write == nil || !canMove(e.State, api.Compensated) {
		return nil
	}
	if action := e.Write.Kind.UndoAction(); action != "" {
		return &api.Compensation{Action: map[string]string{"kind": action, "effect": e.ID}}
	}
	op, s := target.Operations[e.Operation], e.Sending
	if op == nil || op.UndoneBy() == "" {
		return nil
	}
	params := target.UndoParams(op, policy.Evidence{Params: s.Params, Before: s.Baseline, Added: s.Added, Changed: s.Changed})
	return &api.Compensation{Operation: op.UndoneBy(), OperationID: e.OperationID, Params: params}
}

// checkUndoes refuses parameters that would undo something other than the original did.
func (r *records) checkUndoes(original *Effect, asker authority.Scope, params policy.Params) error {
	undo := r.compensation(original)
	if undo == nil {
		return fault.New(fault.Conflict, "effect %s is %s, and can no longer be undone", original.ID, original.State).Next("Nothing was sent. Look at that effect.")
	}
	for name, value := range undo.Params {
		if !reflect.DeepEqual(params[name], value) {
			wanted, _ := json.Marshal(undo.Params) // they came from JSON
			if original.Scope.Who() != asker.Who() {
				wanted = []byte("that a person finds on its page")
			}
			return fault.New(fault.Conflict, "operation_id %q makes this the compensation of effect %s, and %q does not fit that", undo.OperationID, original.ID, name).
				Next("Use the params %s, or a new id for an unrelated change.", wanted)
		}
	}
	return nil
}

func (r *records) markCompensated(tx *store.Tx, undo *Effect) error {
	original, err := r.load(tx, undo.Compensates)
	if err != nil || !canMove(original.State, api.Compensated) {
		return err
	}
	original.CompensatedBy, original.Reason, original.Explanation = undo.ID, "", ""
	return r.move(tx, original, Event{Name: api.Compensated, By: undo.ID}, api.Compensated)
}

// undoneBy returns the sent effect that an operation with this id would compensate for, or nil.
func (p *Proposals) undoneBy(tx *store.Tx, target *policy.Target, operation, id string) (*Effect, error) {
	for _, name := range slices.Sorted(maps.Keys(target.Operations)) {
		if target.Operations[name].UndoneBy() != operation {
			continue
		}
		original, err := p.holderOf(tx, target.Name(), name, api.Row{ID: id})
		switch {
		case err != nil:
			return nil, err
		case original == nil || original.Erased():
		case canMove(original.State, api.Compensated) && original.Sending != nil: // a restore leaves no record of what was sent
			return original, nil
		case original.State == api.Committing || original.State == api.Unknown:
			return nil, fault.New(fault.Conflict, "this would undo effect %s, whose outcome is not yet known", original.ID).
				Next("Wait for its readback, or have a person reconcile it: %s", p.records.urlOf(original.ID))
		}
	}
	return nil, nil
}

// UndoParams returns the parameters that are fixed if an operation with this id compensates for an effect.
func (p *Proposals) UndoParams(ctx context.Context, target *policy.Target, operation, id string) (policy.Params, error) {
	original, err := p.undoneBy(p.records.db.Read(ctx, target.Tenant), target, operation, id)
	if original == nil {
		return nil, err
	}
	return cmp.Or(p.records.compensation(original), &api.Compensation{}).Params, nil
}

// UndoCheck returns the check from which a session on the same target can reverse an effect.
func (p *Proposals) UndoCheck(ctx context.Context, scope authority.Scope, id string) (*change.Check, error) {
	e, err := p.records.load(p.records.db.Read(ctx, scope.Actor.Tenant), id)
	if err != nil {
		return nil, err
	}
	if e.Scope.Target != scope.Target {
		return nil, approval.NotFound(id)
	}
	if undo := p.records.compensation(e); undo == nil || undo.Action == nil {
		return nil, fault.New(fault.Conflict, "effect %s is %s, and has nothing that an action can reverse", id, e.State).Next("Name an effect whose compensation is an action.")
	}
	return e.Sending.Check, nil
}
