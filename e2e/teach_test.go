package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"interlock/api"
	"interlock/internal/agent/teach"
)

var anAdmission = object{
	"owner": "Sales", "technical_owner": "IT", "missing_api": "It has none", "why_not_simpler": "No import",
	"drift_cost": "An hour", "retire_when": "It gets an API", "retirement_owner": "IT",
}

// A taught is an operation as it was saved.
type taught struct {
	teach.Saved
	Example object
}

func (n *node) teach(e *api.Effect, name string) (op taught) {
	n.t.Helper()
	must(0, json.Unmarshal([]byte(n.wantStatus(200, "admin", "POST /v1/effects/"+e.ID+"/operation", object{"name": name, "admission": anAdmission})), &op))
	return op
}

// addPart makes one ad hoc, and returns its verified effect.
func (n *node) addPart(name, button string) *api.Effect {
	n.t.Helper()
	n.navigate("/").ok()
	n.stage(n.click(`link "New part"`)).ok()
	return n.send(n.stage(
		object{"kind": "fill", "ref": n.nth("textbox", 0), "text": name}, n.fill(`spinbutton "Price"`, "12.5"), object{"kind": "fill", "ref": n.nth(`"Due"`, 0), "text": "2031-03-28"},
		n.on("select", `combobox "Shelf"`, object{"values": []string{"Back"}}), n.on("check", `checkbox "For sale"`, nil), n.click(`button "`+button+`"`),
	)).is(api.Verified).Effect
}

// use calls an operation's tool, approves it, and returns what its agent then reads back.
func (n *node) use(tool string, args object, edits ...string) result {
	n.t.Helper()
	e := n.call(tool, args).is(api.Queued).Effect
	n.approve(n.awaitEffect(e, api.Queued), edits...)
	return n.readback(e)
}

// startRunAllowing runs a saved operation with no policy file.
func (n *node) startRunAllowing(origin string, args ...string) *run {
	return n.startRunWith(append([]string{"--allow", origin, "web"}, args...))
}

func (n *node) schemaOf(tool string) string {
	tools := must(n.client.ListTools(n.t.Context(), nil)).Tools
	if i := slices.IndexFunc(tools, func(t *sdk.Tool) bool { return t.Name == tool }); i >= 0 {
		return string(must(json.Marshal(tools[i])))
	}
	return ""
}

func TestAWriteThatWasShownOnceIsATool(t *testing.T) {
	t.Parallel()
	c := newCatalogue(t, "Hinge")
	n := allow(t, c.URL)
	shown := n.addPart("Brass bolt", "Save")
	route := "POST /v1/effects/" + shown.ID + "/operation"
	n.wantStatus(403, "approver", route, object{"name": "add_part", "admission": anAdmission})
	wantText(t, n.wantStatus(422, "admin", route, object{"name": "add_part"}), "no admission record")
	op := n.teach(shown, "add_part")
	c.want(1, "POST")
	wantText(t, fmt.Sprint(op.Example), "due:2031-03-28 for_sale:true name:Brass bolt price:12.5 shelf:Back")
	wantText(t, op.Versions[0].Text, `"db": {value: "stock"}`, `"token": volatile`, `html_name: "title"`, "!Brass", "!2031")
	wantText(t, n.schemaOf("web_add_part"), `"additionalProperties":false`, `"enum":["Front","Back","Cellar"]`, `"format":"date"`, `"required":["operation_id","name"]`, "!Brass")

	n.try("web_add_part", object{"operation_id": "p-0", "name": "Nail", "shelf": "Attic"}).fails("invalid_action", "shelf")
	args := object{"operation_id": "p-1", "name": "Copper nail", "price": 3, "due": "2031-04-01", "shelf": "Cellar", "for_sale": true}
	asked := n.call("web_add_part", args).is(api.Queued)
	c.want(1, "POST")
	done := n.use("web_add_part", args, "price", "4").is(api.Verified)
	if done.Effect.ID != asked.Effect.ID || done.Effect.Returned["No."] != "3" || done.Effect.Params["price"] != 4.0 || len(asked.text)+len(done.text) > 2000 {
		t.Errorf("got %s\n%s", asked.text, done.text)
	}
	t.Logf("its two results had %d and %d bytes", len(asked.text), len(done.text))
	n.call("web_add_part", args).is(api.Verified)
	n.try("web_add_part", object{"operation_id": "p-1", "name": "Other"}).fails("conflict")
	n.use("web_add_part", object{"operation_id": "p-2", "name": "Steel washer"}).is(api.Verified)
	c.holds("Hinge|10||Front|sold", "Brass bolt|12.5|2031-03-28|Back|sold", "Copper nail|4|2031-04-01|Cellar|sold", "Steel washer|||Front|")

	n.addPart("Iron hook", "Save") // the session that showed it goes on, ad hoc
	n.call("close_session", object{})
	wantText(t, n.wantStatus(200, "auditor", "GET /v1/sessions?q=Rehearse", nil), "the rehearsal is over")
	n.wantStatus(200, "admin", "POST /v1/sessions/"+shown.Session+"/erase", nil)
	var rehearsals struct{ Sessions []api.Session }
	if n.decode("GET /v1/sessions?q=Rehearse", &rehearsals); len(rehearsals.Sessions) > 0 {
		t.Errorf("its rehearsal still has the example's values: %+v", rehearsals)
	}
	c.change(func() { c.loses = true })
	n.use("web_add_part", object{"operation_id": "p-3", "name": "Lost screw"}).is(api.Escalated)
	n.cli("audit", "verify")
}

func TestATaughtEditFindsItsRecordAndKeepsTheRest(t *testing.T) {
	t.Parallel()
	c := newCatalogue(t, "Hinge", "Latch", "Spring", "Spring")
	n := allow(t, c.URL)
	n.navigate("/").ok()
	n.stage(object{"kind": "click", "ref": n.nth(`link "Edit"`, 0)}).ok()
	edit := n.send(n.stage(n.fill(`spinbutton "Price"`, "25"), n.on("check", `checkbox "For sale"`, object{"checked": false}), n.click(`button "Save"`))).is(api.Verified).Effect
	wantText(t, n.teach(edit, "reprice").Versions[0].Text, `row: "{record}"`, "!Hinge")

	n.use("web_reprice", object{"operation_id": "1", "record": "Latch", "price": 31}).is(api.Verified)
	n.use("web_reprice", object{"operation_id": "2", "record": "Latch", "price": 31}).is(api.Denied).says("already_so")
	n.use("web_reprice", object{"operation_id": "3", "record": "Spring", "price": 1}).is(api.Denied).says("drift", "the page has 2 records named")
	n.use("web_reprice", object{"operation_id": "3", "record": "31", "price": 1}).is(api.Denied).says("the page has 0") // it is in another column
	n.use("web_reprice", object{"operation_id": "4", "record": "Hinge", "for_sale": true}).is(api.Verified)
	rows := write(t, filepath.Join(t.TempDir(), "rows.csv"), "record,price,for sale\nNobody,1,\nLatch,31,yes\n")
	r := n.startRunAllowing(c.URL, "reprice", "--csv", rows, "--id-column", "record")
	n.approve(&n.tables(1)[0])
	r.ends(1, `0 records named "Nobody"`, "1 already so")
	c.holds("Hinge|25||Front|sold", "Latch|31||Front|sold", "Spring|12||Front|sold", "Spring|13||Front|sold")
	c.change(func() {
		c.extra = `<script>document.forms[0].price.oninput = () => { document.forms[0].shelf.value = 2 }</script>`
	})
	n.use("web_reprice", object{"operation_id": "5", "record": "Latch", "price": 7}).is(api.Denied).says("shelf", "as its form was loaded")
	c.want(3, "POST /save")

	n.navigate("/").ok()
	n.stage(object{"kind": "click", "ref": n.nth(`button "Delete"`, 0)}).ok()
	removal := n.send(n.stage(object{"kind": "dialog", "accept": true})).is(api.Verified).Effect
	route := "POST /v1/effects/" + removal.ID + "/operation"
	wantText(t, n.wantStatus(409, "admin", route, object{"name": "remove"}), "rehearse with other params")
	n.wantStatus(200, "admin", route, object{"name": "remove", "params": object{"record": "Latch"}})
	c.want(1, "POST /remove")
	n.use("web_remove", object{"operation_id": "1", "record": "Latch"}).is(api.Verified)
	c.holds("Spring|12||Front|sold", "Spring|13||Front|sold")
}

func TestAfterDriftAPersonAcceptsACandidateAndCanRollBack(t *testing.T) {
	t.Parallel()
	c := newCatalogue(t, "Hinge")
	n := allow(t, c.URL)
	p := n.signedInAs("admin").open(n.url+"/console/effects/"+n.addPart("Brass bolt", "Save").ID).click("button", "Save as an operation").awaits("Nothing was sent")
	p.sees("Enter “{name}” in the box whose HTML name is “title”", "one of “Front”, “Back”, “Cellar”").fill("Name", "add_part")
	for _, question := range []string{"Who owns the process", "Who mends it when the app changes", "What the app's API cannot do", "Why a simpler way will not serve", "What it costs if the app changes", "What will end the need for it", "Who will retire it"} {
		p.fill(question, "Stock")
	}
	p.picture("teach-review").click("button", "Save").awaits("web_add_part").picture("teach-saved")

	c.change(func() { c.button, c.extra = "Store", `<input type=hidden name=action value=store>` })
	part := object{"operation_id": "1", "name": "Copper nail"}
	n.use("web_add_part", part).is(api.Denied).says("drift", `button "Save"`)
	n.wantStatus(200, "admin", "POST /v1/effects/"+n.addPart("Iron hook", "Store").ID+"/operation", object{"name": "add_part"})
	n.use("web_add_part", part).is(api.Denied) // nothing heals itself
	page := n.url + "/console/operations/web/add_part"
	p.open(page).sees("Use version 2 from now on?", "Click the button “Store”", "action is “store”").picture("teach-candidate").click("button", "Accept").awaits("Roll back")
	n.use("web_add_part", part).is(api.Verified)

	waiting := n.call("web_add_part", object{"operation_id": "2", "name": "Steel washer"}).Effect
	p.click("button", "Roll back to version 1").awaits("withdrawn")
	n.approve(waiting)
	n.readback(waiting).is(api.Denied).says("rolled back")
	c.want(3, "POST")

	var exported struct{ Policy string }
	n.decode("GET /v1/operations/web", &exported)
	merged := fmt.Sprintf("version: 1\n%s    level: 2\n    origins: [%q]\n", exported.Policy, c.URL)
	wantText(t, n.cli("check", write(t, filepath.Join(t.TempDir(), "policy.yaml"), merged)), "operations: 1")
	n.wantStatus(200, "admin", "POST /v1/operations/web/add_part/remove", nil)
	if n.schemaOf("web_add_part") != "" {
		t.Error("a removed operation is still a tool")
	}
}

func TestADeclaredOperationIsAToolOnEveryWayIn(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	config := s.setup("none")
	config.flags = append(config.flags, "--tools", "playwright")
	n := start(t, config)
	e := n.call("app_order", object{"operation_id": "A", "reference": "A", "quantity": 3}).Effect
	n.awaitEffect(e, api.Verified)
	wantText(t, n.wantStatus(200, "agent", "POST /v1/tools/list_operations", object{}), `"tool":"app_order"`)
	var r api.Result
	must(0, json.Unmarshal([]byte(n.wantStatus(200, "agent", "POST /v1/tools/app_order", object{"operation_id": "B", "reference": "B", "quantity": 1})), &r))
	n.awaitEffect(r.Effect, api.Verified)
	n.wantStatus(400, "agent", "POST /v1/tools/app_order", object{"operation_id": "C", "reference": "C", "quantity": 1, "price": 0})
	s.want(2, "POST /orders")
}

func TestARehearsalFollowsNoLinkThatWrites(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", `<table><tr><th>Order<th><tr><td>Blue paint<td><a href="/x/first">Approve</a><tr><td>Red paint<td><a href="/x/second">Approve</a></table>`)
	s.page("/x/", "Done")
	n := allow(t, s.URL)
	n.navigate("/").ok()
	e := n.send(n.stage(object{"kind": "click", "ref": n.nth(`link "Approve"`, 0)})).Effect
	n.wantStatus(200, "approver", "POST /v1/effects/"+e.ID+"/reconcile", object{"applied": true})
	route := "POST /v1/effects/" + e.ID + "/operation"
	wantText(t, n.wantStatus(409, "admin", route, object{"name": "approve", "admission": anAdmission, "params": object{"record": "Red paint"}}), "/x/second")
	s.want(1, "GET /x/")
}

func TestATaughtWriteIsHeldToItsValuesAndIsSkippedOnlyIfItOnlySaves(t *testing.T) {
	t.Parallel()
	c := newCatalogue(t, "Hinge", "Latch")
	c.button, c.extra = "Save and publish", `<script>document.forms[0].onsubmit = () => { const {price} = document.forms[0]; price.value = Math.min(price.value, 100).toFixed(2) }</script>`
	n := allow(t, c.URL)
	n.navigate("/").ok()
	n.navigate("/form?id=1").ok()
	n.teach(n.send(n.stage(n.fill(`spinbutton "Price"`, "12.5"), n.click(`button "Save and publish"`))).is(api.Verified).Effect, "publish")
	n.use("web_publish", object{"operation_id": "1", "id": 2, "price": 250}).is(api.Denied).says("100.00")
	c.want(1, "POST")
	n.use("web_publish", object{"operation_id": "1", "id": 2, "price": 11})
	c.holds("Hinge|12.50||Front|sold", "Latch|11.00||Front|sold")
}

func TestATaughtSearchThatLedToAnotherRecordIsMadeOnceMore(t *testing.T) {
	t.Parallel()
	s, names := newSite(t), []string{"Hinge", "Latch", "Spring"}
	var searchesToLose atomic.Int32
	var mu sync.Mutex
	s.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		html(`<form action=/found><input name=q aria-label=Search></form><table><tr><th>Name<tr><td>`+strings.Join(names, "<tr><td>"))(w, r)
	})
	s.HandleFunc("GET /found", func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		id := map[string]int{"Latch": 1, "Bolt": 1, "Spring": 2}[r.FormValue("q")]
		if searchesToLose.Add(-1) >= 0 {
			id = 0
		}
		html(fmt.Sprintf(`<form method=post action=/save><input type=hidden name=id value=%d><label>Name <input name=name value="%s"></label><button>Save</button></form>`, id+100, names[id]))(w, r)
	})
	s.HandleFunc("POST /save", func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		names[must(strconv.Atoi(r.FormValue("id")))-100] = r.FormValue("name")
		http.Redirect(w, r, "/", http.StatusSeeOther)
	})
	n := allow(t, s.URL)
	n.navigate("/").ok()
	n.stage(n.fill(`textbox "Search"`, "Latch"), object{"kind": "press", "key": "Enter"}).ok()
	n.teach(n.send(n.stage(n.fill(`textbox "Name"`, "Bolt"), n.click(`button "Save"`))).is(api.Verified).Effect, "rename")

	searchesToLose.Store(1)
	n.use("web_rename", object{"operation_id": "1", "record": "Spring", "name": "Coil"}).is(api.Verified)
	s.wantBody("id=102&name=Coil")
	n.use("web_rename", object{"operation_id": "2", "record": "Nobody", "name": "Nail"}).is(api.Denied).says("Hinge")
	s.want(2, "POST")
}
