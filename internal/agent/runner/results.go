package runner

import (
	"cmp"
	"encoding/csv"
	"io"
	"regexp"
	"strconv"
	"strings"

	"interlock/internal/report/timeline"
)

// converted is what a spreadsheet changes as it opens CSV: leading zeros, long numbers, exponents, and what could be a date.
var converted = regexp.MustCompile(`^(?:0\d+|\d{12,}|\d+[eE][-+]?\d+|\d+(?:[-/.:]\d+)+)$`)

// WriteResults writes a row of CSV for each outcome, in which no cell can become a formula.
func WriteResults(to io.Writer, outcomes []Outcome) error {
	rows := [][]string{{"line", "operation_id", "operation", "state", "sent_now", "effect", "app_message", "expected", "found", "detail", "url"}}
	for _, o := range outcomes {
		var expected, found []string
		for _, u := range o.Unmet {
			expected, found = append(expected, u.What+": "+u.Expected), append(found, u.What+": "+u.Found)
		}
		for _, d := range o.Drift {
			what := strings.TrimSpace(d.Kind + " " + d.Name)
			expected, found = append(expected, what+": "+cmp.Or(d.Expected, "nothing")), append(found, what+": "+cmp.Or(d.Seen, "nothing"))
		}
		line := ""
		if o.Line > 0 {
			line = strconv.Itoa(o.Line)
		}
		row := []string{line, o.OperationID, o.Operation, o.State, strconv.FormatBool(o.SentNow), o.Effect, o.AppMessage, strings.Join(expected, "; "), strings.Join(found, "; "), o.Detail, o.URL}
		for i, cell := range row {
			if row[i] = timeline.AsText(cell); converted.MatchString(cell) {
				row[i] = "'" + cell
			}
		}
		rows = append(rows, row)
	}
	return csv.NewWriter(to).WriteAll(rows)
}
