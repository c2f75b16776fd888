// Package claim keeps what only one effect or table may hold at a time, such as an operation id.
// A claim is stored as a keyed hash, so it shows nothing and outlives erasure.
package claim

import (
	"errors"

	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

// The kinds of claim, and how long each is held.
const (
	Operation = "operation" // an operation id: for good, once sent or rejected
	Write     = "write"     // an ad hoc write's content: until its outcome is known
	Sent      = "sent"      // the same, for good; it only warns
	Query     = "query"     // a readback's records: until the outcome is known
	Rejected  = "rejected"  // what a person rejected from one actor: until a person allows it
	Ahead     = "ahead"     // a table, and each of its rows once approved: while it stands
)

// Claims takes and looks up claims. A Tx releases them.
type Claims struct{ keys *keyring.Keyring }

// New returns the claims of a store.
func New(keys *keyring.Keyring) Claims { return Claims{keys} }

// Key returns the hash that a claim is stored under. The Tx must be one that writes.
func (c Claims) Key(tx *store.Tx, kind string, parts ...string) (string, error) {
	return c.keys.Hash(tx, true, append([]string{kind}, parts...)...)
}

// Take gives a claim to id if it is free, and returns the id that holds it.
func (c Claims) Take(tx *store.Tx, id, kind string, parts ...string) (holder string, err error) {
	//without:spent-ids return id, nil
	key, err := c.Key(tx, kind, parts...)
	if err != nil {
		return "", err
	}
	return tx.Claim(kind, key, id)
}

// Holder returns the id that holds a claim, or "".
func (c Claims) Holder(tx *store.Tx, kind string, parts ...string) (string, error) {
	key, err := c.keys.Hash(tx, false, append([]string{kind}, parts...)...)
	if errors.Is(err, keyring.ErrDestroyed) { // nothing has been claimed yet
		return "", nil
	} else if err != nil {
		return "", err
	}
	return tx.Holder(key)
}
