package effect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"interlock/api"
	"interlock/internal/core/alert"
	"interlock/internal/core/approval"
	"interlock/internal/core/authority"
	"interlock/internal/core/claim"
	"interlock/internal/fault"
	"interlock/internal/lib/pulse"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

// pollInterval is how soon a change made by another process is seen.
const pollInterval = 100 * time.Millisecond

// records stores and loads effects. Every other part of the package works through it.
type records struct {
	db        *store.Store
	keys      *keyring.Keyring
	log       *audit.Log
	claims    claim.Claims
	authority *authority.Authority
	alerts    *alert.Alerter
	changed   *pulse.Pulse
	// approved is fired when a queued write may be ready to play.
	approved pulse.Pulse
	now      func() time.Time
}

// begin returns an effect that is not stored yet.
func (r *records) begin(scope authority.Scope) *Effect {
	return &Effect{tenant: scope.Actor.Tenant, Detail: Detail{Scope: scope}, Effect: store.Effect{
		ID: store.NewID("f"), SessionID: scope.Session, State: api.Requested, Approval: api.ApprovalRequired,
		Sent: api.SentNo, Readback: api.ReadbackNone, CreatedAt: r.now().UnixMilli(),
	}}
}

// binding ties the content to the plain columns, so that no one without the
// key can approve or verify an effect by changing a column.
func (e *Effect) binding() string {
	return fmt.Sprintf("effect %s (%s, %s, %s, %s, %s)", e.ID, e.State, e.Approval, e.Sent, e.Readback, e.VerifiedBy)
}

// save is for move alone.
func (r *records) save(tx *store.Tx, e *Effect) (err error) {
	if !e.Erased() {
		if e.Content, err = r.keys.SealJSON(tx, e.SessionID, e.binding(), e.Detail); err != nil {
			return err
		}
	}
	tx.AfterCommit(r.changed.Fire)
	return tx.SaveEffect(&e.Effect)
}

func (r *records) load(tx *store.Tx, id string) (*Effect, error) {
	row, err := tx.Effect(id)
	if errors.Is(err, store.ErrNotFound) {
		return nil, approval.NotFound(id)
	} else if err != nil {
		return nil, err
	}
	return r.open(tx, row)
}

func (r *records) loadAll(tx *store.Tx, filter store.EffectFilter) ([]*Effect, error) {
	rows, err := tx.Effects(filter)
	effects := make([]*Effect, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		effects[i], err = r.open(tx, rows[i])
	}
	return effects, err
}

// each runs do on the selected effects, for what must not be held up, such as a kill switch.
// It records a damaged effect and leaves it out: one that does not open can never be sent.
func (r *records) each(tx *store.Tx, filter store.EffectFilter, do func(*Effect) error) error {
	rows, err := tx.Effects(filter)
	for i := 0; i < len(rows) && err == nil; i++ {
		var e *Effect
		if e, err = r.open(tx, rows[i]); errors.Is(err, keyring.ErrDamaged) {
			_, err = r.log.Append(tx, audit.Entry{Content: approval.Damaged{ID: e.ID, Session: e.SessionID}})
		} else if err == nil {
			err = do(e)
		}
	}
	return err
}

func (r *records) open(tx *store.Tx, row store.Effect) (*Effect, error) {
	e := &Effect{Effect: row, tenant: tx.Tenant()}
	err := r.keys.OpenJSON(tx, row.SessionID, e.binding(), row.Content, &e.Detail)
	if errors.Is(err, keyring.ErrDestroyed) {
		e.Content, err = nil, nil
	} else if errors.Is(err, keyring.ErrDamaged) {
		err = fault.New(fault.Unavailable, "effect %s of session %s has been changed in the store", e.ID, e.SessionID).
			Next("It cannot be sent. Keep a copy of the store as evidence; then restore a backup, or erase that session.").Because(err)
	}
	return e, err
}

// update runs do on the effect as it is inside the transaction.
func (r *records) update(ctx context.Context, tenant, id string, do func(*store.Tx, *Effect) error) (e *Effect, err error) {
	err = r.db.Write(ctx, tenant, func(tx *store.Tx) error {
		if e, err = r.load(tx, id); err != nil {
			return err
		}
		return do(tx, e)
	})
	if err != nil {
		return nil, err
	}
	return e, nil
}

// await returns the effect once done is true of it, or as it is after the timeout.
func (r *records) await(ctx context.Context, e *Effect, timeout time.Duration, done func(*Effect) bool) (*Effect, error) {
	tx := r.read(context.WithoutCancel(ctx), e)
	err := r.changed.Poll(ctx, pollInterval, timeout, func() (bool, error) {
		version, err := tx.EffectVersion(e.ID)
		if err == nil && version != e.Version {
			e, err = r.load(tx, e.ID)
		}
		return err == nil && done(e), err
	})
	if err != nil {
		return nil, err
	}
	return e, nil
}

func (r *records) read(ctx context.Context, e *Effect) *store.Tx { return r.db.Read(ctx, e.tenant) }

// operation returns the effect's target and operation as its session has them. An ad hoc write has no operation.
func (r *records) operation(tx *store.Tx, e *Effect) (*policy.Target, *policy.Operation, error) {
	target, err := r.authority.Target(tx, e.Scope.Target, e.Scope.Revision)
	if err != nil {
		return nil, nil, err
	}
	if e.Saved == "" {
		return target, target.Operations[e.Operation], nil
	}
	op, err := r.authority.Operations().WithTerms(tx, target, e.Operation, e.Saved)
	return target, op, err
}

func (r *records) urlOf(id string) string { return r.alerts.EffectURL(id) }

// alert tells people of an effect, once the transaction is durable.
func (r *records) alert(tx *store.Tx, e *Effect, kind, what string) {
	text := cmp.Or(e.Operation, "A write") + " on " + e.Scope.Target + " " + what
	tx.AfterCommit(func() { r.alerts.Send(alert.Alert{Kind: kind, Tenant: e.tenant, Text: text, URL: r.urlOf(e.ID)}) })
}
