package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"interlock/api"
)

func (n *node) sessionPage(id string) string { return n.url + "/console/sessions/" + id }

// types sends text to the session that the person has taken over, and then presses keys.
func (p *person) types(text string, keys ...string) *person {
	p.t.Helper()
	if text != "" {
		p.fill("Text to type", text).click("button", "Type")
	}
	for _, key := range keys {
		p.click("button", key)
	}
	return p
}

func TestAPersonSignsInByTakingOver(t *testing.T) {
	t.Parallel()
	const password, code, cookie = "correct horse battery", "492817", "real-session-cookie-1"
	s, provider := newSite(t), newSite(t)
	s.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		if c, err := r.Cookie("sid"); err == nil && c.Value == cookie {
			html("Welcome. You typed "+password+orderForm+`<script>document.title = document.cookie</script>`)(w, r)
			return
		}
		html(fmt.Sprintf(`<form method=post action="%s/u/identify"><input autofocus type=password name=p aria-label=Password></form>`, provider.URL))(w, r)
	})
	provider.HandleFunc("POST /u/identify", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "idp", Value: "the-provider's-own", HttpOnly: true})
		http.Redirect(w, r, "/u/code", http.StatusSeeOther)
	})
	provider.page("/u/code", fmt.Sprintf(`<form method=post action="%s/mfa"><input autofocus name=c aria-label=Code></form>`, s.URL))
	s.HandleFunc("POST /mfa", func(w http.ResponseWriter, r *http.Request) {
		if r.PostFormValue("c") == code {
			http.SetCookie(w, &http.Cookie{Name: "sid", Value: cookie, HttpOnly: true})
		}
		http.Redirect(w, r, "/", http.StatusSeeOther)
	})
	n := start(t, setup{policy: policyFor(s.URL, 2, fmt.Sprintf("take_over: {sign_in: true, origins: [%q]}", provider.URL))})
	session := n.call("open_session", object{"task": "Order desks"}).Session
	n.navigate(provider.URL).fails("destination_denied")
	n.stage(object{"kind": "ask_person", "text": "Please <b>sign in</b>"}).fails("needs_person")

	p := n.signedIn().sees("Paused: question").picture("inbox-paused").open(n.sessionPage(session)).sees("Please <b>sign in</b>").picture("session-paused")
	p.click("button", "Take over").sees("You have the controls").picture("take-over")
	n.try("observe_interface", object{"screenshot": true}).fails("needs_person", "!Password")
	p.types(password, "Enter")
	eventually(t, "the provider gets the password", func() bool { return len(provider.got("POST")) == 1 })
	p.types(code, "Enter")
	eventually(t, "the sign-in is complete", func() bool { return len(s.got("POST /mfa")) == 1 })

	// Anything else that the person submits is held as usual.
	p.types("", "Tab").types("by hand", "Enter").awaits("Held writes")
	s.want(0, "POST /orders")
	p.choose("Keep this sign-in", "Keep the sign-in for 8 hours").fill("A note for the agent", "You are in").click("button", "Hand back").sees("Running")
	n.observe(object{}).says("Welcome", "You are in", "!"+password)
	n.navigate(provider.URL).fails("destination_denied")
	n.navigate("/").ok()
	n.stage(object{"kind": "fill", "ref": n.ref(`textbox "Reference"`), "text": "A"}, n.click(`button "Save"`)).held()
	wantNoLeak(t, n.transcript.String()+n.trail(session), password, `"`+code, cookie)

	n.call("close_session", object{})
	n.call("open_session", object{}).says("Welcome", "!"+cookie)
	p.open(n.url+"/console/controls").sees("Kept sign-ins").click("button", "Forget")
	n.call("open_session", object{}).says("Password", "!Welcome")
	provider.want(1, "POST")
	wantText(t, provider.want(1, "GET /u/code")[0].header.Get("Cookie"), "idp=the-provider")
	s.want(0, "POST /orders")
	wantNoLeak(t, storedText(t, n.place.Dir), password, cookie, "by hand")
}

func TestAPersonSolvesAChallenge(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/new", orderForm)
	s.page("/", `<button class="g-recaptcha-box" style="position: fixed; left: 590px; top: 330px; width: 100px; height: 60px"
		onclick="fetch('/captcha/verify', {method: 'POST'}).then(() => fetch('/orders', {method: 'POST', body: 'sneaked'})); widget.remove()">Solve</button>
		<div id="widget" class="g-recaptcha">Are you human?</div><input type="password" aria-label="Password" autofocus>`)
	n := start(t, setup{policy: policyFor(s.URL, 2, "start: /new")})
	held := n.commit(n.order("/new", "A", "1").held())
	p := n.signedIn().open(n.sessionPage(held.Session)).click("button", "Take over")
	n.readback(held).is(api.Denied).says("taken_over", "!Reference\" [ref")
	p.click("button", "Hand back")

	n.navigate("/")
	n.stage(n.click(`button "Solve"`)).fails("needs_person", "CAPTCHA")
	p.open(n.sessionPage(held.Session)).click("button", "Take over").types("a password").awaits("no one signs in to app")
	p.mouse("click", 640, 360, api.Action{}).awaits("Held writes")
	s.want(1, "POST /captcha/verify")
	p.click("button", "Hand back")
	n.observe(object{})
	n.stage(n.click(`button "Solve"`)).ok()
	s.want(1, "POST")

	p.click("button", "Pause").sees("Paused: person")
	n.navigate("/new").fails("needs_person")
	p.click("button", "Stop").sees("Ended: told to stop").picture("session-ended")
	n.navigate("/new").fails("session_ended")
}

func TestReturningToAStep(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.HandleFunc("GET /draft", func(w http.ResponseWriter, r *http.Request) {
		if html(orderForm)(w, r); len(s.got("GET /draft")) > 2 { // only the replay meets it
			_, _ = fmt.Fprint(w, `<script>addEventListener('input', () => fetch('/autosave', {method: 'POST'}))</script>`)
		}
	})
	n := start(t, s.withCancel())
	session := n.call("open_session", object{"task": "Order two desks"}).Session
	n.navigate("/draft").ok()
	n.stage(n.fill(`textbox "Reference"`, "first"), n.on("select", `combobox "Priority"`, object{"values": []string{"High"}}))
	n.stage(n.fill(`textbox "Reference"`, "second"))
	seqOf := func(kind string) int {
		var action struct{ Seq int }
		line := regexp.MustCompile(`(?m)^.*"kind":"` + kind + `".*$`).FindString(n.cli("audit", "export", session))
		_ = json.Unmarshal([]byte(line), &action)
		return action.Seq
	}
	rewind := "POST /v1/sessions/" + session + "/rewind"

	order := n.commit(n.play("A"))
	wantText(t, n.wantStatus(409, "admin", rewind, object{"seq": seqOf("select")}), order.ID, "interlock run app cancel")
	n.send(n.perform("cancel", "id A", order.Compensation.Params)).is(api.Verified)
	wantText(t, n.wantStatus(409, "admin", rewind, object{"seq": seqOf("select")}), "No operation is declared to compensate")

	session = n.call("open_session", object{"task": "Order two desks"}).Session
	n.navigate("/draft").ok()
	n.stage(n.fill(`textbox "Reference"`, "first"))
	n.stage(n.on("select", `combobox "Priority"`, object{"values": []string{"High"}}))
	n.stage(n.fill(`textbox "Reference"`, "second"))
	posts := len(s.got("POST"))
	n.signedIn().open(n.sessionPage(session)+"/timeline").click("button", "Return to this point, after select Priority").sees("Running")
	fresh := regexp.MustCompile(`carry on in session (\w+)`).FindStringSubmatch(n.observe(object{}).text)[1]
	n.observe(object{"session": fresh}).says(`value="first"`, `value="High"`)
	s.want(posts, "POST")
}

func TestAReplayThatDoesNotArrive(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.HandleFunc("GET /new", func(w http.ResponseWriter, r *http.Request) {
		html(fmt.Sprintf(`%s<input aria-label="Next number" value="%d">`, orderForm, len(s.got("GET /new"))))(w, r)
	})
	n := allow(t, s.URL)
	session := n.navigate("/new").ok().Session
	n.stage(n.fill(`textbox "Reference"`, "A")).ok()
	n.signedIn().open(n.sessionPage(session)+"/timeline").click("button", "Return to this point, after fill Reference").sees("the replay did not arrive")
	eventually(t, "the replay's session has ended", func() bool {
		return len(regexp.MustCompile(`"id"`).FindAllString(n.wantStatus(200, "auditor", "GET /v1/sessions?state=live", nil), -1)) == 1
	})
}

func TestWhatAPersonDoesIsHeldAndNotTheAgentsToSee(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", `<a href="/items/7?do=x" style="position: fixed; inset: 0" onclick="alert('Recovery code 7QX4')">Delete everything</a>`)
	n := start(t, setup{policy: policyFor(s.URL, 2, "")})
	session := n.navigate("/").Session
	n.newKey("clerk", "approver")
	p := n.signedInAs("clerk").open(n.sessionPage(session)).click("button", "Take over")
	p.click("button", "The screen; a click here clicks there").awaits("Held writes")
	n.try("observe_interface", object{}).fails("needs_person", "!7QX4")
	held := n.effects(api.Staged)[0]
	wantText(t, n.wantStatus(403, "clerk", "POST /v1/effects/"+held.ID+"/approve", approval(&held)), "yourself")
	s.want(0, "GET /items")
	n.approve(&held)
	s.want(1, "GET /items")
	wantText(t, n.cli("receipt", "get", held.ID), `"by_hand"`, "clerk")

	n.cli("switch", "off", "credential", "clerk")
	for _, deed := range []string{"sessions/" + session + "/resume", "effects/" + held.ID + "/reject"} {
		if _, said := n.api("clerk", "POST /v1/"+deed, nil); !strings.Contains(said, "switched_off") {
			t.Errorf("%s: %s", deed, said)
		}
	}
	n.wantStatus(200, "admin", "POST /v1/sessions/"+session+"/resume", nil)
	n.observe(object{})
	wantNoLeak(t, n.transcript.String()+n.trail(session), "7QX4")
}

func TestAReplayNeverWritesByReading(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", `<a href="/items/7?do=x">Delete</a><input aria-label="Note">`)
	s.page("/items/7", `<input aria-label="Remark">`)
	n := start(t, setup{policy: policyFor(s.URL, 2, "")})
	session := n.navigate("/").Session
	n.stage(object{"kind": "discard", "effect": n.stage(n.click(`link "Delete"`)).held().ID})
	n.observe(object{})
	n.stage(n.fill(`textbox "Note"`, "A")).ok()
	p := n.signedIn().open(n.sessionPage(session)+"/timeline").click("button", "Return to this point, after fill Note").sees("Running")
	s.want(0, "GET /items")
	n.navigate("/").fails("needs_person", "goes on in session")

	session = n.call("open_session", object{}).Session
	n.send(n.stage(n.click(`link "Delete"`)))
	n.observe(object{})
	n.stage(n.fill(`textbox "Remark"`, "B")).ok()
	p.open(n.sessionPage(session)+"/timeline").click("button", "Return to this point, after fill Remark").sees("writes when it is opened")
	s.want(1, "GET /items")
}
