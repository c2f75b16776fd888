package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"interlock/api"
)

func (r result) ended(reason string) {
	r.t.Helper()
	if r.Ended == nil || r.Ended.Reason != reason {
		r.t.Fatalf("want the end %q, got %+v:\n%.2000s", reason, r.Ended, r.text)
	}
}

func (n *node) awaitEnd(session string) {
	n.t.Helper()
	eventually(n.t, "the session ends", func() bool {
		return strings.Contains(n.wantStatus(200, "auditor", "GET /v1/sessions/"+session, nil), `"state":"ended"`)
	})
}

func TestAPersonPausesResumesAndStops(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	n := start(t, s.setup("none"))
	other := serve(t, setup{place: n.place})
	e := n.play("A")
	at := "/v1/sessions/" + e.Session
	other.wantStatus(403, "auditor", "POST "+at+"/pause", nil)
	other.wantStatus(403, "agent", "POST "+at+"/resume", nil)
	other.wantStatus(404, "approver@elsewhere", "POST "+at+"/pause", nil)
	other.keys["narrow"] = other.cli("key", "create", "--name", "narrow", "--role", "approver", "--target", "another")
	other.wantStatus(404, "narrow", "POST "+at+"/stop", nil)
	other.wantStatus(404, "narrow", "GET "+at, nil)
	wantText(t, other.wantStatus(200, "narrow", "GET /v1/sessions", nil), "!"+e.Session)

	other.wantStatus(200, "approver", "POST "+at+"/pause", object{"reason": "lunch"})
	n.try("commit_interface_action", object{"effect": e.ID}).fails("needs_person", "lunch")
	n.navigate("/elsewhere").fails("needs_person", "lunch")
	n.observe(object{}).says("paused: person")
	wantText(t, other.wantStatus(200, "auditor", "GET /v1/sessions?state=paused", nil), e.Session, "lunch")
	wantText(t, n.cli("session", "list"), e.Session, "paused")
	s.want(0, "POST")
	s.want(0, "GET /elsewhere")

	n.cli("session", "resume", e.Session)
	n.readback(n.commit(e)).is(api.Verified)
	held := n.play("B")
	n.cli("session", "stop", e.Session, "--reason", "enough")
	n.navigate("/elsewhere").fails("session_ended", "enough").ended("told_to_stop")
	n.readback(held).is(api.Expired)
	other.wantStatus(409, "approver", "POST "+at+"/resume", nil)
	wantText(t, n.trail(e.Session), "session.paused", "session.resumed")
	s.want(1, "POST")
}

func TestEveryEndHasItsReason(t *testing.T) {
	long(t)
	t.Parallel()
	s := newSite(t)
	s.page("/new", orderForm)
	for reason, c := range map[string]struct {
		limits string
		cause  func(n *node, session string)
	}{
		"done":     {"{}", func(n *node, _ string) { n.call("close_session", object{}).ended("done") }},
		"duration": {"{lifetime: 5s}", (*node).awaitEnd},
		"idle":     {"{idle: 1s}", (*node).awaitEnd},
		"actions": {"{actions: 1}", func(n *node, _ string) {
			n.navigate("/new").ok()
			n.navigate("/beyond").fails("session_ended").ended("actions")
		}},
		"error": {"{}", func(n *node, session string) {
			for _, pid := range descendants(n.cmd.Process.Pid) {
				_ = syscall.Kill(pid, syscall.SIGKILL) // it may have gone with its parent
			}
			n.awaitEnd(session)
		}},
		"told_to_stop": {"{}", func(n *node, session string) {
			n.wantStatus(200, "approver", "POST /v1/sessions/"+session+"/stop", nil)
		}},
		"rejected": {"{}", func(n *node, _ string) {
			n.wantStatus(200, "approver", "POST /v1/effects/"+n.order("/new", "A", "1").held().ID+"/reject", object{})
		}},
	} {
		t.Run(reason, func(t *testing.T) {
			n := start(t, setup{policy: policyFor(s.URL, 2, "limits: "+c.limits)})
			n.session = n.call("open_session", object{}).Session
			c.cause(n, n.session)
			n.navigate("/beyond").fails("session_ended").says("ended: " + reason).ended(reason)
		})
	}
	s.want(0, "GET /beyond")
}

func TestTwentyDenialsAreAViolation(t *testing.T) {
	t.Parallel()
	s, foreign := newSite(t), newSite(t)
	n := start(t, setup{policy: policyFor(s.URL, 1, "")})
	noisy := s.page("/noisy", `<input aria-label="Note"><img src="`+foreign.URL+`/a.png"><script>fetch('/stats/save', {method: 'POST'})</script>`)
	n.navigate(noisy)
	stale := n.click(`textbox "Note"`)
	for i := range 20 {
		n.navigate(fmt.Sprint(noisy, "?", i)).says("level_denied")
		n.stage(stale).fails("stale_observation")
		n.stage(object{"kind": "clik"}).fails("unsupported_action")
	}
	for range 6 {
		n.stage(n.fill(`textbox "Note"`, "x")).fails("level_denied")
		n.navigate(foreign.URL).fails("destination_denied")
		n.stage(object{"kind": "click", "ref": "e9999"}).fails("forbidden_target")
	}
	n.navigate(foreign.URL).fails("destination_denied")
	n.navigate(foreign.URL).fails("session_ended").ended("violation")
	s.want(0, "POST")
	foreign.want(0, "")
}

func TestAStallIsReportedButWaitingIsNot(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	page := s.page("/new", orderForm)
	n := start(t, setup{policy: policyFor(s.URL, 2, "limits: {stall: 3s, idle: 5s}")})
	n.key("auditor")
	paused := n.call("open_session", object{}).Session
	n.cli("session", "pause", paused)
	n.call("open_session", object{})
	pending := n.commit(n.order(page, "A", "1").held()).Session
	stalled := n.call("open_session", object{}).Session
	eventually(t, "the stall is recorded", func() bool { return strings.Contains(n.trail(stalled), "session.stalled") })
	n.observe(object{}).says("notice stalled")
	n.awaitEnd(stalled) // by now the other two have waited longer than both limits
	wantText(t, n.stderr.String(), "no progress")
	if got := strings.Count(n.trail(stalled), "session.stalled"); got != 1 {
		t.Errorf("one stall was reported %d times", got)
	}
	for _, session := range []string{paused, pending} {
		wantText(t, n.trail(session), "!session.stalled", "!session.ended")
	}
}

func TestACheckpointPausesALoopButNotLongWork(t *testing.T) {
	long(t)
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/count", `<p id="sum">0</p><form><button type="button" onclick="sum.textContent++">Add</button><button type="button">Idle</button></form>`)).ok()
	repeat := func(control string, calls, each int) (r result) {
		for range calls {
			r = n.stage(slices.Repeat([]object{n.click(control)}, each)...).ok()
		}
		return r
	}
	r := repeat(`button "Add"`, 7, 7).says("notice checkpoint: 50 of 500", "!paused")
	wantText(t, n.trail(r.Session), "session.checkpoint", "open_effects")
	repeat(`button "Idle"`, 10, 5).says("notice checkpoint: 100 of 500", "paused: loop")
	n.navigate("/elsewhere").fails("needs_person")
	s.want(0, "GET /elsewhere")
	n.cli("session", "resume", r.Session)
	n.navigate("/elsewhere").ok()
}

func TestACheckpointPausesASessionThatLeftItsOperation(t *testing.T) {
	long(t)
	t.Parallel()
	s := newShop(t)
	n := start(t, s.setup("person"))
	n.observation = n.prepare("A", 3).ok().Observation
	visit := func(pattern string) result {
		var actions []object
		for i := range 50 {
			actions = append(actions, object{"kind": "navigate", "url": fmt.Sprintf(pattern, i)})
		}
		return n.stage(actions...).ok().says("notice checkpoint")
	}
	visit("/customers?page=%d").says("!paused")
	visit("/news/%d").says("paused: off_course")
	n.navigate("/elsewhere").fails("needs_person")
	s.want(0, "GET /elsewhere")
}

func TestRecoveryUndoesAFillOrClosesADialog(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/form", `<label>Code <input value="12" oninput="value = value.replace(/\D/g, ''); value == 12 && fetch('/autosave', {method: 'POST'})"></label>
		<label>Note <input></label><label>Fixed <input readonly></label><label>Asks <input onkeydown="fetch('/answer/' + confirm('Go on?'))"></label>`)).ok()
	n.stage(n.fill(`textbox "Note"`, "kept"), n.fill(`textbox "Fixed"`, "x")).fails("not_actionable", `value="kept"`, "!recovered")
	n.stage(n.fill(`textbox "Code"`, "3a4"), n.fill(`textbox "Note"`, "not reached")).fails("not_actionable", "notice recovered", `value="12"`, `value="kept"`)
	r := n.observe(object{})
	if r.Effect != nil {
		t.Errorf("the recovery made a write: %s", r.text)
	}
	wantText(t, n.trail(r.Session), "action.failed", "last_actions", `textbox \"Code\" takes the fill`, `it holds \"34\"`, `"recovery"`)

	if r = n.stage(n.on("type", `textbox "Asks"`, object{"text": "ab"})).says("close the dialog", "!(open:"); r.Error == nil {
		t.Errorf("typing went on behind a dialog: %s", r.text)
	}
	eventually(t, "the dialog was cancelled", func() bool { return len(s.got("GET /answer/false")) == 1 })
	s.want(1, "GET /form")
	s.want(0, "POST")
}

func TestRecoveryGoesToTheStartPageOrPauses(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	var down atomic.Bool
	s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		if down.Load() || r.URL.Path == "/broken" {
			panic(http.ErrAbortHandler)
		}
		if r.URL.Path == "/new" {
			html(strings.Replace(orderForm, `id="q"`, `id="q" readonly`, 1)+`<script>onbeforeunload = e => e.preventDefault()</script>`)(w, r)
		}
		return r.URL.Path == "/new"
	}
	n := start(t, s.setup("none"))
	prepared := n.prepare("A", 3).ok()
	n.observation = prepared.Observation
	n.stage(object{"kind": "play", "effect": prepared.Effect.ID}).fails("not_actionable", "go to the start page", "Thank you")
	s.want(1, "GET /new")
	n.navigate("/broken").fails("target_unreachable", "go to the start page", "Thank you", "!paused")

	down.Store(true)
	n.navigate("/broken").fails("target_unreachable", "paused: error")
	n.navigate("/new").fails("needs_person")
	s.want(0, "POST")
}
