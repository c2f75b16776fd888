package store

// Expirable lists ended sessions that still have a key of some class, have had no record since a time,
// and have no effect whose outcome is open.
func (t *Tx) Expirable(class string, before int64, after string, limit int) ([]string, error) {
	return all(t, single[string], `SELECT s.id FROM data_keys k JOIN sessions s ON s.tenant = k.tenant AND s.id = k.scope
		WHERE k.tenant = $1 AND k.class = $2 AND s.end_reason <> '' AND s.opened_at < $3 AND k.scope > $4
		AND NOT EXISTS (SELECT 1 FROM audit_records r WHERE r.tenant = $1 AND r.session_id = s.id AND r.at >= $3)
		AND NOT EXISTS (SELECT 1 FROM effects e WHERE e.tenant = $1 AND e.session_id = s.id AND e.state IN ('committing', 'effect_unknown', 'escalated'))
		ORDER BY k.scope LIMIT $5`, class, before, after, limit)
}
