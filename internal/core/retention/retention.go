// Package retention destroys a session's keys and content: when their time is up, or when a person erases them.
// The log keeps each record's hash, so it still verifies, and what was sent stays spent.
package retention

import (
	"context"
	"errors"
	"time"

	"interlock/internal/core/approval"
	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/core/run"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/evidence"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

// Config is what a Destroyer works with.
type Config struct {
	DB        *store.Store
	Log       *audit.Log
	Evidence  *evidence.Locker
	Authority *authority.Authority
	Tables    *approval.Tables
	Runs      *run.Runs
	Stopper   *effect.Stopper
}

// A Destroyer expires and erases data.
type Destroyer struct{ c Config }

// New returns the destroyer of a store.
func New(c Config) *Destroyer { return &Destroyer{c} }

// Expire destroys, in every tenant, the keys and content that are past their retention at that time.
func (d *Destroyer) Expire(ctx context.Context, now time.Time) error {
	//without:retention return nil
	tenants, err := d.c.DB.Tenants(ctx)
	for _, tenant := range tenants {
		days, daysErr := d.c.Authority.Retention(ctx, tenant)
		if daysErr != nil {
			err = errors.Join(err, daysErr)
			continue
		}
		err = errors.Join(err,
			d.expireClass(ctx, tenant, evidence.Screenshot, now.AddDate(0, 0, -days.Screenshots)),
			d.expireClass(ctx, tenant, evidence.Download, now.AddDate(0, 0, -days.Downloads)),
			d.expireClass(ctx, tenant, string(keyring.Records), now.AddDate(0, 0, -days.Records)),
			d.c.DB.Write(ctx, tenant, func(tx *store.Tx) error {
				return d.c.Authority.SignIns().Drop(tx, func(s authority.SignIn) bool { return now.After(s.Until) })
			}))
	}
	return err
}

func (d *Destroyer) expireClass(ctx context.Context, tenant, class string, before time.Time) error {
	const batch = 200
	for after := ""; ctx.Err() == nil; {
		sessions, err := d.c.DB.Read(ctx, tenant).Expirable(class, before.UnixMilli(), after, batch)
		for i := 0; i < len(sessions) && err == nil; i++ {
			after, err = sessions[i], d.expireSession(ctx, tenant, sessions[i], class)
		}
		if err != nil || len(sessions) < batch {
			return err
		}
	}
	return nil
}

type evidenceExpired struct {
	Session string `json:"session"`
	Class   string `json:"class"`
}

func (evidenceExpired) EventKind() string { return "evidence.expired" }

func (d *Destroyer) expireSession(ctx context.Context, tenant, session, class string) error {
	expired := false
	err := d.c.DB.Write(ctx, tenant, func(tx *store.Tx) error {
		if held, err := d.c.Authority.Incidents().IsOpen(tx, session); err != nil || held {
			return err
		}
		if _, err := tx.DataKey(session, class); err != nil { // another node was quicker
			return nil //nolint:nilerr // and if the store is failing, the next round finds it again
		}
		expired = true
		if class == string(keyring.Records) {
			return d.c.Log.Expire(tx, session)
		}
		// Outside the session's trail, where it would count as a new record and put off the rest.
		if _, err := d.c.Log.Append(tx, audit.Entry{Content: evidenceExpired{session, class}}); err != nil {
			return err
		}
		return tx.DeleteDataKey(session, class)
	})
	if err != nil || !expired {
		return err
	}
	return d.c.Evidence.Remove(tenant, session, class)
}
