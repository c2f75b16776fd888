package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"interlock/api"
)

func TestNothingReachesAnotherOrigin(t *testing.T) {
	t.Parallel()
	s, other := newSite(t), newSite(t)
	secure, trust := newTLSSite(t)
	n := start(t, setup{flags: []string{"--allow", s.URL}, env: trust})
	s.Handle("/redirect", http.RedirectHandler(other.URL, http.StatusFound))
	s.HandleFunc("/worker.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = fmt.Fprintf(w, "oninstall = e => e.waitUntil(fetch('%s', {mode: 'no-cors'}))", other.URL)
	})
	for channel, script := range map[string]string{
		"redirect": `location = '/redirect'`,
		"frame":    `document.body.append(Object.assign(document.createElement('iframe'), {src: other}))`,
		"image":    `new Image().src = other`,
		"form":     `Object.assign(document.forms[0], {action: other}).submit()`,
		"fetch":    `fetch(other, {method: 'POST'})`,
		"https":    `fetch('` + secure.URL + `')`,
		"beacon":   `navigator.sendBeacon(other, 'x')`,
		"socket":   `new WebSocket(other.replace('http', 'ws'))`,
		"popup":    `window.open(other)`,
		"worker":   `navigator.serviceWorker.register('/worker.js')`,
	} {
		before := len(n.transcript.String())
		n.navigate(s.page("/"+channel+"/page", `<form method=post></form><button onclick="const other = '`+other.URL+`'; `+script+`">Go</button>`)).ok()
		n.stage(n.click(`button "Go"`))
		eventually(t, "the agent is told of the "+channel, func() bool {
			n.observe(object{})
			return strings.Contains(n.transcript.String()[before:], "_denied")
		})
	}
	n.navigate(other.URL).fails("destination_denied", other.URL, "origins:")
	session := n.navigate("/redirect").fails("destination_denied", `button "Go"`).Session
	for _, address := range []string{"file:///etc/passwd", "chrome://version", "javascript:alert(1)", "data:text/html,x", "view-source:" + s.URL} {
		n.navigate(address).fails("destination_denied")
	}
	if count := other.connections.Load() + secure.connections.Load(); count != 0 {
		t.Errorf("other origins got %d connections", count)
	}
	wantText(t, n.trail(session), `"rule":"origins","security":true`)
}

func TestVerdicts(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := start(t, setup{policy: policyFor(s.URL, 2, `
requests:
  - {match: POST /search, fields: {q: any, action: {value: find}}, then: pass}
  - {match: POST /heartbeat, then: drop}
  - {match: GET /orders/*/cancel, then: hold}
  - {match: GET /admin/**, then: deny}`)})
	tag, autosave := s.signal("autosave", `document.body.append('autosave got ' + (await fetch('/autosave', {method: 'POST'})).status)`)
	page := s.page("/page", `<script>const post = (url, body) => fetch(url, {method: 'POST', body: new URLSearchParams(body)})</script>
		<button onclick="post('/search', 'q=x&action=find')">Find</button><button onclick="post('/search?action=save', 'q=x&action=find')">Sneak</button>
		<button onclick="post('/heartbeat')">Beat</button><button onclick="navigator.sendBeacon('/stats')">Beacon</button>
		<a href=/rows/1>Delete</a><a href="/plugins?_wpnonce=abc">Activate</a><button onclick="setTimeout(() => post('/late'), 150)">Debounced</button>`+tag)
	s.page("/start", tag)
	n.navigate(page).ok()
	n.stage(n.click(`button "Find"`)).ok().says("!effect")
	s.want(1, "POST /search")
	n.stage(n.click(`button "Beat"`)).ok().says("dropped by rule requests[1]", "!effect f_")
	n.stage(n.click(`button "Beacon"`)).ok().says("!effect f_")
	n.stage(n.click(`button "Sneak"`)).held()
	n.stage(n.click(`button "Debounced"`), object{"kind": "wait", "seconds": 20}).says("/late").held()
	n.stage(n.click(`link "Delete"`)).held()
	n.stage(n.click(`link "Activate"`)).held()
	for _, address := range []string{"/rows/1", "/orders/7/cancel", "/Orders//7/%63ancel/?x=1", "/posts/1?_method=DELETE"} {
		n.navigate(address).held()
	}
	n.navigate("/elsewhere").ok()
	n.navigate("/rows/1").held() // with no link in sight
	n.navigate(strings.Replace(page, "/page", "/start", 1)).ok()
	n.navigate("/admin/users").fails("destination_denied", "requests[3]")
	n.stage(object{"kind": "wait", "seconds": 1}).ok() // outlasts the last action's window
	autosave()
	n.observe(object{}).says("autosave got 503", "no action of yours caused it", "!effect f_")
	for _, unsent := range []string{"GET /rows", "GET /plugins", "GET /orders", "GET /Orders", "GET /posts", "GET /admin"} {
		s.want(0, unsent)
	}
	s.want(1, "POST")
	n.send(n.navigate("/orders/7/cancel")).says("Thank you")
	s.want(1, "GET /orders/7/cancel")
}

func TestAWriteIsSentOnceWhateverTheServerDoes(t *testing.T) {
	t.Parallel()
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/moved")
			w.WriteHeader(code)
		}
	}
	answers := map[string]http.HandlerFunc{
		"307": status(307), "308": status(308), "408": status(408), "421": status(421),
		"hangup": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"reload": html(`<script>location.reload()</script>`),
	}
	secure, trust := newTLSSite(t)
	for protocol, s := range map[string]*site{"h1": newSite(t), "h2": secure} {
		t.Run(protocol, func(t *testing.T) {
			n := start(t, setup{flags: []string{"--allow", s.URL}, env: trust})
			for name, answer := range answers {
				s.Handle("POST /"+name, answer)
				// Go's own client would retry a request with this header.
				n.navigate(s.page("/for/"+name, `<form method=post action=/`+name+`><input type=hidden name=by value=form><button>Form</button></form>
					<button onclick="fetch('/`+name+`', {method: 'POST', headers: {'Idempotency-Key': '1'}})">Fetch</button>`)).ok()
				for i, button := range []string{`button "Fetch"`, `button "Form"`} {
					r := n.send(n.stage(n.click(button))).is(api.Unknown)
					if name == "hangup" {
						r.says("sent maybe")
					}
					if r.Effects != nil {
						t.Errorf("%s by %s: the repeat was offered for approval:\n%s", name, button, r.text)
					}
					s.want(i+1, "POST /"+name)
				}
			}
			s.want(0, "POST /moved")
		})
	}
}

func TestUnreachableAndBadlyCertifiedTargets(t *testing.T) {
	t.Parallel()
	secure, _ := newTLSSite(t)
	s := newSite(t)
	form := s.page("/new", orderForm)
	n := start(t, setup{flags: []string{"--allow", secure.URL, "--allow", s.URL}})
	n.cli("session", "resume", n.navigate(secure.URL).fails("target_unreachable", "certificate", "--ca", "paused: error").Session)
	secure.want(0, "")

	e := n.commit(n.order(form, "A", "1").held())
	s.CloseClientConnections()
	s.Close()
	wantText(t, n.wantStatus(502, "approver", "POST /v1/effects/"+e.ID+"/approve", approval(e)), "cannot reach", "Check that it is running")
	n.call("readback_target_state", object{"effect": e.ID, "wait": 0}).is(api.Staged).says("approval pending", "sent no")
	n.stage(object{"kind": "discard", "effect": e.ID}).ok()
	n.navigate(form).fails("target_unreachable")
}

func TestLevelsAndResources(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/orders/new", orderForm)
	watcher := start(t, setup{policy: policyFor(s.URL, 0, "start: /orders/new")})
	watcher.observe(object{}).says(`button "Save"`)
	watcher.navigate("/").fails("level_denied")

	n := start(t, setup{policy: policyFor(s.URL, 1, `resources: ["/orders/**"]`)})
	n.try("open_session", object{"resource": "/admin"}).fails("destination_denied")
	n.call("open_session", object{"resource": "/orders/new"})
	n.stage(n.fill(`textbox "Reference"`, "x")).fails("level_denied")
	n.stage(n.click(`button "Save"`)).fails("level_denied")
	n.navigate("/orders/7").fails("destination_denied")
	writer := start(t, setup{policy: policyFor(s.URL, 2, `resources: ["/orders/new"]`)})
	writer.order("/orders/new", "A", "1").fails("destination_denied", "resource")
	s.want(0, "POST")
	s.want(0, "GET /orders/7")
}

func TestWhatCannotBeRecordedDoesNotHappen(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	tag, fetch := s.signal("fetch", `document.body.append('got ' + (await fetch('/unrecorded')).status); await new Promise(retry => {
		const again = setInterval(() => fetch('/recorded').then(r => r.ok && retry(clearInterval(again))), 20) })`)
	n.navigate(s.page("/page", `<button onclick="this.textContent = 'Clicked'">Click</button>`+orderForm+tag)).ok()
	const full = `CREATE TRIGGER full BEFORE INSERT ON audit_records WHEN NEW.kind LIKE '%s' BEGIN SELECT RAISE(ABORT, 'disk full'); END`
	n.place.Exec(t, fmt.Sprintf(full, "action"))
	n.stage(n.click(`button "Click"`)).fails("unavailable", "disk full", "!Clicked")
	n.place.Exec(t, "DROP TRIGGER full;"+fmt.Sprintf(full, "request.%"))
	go fetch()
	n.stage(waitFor("got 503")).ok()
	s.want(0, "GET /unrecorded")
	n.place.Exec(t, "DROP TRIGGER full;"+fmt.Sprintf(full, "effect.committing"))
	eventually(t, "requests pass again", func() bool { return len(s.got("GET /done")) > 0 })
	e := n.stage(n.click(`button "Save"`)).held()
	n.wantStatus(503, "approver", "POST /v1/effects/"+e.ID+"/approve", approval(e))
	s.want(0, "POST")
	n.place.Exec(t, "DROP TRIGGER full")
	n.approve(e)
	s.want(1, "POST")
	n.cli("audit", "verify")
}
