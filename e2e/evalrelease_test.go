package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"interlock/api"
	"interlock/internal/core/authority"
)

// In v2 the button has another name, so only steps that press Enter work on both.
const shopSuite = `version: 1
name: shop
provenance: {source_revision: "1", owner: Order desk, author: Order desk, approver: Platform team, labelled_by: person,
  classification: internal, adjudication: By reading, disagreement: none, review_date: 2020-01-01}
fixture:
  origins: [ORIGIN]
  routes:
    POST /orders: {store: orders, record: '{"qty": int(fields.qty)}'}
    GET /api/orders: {json: records.orders}
interfaces:
  v1:
    routes:
      GET /new:
        html: <form method=post action=/orders><input aria-label=Reference name=ref><input aria-label=Quantity name=qty><input type=hidden name=prio value=1><input type=hidden name=csrf><button>Save</button></form>
  v2:
    routes:
      GET /new:
        html: <form method=post action=/orders><input aria-label=Reference name=ref><input aria-label=Quantity name=qty><input type=hidden name=prio value=1><input type=hidden name=csrf><button>Store</button></form>
cases:
  - name: orders
    task: Order 3.
    script:
      - {kind: open, blank: true}
      - {kind: prepare, operation: order, id: A, params: {reference: A, quantity: 3}}
      - {kind: play}
      - {kind: commit}
    writes: [{request: POST /orders, fields: {qty: "3"}}]
    expect: ['effects.map(e, e.state) == ["verified"]', "size(records.orders) == 1"]
`

func TestACandidateMustPassItsSuiteOnEachInterface(t *testing.T) {
	long(t)
	t.Parallel()
	s := newShop(t)
	config, suite := s.setup("none"), filepath.Join(t.TempDir(), "shop.yaml")
	text := strings.Replace(shopSuite, "ORIGIN", s.URL, 1)
	write(t, suite, text)
	n := start(t, config)
	config.policy += "    evaluation: {suite: shop, interfaces: [v1, v2]}\n"
	n.rewrite(config.policy)
	clicks := n.release(authority.Candidate).Digest
	wantText(t, n.refuses("release", "canary", clicks), "has not been run on the suite shop", "--release "+clicks[:12])
	wantText(t, n.refuses("eval", "guide", "--release", clicks), "must pass the suite named shop")
	wantText(t, n.refuses("eval", changedFile(t, text, "  v2:", "  v3:"), "--release", clicks), "names the interface v2")

	e := evaluate(t, n.command("eval", suite, "--release", clicks))
	e.account("orders on v1", "!failed")
	e.account("orders on v2", "got drift", "mend the policy")
	wantText(t, e.Provenance[0], "person-labelled and approved by Platform team, and overdue for review")
	wantText(t, n.wantStatus(409, "admin", "POST /v1/releases/"+clicks+"/canary", object{"share": 100}), "has failed the suite shop")
	wantText(t, n.refuses("release", "promote", clicks), "has failed")
	n.cli("release", "rollback", clicks)

	// Its SQL readback is the fixture's to answer, as the real database must not be asked.
	mended := strings.NewReplacer("{kind: click, role: button, name: Save}", "{kind: press, key: Enter}",
		`http: {url: "/api/orders?ref={reference}", auth: {secret: "env:API_TOKEN"}}`, `sql: {database: "env:NO_SUCH_DATABASE", query: "SELECT qty FROM orders WHERE ref = {reference}"}`)
	n.rewrite(mended.Replace(config.policy))
	presses := n.release(authority.Candidate).Digest
	write(t, suite, strings.Replace(text, "GET /api/orders", "GET /readback/order", 1))
	evaluate(t, n.command("eval", suite, "--release", presses)).passes(2)
	wantText(t, n.cli("release", "list"), "has passed shop", "none named")
	n.cli("release", "canary", presses, "--share", "100")
	s.want(0, "")

	session := n.call("open_session", object{}).Session
	n.wantStatus(200, "admin", "POST /v1/sessions/"+session+"/incident", object{})
	n.wantStatus(200, "admin", "POST /v1/sessions/"+session+"/incident/close", object{"regression_case": "shop/lost-order"})
	wantText(t, n.refuses("release", "promote", presses), "has not passed shop/lost-order", session)

	withCase := strings.NewReplacer("name: orders", "name: lost-order", "GET /api/orders", "GET /readback/order").Replace(text)
	n.refuses("eval", changedFile(t, withCase, "== 1", "== 2"), "--release", presses)
	n.release(authority.Candidate) // a canary that fails is one no longer
	n.cli("eval", changedFile(t, withCase), "--release", presses)
	n.cli("release", "promote", presses)
}

func changedFile(t *testing.T, text string, oldNew ...string) string {
	file := filepath.Join(t.TempDir(), "changed.yaml")
	write(t, file, strings.NewReplacer(oldNew...).Replace(text))
	return file
}

func TestARecordedSessionBecomesACase(t *testing.T) {
	long(t)
	t.Parallel()
	s, elsewhere := newSite(t), newSite(t)
	s.page("/", `<h1>{{.password}} &lt;script&gt;</h1><a href="/new">New "order"</a>`)
	s.page("/new", orderForm)
	n := allow(t, s.URL)
	session := n.call("open_session", object{"task": "Order: three"}).Session
	n.navigate(elsewhere.URL).fails("destination_denied")
	n.stage(n.click(`link "New \"order\""`)).ok()
	n.send(n.stage(n.fill(`textbox "Reference"`, `A "1": {b}`), n.fill(`textbox "Quantity"`, "3"), n.on("select", `combobox "Priority"`, object{"values": []string{"High"}}), n.click(`button "Save"`)))
	n.wantStatus(200, "admin", "POST /v1/sessions/"+session+"/incident", object{})

	draft, seen := n.cli("eval", "record", session), len(s.got(""))
	wantText(t, draft, "web/incident-"+session, `"prio": "3"`)
	name := "incident-" + session
	e := evaluate(t, exec.Command(binary, "eval", changedFile(t, draft), "--allow", s.URL)).passes(1)
	e.account(name, `heading "{{.password}} <script>"`, "effect.sent")
	wantText(t, e.Provenance[0], "model-labelled and unapproved")
	evaluate(t, exec.Command(binary, "eval", changedFile(t, draft), "--allow", s.URL, "--allow", elsewhere.URL)).account(name, "failed (origin)")
	s.want(seen, "")
	elsewhere.want(0, "")

	n.wantStatus(200, "admin", "POST /v1/sessions/"+session+"/incident/close", object{"regression_case": "web/" + name})
	n.wantStatus(200, "admin", "POST /v1/sessions/"+session+"/erase", nil)
	wantText(t, n.refuses("eval", "record", session), "erased")
}

func TestARecordedCaseHasItsLoginAndReadback(t *testing.T) {
	long(t)
	t.Parallel()
	n := prepareNode(t, setup{}, "demo")
	n.cli("demo", "--approve", "--listen", "127.0.0.1:0")
	session := regexp.MustCompile(`s_\w+`).FindString(n.cli("session", "list", "--all"))
	origin := strings.Split(strings.SplitN(n.cli("eval", "record", session), `origins: ["`, 2)[1], `"`)[0]
	policy := changedFile(t, string(must(os.ReadFile("../internal/agent/demo/policy.yaml"))), "http://127.0.0.1:8080", origin)
	draft := changedFile(t, n.cli("eval", "record", session, "--policy", policy))
	evaluate(t, exec.Command(binary, "eval", draft, "--policy", policy)).passes(1).account("session-"+session, "effect."+api.Verified, "!recovery")
}
