package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"interlock/api"
	"interlock/internal/fault"
)

// A desk edits one ticket. Its page can be altered, as by a vendor's upgrade.
type desk struct {
	*site
	ticketMu sync.Mutex
	ticket   object
	upgrade  *strings.Replacer
}

const ticketPage = `<p>Signed in as robot</p><h1>Ticket 7</h1>
	<form method="post" action="/tickets/7" onsubmit="return confirm('Save ticket 7?')">
	<label>Title <input name="title" oninput="out.textContent = 'New title: ' + value"></label><p id="out"></p>
	<input type="hidden" name="_method" value="patch"><input type="hidden" name="rev" value="REV"><button>Save</button></form>`

func newDesk(t *testing.T) *desk {
	d := &desk{site: newSite(t), ticket: object{"id": 7, "title": "Old", "rev": 1}, upgrade: strings.NewReplacer()}
	locked := func(pattern string, serve http.HandlerFunc) {
		d.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			d.ticketMu.Lock()
			defer d.ticketMu.Unlock()
			serve(w, r)
		})
	}
	locked("GET /tickets/7/", func(w http.ResponseWriter, r *http.Request) {
		if to := d.upgrade.Replace("stay"); to != "stay" && r.URL.Path == "/tickets/7/edit" {
			http.Redirect(w, r, to, http.StatusFound)
			return
		}
		html(strings.ReplaceAll(d.upgrade.Replace(ticketPage), "REV", fmt.Sprint(d.ticket["rev"])))(w, r)
	})
	locked("POST /tickets/7", func(_ http.ResponseWriter, r *http.Request) {
		d.ticket["title"], d.ticket["rev"] = r.PostFormValue("title"), d.ticket["rev"].(int)+1
	})
	locked("GET /api/tickets/7", func(w http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(w).Encode(d.ticket) })
	d.page("/reauth", `<form method="post"><label>Password <input type="password"></label></form>`)
	return d
}

func (d *desk) change(do func()) {
	d.ticketMu.Lock()
	defer d.ticketMu.Unlock()
	do()
}

func (d *desk) setup() setup {
	return setup{policy: policyFor(d.URL, 2, `
operations:
  rename:
    params: {id: {type: integer}, title: {type: string}}
    request: PATCH /tickets/{id}
    fields: {title: {param: title}, _method: {value: patch}, rev: revision}
    confirm: Save ticket {id}?
    screen:
      page: /tickets/{id}/edit
      account: Signed in as robot
      record: Ticket {id}
      preview: ["New title: {title}"]
      form: [textbox "Title"]
    steps:
      - {kind: navigate, url: "/tickets/{id}/edit"}
      - {kind: fill, role: textbox, name: Title, text: "{title}"}
      - {kind: click, role: button, name: Save}
    readback:
      http: {url: "/api/tickets/{id}"}
      revision: before[0].rev
      expect: size(changed) == 1 && changed[0].title == params.title`)}
}

// perform prepares an operation and plays it.
func (a *agent) perform(operation, id string, params object) result {
	a.t.Helper()
	prepared := a.call("prepare_interface_action", object{"operation": operation, "operation_id": id, "params": params}).is(api.Prepared)
	a.observation = prepared.Observation
	return a.stage(object{"kind": "play", "effect": prepared.Effect.ID})
}

func (r result) drifted(kind, seen string) {
	r.t.Helper()
	r.fails("drift").is(api.Denied)
	for _, evidence := range [][]fault.Difference{r.Error.Drift, r.Effect.Drift} {
		if !slices.ContainsFunc(evidence, func(d fault.Difference) bool { return d.Kind == kind && strings.Contains(d.Name+d.Seen, seen) }) {
			r.t.Errorf("want drift of the %s that saw %q, got %+v", kind, seen, evidence)
		}
	}
}

func TestDriftStopsBeforeAnyEffect(t *testing.T) {
	long(t)
	t.Parallel()
	d := newDesk(t)
	n := start(t, d.setup())
	rename := object{"id": 7, "title": "New"}
	for _, c := range []struct{ old, now, kind, seen string }{
		{"as robot", "as robot2", fault.OfAccount, "Signed in as robot2"},
		{"<h1>Ticket 7", "<h1>Ticket 71", fault.OfRecord, "Ticket 71"},
		{`action="/tickets/7"`, `action="/tickets/8"`, fault.OfRecord, "/tickets/8"},
		{"REV", "0", fault.OfRevision, "0"},
		{"<button>", `<label><input type="checkbox" name="public"> Public</label><button>`, fault.OfForm, `checkbox "Public"`},
		{"<button>", `<input type="hidden" name="owner" value="x"><button>`, fault.OfField, "owner"},
		{`value="patch"`, `value="delete"`, fault.OfRequest, "DELETE"},
		{`action="/tickets/7"`, `action="/tickets/7?title=Other"`, fault.OfField, "Other"},
		{"+ value", "+ value + 'er'", fault.OfPreview, "New title: Newer"},
		{"Save ticket 7?", "Save ticket 7 and notify everyone?", fault.OfConfirmation, "notify everyone"},
		{"confirm('Save ticket 7?')", "true", fault.OfConfirmation, ""},
		{">Save<", ">Store<", fault.OfElement, `button "Save"`},
		{"stay", "/reauth", fault.OfSignIn, "/reauth"},
		{"stay", "/tickets/7/history", fault.OfNavigation, "/tickets/7/history"},
	} {
		d.change(func() { d.upgrade = strings.NewReplacer(c.old, c.now) })
		n.perform("rename", "A", rename).drifted(c.kind, c.seen)
	}

	d.change(func() { d.upgrade = strings.NewReplacer(">Save<", ">Store<") })
	n.perform("rename", "A", rename).fails("drift", `has the names ["Store"]`)

	d.change(func() { d.upgrade = strings.NewReplacer() })
	n.call("prepare_interface_action", object{"operation": "rename", "operation_id": "A", "params": rename})
	n.navigate("/tickets/7/history").ok()
	n.stage(n.fill(`textbox "Title"`, "New"), n.click(`button "Save"`)).drifted(fault.OfPage, "/tickets/7/history")
	d.want(0, "POST")

	n.send(n.perform("rename", "A", rename)).is(api.Verified)
	d.want(1, "POST")
}

func TestAChangedRecordVoidsTheApproval(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	n := start(t, d.setup())
	for _, edit := range []object{{"note": "by a colleague"}, {"rev": 9}} {
		e := n.commit(n.perform("rename", "A", object{"id": 7, "title": "New"}).held())
		wantText(t, n.wantStatus(422, "approver", "POST /v1/effects/"+e.ID+"/approve", approval(e, "rev", "9")), "revision")
		d.change(func() {
			for name, value := range edit {
				d.ticket[name] = value
			}
		})
		wantText(t, n.wantStatus(409, "approver", "POST /v1/effects/"+e.ID+"/approve", approval(e)), `"drift"`)
		n.readback(e).is(api.Denied).says("!by a colleague")
		n.signedIn().open(e.ApprovalURL).sees("What differed").picture("drift")
	}
	d.want(0, "POST")
}
