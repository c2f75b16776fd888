package e2e

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"interlock/api"
)

// A customerApp lists, creates, edits and deletes customers. It says that every save worked, whatever its fault.
type customerApp struct {
	*site
	lock sync.Mutex
	rows []customer // an id is a place here, plus 41
}

type customer struct {
	name, credit string
	active, gone bool
}

func (c customer) form(action string) string {
	return fmt.Sprintf(`<h1>Customer</h1><form method=post action=%q><p><label>Name <input name=name value=%q></label><p><label>Credit limit <input name=credit value=%q></label>
		<p><label><input type=checkbox name=active %s> Active</label><input type=hidden name=csrf value=t0k><button>Save</button></form>`,
		action, c.name, c.credit, map[bool]string{true: "checked"}[c.active])
}

func newCustomerApp(t *testing.T, fault string) *customerApp {
	app := &customerApp{site: newSite(t), rows: []customer{{name: "Alder Mills", credit: "1200", active: true}, {name: "Birch Freight", credit: "2500", active: true}, {name: "Cedar Works", credit: "7700"}}}
	route := func(pattern string, handle func(w http.ResponseWriter, r *http.Request, at int)) {
		app.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			app.lock.Lock()
			defer app.lock.Unlock()
			id, _ := strconv.Atoi(r.PathValue("id"))
			if id != 0 && app.rows[id-41].gone {
				http.NotFound(w, r)
				return
			}
			handle(w, r, id-41)
		})
	}
	route("GET /customers", func(w http.ResponseWriter, r *http.Request, _ int) {
		var list strings.Builder
		if r.URL.Query().Has("saved") {
			fmt.Fprintf(&list, `<p role=status>Saved %s</p>`, r.URL.Query().Get("saved"))
		}
		list.WriteString(`<h1>Customers</h1><a href=/customers/new>New</a><table><thead><tr><th>Name<th>Credit limit<th></thead>`)
		for i, c := range app.rows {
			if !c.gone {
				fmt.Fprintf(&list, `<tr><td><a href=/customers/%d>%s</a><td>%s<td><form method=post action=/customers/%[1]d/delete onsubmit="return confirm('Delete this customer?')"><button aria-label="Delete %[2]s">Delete</button></form>`, i+41, c.name, c.credit)
			}
		}
		html(list.String()+"</table>")(w, r)
	})
	app.page("/customers/new", customer{}.form("/customers"))
	route("GET /customers/{id}", func(w http.ResponseWriter, r *http.Request, at int) { html(app.rows[at].form(r.URL.Path))(w, r) })
	save := func(w http.ResponseWriter, r *http.Request, at int) {
		c := customer{name: r.PostFormValue("name"), credit: r.PostFormValue("credit"), active: r.PostFormValue("active") != ""}
		if fault == "half saved" {
			c.credit = "2500"
		}
		switch {
		case fault == "refused":
			html(`<p class=error>The credit limit is too high.</p>`+c.form(r.URL.Path))(w, r)
			return
		case fault == "lost":
		case fault == "doubled":
			app.rows = append(app.rows, c, c)
		case at < 0:
			app.rows = append(app.rows, c)
		default:
			app.rows[at] = c
		}
		http.Redirect(w, r, "/customers?saved="+strings.ReplaceAll(c.name, " ", "+"), http.StatusSeeOther)
	}
	route("POST /customers", save)
	route("POST /customers/{id}", save)
	route("POST /customers/{id}/delete", func(w http.ResponseWriter, r *http.Request, at int) {
		app.rows[at].gone = fault != "lost"
		http.Redirect(w, r, "/customers?saved", http.StatusSeeOther)
	})
	return app
}

func (a *agent) createCustomer() result {
	a.t.Helper()
	a.navigate("/customers").ok()
	a.stage(a.click(`link "New"`)).ok()
	return a.stage(a.fill(`textbox "Name"`, "Dogwood Tools"), a.fill(`textbox "Credit limit"`, "9300"), a.click(`button "Save"`))
}

func (a *agent) editCustomer() result {
	a.t.Helper()
	a.navigate("/customers").ok()
	a.stage(a.click(`link "Birch Freight"`)).ok()
	return a.stage(a.fill(`textbox "Credit limit"`, "9300"), a.on("check", `checkbox "Active"`, object{"checked": false}), a.click(`button "Save"`))
}

func (a *agent) deleteCustomer() result {
	a.t.Helper()
	a.navigate("/customers").ok()
	a.stage(a.click(`button "Delete Birch Freight"`)).ok()
	return a.stage(object{"kind": "dialog", "accept": true})
}

// wantChanges compares changes, each written "label: before > after".
func wantChanges(t *testing.T, e *api.Effect, want ...string) {
	t.Helper()
	var got []string
	for _, c := range e.Changes {
		got = append(got, fmt.Sprintf("%s: %s > %s", c.Label, c.Before, c.After))
	}
	if !slices.Equal(got, want) {
		t.Errorf("the changes are %q, want %q", got, want)
	}
}

func TestEachWriteIsToldInTheScreensWordsAndVerifiedByRereading(t *testing.T) {
	t.Parallel()
	app := newCustomerApp(t, "")
	n := allow(t, app.URL)
	created := n.send(n.createCustomer()).is(api.Verified).says("verified_by reread").Effect
	wantChanges(t, created, "Name:  > Dogwood Tools", "Credit limit:  > 9300")
	n.wantStatus(200, "approver", "POST /v1/effects/"+created.ID+"/reconcile", object{"applied": true})

	edited := n.send(n.editCustomer()).is(api.Verified).Effect
	wantChanges(t, edited, "Credit limit: 2500 > 9300", "Active: ticked > not ticked")
	wantText(t, edited.Subject.Control+edited.Subject.Record, `button "Save"`, "Birch Freight")

	deleted := n.send(n.deleteCustomer()).is(api.Verified).Effect
	wantText(t, deleted.Subject.Record+deleted.Subject.Question, "Birch Freight | 9300", "Delete this customer?", "!Alder")
	app.want(3, "POST")
	wantText(t, n.wantStatus(200, "auditor", "GET /v1/effects/"+edited.ID+"/receipt", nil), `"verified_by":"reread"`, `"before":"2500"`)
}

func TestAWriteThatWentWrongIsNeverVerified(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		fault string
		write func(*agent) result
		state string
	}{
		"a lost create":       {"lost", (*agent).createCustomer, api.Unknown},
		"a lost edit":         {"lost", (*agent).editCustomer, api.Unknown},
		"a lost delete":       {"lost", (*agent).deleteCustomer, api.Unknown},
		"a half saved create": {"half saved", (*agent).createCustomer, api.Escalated},
		"a half saved edit":   {"half saved", (*agent).editCustomer, api.Escalated},
		"a doubled create":    {"doubled", (*agent).createCustomer, api.Escalated},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			app := newCustomerApp(t, c.fault)
			n := allow(t, app.URL)
			if e := n.send(c.write(n.agent)).is(c.state).Effect; e.Reread == nil || e.Reread.Result == api.RereadFound {
				t.Errorf("the reread is %+v", e.Reread)
			}
			app.want(1, "POST")
		})
	}
}

func TestARefusalIsShownInTheAppsWordsAndSettledAtOnce(t *testing.T) {
	t.Parallel()
	app := newCustomerApp(t, "refused")
	n := allow(t, app.URL)
	e := n.send(n.editCustomer()).is(api.Unknown).says("The credit limit is too high.").Effect
	n.signedIn().open(e.ApprovalURL).sees("Refused by the app", "The credit limit is too high.").picture("refused").click("button", "No, it did not")
	n.readback(e).is(api.Denied)
	app.want(1, "POST")
}

func TestAnApproversEditIsWhatIsSentAndReread(t *testing.T) {
	t.Parallel()
	app := newCustomerApp(t, "")
	n := allow(t, app.URL)
	e := n.call("commit_interface_action", object{"effect": n.editCustomer().held().ID, "purpose": "They pay <b>on time</b>"}).Effect
	n.signedIn().open(e.ApprovalURL).sees("“Save” on Customer | Birch Freight", "They pay <b>on time</b>", "its own words", `text "2500"`, "not ticked").picture("changes").
		fill("Credit limit", "5100").click("button", "Approve & Submit").awaits("Verified by rereading").picture("reread")
	wantChanges(t, n.readback(e).is(api.Verified).Effect, "Credit limit: 2500 > 5100", "Active: ticked > not ticked")
	app.wantBody("name=Birch+Freight&credit=5100&csrf=t0k")
}

func TestNoLabelOrComparisonIsAGuess(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/mail", `<label>Page <input value=1></label>
		<button onclick="fetch('/mail', {method: 'POST', body: new URLSearchParams('_action=move&_uid=1')})">Archive</button>`)).ok()
	moved := n.stage(n.click(`button "Archive"`)).says("_uid", `!"_uid" (`).held()
	if wantChanges(t, moved); slices.ContainsFunc(moved.Fields, func(f api.Field) bool { return f.Label != "" }) {
		t.Errorf("a field has a label: %+v", moved.Fields)
	}

	page := s.page("/new", `<form method=post action=/app><label>Name <input name=name></label><label>City <input name=city value=Leeds></label><label>Terms <input name=terms value="Net thirty"></label>
		<button name=action value=save>Save</button><button name=action value=delete>Delete</button></form>`)
	submit := func(name, button string) result {
		n.navigate(page).ok()
		return n.stage(n.fill(`textbox "Name"`, name), n.click(`button "`+button+`"`))
	}
	n.send(submit("Alder Mills", "Save"))
	submit("Birch Freight", "Save").says("!much like").held()
	submit("Alder Mills", "Delete").says("!much like").held()
	submit("alder mills", "Save").says("much like").held()
}

func TestWhatIsDoneAndToWhatIsNeverFolded(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/", `<form method=post action="/app.php?action=host.massdelete"><label>Note <input name=note></label><input type=hidden name=page value=Opening_hours>
		<input type=hidden name=sql value="DELETE FROM customers"><input type=hidden name=skin value=dark><button>Go</button></form>`)).ok()
	e := n.commit(n.stage(n.fill(`textbox "Note"`, "tidy"), n.click(`button "Go"`)).held())
	n.signedIn().open(e.ApprovalURL).sees("POST "+s.URL+"/app.php?action=host.massdelete", `value="Opening_hours"`, `value="DELETE FROM customers"`, `!value="dark"`)
}

func TestMaskedValuesAreInNoPartOfAWritesStory(t *testing.T) {
	t.Parallel()
	const salary, insurance = "81234", "QQ-55-66-77"
	s := newSite(t)
	s.page("/", `<table><tr><th>Name<th>Number<th><tr><td>Ada<td class=secret>`+insurance+`<td><form onsubmit="fetch('/staff/update?' + new URLSearchParams(new FormData(this))); return false">
		<input class=secret name=salary aria-label=Salary value=`+salary+`><input name=desk aria-label=Desk><button>Save</button></form></table>`)
	s.HandleFunc("GET /staff/update", func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusUnprocessableEntity)
		_, _ = fmt.Fprintf(w, `<p class=error>No desk for <span class=secret>%s</span></p>`, insurance)
	})
	n := start(t, setup{policy: policyFor(s.URL, 2, "mask: [.secret]")})
	n.navigate("/").ok()
	e := n.send(n.stage(n.fill(`textbox "Desk"`, "North"), n.click(`button "Save"`))).says("refused").Effect
	s.want(1, "GET /staff/update?salary="+salary)
	wantNoLeak(t, n.transcript.String(), salary, insurance)
	wantNoLeak(t, n.trail(e.Session), insurance)
}

func TestAListThatIsStillBeingDrawnIsNotYetRead(t *testing.T) {
	long(t)
	t.Parallel()
	for name, meanwhile := range map[string]string{
		"growing": `dots.append('. ')`,
		"working": `for (const began = performance.now(); performance.now() - began < 300;);`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			s.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
				saved := len(s.got("POST"))
				html(fmt.Sprintf(`<form method=post action=/in><label>Name <input name=name></label><button>Save</button></form><p id=dots></p><table id=list><tr><th>Name</table>
					<script>(function draw() { if (performance.now() > %d) return list.innerHTML += '<tr><td>Alder Mills%s<tr><td>Elm Works'; setTimeout(draw, 10); %s })()</script>`,
					8000*saved, strings.Repeat("<tr><td>Dogwood Tools", saved), meanwhile))(w, r)
			})
			n := allow(t, s.URL)
			n.navigate("/").ok()
			n.send(n.stage(n.fill(`textbox "Name"`, "Dogwood Tools"), n.click(`button "Save"`))).is(api.Verified)
		})
	}
}

func TestAPageWhoseDataFailsOnceBeforeTheSendIsReadAgain(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.HandleFunc("GET /rows", func(w http.ResponseWriter, _ *http.Request) {
		if len(s.got("GET /rows")) == 2 {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = io.WriteString(w, "<tr><td>Alder Mills"+strings.Repeat("<tr><td>Dogwood Tools", len(s.got("POST")))+"<tr><td>Elm Works")
	})
	n := allow(t, s.URL)
	n.navigate(s.page("/", `<form method=post action=/in><label>Name <input name=name></label><button>Save</button></form><table id=list><tr><th>Name</table>
		<script>fetch('/rows').then(async r => { if (r.ok) list.innerHTML += await r.text() })</script>`)).ok()
	n.send(n.stage(n.fill(`textbox "Name"`, "Dogwood Tools"), n.click(`button "Save"`))).is(api.Verified)
}

// The app has the comment already, and stores nothing.
func TestDataThatWasMissingFromOneReadingProvesNothing(t *testing.T) {
	long(t)
	t.Parallel()
	for name, withhold := range map[string]http.HandlerFunc{
		"slow":   func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"failed": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			s.HandleFunc("GET /comments", func(w http.ResponseWriter, r *http.Request) {
				if len(s.got("GET /comments")) > 1 && len(s.got("POST")) == 0 {
					withhold(w, r)
					return
				}
				w.Header().Set("Content-Type", "text/javascript")
				_, _ = io.WriteString(w, "<tr><td>Looks good")
			})
			n := allow(t, s.URL)
			n.navigate(s.page("/", `<form method=post action=/in><label>Comment <input name=text></label><button>Save</button></form><table id=list><tr><th>Comment</table>
				<script>fetch('/comments').then(async r => { if (r.ok) list.innerHTML += await r.text() })</script>`)).ok()
			n.send(n.stage(n.fill(`textbox "Comment"`, "Looks good"), n.click(`button "Save"`))).is(api.Unknown).says("could not be compared")
		})
	}
}

func TestARecordBelowTheFoldOfALazyListIsReread(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		rows := strings.Repeat("<tr><td>Dogwood Tools", len(s.got("POST"))) + "<tr><td>Elm Works"
		html(`<form method=post action=/in><label>Name <input name=name></label><button>Save</button></form>
			<table id=list><tr><th>Name<tr style="height:1200px"><td>Alder Mills</table><hr id=end>
			<script>new IntersectionObserver(([e], o) => { if (e.isIntersecting) o.disconnect(), list.tBodies[0].innerHTML += '`+rows+`' }).observe(end)</script>`)(w, r)
	})
	n := allow(t, s.URL)
	n.navigate("/").ok()
	n.send(n.stage(n.fill(`textbox "Name"`, "Dogwood Tools"), n.click(`button "Save"`))).is(api.Verified)
}
