package approval

import (
	"errors"
	"fmt"
	"time"

	"interlock/internal/core/authority"
	"interlock/internal/fault"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

// records stores and loads approvals.
type records struct{ keys *keyring.Keyring }

// binding ties the content to the plain columns, so that no one without the key can approve by changing a column.
// Its wording is that of format 1, whose tables are still encrypted under it.
func (a *Approval) binding() string {
	return fmt.Sprintf("effect %s (%s, %s, no, none, )", a.ID, a.State, a.Answer)
}

func (r records) save(tx *store.Tx, a *Approval) (err error) {
	if !a.Erased() {
		if a.Content, err = r.keys.SealJSON(tx, a.TrailID, a.binding(), a.Detail); err != nil {
			return err
		}
	}
	return tx.SaveApproval(&a.Approval)
}

func (r records) load(tx *store.Tx, kind, id string) (*Approval, error) {
	row, err := tx.Approval(kind, id)
	if errors.Is(err, store.ErrNotFound) {
		return nil, NotFound(id)
	} else if err != nil {
		return nil, err
	}
	return r.open(tx, row)
}

func (r records) open(tx *store.Tx, row store.Approval) (*Approval, error) {
	a := &Approval{Approval: row}
	err := r.keys.OpenJSON(tx, row.TrailID, a.binding(), row.Content, &a.Detail)
	if errors.Is(err, keyring.ErrDestroyed) {
		a.Content, err = nil, nil
	} else if errors.Is(err, keyring.ErrDamaged) {
		err = fault.New(fault.Unavailable, "approval %s of session %s has been changed in the store", a.ID, a.TrailID).
			Next("It approves nothing. Keep a copy of the store as evidence; then restore a backup, or erase that session.").Because(err)
	}
	return a, err
}

func newRow(id, kind, trail string, asker authority.Scope, now time.Time) store.Approval {
	session := asker.Row(0)
	return store.Approval{
		ID: id, Kind: kind, TrailID: trail, ActorID: session.ActorID, UserID: session.UserID, Target: asker.Target, Guarded: asker.Guarded, CreatedAt: now.UnixMilli(),
	}
}
