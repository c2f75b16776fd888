package e2e

import (
	"encoding/json"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"interlock/api"
	"interlock/internal/core/authority"
)

// rewrite changes the running node's policy file, and waits until the node has judged it.
func (n *node) rewrite(text string) {
	n.t.Helper()
	judged := strings.Count(n.stderr.String(), "reloaded")
	write(n.t, n.cmd.Args[slices.Index(n.cmd.Args, "--policy")+1], text)
	eventually(n.t, "the policy is read again", func() bool { return strings.Count(n.stderr.String(), "reloaded") > judged })
}

func (n *node) release(state string) authority.Release {
	n.t.Helper()
	var list struct{ Releases []authority.Release }
	_ = json.Unmarshal([]byte(n.wantStatus(200, "auditor", "GET /v1/releases", nil)), &list)
	i := slices.IndexFunc(list.Releases, func(r authority.Release) bool { return r.State == state })
	if i < 0 {
		n.t.Fatalf("no release is %s: %+v", state, list)
	}
	return list.Releases[i]
}

func TestAPolicyReloadsAndVoidsWhatItTouches(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	approve := s.stallBaseline()
	config := s.setup("person")
	config.policy += "  wiki: {origins: ['" + s.URL + "'], level: 1}\n"
	n := start(t, config)
	untouched := n.call("open_session", object{"target": "wiki"}).Session
	n.call("open_session", object{"target": "app"})
	e := n.commit(n.play("A"))

	n.rewrite(strings.Replace(config.policy, "level: 3", "level: three", 1))
	wantText(t, n.stderr.String(), "the old one stays in force", "policy.yaml:5:")
	n.observe(object{})

	release := approve(n, e)
	n.rewrite(strings.Replace(config.policy, "minimum: 1", "minimum: 5", 1))
	release()
	n.try("observe_interface", object{}).fails("session_ended", "policy of app has changed")
	n.readback(e).is(api.Expired)
	s.want(0, "POST")

	n.observe(object{"session": untouched})
	n.call("open_session", object{"target": "app"})
	n.prepare("A", 3).fails("invalid_action", "minimum")
}

func TestOnlyAdmittedReleasesRunUnattended(t *testing.T) {
	long(t)
	t.Parallel()
	s := newShop(t)
	s.page("/mended", orderForm)
	config := s.setup("none")
	n := start(t, config)
	first, orders := n.release(authority.Admitted), 0
	wantRelease := func(want authority.Release, page string) {
		t.Helper()
		orders++
		visits := len(s.got("GET " + page))
		n.call("open_session", object{})
		e := n.commit(n.play(strings.Repeat("A", orders)))
		wantText(t, n.cli("receipt", "get", e.ID), `"release": "`+want.Digest)
		s.want(visits+1, "GET "+page)
	}
	mended := strings.Replace(config.policy, "url: /new", "url: /mended", 1)
	n.rewrite(mended)
	candidate := n.release(authority.Candidate)
	wantRelease(first, "/new")

	n.cli("release", "canary", candidate.Digest[:12], "--share", "50")
	ran := map[string]bool{}
	for range 40 {
		if session := n.call("open_session", object{"blank": true}).Session; len(ran) < 2 {
			ran[regexp.MustCompile(`"release":"(\w+)"`).FindStringSubmatch(n.trail(session))[1]] = true
		}
		if n.call("close_session", object{}); len(ran) == 2 {
			break
		}
	}
	if !ran[first.Digest] || !ran[candidate.Digest] {
		t.Errorf("a canary on half of the sessions ran %v", ran)
	}
	n.wantStatus(200, "admin", "POST /v1/releases/"+candidate.Digest+"/promote", nil)
	wantRelease(candidate, "/mended")

	held := n.play("held")
	n.cli("release", "rollback", candidate.Digest)
	n.try("commit_interface_action", object{"effect": held.ID})
	s.want(2, "POST")
	wantRelease(first, "/new")
	n.wantStatus(409, "admin", "POST /v1/releases/"+candidate.Digest+"/promote", nil)

	n.rewrite(strings.Replace(mended, "  app:", "  renamed:", 1))
	n.try("open_session", object{}).fails("switched_off")

	// A change of terms outdates the admitted release, so nothing runs until an admin admits the new one.
	n.rewrite(strings.Replace(config.policy, "maxLength: 40", "maxLength: 30", 1))
	n.try("open_session", object{}).fails("needs_person", "release promote "+n.release(authority.Candidate).Digest[:12])
	n.cli("release", "promote", n.release(authority.Candidate).Digest)
	n.call("open_session", object{})
}

func TestAPolicyThatMetAnOutageIsReloadedAfterIt(t *testing.T) {
	t.Parallel()
	config := newFolder(t, "check.sh", "true").workspace(3, "")
	n := opened(t, config)
	n.place.Exec(t, `CREATE TRIGGER full BEFORE INSERT ON audit_records BEGIN SELECT RAISE(ABORT, 'disk full'); END`)
	n.rewrite(strings.Replace(config.policy, "level: 3", "level: 2", 1))
	wantText(t, n.stderr.String(), "once the store works", "disk full")
	n.place.Exec(t, "DROP TRIGGER full")
	eventually(t, "it is reloaded", func() bool { return strings.Contains(n.stderr.String(), "was reloaded") })
	n.try("observe_interface", object{}).fails("session_ended", "policy of app has changed")
}

func TestANewBuildIsACandidate(t *testing.T) {
	long(t)
	t.Parallel()
	s := newShop(t)
	n := serve(t, s.setup("none"))
	n.binary = filepath.Join(t.TempDir(), "interlock")
	if out, err := exec.Command("go", "build", "-ldflags=-w -buildid=upgraded", "-o", n.binary, "../cmd/interlock").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	n.runCSV("reference,quantity\nA,1\n").ends(1, "runs only admitted releases")
	s.want(0, "")
	old := n.as("agent").open(object{"blank": true})
	n.cli("release", "promote", n.release(authority.Candidate).Digest)
	old.try("observe_interface", object{}).fails("session_ended", "is not admitted")
	n.runCSV("reference,quantity\nA,1\n").ends(0)
	n.as("agent").try("open_session", object{}).fails("needs_person", "retired")
}

func TestAnAdminAddsAnOriginToALiveSession(t *testing.T) {
	t.Parallel()
	s, elsewhere := newShop(t), newSite(t)
	n := start(t, s.setup("none"))
	n.navigate(elsewhere.URL).fails("destination_denied")
	n.wantStatus(404, "admin@other", "POST /v1/origins", object{"target": "app", "origin": elsewhere.URL})
	n.wantStatus(422, "admin", "POST /v1/origins", object{"target": "app", "origin": "*.com"})
	id := idIn(n.wantStatus(200, "admin", "POST /v1/origins", object{"target": "app", "origin": elsewhere.URL}))
	n.navigate(elsewhere.URL + "/page").ok()

	n.commit(n.play("A"))
	n.prepare("B", 3)
	n.order("/new", "B", "4").fails("drift")
	report := n.cli("report", "--policy", n.cmd.Args[slices.Index(n.cmd.Args, "--policy")+1])
	wantText(t, report, "added    origin "+elsewhere.URL, "1 sessions, 2 effects, 1 verified", "1 effects, 50.0%", "Order desk", "retire   Never.")

	n.cli("origin", "remove", id)
	n.navigate(elsewhere.URL + "/page").fails("destination_denied")
	elsewhere.want(1, "GET /page")
}

func TestRemovingAnOriginVoidsAWriteToIt(t *testing.T) {
	t.Parallel()
	s, elsewhere := newSite(t), newSite(t)
	n := start(t, setup{policy: policyFor(s.URL, 2, "")})
	id := idIn(n.wantStatus(200, "admin", "POST /v1/origins", object{"target": "app", "origin": elsewhere.URL}))
	var streams atomic.Int32
	elsewhere.HandleFunc("GET /events", func(w http.ResponseWriter, r *http.Request) {
		streams.Add(1)
		defer streams.Add(-1)
		w.Header().Set("Content-Type", "text/event-stream")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	form := `<script>new EventSource("/events")</script><iframe name="answer"></iframe>` + strings.Replace(orderForm, "<form", `<form target="answer"`, 1)
	held := n.commit(n.order(elsewhere.page("/new", form), "A", "1").held())
	eventually(t, "the stream opens", func() bool { return streams.Load() == 1 })
	n.cli("origin", "remove", id)
	eventually(t, "the stream is cut", func() bool { return streams.Load() == 0 })
	_, said := n.api("approver", "POST /v1/effects/"+held.ID+"/approve", approval(held))
	wantText(t, said, "no longer an origin")
	elsewhere.want(0, "POST")

	wantText(t, n.wantStatus(200, "admin", "POST /v1/switches", object{"scope": "writes", "value": "App"}), "check the spelling")
	wantText(t, n.wantStatus(200, "admin", "POST /v1/switches", object{"scope": "writes", "value": "app"}), "!warning")
}

func TestAMisspeltSwitchIsPointedOut(t *testing.T) {
	t.Parallel()
	n := start(t, setup{policy: policyFor("https://shop.test", 2, "account: robot")})
	n.cli("key", "create", "--name", "laptop", "--role", "agent")
	for _, c := range []struct{ scope, wrong, right string }{
		{"account", "robto", "app/robot"},
		{"destination", "shpo.test", "shop.test"},
		{"identity", "loacl agent", "local agent"},
		{"credential", "lapotp", "laptop"},
	} {
		wantText(t, n.wantStatus(200, "admin", "POST /v1/switches", object{"scope": c.scope, "value": c.wrong}), "check the spelling")
		wantText(t, n.wantStatus(200, "admin", "POST /v1/switches", object{"scope": c.scope, "value": c.right}), "!warning")
	}
}

func TestDenyRulesAndTypingLists(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/new", orderForm+`<label>Notes <input></label><button>Export all</button>`)
	n := start(t, setup{policy: policyFor(s.URL, 2, `
typing: [Reference, Quant*]
deny:
  - {name: large, request: 'request.write && request.fields.qty.exists(q, int(q) > 100)'}
  - {name: exports, action: 'action.name.startsWith("Export")'}`)})
	n.order("/new", "A", "101").fails("prohibited", "rule large denies")
	n.order("/new", "A", "many").fails("prohibited", "could not be evaluated")
	n.stage(n.click(`button "Export all"`)).fails("prohibited", "exports")
	n.stage(n.fill(`textbox "Notes"`, "x")).fails("level_denied", "Reference")
	n.stage(n.click(`textbox "Notes"`), object{"kind": "press", "key": "x"}).fails("level_denied").says(`!value="x"`)

	e := n.commit(n.order("/new", "A", "100").held())
	n.wantStatus(403, "approver", "POST /v1/effects/"+e.ID+"/approve", approval(e, "qty", "500"))
	s.want(0, "POST")
	n.approve(e)
	s.want(1, "POST")
	wantText(t, n.trail(e.Session), `"class":"unknown"`, `"class":"reversible"`, `"rule":"large"`, `"rule":"typing"`)
}

// The profile's own hosts are never contacted: a loopback site is added, and the proxy would show any other request.
func TestTheEUPortalsProfile(t *testing.T) {
	t.Parallel()
	s, proxy := newSite(t), newSite(t)
	n := start(t, setup{flags: []string{"--profile", "eu-portals"}, env: []string{"HTTPS_PROXY=" + proxy.URL, "HTTP_PROXY=" + proxy.URL, "NO_PROXY=", "no_proxy="}})
	opened := n.call("open_session", object{})
	if opened.URL != "about:blank" || opened.Limits.Actions != 100 {
		t.Errorf("it opened on %q, with %+v", opened.URL, opened.Limits)
	}
	n.navigate(s.URL).fails("destination_denied")
	n.wantStatus(200, "admin", "POST /v1/origins", object{"target": "eu-portals", "origin": s.URL})
	n.order(s.page("/new", orderForm), "A", "1").held()
	befores := regexp.MustCompile(`"before":"(\w+)"`).FindAllString(n.trail(opened.Session), -1)
	if len(slices.Compact(befores)) < 3 {
		t.Errorf("two fills and a click had the screenshots %q", befores)
	}
	n.stage(n.on("paste", `textbox "Reference"`, nil)).fails("level_denied")
	s.want(0, "POST")
	proxy.want(0, "")

	out, _ := exec.Command(binary, "serve", "--profile", "eu-portals", "--database", "postgres:///none?host=/nonexistent").CombinedOutput()
	wantText(t, string(out), "--region eu")
}
