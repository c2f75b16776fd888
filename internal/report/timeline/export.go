package timeline

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"

	"interlock/internal/core/identity"
	"interlock/internal/core/oversight"
	"interlock/internal/fault"
)

// An exporter writes actions as JSON Lines or as CSV.
type exporter struct {
	lines *json.Encoder
	table *csv.Writer
}

var columns = strings.Fields("seq time session actor by target task kind role name box value level reversibility " +
	"screenshot_before screenshot_after status error effect decision decided_by edits")

// newExporter begins an export in the format jsonl or csv.
func newExporter(to io.Writer, format string) (*exporter, error) {
	switch format {
	case "jsonl":
		return &exporter{lines: json.NewEncoder(to)}, nil
	case "csv":
		e := &exporter{table: csv.NewWriter(to)}
		_, err := io.WriteString(to, "\ufeff") // or Excel would misread what is not ASCII
		if err != nil {
			return e, err
		}
		return e, e.table.WriteAll([][]string{columns})
	}
	return nil, fault.New(fault.InvalidInput, "%q is not a format", fault.Clip(format, 20)).Next("Use jsonl or csv.")
}

func (e *exporter) write(t *Timeline) (err error) {
	var rows [][]string
	for _, a := range t.Actions {
		for _, line := range a.lines() {
			if e.lines == nil {
				rows = append(rows, rowOf(&line))
			} else if err == nil {
				err = e.lines.Encode(line)
			}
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
		row[i] = AsText(cell)
	}
	return row
}

// AsText returns a CSV cell that no spreadsheet runs as a formula.
func AsText(cell string) string { return formula.ReplaceAllString(cell, "$1'$2") }

// formula finds where a spreadsheet could start one: at a cell's start or, if it splits cells otherwise, after a separator.
var formula = regexp.MustCompile(`(^|[;\t\r\n])(\s*"?[-=+@＝＋－＠])`)

// MediaType returns a format's.
func MediaType(format string) string {
	if format == "csv" {
		return "text/csv; charset=utf-8"
	}
	return "application/jsonl"
}

// Export writes the actions of some sessions, one session in memory at a time.
func Export(ctx context.Context, sessions *oversight.Sessions, person identity.Actor, to io.Writer, format string, ids ...string) error {
	e, err := newExporter(to, format)
	for i := 0; i < len(ids) && err == nil; i++ {
		var t *Timeline
		if t, err = Read(ctx, sessions, person, ids[i]); err == nil {
			err = e.write(t)
		}
	}
	return err
}
