package runner

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"interlock/internal/fault"
	"interlock/internal/lib/sheet"
	"interlock/internal/policy"
)

// A File is CSV or a workbook, and how to read cases from it.
type File struct {
	Data     []byte
	Workbook bool
	// A row's id is IDPrefix, then its cells in IDColumns joined by a slash.
	IDColumns []string
	IDPrefix  string
	// Columns are PARAMETER=HEADING, for parameters whose columns have other names.
	Columns []string
	// Without are optional parameters that no row gives.
	Without []string
	Options sheet.Options
}

// Cases reads a case from each row. It returns the rows that it could read, and what is wrong with the others.
func (f File) Cases(op *Operation) (cases []Case, problems []Problem, err error) {
	table, columns, err := f.table(op)
	if err != nil {
		return nil, nil, err
	}
	known, names := op.schemas(), slices.Sorted(maps.Keys(columns))
	for _, row := range table.Rows {
		if isTotal(table, row) {
			problems = append(problems, Problem{row.Line, "this looks like a row of totals, and would be sent as one more; delete it"})
			continue
		}
		c, before := Case{Line: row.Line, Params: policy.Params{}}, len(problems)
		for _, name := range names {
			if text, err := row.Text(columns[name]); text == "" && err == nil && op.isOptional(name) {
				continue
			}
			if c.Params[name], err = valueOf(table, row, columns[name], known[name]); err != nil {
				problems = append(problems, Problem{row.Line, name + ": " + fault.Words(err)})
			}
		}
		var column string
		// A cell that is also a parameter's has been reported as that.
		if c.ID, column, err = f.idOf(table, row); err != nil && (len(problems) == before || !slices.Contains(slices.Collect(maps.Values(columns)), column)) {
			problems = append(problems, Problem{row.Line, column + ": " + fault.Words(err)})
		}
		if len(problems) == before {
			cases = append(cases, c)
		}
	}
	return cases, problems, nil
}

// idOf returns a row's operation id, or the column that keeps it from having one.
func (f File) idOf(table *sheet.Table, row sheet.Row) (id, column string, err error) {
	parts := make([]string, len(f.IDColumns))
	for i, heading := range f.IDColumns {
		column, _ = table.Column(heading)
		if parts[i], err = row.Text(column); err == nil {
			err = unmangled(parts[i])
		}
		if err == nil && parts[i] == "" && (len(parts) > 1 || f.IDPrefix != "") { // an id that is wholly empty is refused later
			err = errors.New("the cell is empty, and is part of the row's id")
		}
		if err != nil {
			return "", column, err
		}
	}
	return f.IDPrefix + strings.Join(parts, "/"), "", nil
}

func valueOf(table *sheet.Table, row sheet.Row, column string, schema map[string]any) (any, error) {
	if format, _ := schema["format"].(string); sheet.IsMoment(format) {
		return table.Moment(row, column, format)
	}
	text, err := row.Text(column)
	if err != nil {
		return nil, err
	}
	return typed(text, schema, func(string) (float64, error) { return table.Amount(row, column) })
}

var totalLabel = regexp.MustCompile(`(?i)^((grand |sub-?)?totals?|sum|summa|summe|gesamt|totaal|totale|yhteensä):?$`)

// isTotal reports whether a row has a total's label, and beside it only numbers and empty cells.
func isTotal(table *sheet.Table, row sheet.Row) bool {
	labelled := false
	for _, cell := range row.Cells {
		if totalLabel.MatchString(cell) {
			labelled = true
		} else if strings.ContainsFunc(cell, unicode.IsLetter) && !sheet.IsAmount(cell) {
			return false
		}
	}
	return labelled && len(table.Rows) > 1
}
