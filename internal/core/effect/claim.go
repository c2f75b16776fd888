package effect

import (
	"context"
	"errors"

	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

// What only one effect may hold at a time.
const (
	claimOperation = "operation" // an operation id: for good, once sent or rejected
	claimWrite     = "write"     // an ad hoc write's content: until its outcome is known
	claimSent      = "sent"      // likewise, for good; it only warns
	claimQuery     = "query"     // a readback's records: likewise
	claimRejected  = "rejected"  // what a person rejected from one actor: until a person allows it
	claimAhead     = "ahead"     // a table, and each of its rows once approved: while it stands
)

// claimKey names a claim without showing what it is on. Create is for a Tx that writes.
func (en *Engine) claimKey(tx *store.Tx, create bool, kind string, parts ...string) (string, error) {
	return en.Keys.Hash(tx, create, append([]string{kind}, parts...)...)
}

func (en *Engine) claim(tx *store.Tx, e *Effect, kind string, parts ...string) (holder string, err error) {
	key, err := en.claimKey(tx, true, kind, parts...)
	if err != nil {
		return "", err
	}
	return tx.Claim(kind, key, e.ID)
}

// holder returns the effect that has a claim, or nil.
func (en *Engine) holder(tx *store.Tx, kind string, parts ...string) (*Effect, error) {
	key, err := en.claimKey(tx, false, kind, parts...)
	if errors.Is(err, keyring.ErrDestroyed) { // nothing has been claimed yet
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	id, err := tx.Holder(key)
	if id == "" {
		return nil, err
	}
	return en.load(tx, id)
}

// claimWrite refuses a write while an identical one is unresolved.
func (en *Engine) claimWrite(tx *store.Tx, e *Effect, c change.Change) error {
	holder, err := en.claim(tx, e, claimWrite, c.Identity())
	if err != nil || holder == e.ID {
		return err
	}
	return fault.New(fault.Duplicate, "effect %s is the same write, and its outcome is not yet known", holder).
		Next("Do not repeat it. Read that effect back, or have a person say whether it worked: %s", en.urlOf(holder))
}

// checkWrite is claimWrite for a write that is only held, and so claims nothing yet.
func (en *Engine) checkWrite(tx *store.Tx, e *Effect, c change.Change) (err error) {
	if e.WriteKey, err = en.claimKey(tx, true, claimWrite, c.Identity()); err != nil {
		return err
	}
	if err := en.claimWrite(tx, e, c); err != nil {
		return err
	}
	return tx.Release(e.ID, claimWrite)
}

// claimQuery takes a readback's records for e. An effect shares them with the one that it undoes.
func (en *Engine) claimQuery(ctx context.Context, e *Effect, query string) error {
	return en.DB.Write(ctx, e.tenant, func(tx *store.Tx) error {
		// An effect that has ended would never release it.
		if version, err := tx.EffectVersion(e.ID); err != nil || version != e.Version {
			return errors.Join(err, store.ErrChanged)
		}
		holder, err := en.claim(tx, e, claimQuery, query)
		if err != nil || holder == e.ID || holder == e.Compensates {
			return err
		}
		return fault.New(fault.Conflict, "effect %s is read back from the same records, and is not yet resolved", holder).
			Next("Nothing was sent. Try again once it is verified or reconciled: %s", en.urlOf(holder))
	})
}
