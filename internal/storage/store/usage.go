package store

// Usage is how much a target was used in some period.
type Usage struct {
	Sessions, LastUsed                  int64
	Effects, Verified, Drifted, Unknown int64
}

// Usage counts a target's sessions that opened since a time, and their effects.
func (t *Tx) Usage(target string, since int64) (Usage, error) {
	return one(t, func(u *Usage) []any {
		return []any{&u.Sessions, &u.LastUsed, &u.Effects, &u.Verified, &u.Drifted, &u.Unknown}
	},
		`SELECT COUNT(DISTINCT s.id), COALESCE(MAX(s.opened_at), 0), COUNT(e.id),
			COUNT(CASE WHEN e.state IN ('verified', 'compensated') THEN 1 END), COUNT(CASE WHEN e.reason = 'drift' THEN 1 END),
			COUNT(CASE WHEN e.state IN ('effect_unknown', 'escalated') THEN 1 END)
		FROM sessions s LEFT JOIN effects e ON e.tenant = s.tenant AND e.session_id = s.id
		WHERE s.tenant = $1 AND s.target = $2 AND s.opened_at >= $3 AND s.lease_until > 0 AND s.actor_id <> 'readback'`, target, since)
}
