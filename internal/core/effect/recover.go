package effect

import (
	"context"
	"errors"
	"time"

	"interlock/api"
	"interlock/internal/storage/store"
)

// adoptionGrace is how long an overdue readback waits for a node that can make it.
const adoptionGrace = 5 * time.Minute

// Recovery finishes what dead nodes have left. It never sends.
type Recovery struct {
	records  *records
	stopper  *Stopper
	verifier *Verifier
}

// Sweep ends the sessions whose lease has run out, and moves on the effects that are overdue, in every tenant.
func (rec *Recovery) Sweep(ctx context.Context) error {
	db, now := rec.records.db, rec.records.now().UnixMilli()
	sessions, err := db.LapsedSessions(ctx, now)
	for _, ref := range sessions {
		err = errors.Join(err, db.Write(ctx, ref.Tenant, func(tx *store.Tx) error { return rec.endLapsed(tx, ref.ID) }))
	}
	effects, listErr := db.OverdueEffects(ctx, now)
	for _, ref := range effects {
		_, adoptErr := rec.records.update(ctx, ref.Tenant, ref.ID, rec.adopt)
		err = errors.Join(err, adoptErr)
	}
	return errors.Join(err, listErr)
}

// endLapsed ends a session whose node has stopped renewing it.
func (rec *Recovery) endLapsed(tx *store.Tx, id string) error {
	r := rec.records
	if row, err := tx.Session(id); err != nil || row.LeaseUntil >= r.now().UnixMilli() {
		return err
	}
	if err := r.each(tx, store.EffectFilter{Session: id, States: []string{api.Committing}}, func(e *Effect) error { return r.interrupt(tx, e) }); err != nil {
		return err
	}
	return rec.stopper.endOwn(tx, id, api.Ending{Reason: "error", Detail: "the Interlock process that ran it stopped"})
}

// interrupt gives up waiting for a committing effect's own node.
func (r *records) interrupt(tx *store.Tx, e *Effect) error {
	if e.State != api.Committing {
		return nil
	}
	e.Reason, e.Explanation, e.DueAt = "interrupted", "Interlock stopped while sending it, so it may or may not have arrived.", 1
	return r.move(tx, e, Event{Name: "interrupted"}, api.Unknown)
}

// adopt moves on an overdue effect. River would take minutes to notice a job that died with its node.
func (rec *Recovery) adopt(tx *store.Tx, e *Effect) error {
	now := rec.records.now()
	if e.DueAt == 0 || e.DueAt >= now.UnixMilli() {
		return nil
	}
	if e.State == api.Queued {
		return rec.records.finish(tx, e, api.Expired, "lapsed", "It waited in the queue for seven days.")
	}
	if err := rec.records.interrupt(tx, e); err != nil || !e.verifying() {
		return err
	}
	if e.Sending.Rereads {
		return rec.records.concludeReread(tx, e, api.Reread{})
	}
	if queued, err := rec.verifier.requeue(tx, e); queued || err != nil || !now.After(e.Sending.VerifyBy.Add(adoptionGrace)) {
		return err
	}
	return rec.records.finish(tx, e, api.Escalated, "no_readback", "No running Interlock has the policy that it was sent under, and may hold its tenant's data.")
}
