package authority

import (
	"cmp"
	"context"
	"time"

	"interlock/internal/core/identity"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
)

// A TargetReport says who is responsible for a target, and how much it is used.
type TargetReport struct {
	Target    string            `json:"target"`
	Level     policy.Level      `json:"level"`
	Origins   []string          `json:"origins"`
	Added     []Addition        `json:"added"`
	Admission *policy.Admission `json:"admission,omitempty"`

	Days       int     `json:"days" doc:"The period that the figures cover"`
	Sessions   int64   `json:"sessions"`
	LastUsed   string  `json:"last_used,omitempty"`
	Effects    int64   `json:"effects"`
	Verified   int64   `json:"verified"`
	Unresolved int64   `json:"unresolved"`
	Drifted    int64   `json:"drifted"`
	DriftRate  float64 `json:"drift_rate" doc:"The share of effects that drift ended"`
}

// Report covers each of the tenant's targets, over the last days.
func (a *Authority) Report(ctx context.Context, person identity.Actor, days int) ([]TargetReport, error) {
	if err := person.Require(identity.Audit); err != nil {
		return nil, err
	}
	tx, p, reports := a.db.Read(ctx, person.Tenant), a.Policy(), []TargetReport{}
	for _, name := range p.Names(person.Tenant) {
		if !person.Reach.Covers(name, nil) {
			continue
		}
		t := p.Targets[name]
		used, err := tx.Usage(name, time.Now().AddDate(0, 0, -days).UnixMilli())
		added, addedErr := a.Additions().to(tx, name)
		if err := cmp.Or(err, addedErr); err != nil {
			return nil, err
		}
		r := TargetReport{
			Target: name, Level: t.Level, Origins: t.Reaches(), Added: added, Admission: t.Admission, Days: days, Sessions: used.Sessions,
			Effects: used.Effects, Verified: used.Verified, Unresolved: used.Unknown, Drifted: used.Drifted, DriftRate: float64(used.Drifted) / float64(max(used.Effects, 1)),
		}
		if used.Sessions > 0 {
			r.LastUsed = audit.Timestamp(used.LastUsed)
		}
		reports = append(reports, r)
	}
	return reports, nil
}
