package effect

import (
	"context"
	"math"

	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/storage/store"
)

// ResetOwner lets a new owner be set. First it ends all that a false one could gain:
// live sessions, kept sign-ins, whatever waits to be sent, and the rights of those who were let in.
func (en *Engine) ResetOwner(ctx context.Context) error {
	tenants, err := en.DB.Tenants(ctx)
	if err != nil {
		return err
	}
	directory := identity.NewDirectory(en.DB, en.Log)
	for _, tenant := range tenants {
		err := en.write(ctx, tenant, func(tx *store.Tx) error {
			if err := en.voidAll(tx, "The owner was reset."); err != nil {
				return err
			}
			if err := en.Authority.DropSignIns(tx, func(authority.SignIn) bool { return true }); err != nil {
				return err
			}
			return directory.DropLetIn(tx)
		})
		if err != nil {
			return err
		}
	}
	if err := en.DB.Purge(ctx); err != nil {
		return err
	}
	return directory.ForgetOwner(ctx)
}

func (en *Engine) voidAll(tx *store.Tx, why string) error {
	unsent, err := en.loadUndamaged(tx, store.EffectFilter{States: []State{Requested, Authorized, Prepared, Staged}})
	if err != nil {
		return err
	}
	for _, e := range unsent {
		if err := en.finish(tx, e, Expired, "owner_reset", why); err != nil {
			return err
		}
	}
	live, err := tx.Sessions(store.SessionFilter{State: "live", Limit: math.MaxInt32})
	if err != nil {
		return err
	}
	for _, session := range live {
		if err := en.endSession(tx, session.ID, Ending{Reason: "told_to_stop", Detail: why}); err != nil {
			return err
		}
	}
	return nil
}
