package effect

import (
	"encoding/json"
	"errors"
	"fmt"

	"interlock/internal/fault"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

func notFound(id string) error {
	return fault.New(fault.NotFound, "there is no effect %q", fault.Clip(id, 60)).Next("Use the id of an effect from an earlier result.")
}

func (en *Engine) load(tx *store.Tx, id string) (*Effect, error) {
	row, err := tx.Effect(id)
	if errors.Is(err, store.ErrNotFound) {
		return nil, notFound(id)
	} else if err != nil {
		return nil, err
	}
	return en.open(tx, row)
}

func (en *Engine) loadAll(tx *store.Tx, filter store.EffectFilter) ([]*Effect, error) {
	rows, err := tx.Effects(filter)
	effects := make([]*Effect, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		effects[i], err = en.open(tx, rows[i])
	}
	return effects, err
}

// loadUndamaged is loadAll for what must not be held up, such as a kill switch. It records
// a damaged effect and leaves it out: one that does not open can never be sent.
func (en *Engine) loadUndamaged(tx *store.Tx, filter store.EffectFilter) (effects []*Effect, err error) {
	rows, err := tx.Effects(filter)
	for i := 0; i < len(rows) && err == nil; i++ {
		var e *Effect
		if e, err = en.open(tx, rows[i]); errors.Is(err, keyring.ErrDamaged) {
			_, err = en.Log.Append(tx, audit.Entry{Kind: "effect.damaged", Content: audit.Fields{"effect": e.ID, "session": e.SessionID}})
		} else {
			effects = append(effects, e)
		}
	}
	return effects, err
}

func (en *Engine) open(tx *store.Tx, row store.Effect) (*Effect, error) {
	e := &Effect{Effect: row, tenant: tx.Tenant()}
	err := en.unseal(tx, row.SessionID, e.binding(), row.Content, &e.Detail)
	if errors.Is(err, keyring.ErrDestroyed) {
		e.Content, err = nil, nil
	} else if errors.Is(err, keyring.ErrDamaged) {
		err = fault.New(fault.Unavailable, "effect %s of session %s has been changed in the store", e.ID, e.SessionID).
			Next("It cannot be sent. Keep a copy of the store as evidence; then restore a backup, or erase that session.").Because(err)
	}
	return e, err
}

// binding ties the content to the plain columns, so that no one without the
// key can approve or verify an effect by changing a column.
func (e *Effect) binding() string {
	return fmt.Sprintf("effect %s (%s, %s, %s, %s, %s)", e.ID, e.State, e.Approval, e.Sent, e.Readback, e.VerifiedBy)
}

func (en *Engine) seal(tx *store.Tx, session, name string, value any) ([]byte, error) {
	box, err := en.Keys.Writer(tx, session, keyring.Records)
	if err != nil {
		return nil, err
	}
	content, err := json.Marshal(value)
	return box.Seal(name, content), err
}

func (en *Engine) unseal(tx *store.Tx, session, name string, sealed []byte, into any) error {
	if sealed == nil {
		return keyring.ErrDestroyed
	}
	box, err := en.Keys.Reader(tx, session, keyring.Records)
	if err != nil {
		return err
	}
	content, err := box.Open(name, sealed)
	if err != nil {
		return err
	}
	return json.Unmarshal(content, into)
}
