package console

import (
	"context"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strconv"

	"interlock/internal/agent/runner"
)

const rowsPerPage = 100

// A table is the rows of a run or of an approval, as one page of those that a person has selected.
type table struct {
	tableQuery
	Columns []tableColumn
	Rows    []*tableRow
	// All counts every row, Matching those that the filter selects, and Counted those of them that are not left out.
	All, Matching, Counted int
	// Kinds counts every row by its kind, Flagged those with characters that cannot be seen, and Sent those that have left.
	Kinds         map[string]int
	Flagged, Sent int
	HasLines      bool
	Pages         int
	// Out are the rows on other pages that are to be left out.
	Out rowSet
}

type tableColumn struct {
	Name string
	// Total is set for a column of numbers.
	Total string
}

// Numbers reports whether the column holds any.
func (c tableColumn) Numbers() bool { return c.Total != "" }

// HasTotals reports whether any column holds numbers.
func (t *table) HasTotals() bool { return slices.ContainsFunc(t.Columns, tableColumn.Numbers) }

// Kept counts the rows that are not left out.
func (t *table) Kept() int { return t.All - t.Kinds[kindLeftOut] }

// Dealt counts the rows that the run has no more to do for.
func (t *table) Dealt() int { return t.All - t.Kinds[kindUnsent] - t.Kinds[kindSending] }

type tableRow struct {
	runner.Status
	// Index is its place among all the rows.
	Index   int
	Kind    string
	Badge   status
	Cells   []cell // its id, then one for each column
	Out     bool
	Outcome runner.Outcome
}

type cell struct {
	Text, Unseen string
	Absent       bool
	Number       *float64
}

func cellOf(value any) (c cell) {
	switch v := value.(type) {
	case nil:
		c.Absent = true
	case string:
		c.Text = v
	case float64:
		c.Text, c.Number = strconv.FormatFloat(v, 'f', -1, 64), &v
	default:
		encoded, _ := json.Marshal(v) // it came from JSON
		c.Text = string(encoded)
	}
	c.Unseen = unseen(c.Text)
	return c
}

func (r *tableRow) flagged() bool {
	return slices.ContainsFunc(r.Cells, func(c cell) bool { return c.Unseen != "" })
}

// tableOf lays out a report. With choosing, the form says which rows to leave out.
func tableOf(ctx context.Context, report *runner.Report, form url.Values, choosing bool) (t *table, err error) {
	cases := report.Cases()
	t = &table{tableQuery: queryOf(form), All: len(cases), Kinds: map[string]int{}}
	for _, kind := range kinds { // a template needs each
		t.Kinds[kind] = 0
	}
	names := map[string]bool{}
	for _, s := range report.Writes {
		for name := range s.Params {
			names[name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		t.Columns = append(t.Columns, tableColumn{Name: name})
	}
	if choosing {
		t.Out = rowSetOf(form, len(cases))
	}
	for i, s := range cases {
		row, params := &tableRow{Status: s, Index: i, Cells: []cell{cellOf(s.ID)}}, report.ParamsOf(s)
		for _, c := range t.Columns {
			row.Cells = append(row.Cells, cellOf(params[c.Name]))
		}
		row.Kind, row.Badge = rowKindOf(s)
		if t.selects(row) {
			t.Rows = append(t.Rows, row)
			if bulk := form.Get("all"); choosing && bulk != "" {
				t.Out.set(i, bulk == "out")
			}
		}
		row.Out = t.Out.has(i) || s.State == runner.LeftOut
		t.count(row)
	}
	t.addTotals()
	t.sortRows()
	t.Matching, t.Pages = len(t.Rows), max(1, (len(t.Rows)+rowsPerPage-1)/rowsPerPage)
	t.Page = min(t.Page, t.Pages)
	t.Rows = t.Rows[(t.Page-1)*rowsPerPage : min(t.Page*rowsPerPage, len(t.Rows))]
	for i := 0; i < len(t.Rows) && err == nil; i++ {
		t.Out.set(t.Rows[i].Index, false) // its own box says it
		t.Rows[i].Outcome, err = report.Explain(ctx, t.Rows[i].Status)
	}
	return t, err
}

func (t *table) count(row *tableRow) {
	if t.HasLines = t.HasLines || row.Line > 0; row.Out {
		t.Kinds[kindLeftOut]++
	} else {
		t.Kinds[row.Kind]++
	}
	if row.flagged() {
		t.Flagged++
	}
	if row.Sent() {
		t.Sent++
	}
}
