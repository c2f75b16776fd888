package effect

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"interlock/internal/store"
)

const (
	sweepInterval = 2 * time.Second
	// adoptionGrace is how long an overdue readback waits for a node that has its policy.
	adoptionGrace = 5 * time.Minute
)

// Recover finishes what dead nodes have left, from now until Close.
func (en *Engine) Recover() {
	en.work.Go(func() {
		for ok := true; ok; ok = pause(en.life, sweepInterval) {
			if err := en.sweep(en.life); err != nil && en.life.Err() == nil {
				slog.Warn("recovery failed", "error", err)
			}
		}
	})
}

func (en *Engine) sweep(ctx context.Context) error {
	sessions, err := en.DB.LapsedSessions(ctx, en.now().UnixMilli())
	for _, ref := range sessions {
		err = errors.Join(err, en.write(ctx, ref.Tenant, func(tx *store.Tx) error { return en.bury(tx, ref.ID) }))
	}
	effects, listErr := en.DB.OverdueEffects(ctx, en.now().UnixMilli())
	for _, ref := range effects {
		err = errors.Join(err, en.adopt(ctx, ref))
	}
	return errors.Join(err, listErr)
}

func (en *Engine) bury(tx *store.Tx, id string) error {
	if row, err := tx.Session(id); err != nil || row.LeaseUntil >= en.now().UnixMilli() {
		return err
	}
	leaving, err := en.loadAll(tx, store.EffectFilter{Session: id, States: []State{Committing}})
	for _, e := range leaving {
		if err == nil {
			err = en.interrupt(tx, e)
		}
	}
	if err != nil {
		return err
	}
	return en.endSession(tx, id, "node_lost", "the Interlock process that ran it stopped")
}

// interrupt gives up waiting for a committing effect's own node. It never sends.
func (en *Engine) interrupt(tx *store.Tx, e *Effect) error {
	if e.State != Committing {
		return nil
	}
	e.Reason, e.Explanation, e.DueAt = "interrupted", "Interlock stopped while sending it, so it may or may not have arrived.", 1
	return en.move(tx, e, "interrupted", nil, Unknown)
}

// adopt takes over an overdue effect, unless another node is quicker.
func (en *Engine) adopt(ctx context.Context, ref store.Ref) error {
	won := false
	e, err := en.update(ctx, ref.Tenant, ref.ID, func(tx *store.Tx, e *Effect) (err error) {
		now := en.now()
		if e.DueAt == 0 || e.DueAt >= now.UnixMilli() {
			return nil
		}
		if err := en.interrupt(tx, e); err != nil || !e.verifying() {
			return err
		}
		if _, _, err := en.operation(e); err == nil {
			won, err = tx.PostponeEffect(e.ID, e.DueAt, now.Add(verifyLease).UnixMilli())
			return err
		}
		if now.After(e.Sending.VerifyBy.Add(adoptionGrace)) {
			return en.finish(tx, e, Escalated, "no_readback", "No running Interlock has the policy that it was sent under.")
		}
		return nil
	})
	if err == nil && won {
		en.background("a readback", func(ctx context.Context) error { return en.verify(ctx, e) })
	}
	return err
}
