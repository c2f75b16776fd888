package effect

import (
	"context"
	"slices"

	"interlock/api"
	"interlock/internal/core/approval"
	"interlock/internal/core/authority"
	"interlock/internal/fault"
	"interlock/internal/storage/store"
)

// Supersede gives up a session's held writes because the agent has moved on, and returns their effects as they were.
// A declared operation stays prepared. It fails, and gives up none, while one has been committed or approved.
func (p *Proposals) Supersede(ctx context.Context, scope authority.Scope) (dropped []*Effect, err error) {
	open, err := p.Open(ctx, scope)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(open, (*Effect).blocksActions); i >= 0 {
		return nil, pending(open[i])
	}
	for _, e := range open {
		if e.State != api.Staged {
			continue
		}
		if _, err := p.records.update(ctx, e.tenant, e.ID, p.supersede); err != nil {
			return dropped, err
		}
		dropped = append(dropped, e)
	}
	p.sender.dropAll(scope.Session)
	return dropped, nil
}

func (p *Proposals) supersede(tx *store.Tx, e *Effect) error {
	switch {
	case e.State != api.Queued && e.blocksActions():
		return pending(e)
	case e.State != api.Staged:
		return nil
	case e.Operation == "":
		return p.records.finish(tx, e, api.Expired, "superseded", "The agent acted again without committing it.")
	}
	e.Write, e.Obstacle, e.Replay = nil, nil, nil
	return p.records.move(tx, e, Event{Name: "superseded"}, api.Prepared)
}

// pending is the fault for acting while e is on its way.
func pending(e *Effect) error {
	return fault.New(fault.EffectPending, "effect %s is waiting to be approved or sent", e.ID).
		Next("Wait with readback_target_state, commit it with later to go on meanwhile, or withdraw it with the discard action.")
}

// Discard withdraws one of a session's effects, or one that its agent has queued, if it is unsent.
func (p *Proposals) Discard(ctx context.Context, scope authority.Scope, id string) (*Effect, error) {
	e, err := p.records.update(ctx, scope.Actor.Tenant, id, func(tx *store.Tx, e *Effect) error {
		switch {
		case e.SessionID != scope.Session && (!e.WasQueued() || e.Scope.Actor.ID != scope.Actor.ID):
			return approval.NotFound(id)
		case e.Unsent():
			return p.records.finish(tx, e, api.Expired, "discarded", "The agent withdrew it.")
		case e.Sent != api.SentNo:
			return fault.New(fault.Conflict, "effect %s has been sent, and cannot be withdrawn", id).Next("Read it back to learn its outcome.")
		}
		return nil
	})
	if err == nil && e.Write != nil {
		p.sender.drop(e.Write.ID)
	}
	return e, err
}

// Deny ends an unsent effect because of a fault, such as drift. Its id is not spent.
func (p *Proposals) Deny(ctx context.Context, e *Effect, cause *fault.Error) (*Effect, error) {
	return p.records.update(ctx, e.tenant, e.ID, func(tx *store.Tx, e *Effect) error {
		if !e.Unsent() {
			return nil
		}
		return p.records.deny(tx, e, cause)
	})
}

// blocksActions reports whether the agent must wait for the effect. It may go on without a read that no one has answered for.
func (e *Effect) blocksActions() bool { return e.Awaiting() && (!e.LikelyReads() || e.Decision != nil) }
