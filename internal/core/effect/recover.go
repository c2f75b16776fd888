package effect

import (
	"context"
	"errors"
	"time"

	"interlock/internal/policy"
	"interlock/internal/storage/store"
)

const sweepInterval = 2 * time.Second

// Start runs readbacks and expiry, and finishes what dead nodes have left, from now until Close.
func (en *Engine) Start(ctx context.Context) error {
	if err := en.SetPolicy(ctx, en.Authority.Policy()); err != nil {
		return err
	}
	en.repeat("recovery", 0, sweepInterval, en.sweep)
	en.repeat("expiry", sweepInterval, expiryInterval, en.expire) // not at the very start, which a client is waiting for
	return nil
}

// SetPolicy puts a policy in force. One goroutine at a time may call it.
func (en *Engine) SetPolicy(ctx context.Context, p *policy.Policy) error {
	if err := en.migrateTables(ctx, p); err != nil {
		return err
	}
	if p.HasReadback() && en.queue.Load() == nil {
		queue, err := en.DB.StartQueue(ctx, en.readBackJob)
		if err != nil {
			return err
		}
		en.queue.Store(queue)
	}
	en.Authority.SetPolicy(p)
	return nil
}

func (en *Engine) sweep(ctx context.Context) error {
	_ = en.DB.CheckRoom() // for its refill; readiness reports the rest
	sessions, err := en.DB.LapsedSessions(ctx, en.now().UnixMilli())
	for _, ref := range sessions {
		err = errors.Join(err, en.write(ctx, ref.Tenant, func(tx *store.Tx) error { return en.endLapsed(tx, ref.ID) }))
	}
	effects, listErr := en.DB.OverdueEffects(ctx, en.now().UnixMilli())
	for _, ref := range effects {
		err = errors.Join(err, en.adopt(ctx, ref))
	}
	return errors.Join(err, listErr)
}

// endLapsed ends a session whose node has stopped renewing it.
func (en *Engine) endLapsed(tx *store.Tx, id string) error {
	if row, err := tx.Session(id); err != nil || row.LeaseUntil >= en.now().UnixMilli() {
		return err
	}
	leaving, err := en.loadUndamaged(tx, store.EffectFilter{Session: id, States: []State{Committing}})
	for _, e := range leaving {
		if err == nil {
			err = en.interrupt(tx, e)
		}
	}
	if err != nil {
		return err
	}
	return en.endSession(tx, id, Ending{Reason: "error", Detail: "the Interlock process that ran it stopped"})
}

// interrupt gives up waiting for a committing effect's own node. It never sends.
func (en *Engine) interrupt(tx *store.Tx, e *Effect) error {
	if e.State != Committing {
		return nil
	}
	e.Reason, e.Explanation, e.DueAt = "interrupted", "Interlock stopped while sending it, so it may or may not have arrived.", 1
	return en.move(tx, e, "interrupted", nil, Unknown)
}

// adopt moves on an effect whose time has come. River would take minutes to notice a job that died with its node.
func (en *Engine) adopt(ctx context.Context, ref store.Ref) error {
	_, err := en.update(ctx, ref.Tenant, ref.ID, func(tx *store.Tx, e *Effect) error {
		now := en.now()
		if e.DueAt == 0 || e.DueAt >= now.UnixMilli() {
			return nil
		}
		if e.Standing() {
			return en.finish(tx, e, Expired, "lapsed", "A table lasts for seven days.")
		}
		if err := en.interrupt(tx, e); err != nil || !e.verifying() {
			return err
		}
		if _, _, err := en.readable(tx, e); err == nil && en.queue.Load() != nil {
			if err := tx.PostponeEffect(e.ID, now.Add(verifyLease).UnixMilli()); err != nil {
				return err
			}
			return en.queue.Load().Add(tx, e.ID)
		}
		if now.After(e.Sending.VerifyBy.Add(adoptionGrace)) {
			return en.finish(tx, e, Escalated, "no_readback", "No running Interlock has the policy that it was sent under, and may hold its tenant's data.")
		}
		return nil
	})
	return err
}
