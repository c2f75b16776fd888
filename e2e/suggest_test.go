package e2e

import (
	"fmt"
	"net/http"
	"testing"
)

func TestASuggestedOperationRuns(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", `<a href="/customers/12/new">New order</a>`)
	script, heartbeat := s.signal("idle", `await fetch('/customers/12/lock', {method: 'POST'})`)
	s.HandleFunc("GET /customers/{id}/new", func(w http.ResponseWriter, r *http.Request) {
		html(fmt.Sprintf(`<form method="post" action="/customers/%s/orders" onsubmit="return confirm('Place it?')"><label>Note: "any" <textarea name="note"></textarea></label>
			<label>Quantity <input type="number" name="qty"></label><label>Priority <select name="prio"><option value="1">Low<option value="3">High</select></label>
			<label><input type="checkbox" name="gift"> Gift</label><input type="hidden" name="step" value="3"><input type="hidden" name="csrf" value="t%d">
			<input type="hidden" name="stamp" value="17000000%02[2]d"><button>Save</button></form>`, r.PathValue("id"), len(s.got(""))))(w, r)
	})
	s.page("/idle", script)
	n := allow(t, s.URL)
	session := n.call("open_session", object{}).Session
	n.navigate("/idle").ok()
	n.stage(object{"kind": "wait", "seconds": 1}).ok()
	heartbeat()
	n.navigate("/").ok()
	n.stage(n.click(`link "New order"`)).ok()
	n.stage(n.fill(`textbox "Note: \"any\""`, "Two\nlines"), n.fill(`spinbutton "Quantity"`, "3"), n.on("select", `combobox "Priority"`, object{"values": []string{"High"}}),
		n.on("check", `checkbox "Gift"`, nil), n.click(`button "Save"`)).ok()
	n.send(n.stage(object{"kind": "dialog", "accept": true}))

	n.policy = n.cli("suggest", session)
	wantText(t, n.policy, `"qty": {param: quantity}`, `"step": {value: "3"}`, `"csrf": volatile`, `"*": kept`, `{match: "POST /customers/*/lock", then: drop}`)
	run := n.startRun("web", "add_orders", "--id", "1", "--param", "id=13", "--param", "note_any=Hello", "--param", "quantity=7", "--param", "priority=Low", "--param", "gift=false")
	n.approve(&n.tables(1)[0])
	run.ends(1, "escalated") // the site lists no orders
	wantText(t, s.want(1, "POST /customers/13/orders")[0].body, "note=Hello&qty=7&prio=1&step=3&csrf=")
}
