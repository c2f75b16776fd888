package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"interlock/api"
	"interlock/internal/storage/store/storetest"
)

func orderRows(count int) string {
	rows := "reference,quantity\n"
	for i := range count {
		rows += fmt.Sprintf("row %d,%d\n", i, i+1)
	}
	return rows
}

// sent returns the references that were posted, in order.
func (s *shop) sent() (references []string) {
	for _, post := range s.got("POST") {
		references = append(references, post.form().Get("ref"))
	}
	return references
}

// holdForm keeps the nth load of the form waiting, once, until it is released or given up.
func (s *shop) holdForm(nth int) (await, release func()) {
	released := make(chan struct{})
	s.intercept = func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/new" && len(s.got("GET /new")) == nth {
			select {
			case <-released:
			case <-r.Context().Done():
			}
		}
		return false
	}
	await = func() {
		eventually(s.t, "the form is held", func() bool { return len(s.got("GET /new")) >= nth })
	}
	return await, sync.OnceFunc(func() { close(released) })
}

// id waits for the run to say what it is called.
func (r *run) id() (id string) {
	eventually(r.t, "the run has started", func() bool {
		id = regexp.MustCompile(`\br_\w+`).FindString(r.stderr.String())
		return id != ""
	})
	return id
}

func (n *node) runEnds(id, how string) {
	n.t.Helper()
	eventually(n.t, "the run has "+how, func() bool { return strings.Contains(n.trail(id), `"run.`+how+`"`) })
}

func TestAnotherNodeCarriesOnAKilledRun(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, place storetest.Place) {
		t.Parallel()
		s := newShop(t)
		reached, _ := s.holdForm(2)
		config := s.setup("person")
		config.place = place
		n := serve(t, config)
		r := n.runCSV(orderRows(3))
		id, table := r.id(), n.tables(1)[0]
		n.approve(&table)
		reached()
		r.kill()
		n.runEnds(id, "finished")
		if sent := slices.Sorted(slices.Values(s.sent())); !slices.Equal(sent, []string{"row 0", "row 1", "row 2"}) {
			t.Errorf("the shop got %q", sent)
		}
		n.runCSV(orderRows(3)).ends(0, "3 verified; this run sent 0 of 3")

		wantText(t, n.trail(id), "rows.csv")
		n.wantStatus(200, "admin", "POST /v1/sessions/"+table.Session+"/erase", nil)
		wantText(t, n.trail(id), "!rows.csv")
		if left := must(place.Open(t).Read(t.Context(), "local").RunRows(id, -1)); len(left) > 0 {
			t.Errorf("%d rows outlived their table", len(left))
		}
		n.cli("audit", "verify")
	})
}

func TestANodeThatShutsDownLeavesItsRunToTheNext(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	reached, _ := s.holdForm(2)
	first := serve(t, s.setup("person"))
	r := first.runCSV(orderRows(2))
	id := r.id()
	_ = r.cmd.Process.Signal(os.Interrupt)
	r.ends(1, "The request stands")
	first.approve(&first.tables(1)[0])
	reached()
	_, _ = first.cmd.Process.Signal(os.Interrupt), first.cmd.Wait()
	s.want(1, "POST")
	serve(t, first.setup).runEnds(id, "finished")
	s.want(2, "POST")
}

func TestInterruptingARun(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	reached, release := s.holdForm(3)
	n := serve(t, s.setup("person"))

	// While it waits, the request stands, and whoever has the policy sends it.
	waiting := n.runCSV("reference,quantity\nfirst,1\n")
	table := n.tables(1)[0]
	eventually(t, "it waits", func() bool { return strings.Contains(waiting.stderr.String(), "Waiting") })
	_ = waiting.cmd.Process.Signal(os.Interrupt)
	waiting.ends(1, "The request stands")
	n.approve(&table)
	eventually(t, "the row is verified", func() bool { return len(n.effects(api.Verified)) == 1 })

	sending := n.runCSV(orderRows(3))
	id := sending.id()
	n.approve(&n.tables(1)[0])
	reached()
	_ = sending.cmd.Process.Signal(os.Interrupt)
	sending.ends(1, "the run was interrupted", "this run sent 1 of 3")
	release()
	n.runEnds(id, "stopped")
	s.want(2, "POST")
	n.runCSV(orderRows(3)).ends(0, "3 verified; this run sent 2 of 3", "!approval")
	s.want(4, "POST")
}

func TestAParallelRunUsesSeveralNodesAndKeepsTheOrderOfARecord(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	// No row goes on until three sessions have the form open.
	s.intercept = func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/new" && !comesTrue(func() bool { return len(s.got("GET /new")) >= 3 }) {
			t.Error("three sessions never worked at once")
		}
		return false
	}
	config := s.setup("none")
	config.policy = strings.Replace(config.policy, `require: size(before) == 0 || params.reference == "touched"`, "", 1)
	config.place = storetest.Postgres(t)
	n := serve(t, config)
	rows := "reference,quantity\nA,1\nA,2\nB,1\nA,3\nC,1\nB,2\n"
	n.runCSV(rows, "--parallel", "0").ends(1, "1 to 16")
	n.runCSV(rows, "--parallel", "3", "--max-sessions", "1", "--id-column", "quantity", "--id-prefix", "may-", "--json").ends(0, `"may-A/3"`, `"sent_now": 6`)
	var quantities []string
	for _, post := range s.want(6, "POST") {
		if post.form().Get("ref") == "A" {
			quantities = append(quantities, post.form().Get("qty"))
		}
	}
	if !slices.Equal(quantities, []string{"1", "2", "3"}) {
		t.Errorf("the rows of one record came as %v", quantities)
	}
	nodes := map[string]bool{}
	for _, e := range n.effects(api.Verified) {
		nodes[must(config.place.Open(t).Read(t.Context(), "local").Session(e.Session)).Node] = true
	}
	if len(nodes) != 2 {
		t.Errorf("the sessions were on %v", nodes)
	}
}

// refusing makes the shop refuse a quantity over 100, in its own words.
func (s *shop) refusing() {
	s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method != http.MethodPost || len(r.PostFormValue("qty")) < 3 {
			return false
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusUnprocessableEntity)
		_, _ = w.Write([]byte(`{"error": "Too many for one order"}`))
		return true
	}
}

func TestACorrectedRowIsSentUnderANewIDOnAPersonsWord(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.refusing()
	n := serve(t, s.setup("none"))
	const wrong, corrected = "reference,quantity\nA,500\nB,1\n", "reference,quantity\nA,5\nB,1\n"
	n.runCSV(wrong).ends(1, "1 verified, 1 escalated")
	n.runCSV(corrected).ends(1, "line 2:", "If the app did not take that one, say so at")
	n.wantStatus(200, "approver", "POST /v1/effects/"+n.effects(api.Escalated)[0].ID+"/reconcile", object{"applied": false})

	r := n.runCSV(corrected)
	table := n.tables(1)[0]
	wantText(t, table.Warning, `"A#2" corrects "A"`)
	s.want(2, "POST")
	n.approve(&table)
	r.ends(0, "2 verified; this run sent 1 of 2")
	wantText(t, s.want(3, "POST")[2].body, "ref=A&qty=5&")
	n.runCSV("reference,quantity\nA,6\n").ends(1, `"A#2"`, "other params")
	s.want(3, "POST")
}

func TestARowThatIsAlreadySoIsDone(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.add("A", 3)
	config := s.setup("none")
	config.policy = strings.NewReplacer(`size(before) == 0 || params.reference == "touched"`, "size(before) == 1", "size(added) == 1 && added[0]", "size(changed) == 1 && changed[0]").Replace(config.policy)
	serveOnlyConsole(t, config).runCSV("reference,quantity\nA,3\n").ends(0, "1 already so; this run sent 0 of 1")
	s.want(0, "POST")
}

func TestAParallelRunIsVerifiedByRereading(t *testing.T) {
	t.Parallel()
	app := newCustomerApp(t, "")
	n := serveOnlyConsole(t, setup{policy: policyFor(app.URL, 2, `
operations:
  add:
    params: {name: {type: string}, credit: {type: integer, default: 100}}
    request: POST /customers
    fields: {name: {param: name}, credit: {param: credit}, csrf: volatile}
    steps:
      - {kind: navigate, url: /customers}
      - {kind: click, role: link, name: New}
      - {kind: fill, role: textbox, name: Name, text: "{name}"}
      - {kind: fill, role: textbox, name: Credit limit, text: "{credit}"}
      - {kind: click, role: button, name: Save}`)})
	rows := write(t, filepath.Join(t.TempDir(), "rows.csv"), "name,credit\nDune Cafe,3100\nElm Joinery,\nFjord Foods,3300\nGrove Dental,3400\n")
	r := n.startRun("app", "add", "--csv", rows, "--id-column", "name", "--parallel", "2")
	n.approve(&n.tables(1)[0])
	r.ends(0, "4 verified")
	if !slices.ContainsFunc(app.want(4, "POST"), func(post received) bool { return strings.HasPrefix(post.body, "name=Elm+Joinery&credit=100&") }) {
		t.Error("the empty cell did not become the default")
	}
}
