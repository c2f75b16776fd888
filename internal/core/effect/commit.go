package effect

import (
	"context"
	"time"

	"interlock/api"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/core/registry"
	"interlock/internal/fault"
	"interlock/internal/policy/signs"
	"interlock/internal/storage/store"
)

// unattendedWait is how long Commit waits for an outcome that needs no person.
const unattendedWait = 5 * time.Second

// Commit asks for a held write to be sent and, if no person must decide, waits a while for its outcome. It is safe to repeat.
func (p *Proposals) Commit(ctx context.Context, agent identity.Actor, id, purpose string) (*Effect, error) {
	if err := authority.CheckText("purpose", purpose); err != nil {
		return nil, err
	}
	return p.commit(ctx, agent, id, purpose, unattendedWait, (*Effect).Settled)
}

// CommitUntil is Commit for a caller that chooses what to wait for, and how long.
func (p *Proposals) CommitUntil(ctx context.Context, agent identity.Actor, id string, timeout time.Duration, done func(*Effect) bool) (*Effect, error) {
	return p.commit(ctx, agent, id, "", timeout, done)
}

func (p *Proposals) commit(ctx context.Context, agent identity.Actor, id, purpose string, timeout time.Duration, done func(*Effect) bool) (*Effect, error) {
	if _, err := p.reader.Get(ctx, agent, id); err != nil {
		return nil, err
	}
	e, err := p.records.update(ctx, agent.Tenant, id, func(tx *store.Tx, e *Effect) error { return p.markCommitted(tx, e, purpose) })
	if err == nil && e.Unattended() {
		e, err = p.records.await(ctx, e, timeout, done)
	}
	switch {
	case err != nil:
		return nil, err
	case e.State == api.Prepared:
		return e, fault.New(fault.InvalidAction, "effect %s has no held write yet", id).Next("Fill in the form and submit it, then commit.")
	case e.State == api.Staged && !e.Awaiting() && e.Obstacle != nil:
		return e, e.Obstacle
	case e.Sent == api.SentNo && !e.Unsent():
		return e, e.NotSent()
	}
	return e, nil
}

func (p *Proposals) markCommitted(tx *store.Tx, e *Effect, purpose string) error {
	if e.State != api.Staged || e.Awaiting() {
		return nil
	}
	if e.Unattended() {
		if err := p.sessions.CheckIn(tx, e.SessionID, registry.Running); err != nil {
			return err
		}
	}
	e.Committed, e.Obstacle, e.Purpose = true, nil, signs.MaskCards(signs.Field{Value: purpose})
	if e.Approval == api.ApprovalRequired {
		e.Approval = api.ApprovalPending
		p.records.alert(tx, e, "approval", "is waiting for approval")
	}
	return p.records.move(tx, e, Event{Name: "commit_requested", Digest: e.Write.Digest, Purpose: e.Purpose})
}
