package console

import (
	"encoding/json"
	"maps"
	"slices"

	"interlock/api"
)

// A table is the parameters that a person is asked to approve ahead.
type table struct {
	Columns []string
	Rows    [][]cell
	Flagged int
}

type cell struct{ Text, Unseen string }

func tableOf(rows []api.Row) *table {
	if len(rows) == 0 {
		return nil
	}
	t := &table{Columns: slices.Sorted(maps.Keys(rows[0].Params))}
	for _, row := range rows {
		cells := []cell{{Text: row.ID}}
		for _, name := range t.Columns {
			text, isText := row.Params[name].(string)
			if !isText {
				encoded, _ := json.Marshal(row.Params[name]) // it came from JSON
				text = string(encoded)
			}
			cells = append(cells, cell{Text: text})
		}
		for i := range cells {
			if cells[i].Unseen = unseen(cells[i].Text); cells[i].Unseen != "" {
				t.Flagged++
			}
		}
		t.Rows = append(t.Rows, cells)
	}
	return t
}
