package e2e

import (
	"strings"
	"testing"
)

func TestAnAgentAtASignInPageAsksForAPerson(t *testing.T) {
	t.Parallel()
	const fields = `<input name=u aria-label=Name> <input type=password name=p aria-label=Password>`
	s, chat := newSite(t), newSite(t)
	s.page("/", `<h1>Acme</h1><form method=post action=/session>`+fields+`<button>Log in</button></form><a href=/news>News</a>`)
	s.page("/framed", `<iframe src=/ height=500></iframe>`)
	s.page("/news", `<div><form method=post action=/login>`+fields+`<button>Log in</button></form></div><h1>News</h1><p>The harbour reopens on Monday, a week later than was planned.`)
	s.page("/users/new", `<h1>New user</h1><form method=post>`+fields+`<button>Create</button></form>`)
	s.page("/password", `<form method=post><input type=password name=old><input type=password name=new><button>OK</button></form>`)
	n := start(t, setup{policy: policyFor(s.URL, 2, "take_over: {sign_in: true}"), flags: []string{"--webhook", chat.URL}, env: []string{"INTERLOCK_WEBHOOK_SECRET=shared"}})

	session := n.call("open_session", object{}).says("paused: sign_in", "only a person may do", "/console/sessions/").Session
	p := n.signedIn().sees("Needs you to sign in").picture("inbox-sign-in")
	eventually(t, "the chat is told", func() bool {
		return len(chat.got("POST")) > 0 && strings.Contains(chat.got("POST")[0].body, "needs you to sign in")
	})
	n.stage(n.click(`link "News"`)).ok().says("harbour", "!paused")
	n.navigate("/users/new").ok().says("!paused")
	n.navigate("/password").ok().says("!paused")

	n.navigate("/framed").ok().says("paused: sign_in")
	n.wantStatus(200, "admin", "POST /v1/sessions/"+session+"/pause", nil)
	n.navigate("/news").fails("needs_person", "paused: person")
	n.wantStatus(200, "admin", "POST /v1/sessions/"+session+"/resume", nil)
	n.observe(object{}).says("without signing in", "!paused")
	n.navigate("/framed").ok().says("!paused")

	n.navigate("/").ok().says("paused: sign_in")
	p.open(n.sessionPage(session)).sees("Needs you to sign in").picture("session-sign-in")
	s.want(0, "POST")

	forbidden := start(t, setup{policy: policyFor(s.URL, 2, "")})
	forbidden.call("open_session", object{}).says("Log in", "!paused")
}
