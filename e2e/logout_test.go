package e2e

import (
	"net/http"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
)

// accounts is a site with one sign-in, which is tied to the browser that made it.
type accounts struct {
	*site
	live    atomic.Bool
	browser atomic.Value
}

func newAccounts(t *testing.T) *accounts {
	s := &accounts{site: newSite(t)}
	s.page("/login", loginForm(`onsubmit="localStorage.pw = pw.value"`))
	s.page("/new", orderForm)
	s.HandleFunc("POST /session", func(w http.ResponseWriter, r *http.Request) {
		s.live.Store(r.PostFormValue("pw") == password)
		s.browser.Store(r.UserAgent())
		w.Header()["Set-Cookie"] = []string{"sid=" + cookie + "; Path=/; HttpOnly", `prefs={"a":1}`, "admin=elsewhere; Path=/admin; HttpOnly"}
		html("Signed in")(w, r)
	})
	s.HandleFunc("/logout", func(w http.ResponseWriter, r *http.Request) {
		if !s.knows(r) || r.URL.Query().Has("guarded") && r.PostFormValue("csrf") != "t0k" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		s.live.Store(false)
	})
	return s
}

func (s *accounts) knows(r *http.Request) bool {
	return s.live.Load() && r.Header.Get("Cookie") == "sid="+cookie+`; prefs={"a":1}` && r.UserAgent() == s.browser.Load()
}

// open signs in, under a login that has one more key.
func (s *accounts) open(key string) *node {
	n := start(s.t, setup{policy: policyFor(s.URL, 2, loginPolicy+"\n  "+key), env: []string{"APP_PASSWORD=" + password}})
	n.call("open_session", object{})
	return n
}

func (s *accounts) awaitLogout(request string) {
	s.t.Helper()
	eventually(s.t, "the sign-in has ended", func() bool { return !s.live.Load() })
	s.want(1, request)
}

func TestEveryEndSignsOut(t *testing.T) {
	long(t)
	t.Parallel()
	for name, end := range map[string]func(*accounts, *node){
		"close": func(_ *accounts, n *node) { n.call("close_session", object{}) },
		"rejection": func(_ *accounts, n *node) {
			n.wantStatus(200, "approver", "POST /v1/effects/"+n.commit(n.order("/new", "A", "1").held()).ID+"/reject", object{})
		},
		"violation": func(s *accounts, n *node) {
			n.navigate(s.page("/leak", `<script>fetch('/?' + localStorage.pw)</script>`))
		},
		"erasure": func(_ *accounts, n *node) {
			n.wantStatus(200, "admin", "POST /v1/sessions/"+n.observe(object{}).Session+"/erase", nil)
		},
		"shutdown": func(_ *accounts, n *node) { _ = n.cmd.Process.Signal(syscall.SIGTERM) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newAccounts(t)
			n := s.open("logout: POST /logout")
			session := n.observe(object{}).Session
			end(s, n)
			s.awaitLogout("POST /logout")
			s.want(0, "POST /orders")
			auditor := serve(t, setup{place: n.place})
			if name == "erasure" {
				eventually(t, "the browser has ended", func() bool { return len(descendants(n.cmd.Process.Pid)) == 0 })
				wantText(t, auditor.trail(session), "!logout")
			} else {
				eventually(t, "the logout is recorded", func() bool { return strings.Contains(auditor.trail(session), "session.logout") })
			}
			auditor.cli("audit", "verify")
		})
	}
}

func TestLogoutWaitsForASend(t *testing.T) {
	t.Parallel()
	s := newAccounts(t)
	arrived, answer := make(chan struct{}), make(chan struct{})
	var signedIn atomic.Bool
	s.HandleFunc("POST /orders", func(_ http.ResponseWriter, r *http.Request) {
		close(arrived)
		<-answer
		signedIn.Store(s.knows(r))
	})
	n := s.open("logout: GET /logout?all=1")
	e := n.commit(n.order("/new", "A", "1").held())
	approver := bearer(n.key("approver"))
	go func() {
		if response, err := approver.RoundTrip(must(http.NewRequest("POST", n.url+"/v1/effects/"+e.ID+"/approve", jsonBody(approval(e))))); err == nil {
			_ = response.Body.Close()
		}
	}()
	<-arrived
	auditor := serve(t, setup{place: n.place})
	_ = n.cmd.Process.Signal(syscall.SIGTERM)
	eventually(t, "the session has ended", func() bool { return strings.Contains(auditor.trail(e.Session), "session.ended") })
	auditor.cli("audit", "verify") // a hasty logout has time to arrive
	close(answer)
	s.awaitLogout("GET /logout?all=1")
	if !signedIn.Load() {
		t.Error("the logout overtook the write")
	}
}

const logoutSteps = `logout:
    request: POST /logout?guarded
    steps: [{kind: navigate, url: /menu}, {kind: click, role: button, name: Sign out}]
requests: [{match: POST /search, then: pass}]`

func TestLogoutBySteps(t *testing.T) {
	t.Parallel()
	s := newAccounts(t)
	s.page("/menu", `<script>for (const path of ['/orders', '/search', '/logout']) { const x = new XMLHttpRequest(); x.open('POST', path, false); x.send() }</script>
		<form method=post action="/logout?guarded"><input type=hidden name=csrf value=t0k><button>Sign out</button></form>`)
	n := s.open(logoutSteps)
	e := n.order(s.page("/draft", orderForm+`<script>oninput = () => onbeforeunload = e => e.preventDefault(); onsubmit = e => {
		e.preventDefault(); fetch('/orders', {method: 'POST'}) }</script>`), "A", "1").held()
	n.call("close_session", object{})
	wantText(t, n.trail(e.Session), "session.logout", "!steps failed")
	s.awaitLogout("POST /logout")
	s.want(2, "POST")
}

func TestAFailedLogoutIsRecorded(t *testing.T) {
	t.Parallel()
	s := newAccounts(t)
	s.page("/menu", "Moved")
	n := s.open(logoutSteps)
	session := n.observe(object{}).Session
	n.call("close_session", object{})
	s.want(1, "POST /logout?guarded")
	wantText(t, n.trail(session), "steps failed", "status 403")
	wantText(t, n.stderr.String(), "a logout failed")
}

func TestAStalledLogoutIsGivenUp(t *testing.T) {
	t.Parallel() // it waits out the logout's time
	s := newAccounts(t)
	s.HandleFunc("POST /stall", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	n := s.open("logout: POST /stall")
	session := n.observe(object{}).Session
	n.call("close_session", object{})
	s.want(1, "POST /stall")
	wantText(t, n.trail(session), "session.logout", "deadline exceeded")
}

func TestACopyOfTheBrowsersCookiesIsUseless(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/login", loginForm(""))
	s.HandleFunc("POST /session", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Set-Cookie", "token="+cookie)
		html(`Signed in <script>document.write(document.cookie)</script>`)(w, r)
	})
	n := withLogin(t, s, password)
	_, copied, _ := strings.Cut(n.call("open_session", object{}).says("token=alias-").View, "token=")
	copied = "token=" + copied[:len("alias-")+26]
	n.call("close_session", object{})

	n.call("open_session", object{})
	n.navigate(s.page("/plant", `<script>document.cookie = '`+copied+`'</script>`)).ok()
	n.navigate("/private").ok()
	if got := s.want(1, "GET /private")[0].header.Get("Cookie"); got != copied {
		t.Errorf("the server got %q", got)
	}
}
