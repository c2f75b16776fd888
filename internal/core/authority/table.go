package authority

import (
	"encoding/json"
	"errors"
	"time"

	"interlock/internal/fault"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

// A table holds the settings of one kind. Each is encrypted, so that no one without the master key can forge one.
type table[T any] struct {
	keys *keyring.Keyring
	kind string
}

func (t table[T]) put(tx *store.Tx, id string, value T) error {
	content, err := t.keys.SealJSON(tx, "", t.kind+" "+id, value)
	if err != nil {
		return err
	}
	return tx.PutControl(store.Control{Kind: t.kind, ID: id, Content: content}, time.Now().UnixMilli())
}

func (t table[T]) delete(tx *store.Tx, id string) error { return tx.DeleteControl(t.kind, id) }

// has needs no key, so it works on a damaged setting too.
func (t table[T]) has(tx *store.Tx, id string) (bool, error) {
	_, err := tx.Control(t.kind, id)
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

func (t table[T]) open(tx *store.Tx, controls ...store.Control) ([]T, error) {
	values := make([]T, len(controls))
	if len(controls) == 0 {
		return values, nil
	}
	box, err := t.keys.Reader(tx, "", keyring.Records)
	for i := 0; i < len(controls) && err == nil; i++ {
		var content []byte
		if content, err = box.Open(t.kind+" "+controls[i].ID, controls[i].Content); err == nil {
			err = json.Unmarshal(content, &values[i])
		}
	}
	if err != nil {
		unreadable := fault.New(fault.Unavailable, "a stored %s cannot be read: %v", t.kind, err).Next("Nothing runs without it. Check the store, and master.key.")
		if errors.Is(err, keyring.ErrDamaged) { // no other cause, since callers take a destroyed key for an erasure
			unreadable = unreadable.Because(err)
		}
		return nil, unreadable
	}
	return values, nil
}

// list returns all, oldest first.
func (t table[T]) list(tx *store.Tx) ([]T, error) {
	controls, err := tx.Controls(t.kind)
	if err != nil {
		return nil, err
	}
	return t.open(tx, controls...)
}

func (t table[T]) get(tx *store.Tx, id string) (value T, found bool, err error) {
	control, err := tx.Control(t.kind, id)
	if errors.Is(err, store.ErrNotFound) {
		return value, false, nil
	} else if err != nil {
		return value, false, err
	}
	values, err := t.open(tx, control)
	if err != nil {
		return value, false, err
	}
	return values[0], true, nil
}
