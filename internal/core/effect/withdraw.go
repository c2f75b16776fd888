package effect

import (
	"context"

	"interlock/internal/fault"
	"interlock/internal/storage/store"
)

// Supersede gives up a held write because the agent has moved on. A declared
// operation stays prepared. It fails if the write has been asked for or approved.
func (en *Engine) Supersede(ctx context.Context, held *Effect) error {
	_, err := en.update(ctx, held.tenant, held.ID, func(tx *store.Tx, e *Effect) error {
		switch {
		case e.Awaiting():
			return en.Pending(e)
		case e.State != Staged:
			return nil
		case e.Operation == "":
			return en.finish(tx, e, Expired, "superseded", "The agent acted again without committing it.")
		}
		e.Write, e.Obstacle = nil, nil
		return en.move(tx, e, "superseded", nil, Prepared)
	})
	return err
}

// Pending is the fault for acting while e is on its way.
func (en *Engine) Pending(e *Effect) error {
	return fault.New(fault.EffectPending, "effect %s is waiting to be approved or sent", e.ID).
		Next("Wait with readback_target_state, or withdraw it with the discard action.")
}

// Discard withdraws one of a session's effects, if it is unsent.
func (en *Engine) Discard(ctx context.Context, scope Scope, id string) (*Effect, error) {
	return en.update(ctx, scope.Actor.Tenant, id, func(tx *store.Tx, e *Effect) error {
		switch {
		case e.SessionID != scope.Session:
			return notFound(id)
		case e.Unsent():
			return en.finish(tx, e, Expired, "discarded", "The agent withdrew it.")
		case e.Sent != SentNo:
			return fault.New(fault.Conflict, "effect %s has been sent, and cannot be withdrawn", id).Next("Read it back to learn its outcome.")
		}
		return nil
	})
}

// Deny ends a prepared effect whose page or write has drifted. Its id is not spent.
func (en *Engine) Deny(ctx context.Context, prepared *Effect, cause *fault.Error) (*Effect, error) {
	return en.update(ctx, prepared.tenant, prepared.ID, func(tx *store.Tx, e *Effect) error {
		if !e.Unsent() {
			return nil
		}
		return en.deny(tx, e, cause)
	})
}

// VoidUnsent ends what a session has not sent, since its work goes on in another.
func (en *Engine) VoidUnsent(ctx context.Context, tenant, session, why string) error {
	return en.write(ctx, tenant, func(tx *store.Tx) error {
		unsent, err := en.loadUndamaged(tx, store.EffectFilter{Session: session, States: []State{Prepared, Staged}})
		for i := 0; i < len(unsent) && err == nil; i++ {
			err = en.finish(tx, unsent[i], Expired, "abandoned", why)
		}
		return err
	})
}
