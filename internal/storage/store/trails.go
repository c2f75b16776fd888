package store

import "errors"

// A Trail is a session, a table or a run: something with a key and audit records of its own, which are erased together.
type Trail struct {
	ID, UserID, Target string
	// Guarded is set if the process that began it does not trust the data folder.
	Guarded bool
}

// Trail returns a trail.
func (t *Tx) Trail(id string) (Trail, error) {
	session, err := t.Session(id)
	if !errors.Is(err, ErrNotFound) {
		return Trail{id, session.UserID, session.Target, session.Guarded}, err
	}
	table, err := t.TableOfTrail(id)
	if !errors.Is(err, ErrNotFound) {
		return Trail{id, table.UserID, table.Target, table.Guarded}, err
	}
	run, err := t.Run(id)
	return Trail{id, "", run.Target, run.Guarded}, err
}

// EraseTrail destroys a trail's keys and all that they encrypt.
func (t *Tx) EraseTrail(id string) error {
	for _, statement := range []string{
		`DELETE FROM data_keys WHERE tenant = $1 AND scope = $2`,
		`DELETE FROM write_parts WHERE tenant = $1 AND session_id = $2`,
		`UPDATE sessions SET content = NULL WHERE tenant = $1 AND id = $2`,
		`UPDATE effects SET content = NULL, route_key = '', version = version + 1 WHERE tenant = $1 AND session_id = $2`,
		`UPDATE approvals SET content = NULL, version = version + 1 WHERE tenant = $1 AND trail_id = $2`,
		`UPDATE runs SET content = NULL, rows_key = '' WHERE tenant = $1 AND id = $2`,
		`DELETE FROM run_rows WHERE tenant = $1 AND run_id = $2`,
		`UPDATE audit_records SET content = NULL WHERE tenant = $1 AND session_id = $2`,
	} {
		if err := t.run(statement, id); err != nil {
			return err
		}
	}
	return nil
}

// Expirable lists ended trails that still have a key of some class, have had no record since a time,
// and have no effect whose outcome is open.
func (t *Tx) Expirable(class string, before int64, after string, limit int) ([]string, error) {
	return all(t, single[string], `SELECT k.scope FROM data_keys k WHERE k.tenant = $1 AND k.class = $2 AND k.scope > $4
		AND (EXISTS (SELECT 1 FROM sessions s WHERE s.tenant = $1 AND s.id = k.scope AND s.end_reason <> '' AND s.opened_at < $3)
			OR EXISTS (SELECT 1 FROM approvals a WHERE a.tenant = $1 AND a.trail_id = k.scope AND a.kind = 'table' AND a.created_at < $3)
			OR EXISTS (SELECT 1 FROM runs n WHERE n.tenant = $1 AND n.id = k.scope AND n.state <> 'open'))
		AND NOT EXISTS (SELECT 1 FROM audit_records r WHERE r.tenant = $1 AND r.session_id = k.scope AND r.at >= $3)
		AND NOT EXISTS (SELECT 1 FROM effects e WHERE e.tenant = $1 AND e.session_id = k.scope AND e.state IN ('committing', 'effect_unknown', 'escalated'))
		ORDER BY k.scope LIMIT $5`, class, before, after, limit)
}
