package audit

import (
	"time"

	"interlock/internal/storage/store"
)

// Day returns the number of a moment's UTC day.
func Day(t time.Time) int64 { return t.Unix() / int64(24*time.Hour/time.Second) }

func tally(tx *store.Tx, entries []Entry) error {
	counts := map[string]int64{}
	for _, entry := range entries {
		counts[entry.Content.EventKind()]++
		for name, n := range entry.Counts {
			counts[name] += n
		}
	}
	for name, n := range counts {
		if err := tx.AddTally(store.Tally{Day: Day(time.Now()), Name: name, Total: n}); err != nil {
			return err
		}
	}
	return nil
}
