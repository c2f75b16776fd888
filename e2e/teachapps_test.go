//go:build apps

package e2e

import (
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"interlock/api"
	"interlock/internal/storage/store/storetest"
)

var taughtRows = flag.Int("taught", 20, "with -matrix, the rows of each workbook that a taught operation is run for")

// TestAppTeach has a create and an edit done once, saved, and run for a workbook: of 20 rows on five apps with -matrix, and of 2 on one without.
func TestAppTeach(t *testing.T) {
	apps, rows := []appTasks{djangoTasks}, 2
	if *wholeMatrix {
		apps, rows = []appTasks{redmineTasks, djangoTasks, phpMyAdminTasks, zabbixTasks, trytonTasks}, *taughtRows
	}
	for _, tasks := range apps {
		t.Run(tasks.name, func(t *testing.T) {
			tr := &trial{tasks: tasks, app: startServer(t, tasks.name, 0, app.answers)}
			tr.relay = newFaultyRelay(t, tr.app.url)
			tr.node = start(t, setup{place: storetest.Place{Dir: t.TempDir()}, flags: []string{"--allow", tr.relay.URL}})
			tr.approved = tasks.stored(tr.app)
			tr.showRound()
			tr.reopen()
			first := tr.create(noHitch)
			add := tr.teachLast("add")
			tr.reopen()
			second := tr.edit(first, noHitch)
			change := tr.teachLast("change")
			tr.call("close_session", object{})

			made, changed := make([][]record, rows), make([][]record, rows)
			for i := range rows {
				letter := string(rune('z' - i)) // each sorts first, since a reread sees only the first page of a list
				made[i] = []record{{name: "Birch" + letter + "grove", note: "first" + letter + "memo"}}
				changed[i] = []record{made[i][0], {name: "Cedar" + letter + "field", note: "later" + letter + "memo"}}
			}
			tr.runWorkbook(add, []record{first}, made)
			tr.runWorkbook(change, []record{first, second}, changed)
		})
	}
}

// teachLast saves the latest verified write as an operation, and checks that its rehearsal has sent nothing.
func (tr *trial) teachLast(name string) taught {
	op := tr.teach(&tr.effects("?state=" + api.Verified)[0], name)
	tr.t.Logf("%s:\n%s", name, op.Versions[0].Text)
	wantText(tr.t, op.Versions[0].Text, "!Maple", "!amber")
	tr.wantNothingUnapproved()
	return op
}

// runWorkbook runs an operation for rows that are to their records as its example was to its own.
func (tr *trial) runWorkbook(op taught, example []record, rows [][]record) {
	book, file, heads := excelize.NewFile(), filepath.Join(tr.t.TempDir(), "rows.xlsx"), []any{"Row"}
	for name := range op.Example {
		heads = append(heads, name)
	}
	must(0, book.SetSheetRow("Sheet1", "A1", &heads))
	want := slices.Clone(tr.approved)
	for i, records := range rows {
		var pairs []string
		for j, r := range records {
			pairs = append(pairs, example[j].name, r.name, example[j].note, r.note)
		}
		cells := []any{i + 1}
		for _, name := range heads[1:] {
			cells = append(cells, strings.NewReplacer(pairs...).Replace(fmt.Sprint(op.Example[name.(string)])))
		}
		must(0, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+2), &cells))
		want = append(slices.DeleteFunc(want, func(row string) bool { return row == records[0].String() }), records[len(records)-1].String())
	}
	must(0, book.SaveAs(file))

	r := tr.startRunAllowing(tr.relay.URL, op.Name, "--xlsx", file, "--id-column", "Row")
	table, began := tr.tables(1)[0], time.Now()
	tr.approve(&table)
	r.ends(0, fmt.Sprint(len(rows), " verified"))
	tr.t.Logf("%s: %d rows verified in %.0f s", op.Name, len(rows), time.Since(began).Seconds())
	if tr.approved = tr.tasks.stored(tr.app); !slices.Equal(tr.approved, slices.Sorted(slices.Values(want))) {
		tr.t.Fatalf("the app holds %q, not %q", tr.approved, want)
	}
}
