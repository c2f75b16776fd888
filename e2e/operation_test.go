package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"interlock/api"
	"interlock/internal/storage/store/storetest"
)

// A shop stores orders, and misbehaves as each order's reference tells it to.
type shop struct {
	*site
	rowsMu  sync.Mutex
	rows    []object
	arrived chan struct{}
}

func newShop(t *testing.T) *shop {
	s := &shop{site: newSite(t), arrived: make(chan struct{}, 1)}
	s.page("/new", orderForm)
	s.HandleFunc("POST /orders", func(w http.ResponseWriter, r *http.Request) {
		reference := r.PostFormValue("ref")
		quantity, _ := strconv.Atoi(r.PostFormValue("qty"))
		switch reference {
		case "banner only":
		case "twice":
			s.add(reference, quantity)
			s.add(reference, quantity)
		case "touched": // someone else edits the record that was already there
			s.rowsMu.Lock()
			s.rows[0]["note"] = "edited"
			s.rowsMu.Unlock()
		case "partly":
			s.add(reference, 0)
		default:
			s.add(reference, quantity)
		}
		switch reference {
		case "time-out":
			w.WriteHeader(http.StatusGatewayTimeout)
		case "stalls":
			s.arrived <- struct{}{}
			<-r.Context().Done()
		default:
			html("Saved!")(w, r)
		}
	})
	s.HandleFunc("GET /api/orders", func(w http.ResponseWriter, r *http.Request) {
		s.rowsMu.Lock()
		defer s.rowsMu.Unlock()
		rows := []object{}
		for _, row := range s.rows {
			if row["ref"] == r.FormValue("ref") {
				rows = append(rows, row)
			}
		}
		if r.Header.Get("Authorization") != "Bearer api-token" || r.FormValue("ref") == "api breaks" && len(rows) > 0 {
			w.WriteHeader(http.StatusInternalServerError)
		}
		_ = json.NewEncoder(w).Encode(rows)
	})
	return s
}

func (s *shop) add(reference string, quantity int) {
	s.rowsMu.Lock()
	defer s.rowsMu.Unlock()
	s.rows = append(s.rows, object{"id": len(s.rows), "ref": reference, "qty": quantity})
}

func (s *shop) setup(approval string) setup {
	return setup{env: []string{"API_TOKEN=api-token"}, policy: policyFor(s.URL, 3, `
operations:
  order:
    params: {reference: {type: string, maxLength: 40}, quantity: {type: integer, minimum: 1}}
    request: POST /orders
    fields: {ref: {param: reference}, qty: {param: quantity}, prio: {value: 1}, csrf: volatile}
    reversible: true
    approval: `+approval+`
    steps:
      - {kind: navigate, url: /new}
      - {kind: fill, role: textbox, name: Reference, text: "{reference}"}
      - {kind: fill, role: textbox, name: Quantity, text: "{quantity}"}
      - {kind: click, role: button, name: Save}
    readback:
      http: {url: "/api/orders?ref={reference}", auth: {secret: "env:API_TOKEN"}}
      require: size(before) == 0 || params.reference == "touched"
      expect: size(added) == 1 && added[0].qty == params.quantity
      within: 300ms`)}
}

func (a *agent) prepare(reference string, quantity any) result {
	a.t.Helper()
	return a.try("prepare_interface_action", object{
		"operation": "order", "operation_id": "id " + reference, "params": object{"reference": reference, "quantity": quantity},
	})
}

func (a *agent) play(reference string) *api.Effect {
	a.t.Helper()
	prepared := a.prepare(reference, 3).ok()
	a.observation = prepared.Observation
	return a.stage(object{"kind": "play", "effect": prepared.Effect.ID}).held()
}

func TestDeclaredOperationWithAPerson(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	n := start(t, s.setup("person"))
	n.call("open_session", object{}).says(`operation {"name":"order"`)
	n.order("/new", "unprepared", "3").fails("drift", "prepare_interface_action")
	n.prepare("A", 0).fails("invalid_action", "quantity")
	n.prepare("A", "3").fails("invalid_action", "quantity")

	prepared := n.prepare("A&b c", 3).ok().is(api.Prepared).says("size(added) == 1").Effect
	n.prepare("A&b c", 4).fails("conflict")
	n.try("commit_interface_action", object{"effect": prepared.ID}).fails("invalid_action")
	n.order("/new", "A&b c", "30").fails("drift", `"qty" should be "3" but is "30"`).is(api.Denied)
	s.want(0, "POST")

	e := n.commit(n.play("A&b c"))
	p := n.signedIn().open(e.ApprovalURL).fill("Quantity", "0").click("button", "Approve & Submit").sees("minimum", `value="0"`).picture("refused-edit")
	n.wantStatus(422, "approver", "POST /v1/effects/"+e.ID+"/approve", approval(e, "prio", "3"))
	s.want(0, "POST")
	p.fill("Quantity", "5").click("button", "Approve & Submit").awaits("Verified at the source").picture("verified")
	n.readback(e).is(api.Verified).says("verified_by readback", "Saved!")
	s.wantBody("ref=A%26b+c&qty=5&prio=1&csrf=t0k")
	if again := n.prepare("A&b c", 3).is(api.Verified).Effect; n.commit(again).ID != e.ID {
		t.Errorf("a spent id made effect %s", again.ID)
	}

	rejected := n.commit(n.play("B"))
	n.wantStatus(200, "approver", "POST /v1/effects/"+rejected.ID+"/reject", object{"reason": "no"})
	n.call("open_session", object{})
	n.prepare("B", 3).is(api.Denied)
	n.wantStatus(200, "approver", "POST /v1/effects/"+rejected.ID+"/allow", nil)
	n.prepare("B", 3).is(api.Prepared)
	s.want(1, "POST")
}

func TestOnlyTheSourceVerifies(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	n := start(t, s.setup("none"))
	s.add("touched", 3)
	for reference, state := range map[string]string{
		"touched": api.Escalated,
		"plain":   api.Verified, "time-out": api.Verified,
		"banner only": api.Escalated, "twice": api.Escalated, "partly": api.Escalated, "api breaks": api.Escalated,
	} {
		before := len(s.got("POST"))
		e := n.commit(n.play(reference))
		n.readback(e).is(state)
		n.prepare(reference, 3).is(state)
		n.commit(e)
		s.want(before+1, "POST")
	}
	e := n.play("existing")
	s.add("existing", 3)
	n.try("commit_interface_action", object{"effect": e.ID}).fails("conflict", "size(before) == 0").is(api.Denied)
	s.want(7, "POST")
	for _, read := range s.got("GET /api") {
		if read.header.Get("Cookie") != "" {
			t.Errorf("the readback used the browser's cookies")
		}
	}
}

func TestTwentyCommitsAtOnce(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	n := start(t, s.setup("none"))
	e := n.play("A")
	var commits sync.WaitGroup
	for range 20 {
		commits.Go(func() {
			reply, err := n.client.CallTool(t.Context(), &sdk.CallToolParams{Name: "commit_interface_action", Arguments: object{"effect": e.ID}})
			if err != nil || reply.IsError {
				t.Errorf("commit: %v %s", err, fmt.Sprint(reply))
			}
		})
	}
	commits.Wait()
	n.readback(e).is(api.Verified)
	s.want(1, "POST")
}

func TestKilledWhileSending(t *testing.T) {
	t.Parallel() // it waits out the dead node's lease
	killWhileSending(t, storetest.Place{})
}

func TestKilledWhileSendingBehindPgBouncer(t *testing.T) {
	t.Parallel()
	killWhileSending(t, storetest.Pooled(t))
}

func killWhileSending(t *testing.T, place storetest.Place) {
	s := newShop(t)
	config := s.setup("person")
	config.place = place
	n := start(t, config)
	e := n.commit(n.play("stalls"))
	console := serve(t, setup{place: n.place})
	key := console.key("approver")
	go func() {
		request := must(http.NewRequest("POST", console.url+"/v1/effects/"+e.ID+"/approve", jsonBody(approval(e))))
		if response, err := bearer(key).RoundTrip(request); err == nil {
			_ = response.Body.Close()
		}
	}()
	<-s.arrived
	sandboxed := descendants(n.cmd.Process.Pid)
	if err := n.cmd.Process.Kill(); err != nil || len(sandboxed) == 0 {
		t.Fatal(err, sandboxed)
	}
	eventually(t, "no browser survives", func() bool { return !anyAlive(sandboxed) })

	restarted := start(t, n.setup)
	if again := restarted.commit(e); again.Sent == api.SentNo {
		t.Errorf("after the restart: %+v", again)
	}
	restarted.readback(e).is(api.Verified)
	restarted.prepare("stalls", 3).is(api.Verified)
	s.want(1, "POST")
	restarted.cli("audit", "verify")
}
