package e2e

import (
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"interlock/api"

	"github.com/creack/pty"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const passphrase = "four unrelated words here"

var setupLink = regexp.MustCompile(`http://\S+/console/setup\?code=\S+`)

// byDefault takes away the trust that the other tests ask for. Its browser only notes the address that it is given.
func byDefault(t *testing.T, s setup) (_ setup, opened func() string) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "browser"), []byte("#!/bin/sh\necho \"$1\" >>\"$0.log\"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	s.env = append(s.env, "INTERLOCK_TRUST_DATA_FOLDER=", "BROWSER="+filepath.Join(dir, "browser"))
	return s, func() string {
		text, _ := os.ReadFile(filepath.Join(dir, "browser.log"))
		return setupLink.FindString(string(text))
	}
}

// startUnderAClient puts a shell in the agent's place, so that the test's own commands do not descend from the agent.
func startUnderAClient(t *testing.T, s setup) *node {
	n := prepareNode(t, s, "mcp")
	n.cmd.Path, n.cmd.Args = must(exec.LookPath("sh")), append([]string{"sh", "-c", `cat | "$@"; exit`, "sh"}, n.cmd.Args...)
	n.agent = connect(t, &sdk.CommandTransport{Command: n.cmd})
	n.awaitURL()
	return n
}

// atTerminal runs a command on a terminal, types a line if it is asked for one, and returns all that was shown.
func atTerminal(t *testing.T, cmd *exec.Cmd, typed string) string {
	t.Helper()
	cmd.Env = append(cmd.Env, "BROWSER=true")
	terminal := must(pty.Start(cmd))
	defer func() { _ = terminal.Close() }()
	var shown syncBuffer
	done := make(chan struct{})
	go func() {
		_, _ = io.Copy(&shown, terminal)
		close(done)
	}()
	if typed != "" {
		eventually(t, "the command asks", func() bool { return strings.HasSuffix(shown.String(), ": ") })
		must(terminal.WriteString(typed + "\n"))
	}
	<-done
	_ = cmd.Wait() // what it showed says how it ended
	return shown.String()
}

func (n *node) localConsole() string {
	return strings.Replace(n.url, "127.0.0.1", "localhost", 1) + "/console"
}

func (n *node) becomeOwner(link string) visitor {
	n.t.Helper()
	v := newVisitor()
	v.wants(n.t, 200, link)
	v.wants(n.t, 200, n.localConsole()+"/setup", "passphrase="+url.QueryEscape(passphrase), "again="+url.QueryEscape(passphrase))
	return v
}

func (n *node) oneTimeCode(owner visitor) string {
	return regexp.MustCompile(`ilc_\w+`).FindString(owner.wants(n.t, 200, n.localConsole()+"/access", ""))
}

func (n *node) pendingOrder(s *site, reference string) *api.Effect {
	n.t.Helper()
	return n.commit(n.order(s.URL+"/new", reference, "1").held())
}

func TestANewUserSetsAPassphraseAndApproves(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	config, opened := byDefault(t, setup{flags: []string{"--allow", s.URL}})
	n := start(t, config)
	held := n.order(s.URL+"/new", "A-1", "1").held()
	e := n.call("commit_interface_action", object{"effect": held.ID}).says("notice needs_owner", "opened in the user's browser").Effect
	eventually(t, "the browser is opened", func() bool { return opened() != "" })

	p := newPerson(t).open(e.ApprovalURL).picture("no-owner").sees("no owner yet").open(opened()).picture("setup")
	newVisitor().wants(t, 401, opened()) // an agent may find it in the browser's command line
	p.fill("Passphrase", passphrase).fill("The same again", "a slip of the finger").click("button", "Set the passphrase").sees("differ")
	p.fill("Passphrase", passphrase).fill("The same again", passphrase).click("button", "Set the passphrase")
	s.want(0, "POST")
	p.click("button", "Approve & Submit")
	n.readback(e).says("sent yes", "!needs_owner")
	s.want(1, "POST")
	wantText(t, n.transcript.String()+n.stderr.String(), "!ilo_")

	p.open(e.ApprovalURL).sees("A-1").click("link", "Access").click("button", "Get a code").picture("access").click("button", "Sign out")
	p.open(e.ApprovalURL).picture("sign-in").fill("The owner's passphrase", "not the passphrase").click("button", "Sign in as the owner").sees("not the owner's passphrase")
	p.fill("The owner's passphrase", passphrase).click("button", "Sign in as the owner").sees("A-1")
}

func TestTheFirstLinkComesByElicitationFromTheOldestProcessAlone(t *testing.T) {
	t.Parallel()
	for _, revision := range []string{"2026-07-28", "2025-11-25"} {
		s := newShop(t)
		config, opened := byDefault(t, setup{flags: []string{"--allow", s.URL}})
		var offered atomic.Pointer[sdk.ElicitParams]
		client := opensPages(func(prompt *sdk.ElicitParams) (string, error) {
			offered.Store(prompt)
			return "decline", nil
		})
		first := startOver(t, config, "stdio", revision, client)
		config.place = first.place
		second := startOver(t, config, "stdio", revision, client) // as the agent could, to be its own client

		e := second.pendingOrder(s.site, "B")
		newVisitor().wants(t, 403, second.url+"/console/setup/open", "")
		if prompt := offered.Load(); prompt.URL != e.ApprovalURL || prompt.ElicitationID == "" || opened() != "" {
			t.Fatalf("the second process offered %+v and opened %q", prompt, opened())
		}
		first.pendingOrder(s.site, "A")
		first.becomeOwner(offered.Load().URL).wants(t, 200, second.localConsole()+"/effects/"+e.ID)
		wantText(t, first.transcript.String(), "needs_owner", "!ilo_")
	}
}

// All that this does, an agent with a shell as the same user can do.
func TestAShellCannotDecideOrLoosen(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	config, opened := byDefault(t, setup{policy: policyFor(s.URL, 2, "")})
	n := start(t, config)
	policy := n.cmd.Args[len(n.cmd.Args)-3]
	trusting := serve(t, setup{place: n.place, flags: []string{"--policy", policy, "--tenant-region", "acme=eu"}})
	n.key("admin")
	trusting.keys = n.keys
	folderLink := func() string { return trusting.cli("console", "--listen", strings.TrimPrefix(trusting.url, "http://")) }
	early := newVisitor()
	early.wants(t, 200, folderLink())
	newVisitor().wants(t, 403, strings.Replace(folderLink(), trusting.url, n.url, 1))

	e := n.pendingOrder(s.site, "A")
	n.cli("session", "pause", e.Session)
	stop := regexp.MustCompile(`k_\w+`).FindString(n.cli("switch", "off", "destination", "https://other.example"))
	tryEverything := func(refusal string) {
		t.Helper()
		for _, via := range []*node{n, trusting} {
			for route, body := range map[string]any{
				"POST /v1/effects/" + e.ID + "/approve":      approval(e),
				"POST /v1/effects/" + e.ID + "/reject":       nil,
				"POST /v1/sessions/" + e.Session + "/resume": nil,
				"POST /v1/sessions/" + e.Session + "/erase":  nil,
				"POST /v1/sessions/" + e.Session + "/rewind": object{"seq": 1},
				"POST /v1/sessions/" + e.Session + "/grant":  object{"rollback_plan": "None"},
				"POST /v1/origins":                           object{"target": "app", "origin": "https://other.example"},
				"DELETE /v1/switches/" + stop:                nil,
			} {
				via.wantStatus(403, "admin", route, body)
			}
			for _, page := range []string{"/effects/" + e.ID + "/approve", "/sessions/" + e.Session + "/take-over"} {
				if status, body := early.get(via.url+"/console"+page, "digest="+e.Digest); status != 401 && status != 403 {
					t.Errorf("%s: got %d: %.2000s", page, status, body)
				}
			}
		}
		for _, command := range [][]string{
			{"switch", "lift", stop},
			{"origin", "add", "app", "https://other.example", "--policy", policy},
			{"grant", e.Session, "--rollback", "None"},
			{"release", "promote", "000000000000"},
			{"retention", "--records", "30"},
		} {
			wantText(t, n.refuses(command...), refusal)
			wantText(t, n.refuses(append(command, "--trust-data-folder", "--admin-key", n.key("admin"))...), "owner")
		}
		wantText(t, n.refuses("serve", "--listen", "127.0.0.1:0", "--tenant-region", "acme=any"), refusal)
		wantText(t, n.refuses("session", "resume", e.Session), "owner")
		newVisitor().wants(t, 403, n.url+"/console/signin", "key="+n.key("admin"))
		newVisitor().wants(t, 401, n.url+"/console/setup", "passphrase=chosen+by+the+agent", "again=chosen+by+the+agent")
		wantText(t, n.cli("console")+atTerminal(t, n.command("console"), ""), "!code=")
		wantText(t, n.refuses("owner", "setup")+n.refuses("owner", "reset"), "only for a person")
		wantText(t, atTerminal(t, n.command("owner", "reset"), ""), "started by the agent")
		s.want(0, "POST")
	}
	tryEverything("there is none yet")

	eventually(t, "the browser is opened", func() bool { return opened() != "" })
	owner := n.becomeOwner(opened())
	tryEverything("needs Interlock's owner, or an admin")
	wantText(t, n.refuses("key", "create", "--name", "mine", "--role", "approver"), "needs Interlock's owner")
	wantText(t, n.refuses("serve", "--listen", "127.0.0.1:0", "--trust-data-folder"), "this store has an owner")
	wantText(t, n.refuses("serve", "--listen", "127.0.0.1:0", "--oidc-issuer", s.URL, "--oidc-client-id", "x", "--oidc-role", "x=admin"), "this store has an owner")

	// The owner can, and so can those they let in.
	code := n.oneTimeCode(owner)
	n.keys["let in"] = n.cli("key", "create", "--name", "clerk", "--role", "admin", "--admin-key", code)
	wantText(t, n.refuses("switch", "lift", stop, "--admin-key", code), "used")
	n.cli("switch", "lift", stop, "--admin-key", n.keys["let in"])
	wantText(t, atTerminal(t, n.command("session", "resume", e.Session), "not the passphrase"), "not the owner's passphrase")
	wantText(t, atTerminal(t, n.command("session", "resume", e.Session), passphrase), "running")
	agreed := serve(t, setup{place: n.place, env: []string{"INTERLOCK_ADMIN_KEY=" + n.keys["let in"]}})
	agreed.keys = n.keys
	wantText(t, agreed.wantStatus(403, "let in", "POST /v1/effects/"+e.ID+"/approve", approval(e)), "does not trust the data folder")
	n.wantStatus(200, "let in", "POST /v1/effects/"+e.ID+"/approve", approval(e))
	s.want(1, "POST")

	// Stopping needs no proof.
	n.wantStatus(200, "admin", "POST /v1/switches", object{"scope": "writes"})
	n.cli("key", "revoke", "clerk")
	n.cli("session", "stop", e.Session)
}

func TestATableApprovedFromTheFolderCountsOnlyWhereThatIsTrusted(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	trusting := start(t, s.setup("person"))
	row := func() object {
		return object{"operation": "order", "operation_id": "A", "params": object{"reference": "A", "quantity": 3}}
	}
	ahead := row()
	ahead["ahead"] = true
	trusting.approve(trusting.call("prepare_interface_action", ahead).Effect)

	config, _ := byDefault(t, s.setup("person"))
	config.place = trusting.place
	n := start(t, config)
	e := n.call("prepare_interface_action", row()).Effect
	n.stage(object{"kind": "play", "effect": e.ID})
	n.try("commit_interface_action", object{"effect": e.ID}).fails("conflict", "only access to the data folder")
	s.want(0, "POST")
}

func TestAResetEndsAllThatAFalseOwnerCouldGain(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	config, _ := byDefault(t, setup{flags: []string{"--allow", s.URL}})
	n := startUnderAClient(t, config)
	owner := n.becomeOwner(setupLink.FindString(atTerminal(t, n.command("console"), "")))
	n.keys["let in"] = n.cli("key", "create", "--name", "clerk", "--role", "approver", "--admin-key", n.oneTimeCode(owner))
	e := n.pendingOrder(s.site, "A")
	owner.wants(t, 200, n.localConsole()+"/sessions/"+e.Session+"/take-over", "")
	owner.wants(t, 200, n.localConsole()+"/sessions/"+e.Session+"/hand-back", "hours=24")
	wantText(t, owner.wants(t, 200, n.localConsole()+"/controls"), "Kept sign-ins")
	e = n.pendingOrder(s.site, "B")

	wantText(t, atTerminal(t, n.command("owner", "reset"), "no"), "nothing was reset")
	link := setupLink.FindString(atTerminal(t, n.command("owner", "reset"), "reset"))
	wantText(t, owner.wants(t, 401, n.localConsole()+"/"), "The owner was reset on")
	n.readback(e).is(api.Expired).says("owner_reset")
	n.try("observe_interface", object{}).fails("session_ended")

	wantText(t, n.becomeOwner(link).wants(t, 200, n.localConsole()+"/controls"), "!Kept sign-ins")
	n.call("open_session", object{})
	e = n.pendingOrder(s.site, "C")
	n.wantStatus(403, "let in", "POST /v1/effects/"+e.ID+"/approve", approval(e))
	s.want(0, "POST")
	n.cli("audit", "verify")
}

func TestAKeptSignInServesOnlyThePolicyThatItWasKeptUnder(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.HandleFunc("GET /welcome", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Set-Cookie", "who=the-person; HttpOnly") })
	under := func(more string) setup {
		config, _ := byDefault(t, setup{policy: policyFor(s.URL, 2, "take_over: {sign_in: true}\n"+more)})
		return config
	}
	n := startUnderAClient(t, under(""))
	owner := n.becomeOwner(setupLink.FindString(atTerminal(t, n.command("owner", "setup"), "")))
	page := n.localConsole() + "/sessions/" + n.navigate(s.URL+"/welcome").Session
	owner.wants(t, 200, page+"/take-over", "")
	owner.wants(t, 200, page+"/hand-back", "hours=24")

	for path, c := range map[string]struct{ more, cookie string }{"/same": {"", "who=the-person"}, "/looser": {"popups: true", ""}} {
		config := under(c.more)
		config.place = n.place
		start(t, config).navigate(s.URL + path).ok()
		if got := s.want(1, "GET "+path)[0].header.Get("Cookie"); got != c.cookie {
			t.Errorf("%s: the server got the cookie %q", path, got)
		}
	}
}

func TestADetachedTerminalGetsNoSetupLink(t *testing.T) {
	t.Parallel()
	config, _ := byDefault(t, setup{flags: []string{"--allow", newSite(t).URL}})
	n := start(t, config)
	cmd := n.command("owner", "setup")
	// The shell that started it is gone by the time it runs, so init has adopted it.
	const detach = `exec 3<&0; trap '' HUP; (from=$BASHPID; sh -c 'while [ "$(cut -d" " -f4 /proc/$$/stat)" = "$0" ]; do sleep 0.05; done; "$@" <&3; echo ended' $from "$@" &); read -r`
	cmd.Path, cmd.Args = must(exec.LookPath("bash")), append([]string{"bash", "-c", detach, "bash"}, cmd.Args...)
	terminal := must(pty.Start(cmd))
	defer func() { _, _ = terminal.Close(), cmd.Process.Kill(); _ = cmd.Wait() }()
	var shown syncBuffer
	go func() { _, _ = io.Copy(&shown, terminal) }()
	eventually(t, "the command ends", func() bool { return strings.Contains(shown.String(), "ended") })
	wantText(t, shown.String(), "started by the agent", "!code=")
}

func TestAPageOnAnotherPortCannotUseTheOwnersCookie(t *testing.T) {
	t.Parallel()
	s, agents := newShop(t), newSite(t)
	config, opened := byDefault(t, setup{flags: []string{"--allow", s.URL}})
	n := start(t, config)
	e := n.pendingOrder(s.site, "A")
	eventually(t, "the browser is opened", func() bool { return opened() != "" })
	p := newPerson(t).open(opened()).fill("Passphrase", passphrase).fill("The same again", passphrase).click("button", "Set the passphrase")
	p.open(strings.Replace(agents.URL, "127.0.0.1", "localhost", 1) + "/console/effects") // a link that the agent gave as approval_url

	taken := must(http.ParseCookie(agents.want(1, "GET /console")[0].header.Get("Cookie")))[0]
	untied, _, _ := strings.Cut(taken.Value, ".")
	for _, value := range []string{taken.Value, untied} {
		thief := newVisitor()
		thief.Jar.SetCookies(must(url.Parse(n.localConsole())), []*http.Cookie{{Name: taken.Name, Value: value}})
		thief.wants(t, 401, n.localConsole()+"/effects/"+e.ID+"/approve", "digest="+e.Digest, "browser_key=guessed")
		thief.wants(t, 401, n.localConsole()+"/access", "")
		thief.wants(t, 401, n.localConsole()+"/setup", "passphrase=chosen+by+the+agent", "again=chosen+by+the+agent")
	}
	if squatter, err := net.Listen("tcp", strings.Replace(n.url, "http://127.0.0.1", "[::1]", 1)); err == nil {
		t.Errorf("another program can answer for localhost, at %s", squatter.Addr())
		_ = squatter.Close()
	}
	s.want(0, "POST")

	p.open(e.ApprovalURL).click("link", "Access").click("link", "Change the passphrase, or add a passkey")
	p.fill("Passphrase", passphrase+"!").fill("The same again", passphrase+"!").click("button", "Set the passphrase")
	p.open(e.ApprovalURL).click("button", "Approve & Submit")
	n.readback(e)
	s.want(1, "POST")
}
