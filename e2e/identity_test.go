package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"interlock/api"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// newKey makes a key that api and as can use by its name.
func (n *node) newKey(name, role string, flags ...string) string {
	n.keys[name] = n.cli(append([]string{"key", "create", "--name", name, "--role", role}, flags...)...)
	return name
}

// as connects an agent over HTTP.
func (n *node) as(who string) *agent {
	return connect(n.t, &sdk.StreamableClientTransport{Endpoint: n.url + "/mcp", HTTPClient: &http.Client{Transport: bearer(n.key(who))}})
}

func (a *agent) open(args object) *agent {
	a.t.Helper()
	a.session = a.call("open_session", args).Session
	return a
}

func TestAnAgentGetsOnlyWhatItAndItsUserMayBothDo(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	config := s.setup("none")
	config.policy += "      other: {request: POST /other}\n    account: robot\n  payroll: {origins: ['" + s.URL + "'], level: 2}\n"
	n := serve(t, config)
	n.newKey("reader", "user", "--level", "1")
	n.newKey("clerk", "user", "--level", "2", "--target", "app", "--operation", "order")
	n.newKey("stranger", "user")
	a := n.as(n.newKey("assistant", "agent", "--for", "reader", "--for", "clerk"))

	a.try("open_session", object{"target": "app"}).fails("forbidden", "reader, clerk")
	a.try("open_session", object{"target": "app", "user": "stranger"}).fails("forbidden")
	a.try("open_session", object{"target": "payroll", "user": "clerk"}).fails("not_found", "Use one of: app.")
	a.try("open_session", object{"target": "app", "user": "clerk", "account": "root"}).fails("forbidden", "!robot")
	n.as("agent@other").try("open_session", object{"target": "app"}).fails("not_found", "!payroll")
	n.as(n.newKey("narrow", "agent", "--target", "payroll")).try("open_session", object{"target": "app"}).fails("not_found")
	s.want(0, "")

	a.open(object{"target": "app", "user": "reader"}).order("/new", "A", "1").fails("level_denied")
	readers := a.session
	a.prepare("A", 1).fails("level_denied")

	a.open(object{"user": "clerk"}).try("prepare_interface_action", object{"operation": "other", "operation_id": "1", "params": object{}}).fails("level_denied")
	e := a.commit(a.play("A"))
	s.want(0, "POST")
	if e.Approval != api.ApprovalPending {
		t.Fatalf("at level 2, an unattended operation is %+v", e)
	}
	n.as("agent").try("readback_target_state", object{"effect": e.ID}).fails("not_found")
	n.newKey("outsider", "approver", "--target", "payroll")
	n.wantStatus(404, "outsider", "POST /v1/effects/"+e.ID+"/approve", approval(e))
	wantText(t, n.wantStatus(200, "outsider", "GET /v1/effects", nil), "!"+e.ID)
	n.wantStatus(404, n.newKey("inspector", "auditor", "--target", "payroll"), "GET /v1/sessions/"+e.Session+"/events", nil)
	n.approve(e)
	a.readback(e).is(api.Verified)
	wantText(t, n.cli("receipt", "get", e.ID), `"name": "clerk"`, `"name": "assistant"`)

	n.wantStatus(403, "clerk", "POST /v1/sessions/"+readers+"/erase", nil)
	n.wantStatus(200, "reader", "POST /v1/sessions/"+readers+"/erase", nil)
}

func TestARevokedKeyVoidsWhatRestsOnIt(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	approve := s.stallBaseline()
	n := serve(t, s.setup("person"))
	for _, revoked := range []string{"user", "agent", "approver"} {
		n.newKey("user", "user")
		n.newKey("approver", "approver")
		a := n.as(n.newKey("agent", "agent", "--for", "user")).open(object{})
		e := a.commit(a.play("A"))
		release := approve(n, e)
		n.wantStatus(200, "admin", "DELETE /v1/keys/"+revoked, nil)
		release()
		eventually(t, "the effect has ended", func() bool { return len(n.effects(api.Staged)) == 0 })
		s.want(0, "POST")
		n.wantStatus(401, revoked, "GET /v1/effects", nil)
		for _, name := range slices.DeleteFunc([]string{"user", "agent", "approver"}, func(name string) bool { return name == revoked }) {
			n.cli("key", "revoke", name)
		}
	}

	console := newPerson(t).open(n.url+"/console/").fill("Or use an approver's key", n.keys[n.newKey("leaver", "approver")]).click("button", "Sign in").sees("Inbox")
	n.cli("key", "revoke", "leaver")
	console.open(n.url+"/console/").sees("Sign in", "!Waiting for you")

	n.newKey("brief", "auditor", "--expires", "1ms")
	n.newKey("lasting", "auditor", "--expires", "90d")
	n.wantStatus(401, "brief", "GET /v1/effects", nil)
	wantText(t, n.cli("key", "list"), "lasting", "!brief", "!leaver", "!ilk_")
}

func TestLevelFourNeedsAGrantAndAWatcher(t *testing.T) {
	t.Parallel() // it waits out the watcher's lease
	s := newShop(t)
	config := s.setup("person")
	config.policy = strings.NewReplacer("level: 3", "level: 4", "reversible: true", "level: 4").Replace(config.policy)
	n := start(t, config)
	session := "POST /v1/sessions/" + n.call("open_session", object{}).Session
	n.prepare("A", 3).fails("level_denied", "no grant")
	n.wantStatus(422, "admin", session+"/grant", object{"rollback_plan": " "})
	n.wantStatus(422, "admin", session+"/grant", object{"rollback_plan": "Cancel it.", "seconds": 1801})
	n.wantStatus(200, "admin", session+"/grant", object{"rollback_plan": "Cancel it."})
	n.wantStatus(409, "admin", session+"/grant", object{"rollback_plan": "For longer."})
	n.prepare("A", 3).fails("level_denied", "no one is watching")

	var shown syncBuffer
	watcher := n.command("grant", strings.TrimPrefix(session, "POST /v1/sessions/"))
	watcher.Stderr = &shown
	if watcher.Start() != nil {
		t.Fatal("cannot watch")
	}
	eventually(t, "the watcher is there", func() bool { return strings.Contains(shown.String(), "grant.watched") })
	e := n.commit(n.play("A"))
	n.approve(e)
	n.readback(e).is(api.Verified)
	eventually(t, "the watcher sees the send", func() bool { return strings.Contains(shown.String(), "effect.committing") })

	e = n.commit(n.play("B"))
	_, _ = watcher.Process.Kill(), watcher.Wait()
	eventually(t, "the grant lapses", func() bool { return n.prepare("B", 3).Error != nil })
	n.wantStatus(403, "approver", "POST /v1/effects/"+e.ID+"/approve", approval(e))
	s.want(1, "POST")

	session = "POST /v1/sessions/" + n.call("open_session", object{}).Session
	n.wantStatus(200, "admin", session+"/grant", object{"rollback_plan": "Cancel it.", "seconds": 1})
	eventually(t, "the grant runs out", func() bool { status, _ := n.api("admin", session+"/watch", nil); return status == 404 })
	n.prepare("C", 3).fails("level_denied", "run out")
}
