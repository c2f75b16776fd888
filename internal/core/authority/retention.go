package authority

import (
	"context"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/storage/store"
)

// MinRetention is the fewest days that anything is kept, unless a person erases it.
const MinRetention = 30

// Retention is how many days each class of data is kept after its session's last record.
type Retention struct {
	Screenshots int `json:"screenshots" minimum:"30" maximum:"36500"`
	Downloads   int `json:"downloads" minimum:"30" maximum:"36500"`
	Records     int `json:"records" minimum:"30" maximum:"36500" doc:"Audit records, with the views, bodies and copied text in them"`
}

// Retention returns the tenant's. It is stored, so that no node expires by a shorter one of its own.
func (a *Authority) Retention(ctx context.Context, tenant string) (Retention, error) {
	r, set, err := a.retention.get(a.db.Read(ctx, tenant), "")
	if !set {
		r = Retention{Screenshots: 30, Downloads: 30, Records: 90}
	}
	return r, err
}

// SetRetention replaces the tenant's.
func (a *Authority) SetRetention(ctx context.Context, admin identity.Actor, r Retention) (Retention, error) {
	return changeSetting(ctx, a, admin, AdminLoosens, "retention.set", func(tx *store.Tx) (Retention, error) {
		if min(r.Screenshots, r.Downloads) < MinRetention || r.Records < max(r.Screenshots, r.Downloads) || r.Records > 36500 {
			return r, fault.New(fault.InvalidInput, "each retention is from %d to 36500 days, and that of records is the longest", MinRetention).Next("To remove a session sooner, erase it.")
		}
		return r, a.retention.put(tx, "", r)
	})
}
