package e2e

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"interlock/api"
)

func TestAnApprovalShowsWhatAReaderWouldMiss(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	article := "Opening hours\n" + strings.Repeat("An unchanged line.\n", 30) + "Closed on Sundays."
	page := s.page("/edit", `<form method=post onsubmit="amount.value = 9000"><label>Amount <input name=amount></label>
		<label>Title <input name=title value=Hours></label><label>Text <textarea name=text>`+article+`</textarea></label><button>Save</button></form>`)
	n := allow(t, s.URL)
	n.call("open_session", object{"task": "Correct the opening hours"})
	n.navigate(page).ok()
	e := n.commit(n.stage(n.fill(`textbox "Amount"`, "90"), n.fill(`textbox "Text"`, strings.Replace(article, "Closed", "Open", 1)), n.click(`button "Save"`)).held())
	p := n.signedIn().picture("inbox").open(e.ApprovalURL).sees("not what the screen showed: “90”", "- Closed on Sundays.", "+ Open on Sundays.", "The screen just before the write").picture("approval")
	if flags := strings.Count(p.view(), "not what the screen showed"); flags != 1 {
		t.Errorf("%d values are flagged", flags)
	}
	p.click("button", "Approve & Submit").awaits("Did it work?").awaits("The session's screen, live").picture("did-it-work")
	p.open(n.url + "/console/reconcile").sees("Correct the opening hours").picture("reconcile")
	wantText(t, n.wantStatus(200, "auditor", "GET /v1/cua/stats", nil), `"reconciliation_queue":1`, `!"evidence_views":0`)
}

func TestADocumentIsShownAgainstTheOneThatWasLoaded(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	nodes := []object{}
	for i := range 20 {
		nodes = append(nodes, object{"id": fmt.Sprint("n", i), "label": fmt.Sprint("Step ", i)})
	}
	s.HandleFunc("GET /flows", asJSON(object{"name": "Old", "nodes": nodes}))
	n := allow(t, s.URL)
	n.navigate(s.page("/", `<input id=title aria-label=Name><button onclick="doc.name = document.querySelector('input').value; doc.nodes.splice(3, 1);
		fetch('/flows', {method: 'POST', body: JSON.stringify(doc)})">Deploy</button>
		<script>fetch('/flows').then(r => r.json()).then(d => { doc = d; title.value = d.name })</script>`)).ok()
	e := n.commit(n.stage(n.fill(`textbox "Name"`, "Newer"), n.click(`button "Deploy"`)).held())
	n.signedIn().open(e.ApprovalURL).sees("Was", `text "Old"`, `value="Newer"`, "label: Step 3", "38 unchanged or hidden fields", "!Step 7").picture("document")
}

func TestANuisanceBecomesARule(t *testing.T) {
	t.Parallel()
	s, fonts := newSite(t), newSite(t)
	script, idle := s.signal("idle", `await fetch('/heartbeat', {method: 'POST'})`)
	s.page("/idle", script)
	page := s.page("/", `<img src="`+fonts.URL+`/logo.png"><form method=post action=/text><label>Text <input name=text></label>
		<button name=do value=preview>Preview</button><button name=do value=save>Save</button></form><button onclick="fetch('/like', {method: 'POST'})">Like</button>`)
	n := allow(t, s.URL)
	n.navigate(page).ok()
	preview := n.stage(n.fill(`textbox "Text"`, "a"), n.click(`button "Preview"`)).held()
	approver := newPerson(t).open(n.url+"/console/").fill("Or use an approver's key", n.key("approver")).click("button", "Sign in")
	approver.open(preview.ApprovalURL).sees("Let it through", "!from now on", "!Always drop", "!Dashboard")
	admin := n.signedIn()
	admin.open(preview.ApprovalURL).sees("Let this preview through, now and from now on?").picture("read").click("button", "Yes, from now on")
	n.readback(preview).is(api.Passed)
	s.wantBody("text=a&do=preview")
	n.navigate(page).ok()
	n.stage(n.fill(`textbox "Text"`, "other"), n.click(`button "Preview"`)).ok().says("Thank you")
	n.navigate(page).ok()
	n.stage(n.click(`button "Save"`)).held()
	admin.open(n.stage(n.click(`button "Like"`)).held().ApprovalURL).click("button", "Not a real write?").click("button", "Always drop this")
	n.stage(n.click(`button "Like"`)).ok().says("as a person said", "!effect f_")
	s.want(2, "POST")

	session := n.call("open_session", object{}).Session
	n.navigate("/idle").ok()
	n.stage(object{"kind": "wait", "seconds": 3}).ok() // until the page no longer counts as loading
	idle()
	fonts.want(0, "")
	admin.open(n.sessionPage(session)+"/timeline").click("link", "Answer for it").
		click("checkbox", "Drop: POST "+s.URL+"/heartbeat").click("button", "Remember the ticked").sees("POST " + s.URL + "/heartbeat is dropped")
	admin.open(n.sessionPage(session)+"/timeline").click("button", "Admit this asset origin").sees("assets from " + fonts.URL).picture("controls")
	n.navigate(page).ok()
	fonts.want(1, "GET /logo.png")
}

func TestSwitchesAndIncidentsInTheConsole(t *testing.T) {
	t.Parallel()
	s, chat := newShop(t), newSite(t)
	config := s.setup("person")
	config.flags, config.env = []string{"--webhook", chat.URL + "/hook"}, append(config.env, "INTERLOCK_WEBHOOK_SECRET=shared")
	n := start(t, config)
	p := n.signedIn().picture("inbox-empty").open(n.url + "/console/dashboard").picture("dashboard-empty").open(n.url + "/console/controls").picture("controls-empty")
	p.click("button", "Sessions Live sessions end, no new one opens, and writes that wait are denied.").choose("Target", "app").picture("controls-choice").
		click("button", "Switch off").sees("Sessions are switched off for app")
	p.open(n.url+"/console/dashboard").sees("Sessions are switched off for app").click("link", "See the controls")
	n.try("open_session", object{}).fails("switched_off")
	p.click("button", "Lift sessions app").sees("Nothing is switched off")

	session := n.call("open_session", object{"task": "A confidential task"}).Session
	e := n.commit(n.play("confidential"))
	eventually(t, "the chat is told", func() bool { return len(chat.got("POST")) == 1 })
	told, mac := chat.got("POST")[0], hmac.New(sha256.New, []byte("shared"))
	_, _ = fmt.Fprintf(mac, "%s.%s.%s", told.header.Get("Webhook-Id"), told.header.Get("Webhook-Timestamp"), told.body)
	wantText(t, told.header.Get("Webhook-Signature"), "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	wantText(t, told.body, `"text":"Interlock: order on app is waiting for approval: `+e.ApprovalURL, "!confidential")
	n.approve(e)
	n.readback(e).is(api.Verified)
	unsent := n.play("B")

	p.open(n.url+"/console/sessions").picture("sessions").open(n.sessionPage(session)).picture("session").click("button", "Declare an incident").
		click("checkbox", "End this session and its sign-in").click("button", "Declare it").sees("held past expiry", "Ended")
	n.readback(unsent).is(api.Expired)
	eventually(t, "its write is read back, and its owner told", func() bool {
		return strings.Contains(n.trail(session), `"matches":true`) && len(chat.got("POST")) == 2
	})
	wantText(t, chat.got("POST")[1].body, "incident", "Order desk")
	wantText(t, n.wantStatus(409, "admin", "POST /v1/sessions/"+session+"/erase", nil), "open incident")
	p.click("button", "Close the incident").sees("without a regression case")
	p.fill("Regression case", "examples[3]").click("button", "Close the incident").sees("Closed, with the regression case examples[3]")
	p.open(n.sessionPage(session)+"/timeline").sees("effect verified", "approved by").picture("timeline")
	p.open(n.url + "/console/dashboard").sees("Begun: order").picture("dashboard")

	p.open(n.sessionPage(session)).click("button", "Erase this session").click("checkbox", "Destroy its values and screenshots for good").click("button", "Erase").sees("has been erased")
	p.open(n.sessionPage(session)+"/timeline").sees("has been erased", "!confidential")
	n.cli("audit", "verify")
}

func TestTheConsoleAnswersOnlyToItsOwnNames(t *testing.T) {
	t.Parallel()
	n := serve(t, setup{flags: []string{"--public-url", "https://interlock.test"}})
	get := func(host, path string) *http.Response {
		request := must(http.NewRequest("GET", n.url+path, nil))
		request.Host = host
		response := must(http.DefaultTransport.RoundTrip(request))
		_ = response.Body.Close()
		return response
	}
	if status := get("rebound.test", "/console/").StatusCode; status != http.StatusMisdirectedRequest {
		t.Errorf("under another name, it answered %d", status)
	}
	view := n.signedIn().open(n.url+"/console/controls").click("button", "Pair a phone").sees("https://interlock.test/console").picture("pair").view()
	link := "/console/signin?code=" + regexp.MustCompile(`ilc_\w+`).FindString(view)
	if cookies := get("interlock.test", link).Cookies(); len(cookies) != 1 || !cookies[0].Secure {
		t.Errorf("the phone got %v", cookies)
	}
	if again := get("interlock.test", link); again.StatusCode != http.StatusUnauthorized {
		t.Errorf("the code worked twice: %d", again.StatusCode)
	}
}

func TestAReceiptIsAPageWithADownload(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/new", orderForm)
	n := allow(t, s.URL)
	e := n.commit(n.order("/new", "<b>A</b>", "2").held())
	quantity := e.Fields[slices.IndexFunc(e.Fields, func(f api.Field) bool { return f.Label == "Quantity" })]
	n.approve(e, quantity.Name, "7")
	n.signedIn().open(e.ApprovalURL+"/receipt").sees("What the approver edited", `"Quantity" | "2" | "7"`, "<b>A</b>", "Download the signed receipt").picture("receipt")

	v, file := newVisitor(), filepath.Join(t.TempDir(), "receipt.json")
	v.wants(t, 200, n.url+"/console/signin", "key="+n.key("auditor"))
	// A sign-in to a console on another port leaves this one alone.
	other := serve(t, setup{})
	v.wants(t, 200, other.url+"/console/signin", "key="+other.key("auditor"))
	write(t, file, v.wants(t, 200, e.ApprovalURL+"/receipt?download"))
	wantText(t, n.cli("receipt", "verify", file), `Quantity: "2" → "7"`)
	wantText(t, v.wants(t, 200, e.ApprovalURL+"/receipt"), `"signed": "`)
	wantText(t, n.cli("audit", "export", e.Session), `"label":"Quantity","before":"2","after":"7"`)
}
