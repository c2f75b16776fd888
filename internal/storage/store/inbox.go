package store

import "fmt"

// An InboxFilter selects effects and tables together. Empty members select all.
type InboxFilter struct {
	Session         string
	States, Targets []string
	OldestFirst     bool
	Limit, Offset   int
}

// An InboxEntry names an effect or a table.
type InboxEntry struct {
	ID, Kind  string // Kind is OfTable or OfWrites
	CreatedAt int64
}

func (f InboxFilter) query() (query string, args []any) {
	effects, args := EffectFilter{Session: f.Session, States: f.States, Targets: f.Targets}.conditions()
	var tables string
	if f.Session != "" {
		tables += ` AND trail_id IN ` + list(&args, []string{f.Session})
	}
	if len(f.Targets) > 0 {
		tables += ` AND target IN ` + list(&args, f.Targets)
	}
	if len(f.States) > 0 {
		tables += ` AND state IN ` + list(&args, f.States)
	}
	return `SELECT id, 'writes' AS kind, created_at FROM effects WHERE tenant = $1` + effects +
		` UNION ALL SELECT id, kind, created_at FROM approvals WHERE tenant = $1 AND kind = 'table'` + tables, args
}

// Inbox lists effects and tables, newest first unless the filter says otherwise.
func (t *Tx) Inbox(f InboxFilter) ([]InboxEntry, error) {
	query, args := f.query()
	if query += ` ORDER BY created_at`; !f.OldestFirst {
		query += ` DESC`
	}
	if query += `, id`; f.Limit > 0 {
		query += fmt.Sprintf(` LIMIT %d OFFSET %d`, f.Limit, f.Offset)
	}
	return all(t, func(e *InboxEntry) []any { return []any{&e.ID, &e.Kind, &e.CreatedAt} }, query, args...)
}

// InboxBacklog counts what the filter selects, on all its pages.
func (t *Tx) InboxBacklog(f InboxFilter) (Backlog, error) {
	query, args := f.query()
	return one(t, (*Backlog).columns, `SELECT COUNT(*), COALESCE(MIN(created_at), 0) FROM (`+query+`) AS entries`, args...)
}
