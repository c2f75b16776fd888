package store

// A Tally is one count of one day.
type Tally struct {
	Day   int64
	Name  string
	Total int64
}

// AddTally adds to a count.
func (t *Tx) AddTally(tally Tally) error {
	return t.run(`INSERT INTO tallies VALUES ($1, $2, $3, $4) ON CONFLICT (tenant, day, name) DO UPDATE SET total = tallies.total + $4`, tally.Day, tally.Name, tally.Total)
}

// Tallies returns every count from a day on.
func (t *Tx) Tallies(from int64) ([]Tally, error) {
	return all(t, func(t *Tally) []any { return []any{&t.Day, &t.Name, &t.Total} }, `SELECT day, name, total FROM tallies WHERE tenant = $1 AND day >= $2`, from)
}

// A Backlog is how many of something are open, and when the oldest began.
type Backlog struct{ Count, Oldest int64 }

func (b *Backlog) columns() []any { return []any{&b.Count, &b.Oldest} }

// SessionBacklog counts the live sessions.
func (t *Tx) SessionBacklog() (Backlog, error) {
	return one(t, (*Backlog).columns, `SELECT COUNT(*), COALESCE(MIN(opened_at), 0) FROM sessions WHERE tenant = $1 AND end_reason = ''`)
}
