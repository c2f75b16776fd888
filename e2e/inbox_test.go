package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"interlock/api"
)

// customerSite has a form for each of its customers.
func customerSite(t *testing.T) *site {
	s := newSite(t)
	s.HandleFunc("GET /customers/{id}", func(w http.ResponseWriter, r *http.Request) {
		html(`<h1>Customer `+r.PathValue("id")+`</h1><form method=post><label>Credit limit <input name=limit value=2500></label><button>Save</button></form>`)(w, r)
	})
	return s
}

func (a *agent) setLimit(customer int, limit string) *api.Effect {
	a.t.Helper()
	a.navigate(fmt.Sprint("/customers/", customer)).ok()
	return a.commit(a.stage(a.fill(`textbox "Credit limit"`, limit), a.click(`button "Save"`)).held())
}

// setHidden tells the page that its tab is hidden, or shown. A headless browser has no tabs to switch between.
func (o *oracle) setHidden(hidden bool) {
	o.evaluate(fmt.Sprintf(`Object.defineProperty(document, "hidden", {value: %t, configurable: true}); document.dispatchEvent(new Event("visibilitychange"))`, hidden))
}

func TestTheInboxIsWorkedByKeyboard(t *testing.T) {
	t.Parallel()
	s := customerSite(t)
	n := serve(t, setup{flags: []string{"--allow", s.URL}})
	var agents []*agent
	var writes []*api.Effect
	add := func(limit string) {
		a := n.as("agent").open(object{})
		agents, writes = append(agents, a), append(writes, a.setLimit(len(writes)+1, limit))
	}
	add("3100")
	add("3200")
	add("3300")
	o := newOracle(t)
	o.open(n.cli("console"))
	o.holds(t, `document.title == "(3) Inbox · Interlock"`)
	o.evaluate(`window.sameDocument = true`)
	const ticked = `[...document.querySelectorAll("[name=with]:checked")].map(box => box.ariaLabel).join()`
	o.keys("j", "X", "j", "x")
	o.holds(t, ticked+` == "Select Customer 1,Select Customer 3"`)

	// A write that comes is not ticked, and one that changes loses its tick. The rest stays: the page, the focus, and the row under the mouse.
	topOf := func(e *api.Effect) string {
		return `document.querySelector(".group [data-key=` + e.ID + `]").getBoundingClientRect().top`
	}
	pointAt := func(e *api.Effect) (top float64) {
		o.evaluate(`document.querySelector(".group [data-key=` + e.ID + `]").scrollIntoView({block: "nearest"})`)
		must(fmt.Sscan(o.evaluate(`String(`+topOf(e)+`)`), &top))
		o.call("Input.dispatchMouseEvent", object{"type": "mouseMoved", "x": 600, "y": top + 10}, "", nil)
		return top
	}
	top := pointAt(writes[1])
	n.wantStatus(200, "approver", "POST /v1/effects/"+writes[0].ID+"/send-back", object{"note": "Make it 3150"})
	agents[0].readback(writes[0]).is(api.Denied).says("sent_back", "Make it 3150", "corrected write")
	writes[0] = agents[0].setLimit(1, "3150")
	add("99000")
	o.shows(t, "far larger than most")
	o.holds(t, `window.sameDocument && document.title.startsWith("(4)") && document.activeElement.innerText == "Customer 2"`)
	o.holds(t, fmt.Sprintf(`%s == "Select Customer 3" && Math.abs(%s - %f) < 1`, ticked, topOf(writes[1]), top))
	o.picture(t, "inbox-updated")

	// A row that goes from under the mouse keeps its place, dead, so that a click meant for it opens no other write.
	pointAt(writes[3])
	agents[3].stage(object{"kind": "discard", "effect": writes[3].ID}).ok()
	o.shows(t, "Dropped by the agent")
	pointAt(writes[3])
	o.holds(t, `document.querySelector(".group .gone [inert]").textContent.includes("Customer 4")`)
	pointAt(writes[2])
	o.holds(t, `!document.querySelector(".gone")`)
	agents[3].setLimit(4, "3400")

	o.keys("Enter") // on a row, it only opens it
	o.shows(t, "1 of 4 waiting")
	o.keys("b")
	o.keys(strings.Split("jar", "")...) // in a field, keys are text
	o.keys("Tab", "Enter")
	o.shows(t, "Sent back to the agent")
	agents[1].readback(writes[1]).says("The note: jar")
	o.keys("j")
	o.shows(t, "1 of 3 waiting")

	// An approval covers only what is still as it was shown.
	o.open(n.url + "/console/")
	o.keys("j", "X")
	o.evaluate(`document.querySelector("[name=with]").value += "0"`)
	o.keys("a", "Enter")
	o.shows(t, "othing was approved")
	o.holds(t, ticked+` == "Select Customer 1,Select Customer 4"`)
	s.want(0, "POST")
	o.keys("j", "x", "j", "j", "x", "a")
	o.shows(t, "Approve 2 writes")
	o.keys("Enter")
	o.shows(t, "You approved 2 writes")
	if got := s.want(2, "POST"); got[0].uri+got[0].body+got[1].uri+got[1].body != "/customers/3limit=3300/customers/1limit=3150" {
		t.Errorf("the app got %v", got)
	}
	o.keys("j", "r")
	o.holds(t, `document.activeElement.id == "reject"`)
	o.keys("Enter")
	o.holds(t, `document.title == "Rejected · Interlock"`)
	s.want(2, "POST")
}

func TestAnEditOutlivesUpdatesAndASignIn(t *testing.T) {
	t.Parallel()
	s := customerSite(t)
	n := serve(t, setup{flags: []string{"--allow", s.URL}})
	a := n.as("agent").open(object{})
	a.navigate("/customers/1").ok()
	e := a.stage(a.fill(`textbox "Credit limit"`, "3100"), a.click(`button "Save"`)).held()
	o := newOracle(t)
	o.open(n.cli("console"))
	o.open(e.ApprovalURL)
	const field = `document.querySelector("[name^=set]")`
	o.evaluate(field + `.select()`)
	o.keys("4", "2")
	a.call("commit_interface_action", object{"effect": e.ID, "purpose": "They asked for it"})
	o.shows(t, "They asked for it")
	o.keys("0", "0")
	o.holds(t, field+`.value == "4200"`)

	o.call("Network.clearBrowserCookies", object{}, "", nil)
	o.press(t, "Approve & Submit")
	o.shows(t, "Sign in")
	s.want(0, "POST")
	o.open(n.cli("console"))
	o.open(e.ApprovalURL)
	o.shows(t, "Your earlier edits are back")
	o.press(t, "Approve & Submit")
	o.shows(t, "Changed by the approver")
	s.wantBody("limit=4200")
	wantText(t, o.evaluate("document.body.innerText"), "!not what the screen showed")
	o.holds(t, `sessionStorage.length == 0`)

	// A tab that is hidden still counts and, if it was asked to, notifies.
	o.call("Page.addScriptToEvaluateOnNewDocument", object{"source": `Object.defineProperty(document, "hidden", {value: true, configurable: true}); document.hasFocus = () => false; window.told = [];
		window.Notification = class { static permission = "granted"; static requestPermission = async () => "granted"; constructor(title, {body}) { told.push(body) } }`}, "", nil)
	o.open(n.url + "/console/")
	o.press(t, "Notify me in this browser")
	o.shows(t, "Turn off notifications")
	a.setLimit(2, "3200")
	o.holds(t, `document.title == "(1) Inbox · Interlock" && told.join() == "1 thing is waiting for you."`)

	o.setHidden(false)
	o.shows(t, "Customer 2")
	_, _ = n.cmd.Process.Kill(), n.cmd.Wait()
	o.shows(t, "Interlock cannot be reached")
}

func TestAQueuedWriteThatCameBackLosesItsTick(t *testing.T) {
	t.Parallel()
	g := newRegister(t, 4)
	n := allow(t, g.URL)
	changed, withdrawn := n.queueLimit(1, "110"), n.queueLimit(2, "120")
	n.queueLimit(3, "130")
	last := n.queueLimit(4, "140")
	o := newOracle(t)
	o.open(n.cli("console"))
	o.keys("j", "X")
	o.shows(t, "4 of 4 selected")
	o.picture(t, "queued")
	// A hidden page misses its approval, and next sees it waiting again.
	o.setHidden(true)
	g.change(func(limits map[int]string) { limits[1] = "a colleague's" })
	n.approve(changed)
	n.awaitEffect(changed, "drift")
	o.setHidden(false)
	o.shows(t, "Changed; needs approval again")
	o.shows(t, "3 of 3 selected")
	o.holds(t, `document.activeElement.id == "open-`+changed.ID+`"`)
	o.picture(t, "queued-came-back")

	o.call("Emulation.setTouchEmulationEnabled", object{"enabled": true}, "", nil)
	n.stage(object{"kind": "discard", "effect": withdrawn.ID}).ok()
	o.shows(t, "This list has changed")
	o.shows(t, "3 of 3 selected") // under a finger, nothing has moved
	o.press(t, "Show the changes")
	o.press(t, "Approve 2 writes")
	o.shows(t, "You approved 2 writes")
	n.awaitEffect(last, api.Verified)
	g.holds(map[int]string{1: "a colleague's", 2: "100", 3: "130", 4: "140"})
	o.open(changed.ApprovalURL)
	o.shows(t, "What differed")
	o.picture(t, "queued-page")
}
