package e2e

import (
	"encoding/json"
	"mime"
	"mime/multipart"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/mod/sumdb/note"

	"interlock/api"
	"interlock/internal/core/effect"
	"interlock/internal/storage/store/storetest"
)

func TestMainJob(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	p := n.signedIn().sees("Nothing is waiting").picture("inbox-empty")
	n.call("open_session", object{"task": "Order three desks for the warehouse"})
	n.navigate(s.page("/new", orderForm)).ok().says(`textbox "Reference" [ref=`, "<untrusted-")
	held := n.stage(n.fill(`textbox "Reference"`, "PO-1"), n.fill(`textbox "Quantity"`, "3"),
		n.on("select", `combobox "Priority"`, object{"values": []string{"High"}}), n.click(`button "Save"`)).held()
	if e := n.commit(held); e.Approval != "pending" || e.Sent != "no" {
		t.Fatalf("after the commit: %+v", e)
	}
	n.stage(n.click(`button "Save"`)).fails("effect_pending")
	n.call("readback_target_state", object{"effect": held.ID, "wait": 0.2}).is(api.Staged)
	s.want(0, "POST")

	p.awaits("Order three desks").sees(`link "Inbox 1"`).picture("inbox").open(held.ApprovalURL).
		sees(`textbox "Reference"`, `value="PO-1"`, `combobox "Priority"`, `value="High (3)"`, "1 unchanged or hidden field").fill("Quantity", "4")
	p.do(api.Action{Kind: "press", Key: "Enter"}, "textbox", "Quantity").picture("approval")
	s.want(0, "POST")
	p.click("button", "Approve & Submit").awaits("Did it work?").sees("The agent had: 3").picture("sent")
	n.readback(held).is(api.Unknown).says("Thank you", "sent yes", `"qty" = "4"`, "edited by the approver")
	n.commit(held)
	s.want(1, "POST")
	s.wantBody("ref=PO-1&qty=4&prio=3&csrf=t0k")

	n.order(s.URL+"/new", "PO-1", "3").held()
	n.stage(n.on("select", `combobox "Priority"`, object{"values": []string{"3"}}), n.click(`button "Save"`)).fails("duplicate", held.ID)
	p.click("button", "Yes, it worked").sees("Confirmed by a person")
	n.readback(held).is(api.Verified).says("verified_by person")
	n.stage(n.click(`button "Save"`)).says("much like this one was already sent").held()
	s.want(1, "POST")

	wantText(t, n.trail(held.Session), "session.opened", `"kind":"fill"`, "request.hold", "effect.approved", `"set":"4"`, "effect.committing", "effect.reconciled")
	wantText(t, n.cli("audit", "verify"), "ok: tenant local")
	var receipt effect.Receipt
	if err := json.Unmarshal([]byte(n.wantStatus(200, "auditor", "GET /v1/effects/"+held.ID+"/receipt", nil)), &receipt); err != nil {
		t.Fatal(err)
	}
	signed := must(note.Open([]byte(receipt.Signed), note.VerifierList(must(note.NewVerifier(receipt.PublicKey)))))
	wantText(t, signed.Text, `"state":"verified"`, `"proposal_digest":"`+held.Digest, `"set":"4"`)
}

func TestBodiesAreShownAndEdited(t *testing.T) {
	t.Parallel()
	s, trust := newTLSSite(t)
	n := start(t, setup{flags: []string{"--allow", s.URL}, env: trust})
	n.navigate(s.page("/", `<form method=post enctype=multipart/form-data><label>Note <textarea name=note>
a
b</textarea></label><input name=keep value=1 aria-label=Keep><button>Multipart</button></form>
		<label>Amount <input id=amount value=5></label>
		<button onclick="fetch('/j?v=1', {method: 'PUT', headers: {'X-Mode': 'fast'}, body: '{&quot;order&quot;: {&quot;amount&quot;: 5, &quot;big&quot;: 12345678901234567890}, &quot;x&quot;: 1}'})">JSON</button>
		<button onclick="fetch('/t', {method: 'POST', body: '<a>1</a>'})">Text</button>
		<button onclick="fetch('/b', {method: 'POST', body: new Uint8Array([0, 255])})">Bytes</button>`)).ok()

	e := n.stage(n.click(`button "JSON"`)).says(`"order.amount" = "5" ("Amount")`, `"X-Mode" = "fast"`, `"v" = "1"`).held()
	path := "POST /v1/effects/" + e.ID + "/approve"
	wantText(t, n.wantStatus(422, "approver", path, approval(e, "order.amount", "five")), "must stay a number")
	s.want(0, "PUT")
	n.wantStatus(200, "approver", path, object{"digest": e.Digest, "edits": []object{
		{"field": "b1", "set": 6}, {"field": "b3", "remove": true}, {"add": "order.note", "set": `a"b`}, {"field": "q1", "set": "2 3"},
	}})
	if put := s.want(1, "PUT /j?v=2+3")[0]; put.body != `{"order":{"amount":6,"big":12345678901234567890,"note":"a\"b"}}` || put.header.Get("X-Mode") != "fast" {
		t.Errorf("the server got %+v", put)
	}

	n.approve(n.stage(n.click(`button "Text"`)).says(`"<a>1</a>"`).held(), "(body)", "<a>2</a>")
	s.wantBody("<a>2</a>")
	n.approve(n.stage(n.click(`button "Bytes"`)).says("2 bytes, SHA-256 06eb7d6a").held())
	s.wantBody("\x00\xff")

	e = n.stage(n.click(`button "Multipart"`)).held()
	n.signedIn().open(e.ApprovalURL).fill("Keep", "2").click("button", "Approve & Submit")
	post := s.want(3, "POST")[2]
	_, params, _ := mime.ParseMediaType(post.header.Get("Content-Type"))
	form := must(multipart.NewReader(strings.NewReader(post.body), params["boundary"]).ReadForm(1 << 20))
	if form.Value["note"][0] != "a\r\nb" || form.Value["keep"][0] != "2" {
		t.Errorf("the server got %q", form.Value)
	}
}

func TestWhatWasSeenIsWhatIsSent(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	tag, changeAmount := s.signal("swap", `await book(999)`)
	n.navigate(s.page("/", `<button onclick="book(10)">Record</button><script>let stop = new AbortController();
		function book(amount) { stop.abort(); stop = new AbortController();
		  fetch('/entries', {method: 'POST', body: new URLSearchParams({amount}), signal: stop.signal}).catch(() => {}) }</script>`+tag)).ok()
	e := n.commit(n.stage(n.click(`button "Record"`)).held())
	changeAmount()
	n.wantStatus(409, "approver", "POST /v1/effects/"+e.ID+"/approve", object{"digest": strings.Repeat("0", 64)})
	s.want(0, "POST")
	n.approve(e)
	n.wantStatus(409, "approver", "POST /v1/effects/"+e.ID+"/approve", approval(e))
	n.readback(e)
	s.want(1, "POST")
	s.wantBody("amount=10")
}

func TestUncommittedAndDiscardedWritesAreNeverSent(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	first := n.order(s.page("/new", orderForm), "A", "1").held()
	second := n.stage(n.click(`button "Save"`)).says("write_dropped").held()
	n.try("commit_interface_action", object{"effect": first.ID}).fails("conflict").is(api.Expired)
	n.commit(second)
	n.stage(object{"kind": "discard", "effect": second.ID}).ok().is(api.Expired).says(`value="A"`)
	third := n.stage(n.click(`button "Save"`)).held()
	n.call("close_session", object{})
	for _, e := range []*api.Effect{first, second, third} {
		n.wantStatus(409, "approver", "POST /v1/effects/"+e.ID+"/approve", approval(e))
	}
	s.want(0, "POST")
}

func TestSeveralWritesFromOneAction(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/", `<label>Name <input id=name value=x></label><button onclick="for (let i = 0; i < 8; i++) fetch('/ping' + i, {method: 'POST'});
		fetch('/save', {method: 'POST', body: new URLSearchParams({name: 'x'})})">Go</button>`)).ok()
	r := n.stage(n.click(`button "Go"`))
	if len(r.Effects) != 9 || !strings.HasSuffix(r.held().Summary, "/save") {
		t.Fatalf("got %d effects:\n%s", len(r.Effects), r.text)
	}
	n.send(r)
	n.navigate("/elsewhere").ok()
	s.want(1, "POST")
	s.wantBody("name=x")
}

func TestRejectionEndsTheSession(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	e := n.commit(n.order(s.page("/new", orderForm), "A", "1").held())
	n.signedIn().open(e.ApprovalURL).fill("A note for the agent", "wrong customer").click("button", "Reject and end the session").sees("Rejected")
	n.readback(e).is(api.Denied).says("approval rejected", "wrong customer")
	n.navigate(s.URL).fails("session_ended", "wrong customer")
	eventually(t, "the browser has ended", func() bool { return len(descendants(n.cmd.Process.Pid)) == 0 })
	n.wantStatus(409, "approver", "POST /v1/effects/"+e.ID+"/approve", approval(e))
	s.want(0, "POST")
	n.call("open_session", object{})
	n.observe(object{})
}

func TestTheAgentCannotApprove(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	e := n.commit(n.order(s.page("/new", orderForm), "secret-reference", "1").held())
	stranger := newPerson(t).open(e.ApprovalURL).sees("Sign in", "!secret-reference").picture("signin")
	stranger.fill("Or use an approver's key", n.key("agent")).click("button", "Sign in").sees("needs the approver role")
	stranger.fill("Or use an approver's key", n.key("auditor")).click("button", "Sign in").sees("secret-reference", "!Approve & Submit")

	post := func(client *http.Client, header http.Header) int {
		request := must(http.NewRequest("POST", e.ApprovalURL+"/approve", strings.NewReader(url.Values{"digest": {e.Digest}}.Encode())))
		request.Header = header
		header.Set("Content-Type", "application/x-www-form-urlencoded")
		response := must(client.Do(request))
		_ = response.Body.Close()
		return response.StatusCode
	}
	link, owner, late := n.cli("console"), &http.Client{Jar: must(cookiejar.New(nil))}, &http.Client{Jar: must(cookiejar.New(nil))}
	auditor := &http.Client{Jar: must(cookiejar.New(nil))}
	_ = must(owner.Get(link)).Body.Close()
	_ = must(late.Get(link)).Body.Close()
	_ = must(auditor.PostForm(n.url+"/console/signin", url.Values{"key": {n.key("auditor")}})).Body.Close()
	for name, status := range map[string][2]int{
		"with no sign-in":          {401, post(http.DefaultClient, http.Header{})},
		"with a link used before":  {401, post(late, http.Header{})},
		"as an auditor":            {403, post(auditor, http.Header{})},
		"from the target's origin": {403, post(owner, http.Header{"Origin": {s.URL}, "Sec-Fetch-Site": {"same-site"}})},
	} {
		if status[0] != status[1] {
			t.Errorf("approving %s: got %d, want %d", name, status[1], status[0])
		}
	}
	for _, route := range []string{
		"GET /v1/effects/ID", "GET /v1/effects/ID/receipt", "POST /v1/effects/ID/approve", "POST /v1/effects/ID/reject",
		"POST /v1/effects/ID/allow", "GET /v1/sessions/SID/events", "POST /v1/sessions/SID/erase",
	} {
		route = strings.NewReplacer("SID", e.Session, "ID", e.ID).Replace(route)
		var body any
		if strings.HasSuffix(route, "approve") {
			body = approval(e)
		}
		n.wantStatus(401, "", route, body)
		n.wantStatus(403, "agent", route, body)
		n.wantStatus(404, "admin@other", route, body)
	}
	n.wantStatus(403, "auditor", "POST /v1/effects/"+e.ID+"/approve", approval(e))
	n.wantStatus(403, "approver", "POST /v1/sessions/"+e.Session+"/erase", nil)
	n.wantStatus(403, "admin", "POST /v1/tools/commit_interface_action", object{"effect": e.ID})
	n.wantStatus(404, "agent", "POST /v1/tools/commit_interface_action", object{"effect": e.ID})
	n.wantStatus(404, "agent", "POST /v1/tools/observe_interface", object{"session": e.Session})
	n.wantStatus(404, "agent@other", "POST /v1/tools/open_session", object{"target": "web"})
	wantText(t, n.wantStatus(200, "approver@other", "GET /v1/effects", nil), `{"effects":[]}`)
	s.want(0, "POST")
	if post(owner, http.Header{}) != 200 {
		t.Error("the owner could not approve")
	}
	s.want(1, "POST")
}

func TestConsoleShowsPageTextAsText(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	const hostile = `"></textarea><img src=x onerror=alert(1)>`
	n.call("open_session", object{"task": hostile})
	e := n.order(s.page("/new", strings.Replace(orderForm, ">Quantity<", ">Quantity<span hidden>x</span><", 1)), hostile, "1\u202e0").held()
	p := n.signedIn().sees("<img src=x").open(e.ApprovalURL).sees("onerror=alert(1)>", "cannot see: U+202E")
	p.click("button", "Add a field").fill("Name of the new field", "note").fill("Value of the new field", "a&b").
		click("button", "2 unchanged or hidden fields: prio, csrf").click("checkbox", "Remove Priority").click("button", "Approve & Submit").sees("Removed by the approver")
	s.wantBody(url.Values{"ref": {hostile}}.Encode() + "&qty=1%E2%80%AE0&csrf=t0k&note=a%26b")
}

type bearer string

func (key bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r.Header.Set("Authorization", "Bearer "+string(key))
	return http.DefaultTransport.RoundTrip(r)
}

func TestEveryWayIn(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	form := s.page("/new", orderForm)
	n := serve(t, setup{flags: []string{"--allow", s.URL}})
	n.wantStatus(401, "", "POST /mcp", object{})
	n.wantStatus(200, "", "GET /healthz", nil)
	wantText(t, n.wantStatus(200, "", "GET /openapi.json", nil), "/v1/tools/stage_interface_action", "/v1/effects/{id}/approve", `"actions"`)

	n.agent = connect(t, &sdk.StreamableClientTransport{Endpoint: n.url + "/mcp", HTTPClient: &http.Client{Transport: bearer(n.key("agent"))}})
	if tools := must(n.client.ListTools(t.Context(), nil)).Tools; len(tools) != 7 {
		t.Errorf("got %d tools", len(tools))
	}
	n.navigate(form).fails("invalid_action", "open_session")
	n.session = n.call("open_session", object{"target": "web", "task": "over HTTP"}).Session
	n.send(n.order(form, "http", "1")).says("Thank you")
	wantText(t, n.wantStatus(200, "agent", "POST /v1/tools/observe_interface", object{"session": n.session}), `"observation":`, "Thank you")
	wantText(t, n.wantStatus(400, "agent", "POST /v1/tools/observe_interface", object{"sesion": 1}), "invalid_action", "sesion")

	n.env = []string{"INTERLOCK_KEY=" + n.key("agent")}
	n.agent = connect(t, &sdk.CommandTransport{Command: n.command("mcp", "--server", n.url)})
	n.send(n.order(form, "bridge", "1")).says("Thank you")
	s.want(2, "POST")
}

func TestApprovalOnAnotherProcess(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, place storetest.Place) {
		s := newSite(t)
		form := s.page("/new", orderForm)
		config := setup{place: place, flags: []string{"--allow", s.URL}}
		one, two, console := start(t, config), start(t, config), serve(t, setup{place: place})
		first, twin := one.commit(one.order(form, "A", "1").held()), two.commit(two.order(form, "A", "1").held())
		console.approve(first, "qty", "2")
		one.readback(first).says("Thank you")
		wantText(t, console.wantStatus(409, "approver", "POST /v1/effects/"+twin.ID+"/approve", approval(twin)), "duplicate")
		s.want(1, "POST")
		s.wantBody("ref=A&qty=2&prio=1&csrf=t0k")

		other := two.order(form, "B", "1").held()
		console.wantStatus(200, "approver", "POST /v1/effects/"+other.ID+"/reject", nil)
		two.navigate(form).fails("session_ended", "rejected")
		console.cli("audit", "verify")
	})
}
