package authority

import (
	"encoding/json"
	"errors"
	"time"

	"interlock/internal/fault"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

// The kinds of control. Each is sealed, so that no one without the master key can forge one.
const (
	kindSwitch    = "switch"
	kindRelease   = "release"
	kindPolicy    = "policy"
	kindGrant     = "grant"
	kindAddition  = "addition"
	kindRetention = "retention"
	kindIncident  = "incident"
	kindSignIn    = "sign-in"
)

func (a *Authority) put(tx *store.Tx, kind, id string, value any) error {
	box, err := a.Keys.Writer(tx, "", keyring.Records)
	if err != nil {
		return err
	}
	content, _ := json.Marshal(value) // plain data
	return tx.PutControl(store.Control{Kind: kind, ID: id, Content: box.Seal(kind+" "+id, content)}, time.Now().UnixMilli())
}

func open[T any](a *Authority, tx *store.Tx, controls ...store.Control) ([]T, error) {
	values := make([]T, len(controls))
	if len(controls) == 0 {
		return values, nil
	}
	box, err := a.Keys.Reader(tx, "", keyring.Records)
	for i := 0; i < len(controls) && err == nil; i++ {
		var content []byte
		if content, err = box.Open(controls[i].Kind+" "+controls[i].ID, controls[i].Content); err == nil {
			err = json.Unmarshal(content, &values[i])
		}
	}
	if err != nil {
		unreadable := fault.New(fault.Unavailable, "a stored %s cannot be read: %v", controls[0].Kind, err).Next("Nothing runs without it. Check the store, and master.key.")
		if errors.Is(err, keyring.ErrDamaged) { // no other cause, since callers take a destroyed key for an erasure
			unreadable = unreadable.Because(err)
		}
		return nil, unreadable
	}
	return values, nil
}

func list[T any](a *Authority, tx *store.Tx, kind string) ([]T, error) {
	controls, err := tx.Controls(kind)
	if err != nil {
		return nil, err
	}
	return open[T](a, tx, controls...)
}

func get[T any](a *Authority, tx *store.Tx, kind, id string) (value T, found bool, err error) {
	control, err := tx.Control(kind, id)
	if errors.Is(err, store.ErrNotFound) {
		return value, false, nil
	} else if err != nil {
		return value, false, err
	}
	values, err := open[T](a, tx, control)
	if err != nil {
		return value, false, err
	}
	return values[0], true, nil
}
