package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"interlock/api"
	"interlock/internal/storage/store/storetest"
)

// beside starts another node on the same store, which knows the same keys.
func (n *node) beside(s setup) *node {
	s.place = n.place
	other := serve(n.t, s)
	other.keys = n.keys
	return other
}

// A visitor uses the console with no browser.
type visitor struct{ *http.Client }

func newVisitor() visitor { return visitor{&http.Client{Jar: must(cookiejar.New(nil))}} }

// get follows redirects. With a form, it posts.
func (v visitor) get(address string, form ...string) (status int, body string) {
	request := must(http.NewRequest(http.MethodGet, address, nil))
	if form != nil {
		request = must(http.NewRequest(http.MethodPost, address, strings.NewReader(strings.Join(form, "&"))))
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	response := must(v.Do(request))
	defer func() { _ = response.Body.Close() }()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

func (v visitor) wants(t *testing.T, want int, address string, form ...string) string {
	t.Helper()
	status, body := v.get(address, form...)
	if status != want {
		t.Fatalf("%s: got %d, want %d: %.3000s", address, status, want, body)
	}
	return body
}

func TestAnyNodeTakesAnyCall(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	owner := serve(t, s.setup("person"))
	other := owner.beside(setup{}) // with no policy, so it could open nothing itself
	session := owner.as("agent").open(object{}).session
	agent := other.as("agent")
	agent.session = session
	e := agent.commit(agent.play("A"))
	other.approve(e)
	agent.readback(e).is(api.Verified).says("Saved!")
	s.want(1, "POST")

	wantText(t, other.wantStatus(200, "agent", "POST /v1/tools/observe_interface", object{"session": session}), "Saved!")
	wantText(t, other.wantStatus(200, "agent", "POST /v1/tools/computer/anthropic", object{"session": session}), "image/")
	wantText(t, other.wantStatus(409, "agent", "POST /v1/tools/stage_interface_action", object{"session": session, "observation": 1, "actions": []object{presses("Tab")}}), "stale_observation")
	other.newKey("stranger", "agent")
	other.wantStatus(404, "stranger", "POST /v1/tools/observe_interface", object{"session": session})
	other.wantStatus(403, "agent", "POST /peer/local/"+session, object{"Method": "frame"})
	agent.call("close_session", object{})
	agent.try("observe_interface", object{}).fails("session_ended", "the agent closed it")

	agent.session = owner.as("agent").open(object{}).session
	held := agent.commit(agent.play("B"))
	_, _ = owner.cmd.Process.Kill(), owner.cmd.Wait()
	agent.try("observe_interface", object{}).fails("unavailable", "did not answer")
	agent.call("readback_target_state", object{"effect": held.ID, "wait": 0}).is(api.Staged).says("did not answer")
	s.want(1, "POST")
}

func TestAnyConsoleWatchesTakesOverAndRewinds(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", `<form method=post action=/orders><input autofocus name=ref aria-label=Reference></form>`)
	n := allow(t, s.URL)
	other := n.beside(setup{})
	session := n.navigate("/").Session
	n.stage(n.fill(`textbox "Reference"`, "first")).ok()
	page := other.sessionPage(session)
	signIn := func(key string) visitor {
		v := newVisitor()
		v.wants(t, 200, other.url+"/console/signin", "key="+key)
		return v
	}
	admin, auditor := signIn(n.key("admin")), signIn(n.key("auditor"))
	n.newKey("narrow", "approver", "--target", "elsewhere")
	signIn(n.key("narrow")).wants(t, 404, page+"/screen")
	auditor.wants(t, 403, page+"/take-over", "")

	wantText(t, admin.wants(t, 200, page+"/take-over", ""), "You have the controls")
	n.try("observe_interface", object{}).fails("needs_person")
	before := admin.wants(t, 200, page+"/screen")
	admin.wants(t, 200, page+"/input", "text=, then by hand")
	if before == admin.wants(t, 200, page+"/screen") { // no screenshot is stored meanwhile
		t.Error("the screen is not live")
	}
	admin.wants(t, 200, page+"/hand-back", "note=Carry on")
	n.observe(object{}).says("first, then by hand", "Carry on")

	var fill struct{ Seq int }
	_ = json.Unmarshal([]byte(regexp.MustCompile(`(?m)^.*"kind":"fill".*$`).FindString(n.cli("audit", "export", session))), &fill)
	other.wantStatus(200, "admin", "POST /v1/sessions/"+session+"/rewind", object{"seq": fill.Seq})
	fresh := regexp.MustCompile(`carry on in session (\w+)`).FindStringSubmatch(n.observe(object{}).text)[1]
	n.observe(object{"session": fresh}).says(`value="first"`)
	s.want(0, "POST")
}

func TestPlaywrightsOneBrowserIsFoundFromAnyNode(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	first := serve(t, asPlaywright(s.URL))
	second := first.beside(asPlaywright(s.URL))
	here, there := first.as("agent"), second.as("agent")
	here.call("browser_navigate", object{"url": s.page("/new", orderForm)})
	there.call("browser_snapshot", object{})
	there.call("browser_fill_form", object{"fields": []object{there.field("textbox", "Reference", "A-1")}})
	first.approve(here.call("browser_click", here.target(`button "Save"`)).held())
	there.call("browser_wait_for_outcome", object{}).says("Thank you")
	wantText(t, s.want(1, "POST")[0].body, "ref=A-1")
}

func TestANodeDrains(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	config := s.setup("person")
	config.flags, config.warm = []string{"--drain", "5m"}, true
	n := serve(t, config)
	agent := n.as("agent").open(object{})
	e := agent.commit(agent.play("A"))
	n.wantStatus(200, "", "GET /readyz", nil)
	_ = n.cmd.Process.Signal(syscall.SIGTERM)
	eventually(t, "it says that it is not ready", func() bool { status, _ := n.api("", "GET /readyz", nil); return status == 503 })
	n.wantStatus(200, "", "GET /healthz", nil)
	agent.try("open_session", object{}).fails("unavailable", "stopping")
	n.approve(e)
	agent.readback(e).is(api.Verified)
	agent.call("close_session", object{})
	if err := n.cmd.Wait(); err != nil {
		t.Errorf("with its last session closed: %v", err)
	}

	config.flags = []string{"--drain", "1ms"}
	hurried := n.beside(config)
	agent = hurried.as("agent").open(object{})
	e = agent.commit(agent.play("B"))
	_, _ = hurried.cmd.Process.Signal(syscall.SIGTERM), hurried.cmd.Wait()
	wantText(t, n.beside(setup{}).wantStatus(200, "approver", "GET /v1/effects/"+e.ID, nil), `"state":"queued"`)
	s.want(1, "POST")
	next := n.beside(config) // a declared write is replayed too, and read back at its source
	next.approve(e)
	if e = next.awaitEffect(e, api.Verified); e.VerifiedBy != "readback" {
		t.Errorf("got %+v", e)
	}
	s.want(2, "POST")
}

// failsToServe returns what `serve` says when it will not start.
func (n *node) failsToServe(flags ...string) string {
	n.t.Helper()
	var said syncBuffer
	cmd := n.command(append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)...)
	cmd.Stderr = &said
	if cmd.Start() != nil {
		n.t.Fatal("cannot run it")
	}
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	eventually(n.t, "it stops or serves", func() bool {
		return !isAlive(cmd.Process.Pid) && said.String() != "" || strings.Contains(said.String(), "console is at")
	})
	wantText(n.t, said.String(), "!console is at")
	return said.String()
}

func TestATenantStaysInItsRegion(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	in := func(flags ...string) setup { return setup{flags: append(flags, "--allow", s.URL)} }
	eu := serve(t, in("--region", "EU", "--tenant-region", "local=eu"))
	us := eu.beside(in("--region", "us"))
	us.as("agent").try("open_session", object{}).fails("unavailable", "bound to the region eu", "storage is us")
	s.want(0, "")
	eu.as("agent").open(object{})

	wantText(t, eu.failsToServe("--region", "us", "--tenant-region", "acme=eu"), `"acme" is bound`)
	wantText(t, eu.failsToServe("--evidence", s.URL+"/shots", "--tenant-region", "acme=eu"), "storage is undeclared")
	wantText(t, eu.failsToServe("--evidence", s.URL+"/shots", "--profile", "eu-portals"), "--region eu")
	wantText(t, eu.failsToServe("--tenant-region", "acme"), "TENANT=REGION")
	eu.beside(in("--tenant-region", "local=any"))
	us.as("agent").open(object{})
}

func TestFailedSignInsAreLimited(t *testing.T) {
	t.Parallel()
	n := serve(t, setup{})
	v, signIn, key, link := newVisitor(), n.url+"/console/signin", n.key("approver"), n.cli("console")
	for range 15 {
		v.wants(t, 200, signIn, "key="+key)
	}
	for _, guess := range [][]string{{signIn, "key=ilk_guess"}, {signIn + "?" + url.Values{"code": {"ilc_guess"}}.Encode()}} {
		eventually(t, "guessing is refused", func() bool { status, _ := newVisitor().get(guess[0], guess[1:]...); return status == 429 })
	}
	v.wants(t, 200, n.url+"/console/sessions")
	eventually(t, "a code that was refused meanwhile still works", func() bool {
		status, body := newVisitor().get(link)
		return status == 200 && strings.Contains(body, "Sign out")
	})
}

func TestAnEmptyDatabaseIsNoStore(t *testing.T) {
	t.Parallel()
	used, empty := serve(t, setup{}), storetest.Postgres(t)
	n := prepareNode(t, setup{place: storetest.Place{Dir: used.place.Dir, Database: empty.Database}}, "")
	for _, args := range [][]string{{"switch", "off", "writes"}, {"audit", "verify"}, {"restore", "--in-place"}} {
		wantText(t, n.refuses(args...), "no store")
	}
	empty.Exec(t, "CREATE TABLE schema_versions (as_pg_restore_would int)")
}

func TestANodeWithAnotherMasterKeyDoesNotStart(t *testing.T) {
	t.Parallel()
	first := serve(t, setup{place: storetest.Postgres(t)})
	second := prepareNode(t, setup{place: storetest.Place{Dir: t.TempDir(), Database: first.place.Database}}, "")
	wantText(t, second.refuses("doctor"), "cannot read the master key")
	write(t, filepath.Join(second.place.Dir, "master.key"), strings.Repeat("0", 64))
	wantText(t, second.refuses("serve", "--listen", "127.0.0.1:0"), "the master key does not open")
}
