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
	IDColumn string
	// Columns are PARAMETER=HEADING, for parameters whose columns have other names.
	Columns []string
	Options sheet.Options
}

// Cases reads a case from each row. It returns the rows that it could read, and what is wrong with the others.
func (f File) Cases(target *policy.Target, op *policy.Operation) ([]Case, []Problem, error) {
	known := schemas(target, op)
	headings, err := f.headings(op, known)
	if err != nil {
		return nil, nil, err
	}
	table, err := f.read(headings)
	if err != nil && target.Compensates(op) && len(f.Columns) == 0 { // what it undoes may fix every parameter
		if ids, idErr := f.read(nil); idErr == nil {
			table, err, headings = ids, nil, nil
		}
	}
	if unread, is := errors.AsType[*fault.Error](err); is && strings.HasPrefix(unread.Message, "the header lacks") {
		err = unread.Next("%s If a parameter's column has another name, give --column PARAMETER=HEADING.", unread.Hint)
	}
	if err != nil {
		return nil, nil, err
	}
	names, columns := slices.Sorted(maps.Keys(headings)), map[string]string{}
	for name, heading := range headings {
		columns[name], _ = table.Column(heading)
	}
	idColumn, _ := table.Column(f.IDColumn)
	var cases []Case
	var problems []Problem
	for _, row := range table.Rows {
		if isTotal(table, row) {
			problems = append(problems, Problem{row.Line, "this looks like a row of totals, and would be sent as one more; delete it"})
			continue
		}
		c, before := Case{Line: row.Line, Params: policy.Params{}}, len(problems)
		for _, name := range names {
			if c.Params[name], err = valueOf(table, row, columns[name], known[name]); err != nil {
				problems = append(problems, Problem{row.Line, name + ": " + fault.Words(err)})
			}
		}
		if c.ID, err = row.Text(idColumn); err == nil {
			err = unmangled(c.ID)
		}
		// A cell that is also a parameter's has been reported as that.
		if err != nil && (len(problems) == before || !slices.Contains(slices.Collect(maps.Values(columns)), idColumn)) {
			problems = append(problems, Problem{row.Line, idColumn + ": " + fault.Words(err)})
		}
		if len(problems) == before {
			cases = append(cases, c)
		}
	}
	return cases, problems, nil
}

// headings returns the heading of each parameter's column.
func (f File) headings(op *policy.Operation, known map[string]map[string]any) (map[string]string, error) {
	headings := map[string]string{}
	for _, pair := range f.Columns {
		name, heading, _ := strings.Cut(pair, "=")
		if known[name] == nil || strings.TrimSpace(heading) == "" || headings[name] != "" {
			return nil, fault.New(fault.InvalidInput, "--column %q is not PARAMETER=HEADING for one of the parameters, given once", fault.Clip(pair, 80)).
				Next("The parameters of %s are: %s.", op.Name(), strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		}
		headings[name] = heading
	}
	for name := range known {
		if headings[name] == "" {
			headings[name] = name
		}
	}
	return headings, nil
}

func (f File) read(headings map[string]string) (*sheet.Table, error) {
	o := f.Options
	// One column may give the id and several parameters, however each spells it.
	for _, heading := range append(slices.Sorted(maps.Values(headings)), f.IDColumn) {
		if !slices.ContainsFunc(o.Columns, func(other string) bool { return sheet.SameName(heading, other) }) {
			o.Columns = append(o.Columns, heading)
		}
	}
	if f.Workbook {
		return sheet.ReadWorkbook(f.Data, o)
	}
	return sheet.Read(f.Data, o)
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
