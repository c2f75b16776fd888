package effect

import (
	"context"
	"math"

	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/storage/store"
)

// A Restoration is what was done to make one tenant of a restored store safe.
type Restoration struct {
	Tenant string `json:"tenant"`
	// Switch keeps writes off until an admin lifts it.
	Switch string `json:"switch"`
	// Unknown are the effects that were unfinished, and Withdrawn the tables of approval ahead that stood.
	Unknown   []string `json:"unknown"`
	Withdrawn []string `json:"withdrawn"`
}

// AfterRestore makes a store that has gone back in time safe to start, in one transaction. It cannot know
// what was sent since, so writes are switched off, and whatever could have been sent counts as perhaps sent.
func (en *Engine) AfterRestore(ctx context.Context, admin identity.Actor) (Restoration, error) {
	r := Restoration{Tenant: admin.Tenant, Unknown: []string{}, Withdrawn: []string{}}
	off := authority.Switch{Scope: "writes", Reason: "restored from a backup, which does not know what was sent after it"}
	off, err := en.Authority.Throw(ctx, admin, off, func(tx *store.Tx, _ authority.Switch) error {
		unfinished, err := en.loadUndamaged(tx, store.EffectFilter{States: []State{Requested, Authorized, Prepared, Staged, Committing}, OldestFirst: true})
		for i := 0; i < len(unfinished) && err == nil; i++ {
			if e := unfinished[i]; e.Standing() {
				r.Withdrawn = append(r.Withdrawn, e.ID)
				err = en.finish(tx, e, Expired, "restored", "The store was restored from a backup, and its rows may have been sent since.")
			} else {
				r.Unknown = append(r.Unknown, e.ID)
				err = en.presumeSent(tx, e)
			}
		}
		if err != nil {
			return err
		}
		live, err := tx.Sessions(store.SessionFilter{State: "live", Limit: math.MaxInt32})
		for i := 0; i < len(live) && err == nil; i++ {
			err = en.endSession(tx, live[i].ID, Ending{Reason: "error", Detail: "the store was restored from a backup"})
		}
		return err
	})
	r.Switch = off.ID
	return r, err
}

// presumeSent takes an effect along the path that it may have gone, which spends its operation id or claims its content.
func (en *Engine) presumeSent(tx *store.Tx, e *Effect) error {
	if e.State == Committing {
		return en.interrupt(tx, e)
	}
	if e.WriteKey != "" {
		if _, err := tx.Claim(claimWrite, e.WriteKey, e.ID); err != nil {
			return err
		}
	}
	path := []State{Staged, Committing, Unknown}
	if e.State == Staged {
		path = path[1:]
	}
	if e.Approval == ApprovalPending {
		e.Approval = ApprovalRequired
	}
	e.Sent, e.Obstacle = SentMaybe, nil
	e.Reason, e.Explanation = "restored", "The store was restored from a backup in which it was unfinished, so it may have been sent since."
	return en.move(tx, e, "restored", nil, path...)
}
