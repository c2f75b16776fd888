package effect

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

// A Compensation is what would undo an effect: an operation, which goes by that effect's operation id, or else an action.
type Compensation struct {
	Operation   string            `json:"operation,omitempty"`
	OperationID string            `json:"operation_id,omitempty"`
	Params      map[string]any    `json:"params,omitempty" doc:"Those that the effect fixes"`
	Action      map[string]string `json:"action,omitempty" doc:"To stage, where there is no operation"`
}

// compensation goes by today's policy, which may have learnt how to undo an older effect.
func (en *Engine) compensation(e *Effect) *Compensation {
	target := en.Authority.Filed(e.tenant, e.Scope.Target)
	if target == nil || e.Sending == nil || !canMove(e.State, Compensated) {
		return nil
	}
	if e.Sending.Witness != nil {
		return &Compensation{Action: map[string]string{"kind": "propose", "effect": e.ID}}
	}
	op, s := target.Operations[e.Operation], e.Sending
	if op == nil || op.UndoneBy() == "" {
		return nil
	}
	params := target.UndoParams(op, policy.Evidence{Params: s.Params, Before: s.Baseline, Added: s.Added, Changed: s.Changed})
	return &Compensation{Operation: op.UndoneBy(), OperationID: e.OperationID, Params: params}
}

// undone returns the sent effect that an operation with this id would compensate for, or nil.
func (en *Engine) undone(tx *store.Tx, target *policy.Target, operation, id string) (*Effect, error) {
	for _, name := range slices.Sorted(maps.Keys(target.Operations)) {
		if target.Operations[name].UndoneBy() != operation {
			continue
		}
		original, err := en.holder(tx, claimOperation, target.Name(), name, id)
		switch {
		case err != nil:
			return nil, err
		case original == nil || original.Erased():
		case canMove(original.State, Compensated) && original.Sending != nil: // a restore leaves no record of what was sent
			return original, nil
		case original.State == Committing || original.State == Unknown:
			return nil, fault.New(fault.Conflict, "this would undo effect %s, whose outcome is not yet known", original.ID).
				Next("Wait for its readback, or have a person reconcile it: %s", en.urlOf(original.ID))
		}
	}
	return nil, nil
}

// UndoParams returns the parameters that are fixed if an operation with this id compensates for an effect.
func (en *Engine) UndoParams(ctx context.Context, target *policy.Target, operation, id string) (policy.Params, error) {
	original, err := en.undone(en.DB.Read(ctx, target.Tenant), target, operation, id)
	if original == nil {
		return nil, err
	}
	return cmp.Or(en.compensation(original), &Compensation{}).Params, nil
}

// Reversible returns the witness of an effect that a session on its target may propose to undo.
func (en *Engine) Reversible(ctx context.Context, scope Scope, id string) (*change.Witness, error) {
	e, err := en.load(en.DB.Read(ctx, scope.Actor.Tenant), id)
	switch {
	case err != nil:
		return nil, err
	case e.Scope.Target != scope.Target:
		return nil, notFound(id)
	case en.compensation(e) == nil || e.Sending.Witness == nil:
		return nil, fault.New(fault.Conflict, "effect %s is %s, and has no patch to reverse", id, e.State).Next("Name an effect whose patch was applied.")
	}
	return e.Sending.Witness, nil
}

// checkUndoes refuses parameters that would undo something other than the original did.
func (en *Engine) checkUndoes(original *Effect, asker Scope, params policy.Params) error {
	undo := en.compensation(original)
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

func (en *Engine) markCompensated(tx *store.Tx, undo *Effect) error {
	original, err := en.load(tx, undo.Compensates)
	if err != nil || !canMove(original.State, Compensated) {
		return err
	}
	original.CompensatedBy, original.Reason, original.Explanation = undo.ID, "", ""
	return en.move(tx, original, Compensated, audit.Fields{"by": undo.ID}, Compensated)
}
