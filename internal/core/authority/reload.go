package authority

import (
	"context"

	"interlock/internal/policy"
	"interlock/internal/storage/audit"
)

// RecordChanges logs each target that next would take out of force, and each that it would put in force.
func (a *Authority) RecordChanges(ctx context.Context, next *policy.Policy) (err error) {
	record := func(kind string, these, others *policy.Policy) {
		for name, t := range these.Targets {
			if other := others.Targets[name]; err == nil && (other == nil || other.Revision() != t.Revision()) {
				err = a.Log.Record(ctx, t.Tenant, audit.Entry{Kind: kind, Content: audit.Fields{"target": name, "revision": t.Revision()}})
			}
		}
	}
	record("policy.unloaded", a.Policy(), next)
	record("policy.loaded", next, a.Policy())
	return err
}
