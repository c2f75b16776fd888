package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"interlock/api"
)

// withCancel lets the shop's orders be cancelled, which undoes them.
func (s *shop) withCancel() setup {
	s.HandleFunc("GET /orders/{id}", html(`<form method="post"><button>Call off</button></form>`))
	s.HandleFunc("POST /orders/{id}", func(_ http.ResponseWriter, r *http.Request) {
		s.rowsMu.Lock()
		defer s.rowsMu.Unlock()
		s.rows = slices.DeleteFunc(s.rows, func(row object) bool { return strconv.Itoa(row["id"].(int)) == r.PathValue("id") })
	})
	config := s.setup("none")
	config.policy += strings.ReplaceAll(`
    compensate: {operation: cancel, params: {number: "added[0].id"}}
  cancel:
    params: {number: {type: integer}, reference: {type: string}}
    request: POST /orders/{number}
    steps: [{kind: navigate, url: "/orders/{number}"}, {kind: click, role: button, name: Call off}]
    readback:
      http: {url: "/api/orders?ref={reference}", auth: {secret: "env:API_TOKEN"}}
      expect: before.exists(o, o.id == params.number) && !after.exists(o, o.id == params.number)`, "\n", "\n    ")
	return config
}

func TestCompensation(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.add("someone else's", 1)
	n := start(t, s.withCancel())
	for _, c := range [][2]string{{"plain", api.Verified}, {"partly", api.Escalated}} {
		order := n.readback(n.commit(n.play(c[0]))).is(c[1]).says("to undo it").Effect
		undo := order.Compensation
		n.try("prepare_interface_action", object{"operation": "cancel", "operation_id": undo.OperationID, "params": object{"number": 0, "reference": c[0]}}).fails("conflict", `"number"`)

		held := n.commit(n.perform(undo.Operation, undo.OperationID, undo.Params).held())
		if n.readback(order).is(c[1]); held.Approval != api.ApprovalPending || len(s.rows) != 2 {
			t.Fatalf("the compensation did not wait for its own approval: %+v", held)
		}
		n.approve(held)
		n.readback(held).is(api.Verified)
		n.readback(order).is(api.Compensated).says("compensated_by " + held.ID)
		n.prepare(c[0], 3).is(api.Compensated)
	}
	n.startRun("app", "cancel", "--id", "mistyped").ends(1, `"number" is missing`, `has the id "mistyped"`)
	if s.want(4, "POST"); len(s.rows) != 1 {
		t.Errorf("the shop holds %v", s.rows)
	}
}

func TestAnUploadAndThenItsForm(t *testing.T) {
	t.Parallel()
	s, folder := newSite(t), t.TempDir()
	report := filepath.Join(folder, "report.txt")
	s.page("/new", `<form method="post" action="/notes"><label>Subject <input name="subject"></label><input type="hidden" name="token">
		<label>File <input type="file" onchange="fetch('/uploads', {method: 'POST', body: files[0], headers: {'Content-Type': 'application/octet-stream'}})
			.then(r => r.text()).then(t => form.token.value = t)"></label><button>Save</button></form>`)
	s.HandleFunc("POST /uploads", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, "up-1") })
	s.HandleFunc("GET /api/{kind}", func(w http.ResponseWriter, r *http.Request) {
		rows := []object{}
		for i, write := range s.got("POST /" + r.PathValue("kind")) {
			rows = append(rows, object{"id": i, "body": write.body, "digest": fmt.Sprintf("%x", sha256.Sum256([]byte(write.body)))})
		}
		_ = json.NewEncoder(w).Encode(rows)
	})
	n := start(t, setup{policy: policyFor(s.URL, 2, `
uploads: `+folder+`
operations:
  attach:
    params: {file: {type: string}}
    request: POST /uploads
    fields: {(body): {file: file}}
    steps: [{kind: navigate, url: /new}, {kind: upload, role: button, name: File, paths: ["{file}"]}]
    readback: {http: {url: /api/uploads}, expect: "added[0].digest == params.file_sha256"}
    then: note
  note:
    params: {subject: {type: string}}
    request: POST /notes
    fields: {subject: {param: subject}, token: volatile}
    steps: [{kind: fill, role: textbox, name: Subject, text: "{subject}"}, {kind: click, role: button, name: Save}]
    readback: {http: {url: /api/notes}, expect: "added[0].body.contains(params.subject)"}
  other: {request: POST /other}`)})

	write(t, report, "approved bytes")
	prepared := n.call("prepare_interface_action", object{"operation": "attach", "operation_id": "1", "params": object{"file": "report.txt"}})
	write(t, report, "swapped bytes")
	n.observation = prepared.Observation
	n.stage(object{"kind": "play", "effect": prepared.Effect.ID}).drifted("field", "swapped")
	n.try("prepare_interface_action", object{"operation": "other", "operation_id": "1", "params": object{}}).fails("conflict")

	n.send(n.perform("attach", "1", object{"file": "report.txt"})).is(api.Verified)
	n.send(n.perform("note", "1", object{"subject": "Hello"})).is(api.Verified)
	s.wantBody("subject=Hello&token=up-1")

	run := n.startRun("app", "attach", "--id", "2", "--param", "file=report.txt", "--param", "subject=Again")
	for _, table := range n.tables(2) {
		n.approve(&table)
	}
	run.ends(0, "1 verified")
	s.want(2, "POST /uploads")
	s.wantBody("subject=Again&token=up-1")
}

func TestWebFormsPostbacks(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.HandleFunc("/Order.aspx", func(w http.ResponseWriter, r *http.Request) {
		cities := map[string]string{"FI": `<option value="7">Turku<option value="8">Oulu`}[r.PostFormValue("ctl00$Country")]
		html(fmt.Sprintf(`<form method="post" action="./Order.aspx"><input type="hidden" name="__EVENTTARGET"><input type="hidden" name="__VIEWSTATE" value="/wE%d=">
			<label>Country <select name="ctl00$Country" onchange="form.__EVENTTARGET.value = name; form.submit()"><option value="">Choose<option value="FI" %s>Finland</select></label>
			<label>City <select name="ctl00$City">%s</select></label><input type="submit" name="ctl00$Save" value="Save"></form>
			<form method="post"><input type="hidden" name="__EVENTTARGET" value="ctl00$Country"><button name="ctl00$Save">Trap</button></form>`,
			len(s.got("")), map[bool]string{true: "selected"}[cities != ""], cities))(w, r)
	})
	n := start(t, setup{policy: policyFor(s.URL, 2, `
requests:
  - match: POST /Order.aspx
    fields: {__EVENTTARGET: {value: ctl00$Country}, __VIEWSTATE: any, "ctl00$*": any, ctl00$Save: absent}
    then: pass
operations:
  order:
    params: {country: {type: string}, city: {type: string}}
    request: POST /Order.aspx
    fields: {__EVENTTARGET: {value: ""}, __VIEWSTATE: volatile, ctl00$Country: {param: country}, ctl00$City: {param: city}, ctl00$Save: {value: Save}}
    steps:
      - {kind: navigate, url: /Order.aspx}
      - {kind: select, role: combobox, name: Country, values: ["{country}"]}
      - {kind: select, role: combobox, name: City, values: ["{city}"]}
      - {kind: click, role: button, name: Save}`)})
	held := n.perform("order", "1", object{"country": "Finland", "city": "Oulu"})
	s.want(1, "POST")
	n.send(held).is(api.Unknown)
	wantText(t, s.want(2, "POST")[1].body, "City=8", "Save=Save")
	n.stage(n.click(`button "Trap"`)).fails("drift")
	s.want(2, "POST")
}

func TestPageReadback(t *testing.T) {
	long(t)
	t.Parallel()
	s := newShop(t)
	s.page("/login", `<form method="post"><label>Password <input type="password" name="p"></label><button>Go</button></form>`)
	s.HandleFunc("POST /login", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: fmt.Sprint("session-number-", len(s.got("POST /login"))), HttpOnly: true})
		html("Welcome")(w, r)
	})
	s.HandleFunc("GET /list", func(w http.ResponseWriter, r *http.Request) {
		s.rowsMu.Lock()
		defer s.rowsMu.Unlock()
		page := `<h1>All orders</h1><script>fetch('/seen', {method: 'POST'})</script><table><tr><th>Ref<th>Quantity`
		for _, row := range s.rows {
			page += fmt.Sprintf("<tr><td>%s<td><b>%d</b>", row["ref"], row["qty"])
		}
		if r.FormValue("ref") == "page breaks" && len(s.rows) > 1 {
			page = "<h1>Server error</h1>"
		}
		html(page)(w, r)
	})
	config := s.setup("none")
	from, to := strings.Index(config.policy, "http: {url"), strings.Index(config.policy, "within")
	config.policy = config.policy[:from] + `page: {url: "/list?ref={reference}", shows: All orders, rows: "tr", fields: {n: b}}
          key: Ref
          expect: 'params.reference == "page breaks" ? size(after) == 0 : size(added) == 1 && added[0].Ref == params.reference && int(added[0].n) == params.quantity'
          ` + config.policy[to:] + `    login:
      request: POST /login
      steps: [{kind: navigate, url: /login}, {kind: fill, role: textbox, name: Password, secret: "env:API_TOKEN"}, {kind: click, role: button, name: Go}]
      expect: [{text: Welcome}]`
	n := start(t, config)
	for _, c := range [][2]string{{"plain", api.Verified}, {"banner only", api.Escalated}, {"page breaks", api.Escalated}} {
		n.readback(n.commit(n.play(c[0]))).is(c[1])
	}
	s.want(0, "POST /seen")
	writer := s.want(3, "POST /orders")[0].header.Get("Cookie")
	for _, read := range s.got("GET /list") {
		if cookie := read.header.Get("Cookie"); cookie == "" || cookie == writer {
			t.Errorf("the readback was signed in as %q, and the writer as %q", cookie, writer)
		}
	}
}

func TestReceiptsAreCheckedOffline(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	n := start(t, s.setup("person"))
	e := n.commit(n.play("A"))
	n.approve(e, "qty", "5")
	n.readback(e).is(api.Verified)
	receipt, key := n.cli("receipt", "get", e.ID), n.cli("audit", "key")
	wantText(t, receipt, `"interface_fingerprint": "`, `"quantity": 5`, `"edits"`, `"policy_revision"`, `"release"`, `"operation_id": "id A"`)

	other := serve(t, setup{})
	other.key("admin")
	for _, c := range []struct{ text, key, want string }{
		{receipt, key, "ok: the receipt is whole"},
		{n.wantStatus(200, "auditor", "GET /v1/effects/"+e.ID+"/receipt", nil), "", "came from the receipt itself"},
		{receipt, other.cli("audit", "key"), "does not carry that key's signature"},
		{strings.Replace(receipt, `"quantity": 5`, `"quantity": 50`, 1), key, "differs from what was signed"},
		{strings.ReplaceAll(receipt, "id A", "id B"), key, "does not carry that key's signature"},
	} {
		file := write(t, filepath.Join(t.TempDir(), "receipt.json"), c.text)
		verify := exec.Command(binary, "receipt", "verify", file, "--data", os.DevNull)
		if c.key != "" {
			verify.Args = append(verify.Args, "--public-key", c.key)
		}
		out, err := verify.CombinedOutput()
		if wantText(t, string(out), c.want); (err == nil) != strings.Contains(string(out), "ok:") {
			t.Errorf("%v: %s", err, out)
		}
	}
}

func TestWhatUndoesAnEffectIsNotToldToAnotherAgent(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	n := start(t, s.withCancel())
	order := n.readback(n.commit(n.play("private"))).is(api.Verified).Effect
	n.as("agent").open(object{}).try("prepare_interface_action", object{
		"operation": "cancel", "operation_id": order.OperationID, "params": object{"number": 7, "reference": "guess"},
	}).fails("conflict", "a person finds", `!"reference":`)
}
