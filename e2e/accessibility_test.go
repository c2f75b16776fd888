//go:build apps

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/change/shape"
	"interlock/internal/core/authority"
	"interlock/internal/core/coretest"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/store"
)

// fillInbox stores queued writes of each sort that the inbox shows in its own way, and returns one that came back and one that the app failed on.
func fillInbox(t *testing.T, n *node) (back, failed *effect.Effect) {
	var effects []*effect.Effect
	add := func(control, path, record string, changes ...api.Change) *effect.Effect {
		w := &effect.Write{
			Kind: change.Request, Summary: fmt.Sprint("POST https://crm.test/", path, "/", len(effects)+1), Digest: change.Hash(record), Shapes: []shape.Shape{{Request: "POST /" + path}},
			Told: effect.Told{Subject: api.Subject{Control: `button "` + control + `"`, Record: record}, Changes: changes},
		}
		for i, c := range changes {
			changes[i].Field = fmt.Sprint("b", i)
			w.Fields = append(w.Fields, api.Field{ID: changes[i].Field, Name: strings.ToLower(c.Label), Label: c.Label, Value: c.After, In: change.InBody})
		}
		w.Fields = append(w.Fields, api.Field{ID: "method", Name: "_method", Value: "patch", In: change.InBody, Hidden: true, Salient: true})
		row := store.Effect{State: api.Queued, Approval: api.ApprovalPending, Sent: api.SentNo, Readback: api.ReadbackNone, CreatedAt: time.Now().UnixMilli() + int64(len(effects))}
		effects = append(effects, &effect.Effect{Effect: row, Detail: effect.Detail{Write: w, Committed: true}})
		return effects[len(effects)-1]
	}
	limit := func(customer, after string) *effect.Effect {
		return add("Save", "customers", customer, api.Change{Label: "Credit limit", Before: "2500", After: after}, api.Change{Label: "Terms", Before: "Net 14", After: "Net 30"})
	}
	limit("Birch Freight", "3000")
	limit("Cedar Mills", "3200").Write.Warning = "A write much like this one was already sent."
	limit("Dune Cafe", "48000")
	limit("Elm Joinery", "2900").Write.Fields[0].OnScreen = new("2000")
	limit("Fjord Foods", "3100")
	limit("Grove Dental", "3300")
	add("Save", "customers", "Grove Dental", api.Change{Label: "Notes", Type: api.DocumentChange, Before: "Call first.\nClosed on Sundays.", After: "Call first.\nOpen on Sundays."})
	var many []api.Change
	for _, label := range []string{"Name", "Street", "Town", "Country", "Phone", "Contact"} {
		many = append(many, api.Change{Label: label, After: "Its " + strings.ToLower(label)})
	}
	add("Create", "new", "New customer", many...)
	limit("Heath Motors", "3000").Approval = api.Approved
	failed = limit("Juniper Inn", "3000")
	failed.State, failed.Approval, failed.Sent, failed.Reason, failed.Explanation = api.Unknown, api.Approved, api.SentYes, "app_failed", "The app failed with status 500."
	failed.Sending = &effect.Sending{Digest: failed.Write.Digest, Deadline: time.Now().Add(time.Hour), Response: &api.Response{Status: 500, Message: "Disk full"}}
	back = limit("Ivy Books", "3000")
	back.Reason, back.Explanation = string(fault.Drift), "The record has changed since it was approved, so nothing was sent."
	back.Drift = []fault.Difference{{Name: "Credit limit", Expected: "2400", Seen: "2500"}}
	asker := authority.Scope{Actor: identity.StdioAgent("local"), User: &identity.Actor{Name: "Ann"}, Target: "crm", Task: strings.Repeat("Raise the credit limits. ", 9), Expires: time.Now().Add(time.Hour)}
	coretest.New(t, n.place, must(policy.Allow("local", "", []string{"app.test"}, nil))).Store(t, asker, effects...)
	return back, failed
}

// visitRunPages takes a file from being dropped to its outcomes.
func visitRunPages(t *testing.T, n *node, o *oracle, check func(name string)) {
	o.open(n.url + uploadPage)
	check("upload")
	o.drop("orders.csv", "Reference;How many;Notes\nPO-1;1,000;\nPO-2;2;\nPO-3;500;\nPO-4;4;\n")
	o.shows(t, "Choose the column")
	o.set(`[name="column.quantity"]`, "=How many")
	o.click(`[name=id][value=Reference]`)
	o.press(t, "Check the rows")
	o.shows(t, "cannot be sent")
	check("upload-in-doubt")
	o.set(".needed select", "comma")
	o.press(t, "Check the rows")
	o.shows(t, "read like this")
	check("upload-read")
	o.press(t, "Ask for approval of 4 rows")
	o.shows(t, "Approve & Submit")
	o.click("#leave-1")
	o.shows(t, "1 left out")
	check("run-waiting")
	o.press(t, "Approve & Submit")
	o.shows(t, "2 done · 1 failed")
	o.shows(t, "Run the rest again")
	check("run-failed")
	o.click(`dd a[href^="/console/runs/"]`)
	o.shows(t, "Erase this run")
	check("run")
}

func TestAppEveryConsolePageIsAccessible(t *testing.T) {
	if out, err := exec.Command("../scripts/deps.sh", "npm").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	axe := string(must(os.ReadFile("../node_modules/axe-core/axe.min.js")))
	o := newOracle(t)
	check := func(name string) {
		o.holds(t, "document.querySelector('h1') != null")
		o.evaluate(axe)
		for _, width := range []int{1280, 375} {
			for _, scheme := range []string{"light", "dark"} {
				o.call("Emulation.setDeviceMetricsOverride", object{"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false}, "", nil)
				o.call("Emulation.setEmulatedMedia", object{"features": []object{{"name": "prefers-color-scheme", "value": scheme}}}, "", nil)
				o.picture(t, fmt.Sprint(name, "-", width, "-", scheme))
				found := o.evaluate(`axe.run({resultTypes: ["violations"]}).then(({violations}) => violations.flatMap(v => v.nodes.slice(0, 3).map(n => v.id + ": " + n.html.slice(0, 200) + " " + n.failureSummary))
					.concat(document.documentElement.scrollWidth > innerWidth ? ["the page is wider than the window"] : []).join("\n") || "none")`)
				if found != "none" {
					t.Errorf("%s, %d wide, %s: %s", name, width, scheme, found)
				}
			}
		}
	}
	visit := func(name, address string) {
		o.open(address)
		check(name)
	}

	s := newShop(t)
	s.refusing()
	config := s.setup("person")
	config.flags = []string{"--public-url", "https://interlock.test"}
	n := serve(t, config)
	console := n.url + "/console/"
	visit("sign-in", console)
	visit("empty", console+"signin?code="+strings.SplitN(n.cli("console"), "code=", 2)[1])
	a := n.as("agent").open(object{"task": "Enter the orders"})
	sent := a.commit(a.play("A"))
	n.approve(sent)
	a.readback(sent).is(api.Verified)
	table := a.call("prepare_interface_action", object{"operation": "order", "operation_id": "C", "params": object{"reference": "C", "quantity": 3}, "ahead": true}).Effect
	held := a.commit(a.play("B"))
	back, failed := fillInbox(t, n)
	for name, path := range map[string]string{
		"inbox": "", "search": "?state=all&q=net&agent=local", "reconcile": "reconcile", "sessions": "sessions", "dashboard": "dashboard", "reads": "reads", "controls": "controls", "access": "access",
		"held": "effects/" + held.ID, "came-back": "effects/" + back.ID, "verified": "effects/" + sent.ID, "receipt": "effects/" + sent.ID + "/receipt", "missing": "effects/f_none",
		"table": "effects/" + table.ID, "failed": "effects/" + failed.ID,
		"session": "sessions/" + sent.Session, "ended": "sessions/" + back.SessionID, "timeline": "sessions/" + sent.Session + "/timeline",
	} {
		visit(name, console+path)
	}
	visitRunPages(t, n, o, check)
	o.open(console + "sessions/" + sent.Session)
	o.press(t, "Take over")
	o.shows(t, "You have the controls")
	check("take-over")
	n.wantStatus(200, "admin", "POST /v1/switches", object{"scope": "writes"})
	visit("switched-off", console+"controls")
	o.press(t, "Pair a phone")
	o.shows(t, "ilc_")
	check("pair")

	parts := newCatalogue(t, "Hinge")
	teacher := allow(t, parts.URL)
	shown := teacher.addPart("Brass bolt", "Save")
	o.open(teacher.cli("console"))
	visit("no-operations", teacher.url+"/console/operations")
	visit("teachable", teacher.url+"/console/effects/"+shown.ID)
	o.press(t, "Save as an operation")
	o.shows(t, "Nothing was sent")
	check("lesson")
	teacher.teach(shown, "add_part")
	parts.change(func() { parts.button = "Store" })
	teacher.teach(teacher.addPart("Iron hook", "Store"), "add_part")
	visit("operations", teacher.url+"/console/operations")
	visit("operation", teacher.url+"/console/operations/web/add_part")
	visit("call", teacher.call("web_add_part", object{"operation_id": "1", "name": "Nail", "price": 3}).Effect.ApprovalURL)

	plain := customerSite(t)
	config, opened := byDefault(t, setup{flags: []string{"--allow", plain.URL}})
	start(t, config).setLimit(1, "3000")
	eventually(t, "the browser is opened", func() bool { return opened() != "" })
	visit("setup", opened())
}
