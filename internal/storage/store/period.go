package store

import (
	"errors"
	"fmt"
)

// A Period runs from Since up to, and without, Until. Both are Unix milliseconds, and 0 leaves that end open.
type Period struct{ Since, Until int64 }

func (p Period) conditions(column string, args *[]any) (query string) {
	if p.Since != 0 {
		query += ` AND ` + column + ` >= ` + list(args, []int64{p.Since})
	}
	if p.Until != 0 {
		query += ` AND ` + column + ` < ` + list(args, []int64{p.Until})
	}
	return query
}

// cut returns the time of a period's nth newest row or, if it has fewer, the period's beginning. It reads only an index.
func (t *Tx) cut(table, column string, p Period, n int) (int64, error) {
	var args []any
	query := fmt.Sprintf(`SELECT %s FROM %s WHERE tenant = $1%s ORDER BY 1 DESC LIMIT 1 OFFSET %d`, column, table, p.conditions(column, &args), n-1)
	at, err := one(t, single[int64], query, args...)
	if errors.Is(err, ErrNotFound) {
		return p.Since, nil
	}
	return at, err
}

// CutEffects returns when the newest n effects of a period begin.
func (t *Tx) CutEffects(p Period, n int) (int64, error) { return t.cut("effects", "created_at", p, n) }

// CutSessions returns when the newest n sessions of a period begin.
func (t *Tx) CutSessions(p Period, n int) (int64, error) { return t.cut("sessions", "opened_at", p, n) }
