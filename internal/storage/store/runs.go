package store

import "context"

// The states of a run.
const (
	RunOpen     = "open"
	RunFinished = "finished"
	RunStopped  = "stopped"
)

// A Run is the part of a run that outlives erasure, and its encrypted content.
type Run struct {
	ID, Target     string
	Guarded        bool
	RowsKey, State string
	CreatedAt      int64
	Content        []byte
}

func (r *Run) columns() []any {
	return []any{&r.ID, &r.Target, &r.Guarded, &r.RowsKey, &r.State, &r.CreatedAt, &r.Content}
}

const selectRuns = `SELECT id, target, guarded, rows_key, state, created_at, content FROM runs WHERE tenant = $1`

// SaveRun inserts a run, or updates its state and content.
func (t *Tx) SaveRun(r Run) error {
	return t.run(`INSERT INTO runs VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (tenant, id) DO UPDATE SET state = $6, content = $8`,
		r.ID, r.Target, r.Guarded, r.RowsKey, r.State, r.CreatedAt, r.Content)
}

// Run returns a run.
func (t *Tx) Run(id string) (Run, error) {
	if !storable(id) {
		return Run{}, ErrNotFound
	}
	return one(t.byKey(), (*Run).columns, selectRuns+` AND id = $2`, id)
}

// OpenRuns lists the runs that have not ended, oldest first.
func (t *Tx) OpenRuns() ([]Run, error) {
	return all(t, (*Run).columns, selectRuns+` AND state = 'open' ORDER BY created_at`)
}

// LatestRuns lists the latest runs on a target, newest first.
func (t *Tx) LatestRuns(target string, limit int) ([]Run, error) {
	return all(t, (*Run).columns, selectRuns+` AND target = $2 ORDER BY created_at DESC LIMIT $3`, target, limit)
}

// AllOpenRuns lists the runs that have not ended, in every tenant.
func (s *Store) AllOpenRuns(ctx context.Context) ([]Ref, error) {
	return scan(ctx, s.readers, (*Ref).columns, `SELECT tenant, id FROM runs WHERE state = 'open'`)
}

// LinkRun notes that a table or a session is a run's.
func (t *Tx) LinkRun(run, id string) error {
	return t.run(`INSERT INTO run_links VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, run, id)
}

// RunsOfTable lists the runs that rest on a table, newest first.
func (t *Tx) RunsOfTable(table string) ([]Run, error) {
	return all(t, (*Run).columns, selectRuns+` AND id IN (SELECT run_id FROM run_links WHERE tenant = $1 AND id = $2) ORDER BY created_at DESC`, table)
}

// TablesOfRun lists a run's tables, oldest first and without their content.
func (t *Tx) TablesOfRun(run string) ([]Approval, error) {
	return all(t.byKey(), func(a *Approval) []any { return []any{&a.ID, &a.TrailID, &a.State, &a.Reason} },
		`SELECT a.id, a.trail_id, a.state, a.reason FROM run_links l JOIN approvals a ON a.tenant = l.tenant AND a.id = l.id
		WHERE l.tenant = $1 AND l.run_id = $2 ORDER BY a.created_at, a.id`, run)
}

// A RunPart is a share of a run's work, and the lease on it.
type RunPart struct {
	Number int
	// Holder is "" once it has been let go, and LeaseUntil then says since when.
	Holder     string
	LeaseUntil int64
	Done       bool
}

// SaveRunPart inserts or replaces a part.
func (t *Tx) SaveRunPart(run string, p RunPart) error {
	return t.run(`INSERT INTO run_parts VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (tenant, run_id, part) DO UPDATE SET holder = $4, lease_until = $5, done = $6`,
		run, p.Number, p.Holder, p.LeaseUntil, p.Done)
}

// RunParts lists a run's parts, in order.
func (t *Tx) RunParts(run string) ([]RunPart, error) {
	return all(t.byKey(), func(p *RunPart) []any { return []any{&p.Number, &p.Holder, &p.LeaseUntil, &p.Done} },
		`SELECT part, holder, lease_until, done FROM run_parts WHERE tenant = $1 AND run_id = $2 ORDER BY part`, run)
}
