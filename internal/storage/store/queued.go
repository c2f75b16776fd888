package store

import "context"

// A QueuedGroup is the queued effects of one actor and user on one target, which are all approved or all not.
type QueuedGroup struct {
	Tenant, Target, Approval string
	// Sample is the id of one of them.
	Sample string
}

// QueuedGroups lists what is queued, or only what waits for no person, in every tenant. It reads no effect's content.
func (s *Store) QueuedGroups(ctx context.Context, onlyApproved bool) ([]QueuedGroup, error) {
	selected := `state = 'queued'`
	if onlyApproved {
		selected += ` AND approval IN ('approved', 'none')`
	}
	return scan(ctx, s.readers, func(g *QueuedGroup) []any { return []any{&g.Tenant, &g.Target, &g.Approval, &g.Sample} },
		`SELECT e.tenant, s.target, e.approval, MIN(e.id)
		FROM (SELECT tenant, session_id, approval, MIN(id) AS id FROM effects WHERE `+selected+` GROUP BY approval, tenant, session_id) e
		JOIN sessions s ON s.tenant = e.tenant AND s.id = e.session_id GROUP BY e.tenant, s.target, s.actor_id, s.user_id, e.approval`)
}

// CountQueued returns how many of an actor's effects on a target are queued.
func (t *Tx) CountQueued(actor, target string) (int, error) {
	return one(t.byKey(), single[int], `SELECT COUNT(*) FROM effects e JOIN sessions s ON s.tenant = e.tenant AND s.id = e.session_id
		WHERE e.tenant = $1 AND e.state = 'queued' AND s.actor_id = $2 AND s.target = $3`, actor, target)
}

// ApprovedQueued lists a target's queued effects that have been approved, or need no person.
func (t *Tx) ApprovedQueued(target string) ([]Effect, error) {
	return all(t, (*Effect).columns, selectEffects+` AND state = 'queued' AND approval IN ('approved', 'none')
		AND EXISTS (SELECT 1 FROM sessions s WHERE s.tenant = $1 AND s.id = session_id AND s.target = $2)`, target)
}

// EffectsOf lists the latest effects that an actor has made since a time and that needed a person, newest first.
func (t *Tx) EffectsOf(actor string, since int64, limit int) ([]Effect, error) {
	return all(t, (*Effect).columns, selectEffects+` AND created_at >= $3 AND approval <> 'none'
		AND EXISTS (SELECT 1 FROM sessions s WHERE s.tenant = $1 AND s.id = session_id AND s.actor_id = $2) ORDER BY created_at DESC, id LIMIT $4`, actor, since, limit)
}
