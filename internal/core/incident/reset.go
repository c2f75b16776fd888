package incident

import (
	"context"
	"time"

	"interlock/api"
	"interlock/internal/core/authority"
	"interlock/internal/storage/store"
)

// ResetOwner lets a new owner be set. First it ends all that a false one could gain:
// live sessions, kept sign-ins, whatever waits to be sent, and the rights of those who were let in.
// It is for someone who has lost their proof, so it is the one change that no authority can check.
func (r *Responder) ResetOwner(ctx context.Context) error {
	tenants, err := r.c.DB.Tenants(ctx)
	for i := 0; i < len(tenants) && err == nil; i++ {
		err = r.c.DB.Write(ctx, tenants[i], r.voidAll)
	}
	if err != nil {
		return err
	}
	if err := r.c.DB.Purge(ctx); err != nil {
		return err
	}
	return r.c.Directory.ForgetOwner(ctx)
}

func (r *Responder) voidAll(tx *store.Tx) error {
	const reason, why = "owner_reset", "The owner was reset."
	if _, err := r.expireTables(tx, reason, why); err != nil {
		return err
	}
	if err := r.c.Stopper.ExpireUnsent(tx, "", time.Time{}, reason, why); err != nil {
		return err
	}
	if err := r.c.Stopper.EndAllSessions(tx, api.Ending{Reason: "told_to_stop", Detail: why}); err != nil {
		return err
	}
	if err := r.c.Authority.SignIns().Drop(tx, func(authority.SignIn) bool { return true }); err != nil {
		return err
	}
	return r.c.Directory.DropLetIn(tx)
}
