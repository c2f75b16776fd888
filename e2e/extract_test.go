package e2e

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
)

// extracted returns all the text of the file that an extract made.
func (a *agent) extracted(r result) string {
	a.t.Helper()
	var text string
	for cursor := ""; ; {
		page := a.observe(object{"download": r.Downloads[0].Handle, "cursor": cursor}).ok()
		if cursor = page.Cursor; cursor == "" {
			return text + page.View + "\n"
		}
		text += page.View[:strings.LastIndex(page.View, "\n")+1]
	}
}

func numberedLines(count int, line func(int) string) (text string) {
	for i := range count {
		text += line(i) + "\n"
	}
	return text
}

func TestATableIsExtractedAcrossItsPages(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.HandleFunc("GET /parts", func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.FormValue("p"))
		next := map[bool]string{true: fmt.Sprintf(`<a href="/parts?p=%d">Next</a>`, page+1)}[page < 2]
		w.Header().Set("Content-Type", "text/html")
		_, _ = fmt.Fprintf(w, `%s<table><tr><th>Part<th>Note<tr><td>Same<td>x<tr><td>Same<td>x<tr hidden><td>Unseen<td>x
			<tr><td rowspan=2><a href=/part aria-label=Open>P-%d</a><td>=1+1<tr><td class=iban>FI21</table>%[1]s`, next, page)
	})
	n := start(t, setup{policy: policyFor(s.URL, 1, "mask: [.iban]")})
	n.navigate(s.URL + "/parts").ok()
	r := n.stage(n.on("extract", "table", object{"next": n.ref(`link "Next"`)})).ok().says("rows: 12, pages: 3", "!stopped early")
	want := "Part,Note\n" + numberedLines(3, func(i int) string {
		return fmt.Sprintf("Same,x\nSame,x\nP-%d,'=1+1\nP-%[1]d,••••••••", i)
	})
	if got := n.extracted(r); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestGridsAndListsAreExtractedWhole(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	item := func(i int) string { return fmt.Sprint("Item ", i/3) } // in threes that are alike
	for name, c := range map[string]struct {
		page, table, next, says string
		rows                    int
	}{
		"virtual": {table: "grid", rows: 300, says: "!stopped early", page: `<div role=grid id=g style="height:400px;overflow:auto"><div id=b style="height:6000px;position:relative"></div></div><script>
			const pool = Array.from({length: 22}, () => b.appendChild(document.createElement('div')));
			g.onscroll = () => { const first = Math.min(Math.floor(g.scrollTop / 20), 278); for (let i = first; i < first + 22; i++) { const row = pool[i % 22];
				row.role = 'row'; row.style = 'position:absolute;height:20px;top:' + i * 20 + 'px'; row.innerHTML = '<span role=gridcell>Item ' + Math.floor(i / 3) + '</span>' } };
			g.scrollTop = 3000; g.onscroll()</script>`},
		"growing": {table: "list", rows: 180, says: "!stopped early", page: `<ul id=l></ul><script>let i = 0;
			const more = () => { for (let n = 0; n < 60 && i < 180; n++) l.insertAdjacentHTML('beforeend', '<li>Item ' + Math.floor(i++ / 3)) };
			onscroll = () => scrollY + innerHeight > document.body.offsetHeight - 50 && more(); more()</script>`},
		"more": {table: "list", next: `button "More"`, rows: 18, says: "!stopped early", page: `<ul id=l></ul><button id=m onclick="setTimeout(more, 100)">More</button><script>let i = 0;
			const more = () => { for (let n = 0; n < 6; n++) l.insertAdjacentHTML('beforeend', '<li>Item ' + Math.floor(i++ / 3)); m.disabled = i == 18 }; more()</script>`},
		"short": {table: "table", rows: 1, says: "stopped early, since the table says that it has 9 rows", page: `<table aria-rowcount=9><tr><td>Item 0</table>`},
		"write": {table: "table", next: `button "Next"`, rows: 1, says: "stopped early, since next made a request that is held", page: `<table><tr><td>Item 0</table>
			<form method=post action=/save><button>Next</button></form>`},
	} {
		n.navigate(s.page("/"+name, c.page)).ok()
		more := object{}
		if c.next != "" {
			more["next"] = n.ref(c.next)
		}
		r := n.stage(n.on("extract", c.table, more)).ok().says(c.says)
		if got := n.extracted(r); got != numberedLines(c.rows, item) {
			t.Errorf("%s: want %d rows, got\n%s", name, c.rows, got)
		}
	}
	s.want(0, "POST /save")
}
