package store

import (
	"slices"
	"strings"
)

// A RunRow is one write of a run.
type RunRow struct {
	Number, Lane int
	ClaimKey     string
	Content      []byte
	// Holder is the effect or the rejected table that has its operation id now. It is read, and never stored.
	Holder RowHolder
}

// A RowHolder is what the plain columns say of the holder of an operation id.
type RowHolder struct {
	ID, State, Reason, Approval, Sent, Readback string
	// InRun is set for an effect of one of the run's own sessions.
	InRun bool
}

// AddRunRows inserts a run's rows.
func (t *Tx) AddRunRows(run string, rows []RunRow) error {
	for batch := range slices.Chunk(rows, 200) {
		var args []any
		values := make([]string, len(batch))
		for i, r := range batch {
			values[i] = "($1, " + list(&args, []any{run, r.Number, r.Lane, r.ClaimKey, r.Content})[1:]
		}
		if err := t.run(`INSERT INTO run_rows VALUES `+strings.Join(values, ", "), args...); err != nil {
			return err
		}
	}
	return nil
}

// SetRunRow replaces a row's content.
func (t *Tx) SetRunRow(run string, number int, content []byte) error {
	return t.run(`UPDATE run_rows SET content = $4 WHERE tenant = $1 AND run_id = $2 AND number = $3`, run, number, content)
}

// RunRows lists the rows of one lane or, with a negative one, of all.
func (t *Tx) RunRows(run string, lane int) ([]RunRow, error) {
	return all(t, func(r *RunRow) []any {
		h := &r.Holder
		return []any{&r.Number, &r.Lane, &r.Content, &h.ID, &h.State, &h.Reason, &h.Approval, &h.Sent, &h.Readback, &h.InRun}
	}, `SELECT r.number, r.lane, r.content, COALESCE(c.effect_id, ''), COALESCE(e.state, ''), COALESCE(e.reason, ''),
			COALESCE(e.approval, ''), COALESCE(e.sent, ''), COALESCE(e.readback, ''), l.id IS NOT NULL
		FROM run_rows r LEFT JOIN claims c ON c.tenant = r.tenant AND c.claim_key = r.claim_key
		LEFT JOIN effects e ON e.tenant = r.tenant AND e.id = c.effect_id
		LEFT JOIN run_links l ON l.tenant = r.tenant AND l.run_id = r.run_id AND l.id = e.session_id
		WHERE r.tenant = $1 AND r.run_id = $2 AND (r.lane = $3 OR $3 < 0) ORDER BY r.number`, run, lane)
}

// CountRunEffects returns how many effects a run's sessions have made.
func (t *Tx) CountRunEffects(run string) (int, error) {
	return one(t, single[int], `SELECT COUNT(*) FROM run_links l JOIN effects e ON e.tenant = l.tenant AND e.session_id = l.id WHERE l.tenant = $1 AND l.run_id = $2`, run)
}
