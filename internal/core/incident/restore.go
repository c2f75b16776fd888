package incident

import (
	"context"

	"interlock/api"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/storage/store"
)

// A Restoration is what was done to make one tenant of a restored store safe.
type Restoration struct {
	Tenant string `json:"tenant"`
	// Switch keeps writes off until an admin lifts it.
	Switch string `json:"switch"`
	// Unknown are the effects that were unfinished, and Withdrawn the tables that stood.
	Unknown   []string `json:"unknown"`
	Withdrawn []string `json:"withdrawn"`
}

// AfterRestore makes a store that has gone back in time safe to start, in one transaction. It cannot know
// what was sent since, so writes are switched off, and whatever could have been sent counts as perhaps sent.
func (r *Responder) AfterRestore(ctx context.Context, admin identity.Actor) (Restoration, error) {
	done := Restoration{Tenant: admin.Tenant}
	off := authority.Switch{Scope: "writes", Reason: "restored from a backup, which does not know what was sent after it"}
	off, err := r.c.Authority.Switches().Add(ctx, admin, off, func(tx *store.Tx, _ authority.Switch) (err error) {
		if done.Withdrawn, err = r.expireTables(tx, "restored", "The store was restored from a backup, and its rows may have been sent since."); err != nil {
			return err
		}
		if done.Unknown, err = r.c.Stopper.PresumeAllSent(tx); err != nil {
			return err
		}
		return r.c.Stopper.EndAllSessions(tx, api.Ending{Reason: "error", Detail: "the store was restored from a backup"})
	})
	done.Switch = off.ID
	return done, err
}

// expireTables ends every run and every standing table, and returns the tables' ids.
func (r *Responder) expireTables(tx *store.Tx, reason, explanation string) (ids []string, err error) {
	if err := r.c.Runs.StopAll(tx, explanation); err != nil {
		return nil, err
	}
	ids = []string{}
	tables, err := r.c.Tables.Standing(tx)
	for i := 0; i < len(tables) && err == nil; i++ {
		ids, err = append(ids, tables[i].ID), r.c.Tables.End(tx, tables[i], api.Expired, reason, explanation)
	}
	return ids, err
}
