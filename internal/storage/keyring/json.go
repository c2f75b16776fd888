package keyring

import (
	"encoding/json"

	"interlock/internal/storage/store"
)

// SealJSON encrypts a value under the records key of a trail or, with "", of the tenant. Name binds it to its place.
func (k *Keyring) SealJSON(tx *store.Tx, trail, name string, value any) ([]byte, error) {
	box, err := k.Writer(tx, trail, Records)
	if err != nil {
		return nil, err
	}
	content, err := json.Marshal(value)
	return box.Seal(name, content), err
}

// OpenJSON reverses SealJSON. It returns ErrDestroyed for what has been erased.
func (k *Keyring) OpenJSON(tx *store.Tx, trail, name string, sealed []byte, into any) error {
	if sealed == nil {
		return ErrDestroyed
	}
	box, err := k.Reader(tx, trail, Records)
	if err != nil {
		return err
	}
	content, err := box.Open(name, sealed)
	if err != nil {
		return err
	}
	return json.Unmarshal(content, into)
}
