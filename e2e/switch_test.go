package e2e

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"

	"interlock/api"

	"github.com/coder/websocket"
)

func idIn(text string) string {
	var reply struct{ ID string }
	_ = json.Unmarshal([]byte(text), &reply)
	return reply.ID
}

// stallBaseline makes the shop keep an approved write waiting, between its approval and its send.
// It returns a function that approves a write, and returns once that is so.
func (s *shop) stallBaseline() func(*node, *api.Effect) (release func()) {
	var mu sync.Mutex
	var reached, proceed chan struct{}
	s.intercept = func(_ http.ResponseWriter, r *http.Request) bool {
		mu.Lock()
		waits, signal := proceed, reached
		if r.URL.Path == "/api/orders" {
			proceed = nil
		}
		mu.Unlock()
		if waits != nil && r.URL.Path == "/api/orders" {
			close(signal)
			<-waits
		}
		return false
	}
	return func(n *node, e *api.Effect) func() {
		signal, waits, answered := make(chan struct{}), make(chan struct{}), make(chan struct{})
		mu.Lock()
		reached, proceed = signal, waits
		mu.Unlock()
		n.key("approver")
		go func() {
			defer close(answered)
			if e.Approval == api.ApprovalNone {
				n.try("commit_interface_action", object{"effect": e.ID})
			} else {
				n.api("approver", "POST /v1/effects/"+e.ID+"/approve", approval(e))
			}
		}()
		<-signal
		return func() {
			close(waits)
			<-answered
		}
	}
}

func TestEachSwitchStopsAnApprovedWrite(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	approve := s.stallBaseline()
	config := s.setup("person")
	config.policy += "    account: robot\n"
	n := start(t, config)
	other := serve(t, setup{place: n.place}) // another process, which has no policy
	var session string                       // it serves until a switch ends it
	for _, c := range []struct {
		scope, value, unrelated string
		ends                    bool
	}{
		{"all", "", "", true},
		{"sessions", "", "another", true},
		{"reads", "", "another", false},
		{"writes", "", "another", false},
		{"identity", "local agent", "someone else", true},
		{"account", "robot", "another", true},
		{"destination", s.URL, "https://another.test", false},
		{"credential", "env:API_TOKEN", "env:ANOTHER", true},
		{"build", "RELEASE", strings.Repeat("0", 64), true},
	} {
		if c.unrelated != "" { // it stays, and must stop nothing
			other.wantStatus(200, "admin", "POST /v1/switches", object{"scope": c.scope, "value": c.unrelated})
		}
		if session == "" {
			session = n.call("open_session", object{}).Session
		}
		if c.value == "RELEASE" {
			c.value = regexp.MustCompile(`"release":"(\w+)"`).FindStringSubmatch(n.trail(session))[1]
		}
		e := n.commit(n.play(c.scope))
		release := approve(n, e)
		id := idIn(other.wantStatus(200, "admin", "POST /v1/switches", object{"scope": c.scope, "value": c.value}))
		release()
		s.want(0, "POST")
		n.try("commit_interface_action", object{"effect": e.ID}).fails("switched_off").is(api.Denied)

		forms := len(s.got("GET /new"))
		if c.scope == "writes" {
			n.order("/new", "late", "1").fails("switched_off")
		} else if n.navigate("/new").fails("switched_off"); len(s.got("GET /new")) > forms {
			t.Errorf("%s let a request through", c.scope)
		}
		if c.ends {
			n.try("open_session", object{}).fails("switched_off")
			wantText(t, n.trail(session), `"reason":"told_to_stop"`)
		}

		other.wantStatus(200, "admin", "DELETE /v1/switches/"+id, nil)
		n.wantStatus(409, "approver", "POST /v1/effects/"+e.ID+"/approve", approval(e))
		if r := n.navigate("/new"); c.ends {
			r.fails("session_ended")
			session = ""
		} else {
			r.ok()
		}
	}
	n.call("open_session", object{})
	n.send(n.perform("order", "id all", object{"reference": "all", "quantity": 1})).is(api.Verified)
	s.want(1, "POST")
}

func TestASwitchIsDurableAndStopsQueuedWork(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	n := serve(t, s.setup("none"))
	n.key("admin")
	var once sync.Once
	s.intercept = func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPost { // the write has left, and is yet to be read back
			once.Do(func() { n.cli("switch", "off", "all", "--reason", "incident") })
		}
		return false
	}
	const rows = "reference,quantity\nA,1\nB,1\nC,1\n"
	n.runCSV(rows).ends(1, "1 verified, 2 not sent", "switched off")
	n.runCSV(rows).ends(1, "this run sent 0 of 3")
	s.want(1, "POST")

	n.wantStatus(422, "admin", "POST /v1/switches", object{"scope": "identity"})
	n.wantStatus(422, "admin", "POST /v1/switches", object{"scope": "everything"})
	id := regexp.MustCompile(`k_\w+`).FindString(n.cli("switch", "list"))
	n.wantStatus(404, "admin@other", "DELETE /v1/switches/"+id, nil)
	n.wantStatus(200, "admin@other", "POST /v1/switches", object{"scope": "all"})
	n.cli("switch", "lift", id)
	n.runCSV(rows).ends(0, "3 verified")
	n.cli("audit", "verify")
}

func TestASwitchReachesASessionThatIsDoingNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	opened, closed := make(chan struct{}), make(chan struct{})
	s.HandleFunc("GET /socket", func(w http.ResponseWriter, r *http.Request) {
		conn := must(websocket.Accept(w, r, nil))
		close(opened)
		_, _, _ = conn.Read(r.Context())
		close(closed)
	})
	n := start(t, setup{policy: policyFor(s.URL, 3, "websockets: [/socket]")})
	n.navigate(s.page("/", `<script>new WebSocket('/socket')</script>`)).ok()
	<-opened
	n.cli("switch", "off", "writes")
	eventually(t, "the socket is closed", func() bool {
		select {
		case <-closed:
			return true
		default:
			return false
		}
	})
	browser := descendants(n.cmd.Process.Pid)
	n.cli("switch", "off", "sessions")
	eventually(t, "the browser is gone", func() bool { return !anyAlive(browser) })
}

func TestAPauseStopsAnUnattendedSendThatIsUnderWay(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	stall := s.stallBaseline()
	n := start(t, s.setup("none"))
	e := n.play("A")
	release := stall(n, e)
	n.wantStatus(200, "approver", "POST /v1/sessions/"+e.Session+"/pause", object{})
	release()
	n.readback(e).is(api.Staged).says("needs_person")
	s.want(0, "POST")
}

func TestAnAdminWhoIsSwitchedOffRevokesNoKey(t *testing.T) {
	t.Parallel()
	n := serve(t, setup{})
	n.newKey("suspect", "admin")
	n.newKey("clerk", "approver")
	n.cli("switch", "off", "identity", "suspect")
	wantText(t, n.wantStatus(409, "suspect", "DELETE /v1/keys/clerk", nil), "switched_off")
	n.wantStatus(200, "clerk", "GET /v1/effects", nil)
}
