package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"interlock/api"
	"interlock/internal/agent/runner"
	"interlock/internal/fault"
)

func reportProblems(o *options, file string, problems []runner.Problem) error {
	if len(problems) == 0 {
		return nil
	}
	slices.SortStableFunc(problems, func(a, b runner.Problem) int { return a.Line - b.Line })
	if o.json {
		return errors.Join(printJSON(map[string]any{"ok": false, "problems": problems}), errReported)
	}
	var lines []string
	for _, p := range problems {
		if file != "" {
			p.Message = fmt.Sprintf("%s: line %d: %s", file, p.Line, p.Message)
		}
		lines = append(lines, p.Message)
	}
	return fault.New(fault.InvalidInput, "%s", strings.Join(lines, "\ninterlock: ")).Next("Nothing was sent. Correct that, and run it again.")
}

func printCases(o *options, cases []runner.Case) error {
	rows := make([]api.Row, len(cases))
	for i, c := range cases {
		rows[i] = api.Row{ID: c.ID, Params: c.Params}
	}
	if o.json {
		return printJSON(map[string]any{"ok": true, "rows": rows})
	}
	for _, row := range rows {
		params, _ := json.Marshal(row.Params) // plain data
		say("%q %s", row.ID, params)
	}
	say("%d rows are valid; nothing was sent", len(rows))
	return nil
}

func reportRun(o *options, outcomes []runner.Outcome, took time.Duration, stopped error) error {
	counts, sentNow := map[string]int{}, 0
	for _, row := range outcomes {
		if counts[row.State]++; row.SentNow {
			sentNow++
		}
	}
	ok := len(outcomes) > 0 && !slices.ContainsFunc(outcomes, func(row runner.Outcome) bool { return !runner.IsDone(row.State) })
	if !ok && stopped == nil {
		stopped = errReported
	}
	if o.json {
		report := map[string]any{"ok": ok, "counts": counts, "sent_now": sentNow, "seconds": took.Seconds(), "rows": outcomes}
		if !errors.Is(stopped, errReported) && stopped != nil {
			report["error"] = fault.From(stopped)
		}
		return errors.Join(printJSON(report), stopped)
	}
	for _, row := range outcomes {
		if untried := row.State == runner.NotSent && row.Detail == ""; !runner.IsDone(row.State) && !untried || len(outcomes) == 1 {
			say("%s", describeOutcome(row))
		}
	}
	var totals []string
	for _, state := range slices.Backward(slices.Sorted(maps.Keys(counts))) {
		totals = append(totals, fmt.Sprintf("%d %s", counts[state], strings.ReplaceAll(state, "_", " ")))
	}
	say("%s; this run sent %d of %d in %s", strings.Join(totals, ", "), sentNow, len(outcomes), took.Round(100*time.Millisecond))
	return stopped
}

func describeOutcome(row runner.Outcome) string {
	text := fmt.Sprintf("%s %q: %s", row.Operation, row.OperationID, row.State)
	if row.Line > 0 {
		text = fmt.Sprintf("line %d: %s", row.Line, text)
	}
	if row.Effect != "" {
		text += " (" + row.Effect + ")"
	}
	if row.Detail != "" {
		text += ": " + row.Detail
	}
	if row.AppMessage != "" && !strings.Contains(row.Detail, row.AppMessage) {
		text += fmt.Sprintf(" The app said: %q.", row.AppMessage)
	}
	if row.URL != "" && row.State == api.Denied {
		text += " A person can allow it again at " + row.URL
	} else if row.URL != "" {
		text += " A person must reconcile it at " + row.URL
	}
	return text
}
