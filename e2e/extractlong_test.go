package e2e

import (
	"flag"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"interlock/api"
	"interlock/internal/surface"
)

func partRow(i int) string { return fmt.Sprintf("P-%d,Hinge %d", i, i/3) }

// virtualGrid draws 32 of its rows at a time, and reuses their elements.
func virtualGrid(rows int) string {
	return fmt.Sprintf(`<div role=grid id=g style="height:600px;overflow:auto"><div id=b style="height:%dpx;position:relative"></div></div><script>
		const pool = Array.from({length: 32}, () => b.appendChild(document.createElement('div')));
		g.onscroll = () => { const first = Math.min(Math.floor(g.scrollTop / 20), %d - 32); for (let i = first; i < first + 32; i++) { const row = pool[i %% 32];
			row.role = 'row'; row.style = 'position:absolute;height:20px;top:' + i * 20 + 'px';
			row.innerHTML = '<span role=gridcell>P-' + i + '</span> <span role=gridcell>Hinge ' + Math.floor(i / 3) + '</span>' } };
		g.onscroll()</script>`, 20*rows, rows)
}

func TestAnExtractThatRanOutOfTimeCarriesOn(t *testing.T) {
	t.Parallel()
	const rows = 600
	p := newPerson(t).open(newSite(t).page("/", virtualGrid(rows)))
	ref := regexp.MustCompile(`grid \[ref=(\w+)`).FindStringSubmatch(p.view())[1]
	var got string
	calls := 0
	for short := "begun"; short != "" && calls < 500; calls++ {
		a := surface.Action{Action: api.Action{Kind: "extract", Ref: ref}, Rows: &surface.Rows{}, Deadline: time.Now().Add(time.Duration(calls+1) * 50 * time.Millisecond)}
		must(0, must(p.browser.Plan(t.Context(), a)).Run(t.Context()))
		short = a.Rows.Short
		got += numberedLines(len(a.Rows.Cells), func(i int) string { return strings.Join(a.Rows.Cells[i], ",") })
	}
	if calls < 2 || got != numberedLines(rows, partRow) {
		t.Errorf("%d calls gave\n%s", calls, got)
	}
}

var extractedRows = flag.Int("extracted", 500, "the rows of TestALongTableIsExtractedWhole, a multiple of 100")

func TestALongTableIsExtractedWhole(t *testing.T) {
	long(t)
	const perPage = 100
	rows := *extractedRows
	s := newSite(t)
	s.HandleFunc("GET /paged", func(w http.ResponseWriter, r *http.Request) {
		first, _ := strconv.Atoi(r.FormValue("from"))
		next := map[bool]string{true: fmt.Sprintf(`<a href="/paged?from=%d">Next</a>`, first+perPage)}[first+perPage < rows]
		html(next+"<table>"+numberedLines(perPage, func(i int) string { return "<tr><td>" + strings.Replace(partRow(first+i), ",", "<td>", 1) })+"</table>")(w, r)
	})
	s.page("/virtual", virtualGrid(rows))
	n := allow(t, s.URL)
	for name, table := range map[string]string{"paged": "table", "virtual": "grid"} {
		var got string
		var took time.Duration
		calls, r := 0, n.navigate(s.URL+"/"+name).ok()
		for goesOn := true; goesOn; calls++ { // a busy machine needs several, as each notice says
			more := object{}
			if strings.Contains(r.View, `link "Next"`) {
				more["next"] = n.ref(`link "Next"`)
			}
			started := time.Now()
			r = n.stage(n.on("extract", table, more)).ok()
			took += time.Since(started)
			notices := fmt.Sprint(r.Notices)
			got, goesOn = got+n.extracted(r), strings.Contains(notices, "for the rest")
			if strings.Contains(notices, "click next") {
				r = n.stage(n.click(`link "Next"`)).ok()
			}
		}
		t.Logf("%s: %s in %d calls", name, took.Round(100*time.Millisecond), calls)
		if got != numberedLines(rows, partRow) {
			t.Errorf("%s: the files have %d rows, and not the table's %d, each once and in order", name, strings.Count(got, "\n"), rows)
		}
	}
}
