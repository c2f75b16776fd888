package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"interlock/api"
)

// poster is a script whose post(path, body) sends JSON, and shows the answer.
const poster = `<p id=out></p><script>const post = (path, body) => fetch(path, {method: 'POST', headers: {'Content-Type': 'application/json'}, body: JSON.stringify(body)})
	.then(async r => { out.append(r.ok ? await r.text() : 'No results'); return r })</script>`

// passRead lets a held request through as a read. More is the rest of the body.
func (n *node) passRead(status int, who string, e *api.Effect, more object) string {
	n.t.Helper()
	more["digest"] = e.Digest
	return n.wantStatus(status, who, "POST /v1/effects/"+e.ID+"/read", more)
}

// rpcSite reads and writes by POST to one address, with a token and a time in each request.
func rpcSite(t *testing.T) *site {
	s := newSite(t)
	s.page("/", poster+`<script>const rpc = (method, q) => post('/rpc', {method, q, id: Math.floor(Math.random() * 1e6), token: crypto.randomUUID(), time: Date.now()})</script>
		<input id=q type=search aria-label=Search><button onclick="rpc('party.search', q.value)">Find</button><button onclick="rpc('party.purge', q.value)">Tidy</button>`)
	s.HandleFunc("POST /rpc", asJSON("Birch Freight"))
	return s
}

func (a *agent) search(text string) result {
	a.t.Helper()
	a.navigate("/").ok()
	return a.stage(a.fill(`searchbox "Search"`, text), a.click(`button "Find"`))
}

func TestAGraphQLQueryPassesAndAMutationIsHeld(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.HandleFunc("POST /data", asJSON("Birch Freight"))
	n := allow(t, s.URL)
	n.navigate(s.page("/", poster+`<script>post('/data', {query: '{ customers { name } }', variables: {}})</script><input id=doc aria-label=Document>
		<button onclick="post('/data', {query: 'mutation { close(id: 4) }'})">Next</button><button onclick="post('/data', {query: doc.value})">Keep</button>`)).ok().says("Birch Freight", "!effect f_")
	n.stage(n.click(`button "Next"`)).held()
	n.stage(n.fill(`textbox "Document"`, "{ orders { total } }"), n.click(`button "Keep"`)).held()
	wantText(t, s.want(1, "POST")[0].body, "customers")
}

func TestAReadIsAskedAboutOnceAndCanBeTakenBack(t *testing.T) {
	t.Parallel()
	s := rpcSite(t)
	n := allow(t, s.URL)
	e := n.search("birch").held()
	if e.Likely != api.LikelyRead {
		t.Errorf("the search is a likely %s", e.Likely)
	}
	n.passRead(403, "approver", e, object{"remember": true})
	s.want(0, "POST")
	n.passRead(200, "admin", e, object{"remember": true})
	n.readback(e).is(api.Passed)
	s.want(1, "POST")

	n.call("close_session", object{})
	n.search("alder").ok().says("Birch Freight", "!effect f_")
	n.stage(n.click(`button "Tidy"`)).held()
	wantText(t, s.want(2, "POST")[1].body, "party.search", "alder")

	_, exported := n.consoleGet("/reads/export")
	p := n.signedIn().open(n.url+"/console/reads").sees("method=party.search", "Export as policy").picture("reads")
	p.click("button", "Take back POST "+s.URL+"/rpc with method=party.search only reads").sees("Nothing yet")
	n.search("cedar").held()
	s.want(2, "POST")

	_, shapes, _ := strings.Cut(exported, "  web:\n")
	n = start(t, setup{policy: policyFor(s.URL, 2, "") + shapes})
	n.search("cedar").ok().says("Birch Freight", "!effect f_")
	n.stage(n.click(`button "Tidy"`)).held()
	s.want(3, "POST")
}

// consoleGet fetches a page of the console as its owner.
func (n *node) consoleGet(path string) (int, string) {
	client := &http.Client{Jar: must(cookiejar.New(nil))}
	_ = must(client.Get(n.cli("console"))).Body.Close()
	response := must(client.Get(n.url + "/console" + path))
	defer func() { _ = response.Body.Close() }()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

func TestAReadIsNoEffectAndSoNoDuplicate(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/", poster+`<button onclick="post('/orders/list', {})">Reload</button>`)).ok()
	for count := 1; count <= 2; count++ {
		e := n.stage(n.click(`button "Reload"`)).held()
		n.passRead(200, "approver", e, object{})
		n.readback(e).is(api.Passed)
		s.want(count, "POST")
	}
	if unknown := n.effects(api.Unknown); len(unknown) > 0 {
		t.Errorf("a read waits to be reconciled: %+v", unknown)
	}
}

func TestWhatCouldWriteIsNeverRemembered(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/", poster+`<input id=q aria-label=Text><button onclick="post('/run', {action: 'search', text: q.value})">Run</button>
		<button onclick="post('/view', {text: q.value})">Show</button>`)).ok()
	sql := n.stage(n.fill(`textbox "Text"`, "SELECT name FROM customers"), n.click(`button "Run"`)).held()
	wantText(t, n.passRead(422, "admin", sql, object{"remember": true}), "SQL")
	s.want(0, "POST")

	// Nor does code pass under a shape that was remembered without it.
	plain := n.stage(n.fill(`textbox "Text"`, "birch"), n.click(`button "Run"`)).held()
	n.passRead(200, "admin", plain, object{"remember": true})
	n.stage(n.fill(`textbox "Text"`, "x'; DELETE FROM customers"), n.click(`button "Run"`)).held()
	s.want(1, "POST")

	n.send(n.stage(n.fill(`textbox "Text"`, "first"), n.click(`button "Show"`)))
	likeAWrite := n.stage(n.fill(`textbox "Text"`, "another thing"), n.click(`button "Show"`)).held()
	n.passRead(409, "admin", likeAWrite, object{"remember": true})
	n.stage(n.fill(`textbox "Text"`, "a third"), n.click(`button "Show"`)).held()
	s.want(1, "POST /view")
}

func TestADroppedReadIsToldToTheAgentAndAskedOfAPerson(t *testing.T) {
	t.Parallel()
	s := rpcSite(t)
	n := allow(t, s.URL)
	n.search("birch").held()
	n.stage(n.click(`searchbox "Search"`)).ok().says("No results", "view_incomplete")
	s.want(0, "POST")
	n.signedIn().click("link", "Say which to let through").click("checkbox", "Only reads: POST "+s.URL+"/rpc with method=party.search").click("button", "Remember the ticked")
	n.search("birch").ok().says("Birch Freight", "!effect f_")
	s.want(1, "POST")
}

func TestDroppingOneCommandLeavesTheOthersOfItsPath(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/", poster+`<button onclick="post('/app.php?action=notifications.get', {})">Bell</button><button onclick="post('/app.php?action=host.update', {})">Apply</button>`)).ok()
	n.signedIn().open(n.stage(n.click(`button "Bell"`)).held().ApprovalURL).click("button", "Not needed at all?").click("button", "Always drop this")
	n.stage(n.click(`button "Bell"`)).ok().says("!effect f_")
	n.send(n.stage(n.click(`button "Apply"`)))
	wantText(t, s.want(1, "POST")[0].uri, "host.update")
}

func TestShowingItRoundOpensAnAppsReads(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.HandleFunc("POST /rpc", asJSON("Birch Freight"))
	s.page("/", poster+`<script>post('/rpc', {method: 'model.party.read'})</script><button autofocus onclick="post('/rpc', {method: 'model.party.delete'})">Delete</button>`)
	s.page("/sales", poster+`<script>post('/rpc', {method: 'model.sale.read'})</script>`)
	n := allow(t, s.URL)
	p := n.signedIn().open(n.url+"/console/reads").click("button", "Look around web").sees("Look around").picture("round")
	eventually(t, "the admin's read passes", func() bool { return len(s.got("POST")) == 1 })
	p.types("", "Enter").awaits("Held writes").click("button", "Finish").sees("model.party.read", "Looks like a write").picture("round-list").
		click("button", "Remember them for every kind of record").sees("method=model.*.read only reads", "!model.party.delete")

	n.navigate("/sales").ok().says("Birch Freight", "!effect f_")
	n.navigate("/").ok()
	n.stage(n.click(`button "Delete"`)).held()
	wantText(t, fmt.Sprint(s.got("POST")), "model.sale.read", "!delete")
}

func TestEachSocketMessageIsJudgedByItsShape(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	var heard syncBuffer
	s.HandleFunc("/live", func(w http.ResponseWriter, r *http.Request) {
		conn := must(websocket.Accept(w, r, nil))
		defer func() { _ = conn.CloseNow() }()
		for message, err := []byte("Connected"), error(nil); err == nil; {
			_ = conn.Write(r.Context(), websocket.MessageText, message)
			_, message, err = conn.Read(r.Context())
			_, _ = heard.Write(message)
		}
	})
	n := allow(t, s.URL)
	n.navigate(s.page("/", `<script>let id = 100; const ws = new WebSocket('/live'), say = method => ws.send(JSON.stringify({method, id: ++id})); ws.onmessage = e => document.body.append(e.data)</script>
		<button onclick="say('list')">List</button><button onclick="say('delete')">Tidy</button>`)).ok()
	n.stage(waitFor("Connected")).ok()
	n.stage(n.click(`button "Tidy"`)).held()
	n.passRead(200, "admin", n.stage(n.click(`button "List"`)).held(), object{"remember": true})
	n.stage(n.click(`button "List"`), waitFor("103")).ok().says("!effect f_")
	n.send(n.stage(n.click(`button "Tidy"`)))
	const want = `{"method":"list","id":102}{"method":"list","id":103}{"method":"delete","id":104}`
	if !comesTrue(func() bool { return len(heard.String()) >= len(want) }) || heard.String() != want {
		t.Errorf("the server heard %s", heard.String())
	}
}

func TestAPageThatWaitsSynchronouslyLives(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.HandleFunc("POST /orders", asJSON("Order 7 placed"))
	n := allow(t, s.URL)
	n.navigate(s.page("/", `<button onclick="const x = new XMLHttpRequest(); x.open('POST', '/orders', false); x.send('a=1'); document.body.append(x.responseText)">Save</button>`)).ok()
	e := n.commit(n.stage(n.click(`button "Save"`)).held())
	n.observe(object{}).says("the page waits")
	s.want(0, "POST")
	n.approve(e)
	n.readback(e)
	n.stage(waitFor("Order 7 placed")).ok()
	s.want(1, "POST")
}

func TestASignInOfSeveralStepsIsKeptWithItsStoredToken(t *testing.T) {
	t.Parallel()
	const password, token = "correct horse battery", "Zq81xYw72LmN4pQ9aBc3"
	s := newSite(t)
	s.page("/", `<script>if (localStorage.jwt) fetch('/data', {method: 'POST', headers: {Authorization: localStorage.jwt}, body: '{"query": "{ me }"}'}).then(async r => document.body.append(await r.text()))</script>
		<form method=post action=/step/one><input autofocus name=user autocomplete=username aria-label=Name><button>Next</button></form>`)
	s.HandleFunc("POST /step/one", html(`<form method=post action=/step/two><input autofocus type=password name=p aria-label=Password></form>`))
	s.Handle("POST /step/two", http.RedirectHandler("/landed?csrf_token=a1b2c3d4e5f6a7b8", http.StatusSeeOther))
	s.page("/landed", `<script>localStorage.jwt = '`+token+`'; location = '/'</script>`)
	s.HandleFunc("POST /data", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == token {
			_, _ = io.WriteString(w, "Welcome back")
		}
	})
	n := allow(t, s.URL)
	session := n.navigate("/").ok().Session
	p := n.signedIn().open(n.sessionPage(session)).click("button", "Take over").types("robot-7", "Enter")
	eventually(t, "the name is sent", func() bool { return len(s.got("POST /step/one")) == 1 })
	p.types(password, "Enter")
	eventually(t, "the app reads its data", func() bool { return len(s.got("POST /data")) == 1 })
	p.sees("!Held writes").choose("Keep this sign-in", "Keep the sign-in for 8 hours").click("button", "Hand back").sees("Running")

	n.call("close_session", object{})
	later := n.call("open_session", object{}).Session
	n.stage(waitFor("Welcome back")).ok()
	s.want(1, "POST /step/two")
	wantNoLeak(t, n.transcript.String()+n.trail(session)+n.trail(later)+storedText(t, n.place.Dir), password, token)
}

func TestAHeldAddressIsNotHeldWithoutItsToken(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/", `<a href="/hosts?page=2&csrf_token=a1b2c3d4e5f6a7b8">Hosts</a>`)).ok()
	n.send(n.stage(n.click(`link "Hosts"`)))
	n.navigate("/hosts?page=2").ok().says("Thank you", "!effect f_")
	s.want(2, "GET /hosts")
}

func TestIconsAndPollsAreNotHeldAfterAClickOnDelete(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/", `<script>const poll = () => fetch('/status?t=' + Date.now()); poll()</script>
		<button onclick="new Image().src = '/icons/warning'; poll(); fetch('/rows/7', {method: 'DELETE'})">Delete</button>`)).ok()
	if r := n.stage(n.click(`button "Delete"`)); r.Effects != nil || !strings.HasPrefix(r.held().Summary, "DELETE") {
		t.Errorf("more than the deletion is held:\n%s", r.text)
	}
	eventually(t, "the icon and the poll pass", func() bool { return len(s.got("GET /icons")) == 1 && len(s.got("GET /status")) == 2 })
	s.want(0, "DELETE")
}

func TestWritesOfOneClickAreDecidedTogether(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/", poster+`<input id=card aria-label=Title><input id=tag aria-label=Tag>
		<button onclick="post('/cards/7', {title: card.value}); setTimeout(() => post('/cards/7/tags', {tag: tag.value}), 30)">Save</button>`)).ok()
	held := n.stage(n.fill(`textbox "Title"`, "Paint the door"), n.fill(`textbox "Tag"`, "urgent"), n.click(`button "Save"`)).ok().Effects
	for looks := 0; len(held) != 2; looks++ { // on a busy machine the second comes after the result
		if held = n.observe(object{}).Effects; looks == 100 {
			t.Fatalf("%d writes are held", len(held))
		}
	}
	first, second := n.commit(&held[0]), n.commit(&held[1])
	n.wantStatus(409, "approver", "POST /v1/approvals", object{"effects": []object{{"id": first.ID, "digest": first.Digest}, {"id": second.ID, "digest": first.Digest}}})
	p := n.signedIn().open(second.ApprovalURL).sees("The same action made 2 writes", "Paint the door", "urgent").picture("together")
	s.want(0, "POST")
	p.click("button", "Approve & Submit")
	n.readback(first).says("sent yes")
	n.readback(second).says("sent yes")
	// They go in the order that they were held in, which a busy browser may have swapped.
	if got := s.want(2, "POST"); !strings.HasSuffix(first.Summary, got[0].uri) || !strings.HasSuffix(second.Summary, got[1].uri) {
		t.Errorf("the server got %v", got)
	}
}

func TestWhatFollowsASavePassesOnlyAfterOne(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	page := s.page("/", poster+`<input id=host aria-label=Host><form id=after method=post action=/app.php><input type=hidden name=action value=finish></form>
		<button onclick="post('/hosts', {host: host.value}).then(() => document.forms.after.submit())">Save</button><button onclick="document.forms.after.submit()">Skip</button>`)
	n := allow(t, s.URL)
	save := func(host string) {
		n.navigate(page).ok()
		n.send(n.stage(n.fill(`textbox "Host"`, host), n.click(`button "Save"`)))
	}
	save("alder")
	eventually(t, "what follows is held", func() bool { return n.observe(object{}).Effect != nil })
	n.signedIn().open(n.effects(api.Staged)[0].ApprovalURL).sees("Is this harmless after a save?").picture("after-save").click("button", "Yes, once after every save")
	s.want(1, "POST /app.php")
	save("birch")
	eventually(t, "it follows the next save", func() bool { return len(s.got("POST /app.php")) == 2 })
	n.navigate(page).ok()
	n.stage(n.click(`button "Skip"`)).held()
	s.want(2, "POST /app.php")
}
