package effect

import (
	"context"
	"errors"
	"time"

	"interlock/internal/core/authority"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/evidence"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

// expiryInterval is how often a node looks for data whose retention has run out.
const expiryInterval = time.Hour

// expire destroys, in every tenant, the keys and content that are past their retention.
func (en *Engine) expire(ctx context.Context) error {
	tenants, err := en.DB.Tenants(ctx)
	for _, tenant := range tenants {
		kept, retentionErr := en.Authority.Retention(en.DB.Read(ctx, tenant))
		if retentionErr != nil {
			err = errors.Join(err, retentionErr)
			continue
		}
		err = errors.Join(err,
			en.expireClass(ctx, tenant, evidence.Screenshot, kept.Screenshots),
			en.expireClass(ctx, tenant, evidence.Download, kept.Downloads),
			en.expireClass(ctx, tenant, string(keyring.Records), kept.Records),
			en.DB.Write(ctx, tenant, func(tx *store.Tx) error {
				return en.Authority.DropSignIns(tx, func(s authority.SignIn) bool { return en.now().After(s.Until) })
			}))
	}
	return err
}

func (en *Engine) expireClass(ctx context.Context, tenant, class string, days int) error {
	const batch = 200
	before := en.now().AddDate(0, 0, -days).UnixMilli()
	for after := ""; ctx.Err() == nil; {
		sessions, err := en.DB.Read(ctx, tenant).Expirable(class, before, after, batch)
		for i := 0; i < len(sessions) && err == nil; i++ {
			after, err = sessions[i], en.expireSession(ctx, tenant, sessions[i], class)
		}
		if err != nil || len(sessions) < batch {
			return err
		}
	}
	return nil
}

func (en *Engine) expireSession(ctx context.Context, tenant, session, class string) error {
	expired := false
	err := en.DB.Write(ctx, tenant, func(tx *store.Tx) error {
		if incident, err := en.Authority.Incident(tx, session); err != nil || incident != nil && incident.ClosedAt == "" {
			return err
		}
		if _, err := tx.DataKey(session, class); err != nil { // another node was quicker
			return nil //nolint:nilerr // and if the store is failing, the next round finds it again
		}
		expired = true
		if class == string(keyring.Records) {
			return en.Log.Expire(tx, session)
		}
		// Outside the session's trail, where it would count as a new record and put off the rest.
		_, err := en.Log.Append(tx, audit.Entry{Kind: "evidence.expired", Content: audit.Fields{"session": session, "class": class}})
		if err != nil {
			return err
		}
		return tx.DeleteDataKey(session, class)
	})
	if err != nil || !expired {
		return err
	}
	return en.Evidence.Remove(tenant, session, class)
}

// ExpireAsOf destroys what will be past its retention at that time. It is for the store that an
// evaluation makes and throws away; no command or route calls it on any other.
func (en *Engine) ExpireAsOf(ctx context.Context, at time.Time) error {
	later := New(en.Config)
	defer later.Close()
	later.now = func() time.Time { return at }
	return later.expire(ctx)
}
