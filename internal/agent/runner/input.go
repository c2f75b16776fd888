package runner

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"interlock/internal/lib/sheet"

	"interlock/internal/fault"
	"interlock/internal/policy"
)

// A Case is one operation id, and the parameters of its operation and of those that follow it.
type Case struct {
	Line   int // in the file; 0 if it came from the command line
	ID     string
	Params policy.Params
}

// schemas returns the parameters of an operation and of those that follow it.
func schemas(target *policy.Target, op *policy.Operation) map[string]map[string]any {
	all := map[string]map[string]any{}
	for _, link := range target.Chain(op) {
		maps.Copy(all, link.Params)
	}
	return all
}

// FromPairs reads one case from name=value pairs.
func FromPairs(target *policy.Target, op *policy.Operation, id string, pairs []string) (Case, error) {
	c, known := Case{ID: id, Params: policy.Params{}}, schemas(target, op)
	for _, pair := range pairs {
		name, text, isPair := strings.Cut(pair, "=")
		if _, twice := c.Params[name]; !isPair || known[name] == nil || twice {
			return c, fault.New(fault.InvalidInput, "--param %q is not NAME=VALUE for one of the parameters, given once", fault.Clip(pair, 80)).
				Next("The parameters of %s are: %s.", op.Name(), strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		}
		value, err := typed(text, known[name], plainNumber)
		if err != nil {
			return c, fault.New(fault.InvalidInput, "--param %s: %v", name, err).Next("Nothing was sent. Correct it.")
		}
		c.Params[name] = value
	}
	return c, nil
}

func plainNumber(text string) (n float64, err error) {
	if json.Unmarshal([]byte(text), &n) != nil || strings.TrimSpace(text) == "null" {
		return 0, fmt.Errorf("%q is not a number, written as in 1234.5", fault.Clip(text, 40))
	}
	return n, nil
}

// FromCSV reads a case from each row. It returns the rows that it could read, and what is wrong with the others.
func FromCSV(target *policy.Target, op *policy.Operation, data []byte, idColumn string, options sheet.Options) ([]Case, []Problem, error) {
	known := schemas(target, op)
	names := slices.Sorted(maps.Keys(known))
	// The id's column may also be a parameter's, however either is spelt.
	if i := slices.IndexFunc(names, func(name string) bool { return sheet.SameName(name, idColumn) }); i >= 0 {
		idColumn, options.Columns = names[i], names
	} else {
		options.Columns = append([]string{idColumn}, names...)
	}
	table, err := sheet.Read(data, options)
	if err != nil && target.Compensates(op) { // what it undoes may fix every parameter
		options.Columns = []string{idColumn}
		if ids, idErr := sheet.Read(data, options); idErr == nil {
			table, err, names = ids, nil, nil
		}
	}
	if err != nil {
		return nil, nil, err
	}
	var cases []Case
	var problems []Problem
	for _, row := range table.Rows {
		c, before := Case{Line: row.Line, ID: strings.TrimSpace(row.Cells[idColumn]), Params: policy.Params{}}, len(problems)
		if err := unmangled(c.ID); err != nil && known[idColumn] == nil {
			problems = append(problems, Problem{row.Line, idColumn + ": " + err.Error()})
		}
		if isTotal(table, row) {
			problems = append(problems, Problem{row.Line, "this looks like a row of totals, and would be sent as one more; delete it"})
			continue
		}
		for _, name := range names {
			c.Params[name], err = typed(strings.TrimSpace(row.Cells[name]), known[name], func(cell string) (float64, error) { return table.Number(name, cell) })
			if err != nil {
				problems = append(problems, Problem{row.Line, name + ": " + fault.Words(err)})
			}
		}
		if len(problems) == before {
			cases = append(cases, c)
		}
	}
	return cases, problems, nil
}

var (
	truths = map[string]bool{
		"true": true, "yes": true, "1": true, "wahr": true, "vrai": true, "tosi": true,
		"false": false, "no": false, "0": false, "falsch": false, "faux": false, "epätosi": false,
	}
	rounded = regexp.MustCompile(`^\d([.,]\d+)?E\+\d\d$|^#(N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!)$`)
)

var totalLabel = regexp.MustCompile(`(?i)^((grand |sub-?)?totals?|sum|summa|summe|gesamt|totaal|totale|yhteensä):?$`)

// isTotal reports whether a row has a total's label, and beside it only numbers and empty cells.
func isTotal(table *sheet.Table, row sheet.Row) bool {
	labelled := false
	for _, cell := range row.Cells {
		if totalLabel.MatchString(cell) {
			labelled = true
		} else if strings.ContainsFunc(cell, unicode.IsLetter) {
			return false
		}
	}
	return labelled && len(table.Rows) > 1
}

// unmangled refuses what a spreadsheet writes in place of a long number or a failed formula.
func unmangled(text string) error {
	if rounded.MatchString(text) {
		return fmt.Errorf("%q is what a spreadsheet left of the value; format that column as text, correct it, and save again", text)
	}
	return nil
}

func typed(text string, schema map[string]any, number func(string) (float64, error)) (any, error) {
	switch schema["type"] {
	case "integer", "number":
		return number(text)
	case "boolean":
		truth, known := truths[strings.ToLower(text)]
		if !known {
			return nil, fmt.Errorf("%q is not true or false", fault.Clip(text, 40))
		}
		return truth, nil
	case "array":
		var list []any
		if json.Unmarshal([]byte(text), &list) != nil || list == nil {
			return nil, fmt.Errorf(`%q is not a JSON list, as in ["a", "b"]`, fault.Clip(text, 40))
		}
		return list, nil
	}
	return strings.ReplaceAll(text, "\r\n", "\n"), unmangled(text)
}
