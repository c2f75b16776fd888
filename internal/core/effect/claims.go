package effect

import (
	"context"
	"errors"

	"interlock/internal/change"
	"interlock/internal/core/claim"
	"interlock/internal/fault"
	"interlock/internal/storage/store"
)

// claimWrite refuses an ad hoc write while an identical one is unresolved.
func (r *records) claimWrite(tx *store.Tx, e *Effect, c change.Change) error {
	holder, err := r.claims.Take(tx, e.ID, claim.Write, c.Identity())
	if err != nil || holder == e.ID {
		return err
	}
	return fault.New(fault.Duplicate, "effect %s is the same write, and its outcome is not yet known", holder).
		Next("Do not repeat it. Read that effect back, or have a person say whether it worked: %s", r.urlOf(holder))
}

// checkWrite is claimWrite for a write that is only held, and so claims nothing yet.
func (r *records) checkWrite(tx *store.Tx, e *Effect, c change.Change) (err error) {
	if e.WriteKey, err = r.claims.Key(tx, claim.Write, c.Identity()); err != nil {
		return err
	}
	if err := r.claimWrite(tx, e, c); err != nil {
		return err
	}
	return tx.Release(e.ID, claim.Write)
}

// claimQuery takes a readback's records for e. An effect shares them with the one that it undoes.
func (r *records) claimQuery(ctx context.Context, e *Effect, query string) error {
	return r.db.Write(ctx, e.tenant, func(tx *store.Tx) error {
		// An effect that has ended would never release it.
		if version, err := tx.EffectVersion(e.ID); err != nil || version != e.Version {
			return errors.Join(err, store.ErrChanged)
		}
		holder, err := r.claims.Take(tx, e.ID, claim.Query, query)
		if err != nil || holder == e.ID || holder == e.Compensates {
			return err
		}
		return fault.New(fault.Conflict, "effect %s is read back from the same records, and is not yet resolved", holder).
			Next("Nothing was sent. Try again once it is verified or reconciled: %s", r.urlOf(holder))
	})
}
