package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"interlock/api"
	"interlock/internal/storage/store/storetest"
)

func (a *agent) later(e *api.Effect) *api.Effect {
	a.t.Helper()
	return a.call("commit_interface_action", object{"effect": e.ID, "later": true}).is(api.Queued).says("will not show it").Effect
}

// nth returns the ref of one of the controls whose line matches, in a fresh view.
func (a *agent) nth(pattern string, place int) string {
	a.t.Helper()
	view := a.observe(object{}).View
	found := regexp.MustCompile(pattern+`[^\n]*?\[ref=(\w+)\]`).FindAllStringSubmatch(view, -1)
	if len(found) <= place {
		a.t.Fatalf("no %s in:\n%s", pattern, view)
	}
	return found[place][1]
}

// saveLimit fills in the register's form, which is shown. Its boxes have no names.
func (a *agent) saveLimit(limit string) *api.Effect {
	a.t.Helper()
	return a.stage(object{"kind": "fill", "ref": a.nth("textbox", 0), "text": limit}, a.click(`button "Save"`)).held()
}

func (n *node) queueLimit(customer int, limit string) *api.Effect {
	n.t.Helper()
	n.navigate(fmt.Sprint("/customers/", customer)).ok()
	return n.later(n.saveLimit(limit))
}

func (n *node) approveAll(effects ...*api.Effect) {
	n.t.Helper()
	var choices []object
	for _, e := range effects {
		choices = append(choices, object{"id": e.ID, "digest": e.Digest})
	}
	n.wantStatus(200, "approver", "POST /v1/approvals", object{"effects": choices})
}

// awaitEffect returns an effect as its approver sees it, once it is in a state or has a reason.
func (n *node) awaitEffect(e *api.Effect, stateOrReason string) (now *api.Effect) {
	n.t.Helper()
	if !comesTrue(func() bool {
		now = &api.Effect{}
		must(0, json.Unmarshal([]byte(n.wantStatus(200, "approver", "GET /v1/effects/"+e.ID, nil)), now))
		return now.State == stateOrReason || now.Reason == stateOrReason
	}) {
		n.t.Fatalf("want %s, got %+v", stateOrReason, now)
	}
	return now
}

func TestQueuedWritesAreReplayedAfterARestart(t *testing.T) {
	t.Parallel()
	g := newRegister(t, 6)
	config := setup{place: storetest.Place{Dir: t.TempDir()}, flags: []string{"--allow", g.URL}}
	n := start(t, config)
	n.call("open_session", object{})
	var queued []*api.Effect
	for _, row := range []int{0, 1} { // the same button in two rows, with no new page between
		n.stage(object{"kind": "click", "ref": n.nth(`button "Delete"`, row)}).ok()
		queued = append(queued, n.later(n.stage(object{"kind": "dialog", "accept": true}).held()))
	}
	n.stage(object{"kind": "click", "ref": n.nth(`link "\d+ minutes`, 2)}).ok() // its form names the page that led to it
	queued = append(queued, n.later(n.saveLimit("300")), n.queueLimit(4, "400"), n.queueLimit(5, "500"))
	n.navigate("/customers/4").ok().says("!never_sent")
	n.stage(object{"kind": "fill", "ref": n.nth("textbox", 0), "text": "400"}, n.click(`button "Save"`)).fails("duplicate", queued[3].ID)
	n.navigate("/customers/6").ok()
	closed := n.commit(n.saveLimit("600600600")) // long, so that no time or port holds it by chance
	n.call("close_session", object{}).says(closed.ID+" has joined the queue", "!never_sent")
	must(0, n.cmd.Process.Kill())
	g.change(func(limits map[int]string) {
		limits[4] = "a colleague's"
		delete(limits, 5)
	})

	n = start(t, config)
	n.call("open_session", object{}).says("6 of your writes")
	g.want(0, "POST")
	n.approveAll(queued...)
	n.approve(closed, "limit", "650")
	if e := n.awaitEffect(closed, api.Verified); !e.Edited || e.ReplayedIn == "" {
		t.Errorf("got %+v", e)
	}
	for _, e := range queued[:3] {
		n.awaitEffect(e, api.Verified)
	}
	n.awaitEffect(queued[4], "not_replayed")
	changed := n.awaitEffect(queued[3], "drift")
	wantText(t, changed.Detail, `Limit was "100", and is now "a colleague's"`)
	g.holds(map[int]string{3: "300", 4: "a colleague's", 6: "650"})
	g.want(4, "POST")

	n.call("readback_target_state", object{}).says("2 queued, 4 verified", queued[3].ID+": queued; approval pending", "a colleague's")
	n.stage(object{"kind": "discard", "effect": queued[4].ID}).ok().is(api.Expired)
	n.approve(changed)
	n.readback(changed).is(api.Verified)
	g.holds(map[int]string{3: "300", 4: "400", 6: "650"})

	player := n.awaitEffect(closed, api.Verified).ReplayedIn
	n.try("observe_interface", object{"session": player}).says("error")
	wantText(t, n.trail(player), "600600600")
	n.wantStatus(200, "admin", "POST /v1/sessions/"+closed.Session+"/erase", nil)
	wantText(t, n.trail(player), "!600600600")
	n.cli("audit", "verify")
}

func TestTheWritesOfOnePressAreReplayedTogetherInAnAppOfOnePage(t *testing.T) {
	t.Parallel()
	g := newRegister(t, 2)
	n := allow(t, g.URL)
	var queued []*api.Effect
	for _, id := range []string{"1", "2"} {
		n.navigate("/app#/" + id).ok()
		n.stage(waitFor("Limit")).ok()
		for _, e := range n.stage(n.fill(`textbox "Limit"`, id+"50"), n.click(`button "Save"`), object{"kind": "wait"}).ok().Effects {
			queued = append(queued, n.later(&e))
		}
	}
	g.change(func(limits map[int]string) { limits[1] = "110" })
	if queued[0].Summary > queued[1].Summary { // the page made them at once
		queued[0], queued[1] = queued[1], queued[0]
	}
	n.approveAll(queued...)
	for _, e := range queued[2:] {
		n.readback(e)
	}
	n.awaitEffect(queued[0], "drift")
	g.holds(map[int]string{1: "110", 2: "250"})
	g.want(1, "PUT /notes/2")
	g.want(2, "PUT")
}

func TestAReplayWithNoSignInAsksForOne(t *testing.T) {
	t.Parallel()
	g := newRegister(t, 2)
	g.guarded = true
	n := allow(t, g.URL)
	session := n.call("open_session", object{}).Session
	p := n.signedIn()
	signIn := func(session, name string) {
		p.open(n.sessionPage(session)).click("button", "Take over").types(name, "Tab").types("a-long-password", "Enter")
		eventually(t, "the app has the sign-in", func() bool { return strings.Contains(fmt.Sprint(g.got("GET /")), "sid="+name) })
		p.click("button", "Hand back")
	}
	signIn(session, "ann")
	first, second := n.queueLimit(1, "150"), n.queueLimit(2, "250")
	n.call("close_session", object{})

	n.approveAll(first)
	player := n.awaitEffect(first, "needs_sign_in").ReplayedIn
	n.try("observe_interface", object{"session": player}).fails("not_found")
	p.open(n.url + "/console/effects/" + first.ID).sees("needs you to sign in").picture("queue-sign-in")
	signIn(player, "ann")
	n.awaitEffect(first, api.Verified)
	n.awaitEnd(player)

	n.approveAll(second)
	signIn(n.awaitEffect(second, "needs_sign_in").ReplayedIn, "bob")
	wantText(t, n.awaitEffect(second, "drift").Detail, "The sign-in was under one name")
	g.holds(map[int]string{1: "150", 2: "100"})
}

func TestAnApprovedWriteWaitsForAProcessThatCanPlayIt(t *testing.T) {
	t.Parallel()
	g, place := newRegister(t, 1), storetest.Place{Dir: t.TempDir()}
	n := start(t, setup{place: place, flags: []string{"--allow", g.URL}})
	e := n.queueLimit(1, "150")
	must(0, n.client.Close())

	other := serve(t, setup{place: place, flags: []string{"--allow", newSite(t).URL}})
	other.approve(e)
	wantText(t, other.awaitEffect(e, "no_player").Detail, "`interlock serve`", g.URL)
	other.signedIn().open(other.url + "/console/effects/" + e.ID).sees("no running Interlock can send it").picture("queue-no-player")
	g.want(0, "POST")
	serve(t, setup{place: place, flags: []string{"--allow", g.URL}})
	other.awaitEffect(e, api.Verified)
	g.holds(map[int]string{1: "150"})
}

func TestWhatCannotBeReplayedSaysSoWhenItIsCommitted(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", orderForm)
	n := start(t, setup{policy: policyFor(s.URL, 2, `mask: ["#q"]`)})
	e := n.order("/", "PO-1", "7").held()
	n.try("commit_interface_action", object{"effect": e.ID, "later": true}).fails("unsupported_action", "is masked").is(api.Staged)
	n.call("commit_interface_action", object{"effect": e.ID}).says("lost if the session ends")
	n.call("close_session", object{}).says("never sent")
	n.awaitEffect(e, api.Expired)
}

func TestALinkThatWritesIsHeldAgainInItsReplay(t *testing.T) {
	t.Parallel()
	s, label := newSite(t), make(chan string, 9)
	label <- "Delete"
	s.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		name := "More" // which would not be held
		select {
		case name = <-label:
		default:
		}
		html(`<table><tr><td>Acme<td><a href="/x?n=1">`+name+`</a></table>`)(w, r)
	})
	n := allow(t, s.URL)
	n.call("open_session", object{})
	e := n.later(n.stage(n.click(`link "Delete"`)).held())
	n.approve(e)
	if !comesTrue(func() bool { e = n.readback(e).Effect; return e.State != api.Queued || e.Reason != "" }) {
		t.Fatalf("got %+v", e)
	}
	if got := len(s.got("GET /x")); (got == 1) != (e.Sent == api.SentYes) || got > 1 {
		t.Errorf("the server got it %d times, of %+v", got, e)
	}
}

func TestAPatchWaitsWithNoReplay(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "notes.txt", "old\n", "other.txt", "old\n", "check.sh", "true\n")
	config := f.workspace(3, "")
	config.place.Dir = t.TempDir()
	n := start(t, config)
	var queued []*api.Effect
	for _, name := range []string{"notes.txt", "other.txt"} {
		n.call("open_session", object{})
		queued = append(queued, n.later(n.stage(writeFile(name, "new\n"), propose).held()))
	}
	must(0, n.cmd.Process.Kill())
	write(t, f.path("other.txt"), "a colleague's\n")
	n = start(t, config)
	n.approveAll(queued...)
	n.awaitEffect(queued[0], api.Verified)
	n.awaitEffect(queued[1], api.Denied)
	f.has(t, "notes.txt", "new\n", "other.txt", "a colleague's\n")
}

func TestAReplayOpensNoAddressThatWasHeld(t *testing.T) {
	t.Parallel()
	g := newRegister(t, 1)
	n := allow(t, g.URL)
	n.navigate("/customers/1").ok()
	n.navigate("/items/5/delete").held()
	e := n.later(n.saveLimit("150"))
	g.change(func(limits map[int]string) { limits[1] = "999" }) // so that every way is tried
	n.approve(e)
	n.awaitEffect(e, "drift")
	g.want(0, "GET /items")
}

func TestAnApproversEditShowsWhileItWaitsAndWhenItComesBack(t *testing.T) {
	t.Parallel()
	g, place := newRegister(t, 1), storetest.Place{Dir: t.TempDir()}
	config := setup{place: place, flags: []string{"--allow", g.URL}}
	n := start(t, config)
	e := n.queueLimit(1, "150")
	must(0, n.client.Close())
	n = serve(t, setup{place: place})
	page := n.url + "/console/effects/" + e.ID
	p := n.signedIn().open(page).fill("Limit", "175").click("button", "Approve & Submit").awaits("Changed by the approver").sees("175").picture("queue-edited")

	g.change(func(limits map[int]string) { limits[1] = "999" })
	serve(t, config)
	n.awaitEffect(e, "drift")
	p.open(page).sees(`value="175"`, "had edited it").picture("queue-came-back").click("button", "Approve & Submit")
	n.awaitEffect(e, api.Verified)
	g.holds(map[int]string{1: "175"})
	if view := p.open(page).view(); strings.Count(view, "Changed by the approver") != 1 {
		t.Errorf("only the limit was edited:\n%s", view)
	}
}
