package timeline

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"

	"interlock/internal/fault"
)

// An Exporter writes actions as JSON Lines or as CSV.
type Exporter struct {
	lines *json.Encoder
	table *csv.Writer
}

var columns = strings.Fields("seq time session actor by target task kind role name box value level reversibility " +
	"screenshot_before screenshot_after status error effect decision decided_by edits")

// NewExporter begins an export in the format jsonl or csv.
func NewExporter(to io.Writer, format string) (*Exporter, error) {
	switch format {
	case "jsonl":
		return &Exporter{lines: json.NewEncoder(to)}, nil
	case "csv":
		e := &Exporter{table: csv.NewWriter(to)}
		_, err := io.WriteString(to, "\ufeff") // or Excel would misread what is not ASCII
		return e, cmp.Or(err, e.table.WriteAll([][]string{columns}))
	}
	return nil, fault.New(fault.InvalidInput, "%q is not a format", fault.Clip(format, 20)).Next("Use jsonl or csv.")
}

// Write adds a session's actions.
func (e *Exporter) Write(t *Timeline) (err error) {
	var rows [][]string
	for _, a := range t.Actions {
		if e.lines != nil {
			err = cmp.Or(err, e.lines.Encode(a))
		} else {
			rows = append(rows, rowOf(a))
		}
	}
	if e.table == nil {
		return err
	}
	return e.table.WriteAll(rows)
}

func rowOf(a *Action) []string {
	var edits []byte
	if len(a.Edits) > 0 {
		edits, _ = json.Marshal(a.Edits) // they came from JSON
	}
	row := []string{
		fmt.Sprint(a.Seq), a.Time, a.Session, a.Actor, a.By, a.Target, a.Task, a.Kind, a.Role, a.Name, strings.Trim(fmt.Sprint(a.Box), "[]"), a.Value,
		fmt.Sprint(a.Level), a.Reversibility, a.Before, a.After, a.Status, a.Error, a.Effect, a.Decision, a.DecidedBy, string(edits),
	}
	for i, cell := range row {
		row[i] = formula.ReplaceAllString(cell, "$1'$2")
	}
	return row
}

// formula finds where a spreadsheet could start one: at a cell's start or, if it splits cells otherwise, after a separator.
var formula = regexp.MustCompile(`(^|[;\t\r\n])(\s*"?[-=+@＝＋－＠])`)
