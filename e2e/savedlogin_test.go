package e2e

import (
	"net/http"
	"strings"
	"testing"

	"interlock/internal/storage/store/storetest"
)

const shownPassword, shownCookie = "correct horse battery", "real-session-cookie-2"

// siteWithTwoSteps asks for a name, and then for a password. Its boxes have no labels.
func siteWithTwoSteps(t *testing.T) *site {
	s := newSite(t)
	s.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		if c, err := r.Cookie("sid"); err == nil && c.Value == shownCookie {
			html(`<h1>Acme</h1><p>3 new orders <a href=/>Home</a> <a href=/bye>Sign out</a>`)(w, r)
			return
		}
		html(inLines+`<form method=post action=/login><input name=who><button>Next</button></form><h1>Acme</h1>`)(w, r)
	})
	askPassword := html(inLines + `<form method=post action=/session><input name=pw type=password><button>Go</button></form><h1>Acme</h1>`)
	s.HandleFunc("POST /login", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "who", Value: r.FormValue("who")})
		askPassword(w, r)
	})
	s.HandleFunc("POST /session", func(w http.ResponseWriter, r *http.Request) {
		if who, err := r.Cookie("who"); err != nil || who.Value != "robot" || r.FormValue("pw") != shownPassword {
			askPassword(w, r)
			return
		}
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: shownCookie, HttpOnly: true})
		http.Redirect(w, r, "/", http.StatusSeeOther)
	})
	return s
}

func TestAShownLoginMayHaveASecondFactor(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", inLines+`<form method=post action=/session><input name=u aria-label=User><input name=p type=password aria-label=Password><button>Go</button></form>`)
	s.HandleFunc("POST /session", html(inLines+`<form method=post action=/mfa><input name=c aria-label=Code></form>`))
	s.HandleFunc("POST /mfa", html(`Signed in as robot`))
	n := start(t, setup{flags: []string{"--allow", s.URL}, env: []string{"INTERLOCK_LOGIN_LOCAL_A=" + shownPassword, "INTERLOCK_LOGIN_LOCAL_KEY=JBSWY3DPEHPK3PXP"}})
	session := n.call("open_session", object{}).Session
	p := n.signedIn().open(n.sessionPage(session)).click("button", "Take over").click("button", "Record")
	p.hand(n, session).clicks(0).types("robot", "Tab").types(shownPassword, "Enter").clicks(0).types("49281733", "Enter")
	p.click("link", "Save as the login").sees("only in POST /mfa", `value="Signed in as robot"`, "!49281733").admits().
		fill("The variable that holds the password for “Password”", "INTERLOCK_LOGIN_LOCAL_A").
		fill("The variable that holds the key of the one-time code for “Code”", "INTERLOCK_LOGIN_LOCAL_KEY").
		click("button", "Rehearse and save").awaits("The login is saved")
	if code := s.want(2, "POST /mfa")[1].form().Get("c"); len(code) != 6 {
		t.Errorf("the rehearsal sent the code %q", code)
	}
}

func (p *person) admits() *person {
	p.t.Helper()
	for _, name := range []string{
		"Who owns the process", "Who mends it when the app changes", "What the app's API cannot do", "Why a simpler way will not serve",
		"What it costs if the app changes", "What will end the need for it", "Who will retire it",
	} {
		p.fill(name, "Desk")
	}
	return p
}

func TestASignInThatWasShownBecomesTheLogin(t *testing.T) {
	t.Parallel()
	s := siteWithTwoSteps(t)
	const variable, box = "INTERLOCK_LOGIN_LOCAL_SHOP", "The variable that holds the password for the textbox that the page calls “pw”"
	config := setup{
		place: storetest.Place{Dir: t.TempDir()}, flags: []string{"--allow", s.URL},
		env: []string{variable + "=" + shownPassword, "INTERLOCK_LOGIN_LOCAL_OLD=an old password", "UNMARKED=" + shownPassword},
	}
	n := start(t, config)
	first := n.call("open_session", object{}).Session
	p := n.signedIn().open(n.sessionPage(first)).click("button", "Take over").click("button", "Record")
	p.click("link", "Save as the login").sees("no sign-in has been recorded")
	h := p.hand(n, first).clicks(0).types("robot", "Enter")
	h.clicks(0).types("a wrong try", "Enter").clicks(0).types(shownPassword, "Tab", "Enter")
	s.want(2, "POST /session")
	p.click("button", "Hand back").picture("login-offered")
	n.signedInAs("approver").open(n.sessionPage(first)).sees("!Save as the login").open(n.sessionPage(first) + "/login").sees("!robot")

	p.click("link", "Save as the login").picture("login-review").
		sees("Open /", "Type “robot” into", "only in POST /session", "Click “Go”", "POST /login", `value="Sign out"`, "!"+shownPassword, "!wrong try")
	if presses := strings.Count(p.view(), "Press Enter"); presses != 1 {
		t.Errorf("the failed try is among the steps:\n%s", p.view())
	}
	save := func(name, expect string) *person {
		t.Helper()
		return p.fill(box, name).fill("A text that shows only once signed in", expect).click("button", "Rehearse and save")
	}
	p.admits()
	save("UNMARKED", "Sign out").sees("INTERLOCK_LOGIN_LOCAL_ and then", "!UNMARKED")
	save(variable, "acme").sees("only once signed in, or")
	save("INTERLOCK_LOGIN_LOCAL_UNSET", "Sign out").sees("nothing was saved", "is not set")
	s.want(2, "POST /session")
	save("INTERLOCK_LOGIN_LOCAL_OLD", "Sign out").awaits("nothing was saved").sees(`does not show`).picture("login-refused")
	n.call("open_session", object{}).says(`button "Next"`)
	save(variable, "Sign out").awaits("The login is saved").picture("login-saved")
	s.want(4, "POST /session")
	n.call("observe_interface", object{"session": first}).says("Sign out")

	second := n.call("open_session", object{}).says("Sign out", "!"+shownCookie).Session
	if got := s.want(5, "POST /session")[4].form().Get("pw"); got != shownPassword {
		t.Errorf("the app got the password %q", got)
	}
	wantNoLeak(t, n.transcript.String()+n.trail(first)+n.trail(second)+storedText(t, n.place.Dir), shownPassword, shownCookie)

	elsewhere := siteWithTwoSteps(t)
	config.flags = []string{"--allow", elsewhere.URL}
	start(t, config).call("open_session", object{}).says(`button "Next"`)
	elsewhere.want(0, "POST")

	wantText(t, n.wantStatus(200, "admin", "POST /v1/switches", object{"scope": "credential", "value": variable}), "!warning")
	n.try("observe_interface", object{"session": second}).fails("switched_off")
	n.try("open_session", object{}).fails("switched_off")
	p.open(n.url+"/console/controls").sees("Saved logins", "env:"+variable).click("button", "As policy").picture("login-controls").click("button", "Remove the login of "+s.URL+"/").sees("!Saved logins")
	n.call("open_session", object{}).says(`button "Next"`)
	s.want(5, "POST /session")
}
